//! Tests the notes, onsets and parse errors of small scores.

use std::assert_matches;

use humdrum::{NoteError, ParseErrorKind, Record, Score, limits};
use test_fixtures::expand_compact;

/// `onset:duration:MIDI` for each token.
fn format_notes(score: &Score) -> String {
    let events = score.iter_records().flat_map(Record::iter_tokens).filter_map(|token| {
        let pitches = token.iter_notes().filter_map(|note| note.get_sounding_pitch());
        let midi_pitches: Vec<_> = pitches.map(|pitch| pitch.to_midi().to_string()).collect();
        let midi_pitches =
            if midi_pitches.is_empty() { "r".into() } else { midi_pitches.join(",") };
        Some(format!("{}:{}:{midi_pitches}", token.get_onset(), token.get_duration()?))
    });
    events.collect::<Vec<_>>().join(" ")
}

fn load_case(name: &str) -> Score {
    Score::parse_text(&std::fs::read_to_string(format!("tests/cases/{name}.krn")).unwrap())
}

fn parse_score(compact: &str) -> Score {
    Score::parse_text(&expand_compact(compact))
}

/// Each parse error with its 1-based line number.
fn collect_errors(score: &Score) -> Vec<(usize, ParseErrorKind)> {
    score
        .collect_errors()
        .into_iter()
        .map(|error| (error.span.start.line + 1, error.kind))
        .collect()
}

#[test]
fn parse_handles_kern_edge_cases() {
    for (name, expected) in [
        ("01-three-way-merge", "0:2:50 0:1:57 0:1:65 1:1:59 1:1:67 2:2:62"),
        ("03-section-labels", "0:1:67 1:1:69 2:2:71"),
        ("04-positioned-rest", "0:1:62 1:1:r 2:1:64"),
        ("05-chord-one-duration", "0:2:50,54,57 2:1/2:55,59 5/2:1/2:57"),
        ("06-grace-forms", "0:0:69 0:1:67 1:0:70 1:1:69 2:0:72 2:1:71 3:0:74 3:1:72"),
        ("08-groupetto-Q", "0:1:48 0:1:64 1:0:69 1:1:55 1:1:67"),
        ("09-breve-long", "0:8:62 8:12:64 20:16:65 36:32:67"),
        ("10-rational-duration", "0:8/3:67 8/3:8/3:69 16/3:8/3:71 8:3/4:72 35/4:3/4:74"),
        ("11-beamed-rest", "0:1/2:65 1/2:1/4:69 3/4:1/4:r"),
        ("12-barline-style", "0:1:69 1:1:71"),
        ("13-crlf-split", "0:2:60 0:1:64 1:1:65"),
        ("15-transposing-part", "0:1:65 1:1:65"),
        ("16-harm-spine-rest", "0:1:r 1:1:67"),
    ] {
        let score = load_case(name);
        assert_eq!(
            (format_notes(&score).as_str(), collect_errors(&score)),
            (expected, vec![]),
            "{name}"
        );
    }
}

#[test]
fn duration_mismatch_is_reported_once_on_wrong_note() {
    let score = load_case("18-err-spines-disagree");
    let [error] = &score.collect_errors()[..] else { panic!("{:?}", score.collect_errors()) };
    assert_eq!(
        score
            .find_token_at(error.span.start)
            .map(|token| (token.get_line(), token.get_field_index())),
        Some((3, 1))
    );
    assert!(error.kind.to_string().contains("spine 2 lasts 5/2 quarter notes and spine 1 lasts 2"));
}

#[test]
fn join_across_tracks_parses_with_warning() {
    let score = load_case("20-warn-merge-across-spines");
    assert_eq!(format_notes(&score), "0:1:48 0:1:64 0:1:67 1:1:50 1:1:69");
    assert_eq!(collect_errors(&score), [(4, ParseErrorKind::JoinAcrossTracks)]);
    assert!(!ParseErrorKind::JoinAcrossTracks.is_error());
}

