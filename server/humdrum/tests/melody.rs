//! Tests the melodies that are extracted from small scores.

use humdrum::{MelodyNoteFlags, Score, Ticks};
use test_fixtures::expand_compact;

fn parse_score(compact: &str) -> Score {
    Score::parse_text(&expand_compact(compact))
}

fn collect_melody_pitches(score: &Score) -> Vec<u8> {
    score.extract_voices()[0].get_notes().iter().map(|note| note.pitch.to_midi()).collect()
}

#[test]
fn melody_merges_ties_and_selects_top_note() {
    let score = parse_score(
        "**kern / [4c / 4c] / 8qd / 4e 4g / 4r / *^ / 2cc | 4f / . | 4a / *v | *v / 4dTR; / *-",
    );
    assert_eq!(collect_melody_pitches(&score), [60, 67, 72, 62]);
    let notes = score.extract_voices()[0].get_notes().to_vec();
    assert_eq!(notes[0].duration, Ticks(2 * notes[1].duration.0));
    assert_eq!(notes[2].rest_before, notes[1].duration);
    assert!(notes[3].flags.contains(MelodyNoteFlags::FERMATA));
}

#[test]
fn melody_omits_notes_below_sustained_note_and_inner_tie_ends() {
    assert_eq!(
        collect_melody_pitches(&parse_score(
            "**kern / *^ / 2g | 8a / . | 8e / . | 4b / 4c | 4e / *v | *v / *-"
        )),
        [69, 71, 64]
    );
    assert_eq!(collect_melody_pitches(&parse_score("**kern / [4e 4g / 4e] / 4d / *-")), [67, 62]);
    assert_eq!(
        collect_melody_pitches(&parse_score("**kern / [[8g / 8e / 4g]] / 4d / *-")),
        [67, 64, 62]
    );
    // In a second ending, the start of the tie is not the note above.
    assert_eq!(
        collect_melody_pitches(&parse_score("**kern / [4c / 4c] / 4d / =2 / 4c] / *-")),
        [60, 62, 60]
    );
}

#[test]
fn melody_selects_main_strophe_variant() {
    for (variants, expected) in
        [("*S/ossia | *S/sic", 64), ("*S/1 | *S/2", 72), ("*S/ossia | *", 64)]
    {
        let text = format!("**kern / *^ / {variants} / 4cc | 4e / *v | *v / 4g / *-");
        assert_eq!(collect_melody_pitches(&parse_score(&text)), [expected, 67], "{variants}");
    }
}

#[test]
fn downbeat_count_excludes_bars_before_added_track() {
    let score = parse_score(
        "**kern / *M1/4 / =1 / 4c / =2 / 4c / =3 / *+ / * | **kern / 4c | 4e / *- | *-",
    );
    assert_eq!(score.extract_voices()[1].get_notes()[0].downbeat_count, 1);
}

#[test]
fn metrical_position_accounts_for_pickups_and_split_bars() {
    let score = parse_score("**kern / *M3/4 / 4c / =1 / 2d / =:! / 4e / =2 / 2.f / == / *-");
    let positions: Vec<_> = score.extract_voices()[0]
        .get_notes()
        .iter()
        .map(|note| note.position.to_time().to_string())
        .collect();
    assert_eq!(positions, ["2", "0", "2", "0"]);
}

#[test]
fn melody_is_independent_of_line_endings_and_whitespace() {
    let canonical =
        "!!!OTL: Tune\n**kern\t**text\n*M2/4\t*\n=1\t=1\n{4c\tla\n4d}\tla.\n==\t==\n*-\t*-\n";
    let variants = [
        canonical.replace('\n', "\r\n"),
        canonical.replace('\n', "\r"),
        canonical.replace('\n', "\n\n"),
        canonical.replace('\n', " \t\n"),
        canonical.replace('\t', "\t\t"),
        canonical.trim_end().to_owned(),
        format!("\u{feff}{canonical}"),
        format!("A title\n{canonical}"),
        format!("!! Grüße\n{canonical}"),
    ];
    for text in variants {
        let score = Score::parse_text(&text);
        assert_eq!(
            score.extract_voices()[0].get_notes(),
            Score::parse_text(canonical).extract_voices()[0].get_notes(),
            "{text:?}"
        );
        assert!(score.collect_errors().iter().all(|error| !error.kind.is_error()), "{text:?}");
    }
}