#[test]
fn decimal_duration_error_suggests_rational_recip() {
    let [(4, error)] = &collect_errors(&load_case("21-err-decimal-duration"))[..] else { panic!() };
    assert!(error.to_string().contains("3%2"));
}

#[test]
fn parse_accepts_grace_note_on_earlier_line() {
    let score =
        parse_score("**kern | **kern / 12c | 8e / . | 8qg / 12d | . / . | 8f / 12e | . / *- | *-");
    assert_eq!(collect_errors(&score), []);
    assert_eq!(format_notes(&score), "0:1/3:60 0:1/2:64 1/2:0:67 1/3:1/3:62 1/2:1/2:65 2/3:1/3:64");
}

#[test]
fn parse_tracks_exchanged_added_and_terminated_spines() {
    let score = parse_score(
        "**kern | **kern / 4C | 4e / *x | *x / 4f | 4D / * | *+ / * | * | **kern / 4g | 4E | 4cc / *- | * | * / 4F | 4dd / *- | *-",
    );
    assert_eq!(collect_errors(&score), []);
    let collect_midi_pitches = |voice: &humdrum::Voice| {
        voice.get_notes().iter().map(|note| note.pitch.to_midi()).collect::<Vec<_>>()
    };
    let voices: Vec<_> = score.extract_voices().iter().map(collect_midi_pitches).collect();
    assert_eq!(voices, [vec![48, 50, 52, 53], vec![64, 65, 67], vec![72, 74]]);
}

#[test]
fn parse_resets_onset_for_each_piece() {
    let score =
        parse_score("**kern / 4c / *- / !!!OTL: Second / **kern | **text / 2d | la / *- | *-");
    assert_eq!((format_notes(&score).as_str(), score.iter_pieces().count()), ("0:1:60 0:2:62", 2));
}

#[test]
fn field_count_error_skips_only_its_line() {
    let score = parse_score("**kern | **kern / 4c | 4e / 4d / =2 | =2 / 4e | 4g / *- | *-");
    assert_matches!(
        collect_errors(&score)[..],
        [(3, ParseErrorKind::FieldCount { actual: 1, expected: 2, .. })]
    );
    assert_eq!(format_notes(&score), "0:1:60 0:1:64 1:1:64 1:1:67");
    assert_eq!(score.extract_voices()[0].get_notes().len(), 2);
}

#[test]
fn parse_reports_invalid_durations() {
    for duration in ["0000", "4%0", "0%4", "99999999999999999999", "1%99999999999", "4.........."] {
        let errors = collect_errors(&parse_score(&format!("**kern / {duration}c / *-")));
        assert_eq!(errors, [(2, ParseErrorKind::Token(NoteError::InvalidDuration))], "{duration}");
    }
}

#[test]
fn parse_reports_only_undeclared_signifiers() {
    assert_eq!(
        collect_errors(&parse_score("**kern / 4c★ / *-")),
        [(2, ParseErrorKind::UnknownSignifier('★'))]
    );
    assert_eq!(
        collect_errors(&parse_score("**kern / 4c★ / *- / !!!RDF**kern: ★ = marked note")),
        []
    );
}

#[test]
fn parse_rejects_input_over_limits() {
    let wide_header = vec!["**kern"; limits::MAX_SPINES + 1].join("\t");
    assert_eq!(
        collect_errors(&Score::parse_text(&wide_header)),
        [(1, ParseErrorKind::TooManySpines)]
    );
    let too_many_pieces = "**kern\n".repeat(limits::MAX_PIECES + 1);
    for text in
        [too_many_pieces, "\n".repeat(limits::MAX_LINES + 1), "!".repeat(limits::MAX_BYTES + 1)]
    {
        assert_eq!(collect_errors(&Score::parse_text(&text)), [(1, ParseErrorKind::TooLarge)]);
    }
}
