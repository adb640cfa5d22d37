//! The reasons of pitch findings, for given corrections and so independent of the model.

use expect_test::{Expect, expect};
use humdrum::KernNote;
use kern_analysis::pitch_errors::{NoteSurroundings, find_evidence};

use crate::descriptions::pitch_evidence::ReasonFormatter;
use crate::fixture::Fixture;

/// Compares all reasons for changing the note at `§` to `correction`, each with the lines and texts that it links.
#[track_caller]
fn check_reasons(
    compact: &str,
    correction: &str,
    parallel_offset: Option<isize>,
    expected: Expect,
) {
    let fixture = Fixture::from_compact(compact);
    let score = fixture.get_score();
    let piece = score.iter_pieces().next().unwrap();
    let notes = fixture.analysis.get_score_notes(piece);
    let note_index = notes.find_note_starting_at(fixture.cursor).unwrap();
    let surroundings = &NoteSurroundings::new(score, &notes, note_index);
    let correction = KernNote::parse_all(correction).next().unwrap().pitch.unwrap();
    let formatter = ReasonFormatter { score, piece, surroundings, correction };
    let reasons =
        find_evidence(surroundings, correction, parallel_offset).into_iter().map(|evidence| {
            let reason = formatter.describe_evidence(evidence);
            let links = reason.locations.iter().map(|location| {
                let (start, end) = (location.span.start, location.span.end);
                let text = score.get_record(start.line).unwrap().get_text();
                format!(" <{}:{}>", start.line + 1, &text[start.column..end.column])
            });
            reason.text.clone() + &String::from_iter(links)
        });
    expected.assert_eq(&Vec::from_iter(reasons).join("; "));
}

#[test]
fn parallel_passage_names_its_bar_and_transposition() {
    let text = "**kern / =1 / 4g / 4a / =2 / 4g / §4b / =3 / 4dd / 4ee / *-";
    check_reasons(text, "a", Some(-2), expect!["a similar passage in bar 1 has a here <4:4a>"]);
    check_reasons(
        text,
        "a",
        Some(2),
        expect!["a similar passage in bar 3, a fifth higher, has ee here <10:4ee>"],
    );
    check_reasons(
        "**kern / 4g / 4a / 4g / §4b / *-",
        "a",
        Some(-2),
        expect!["a similar passage on line 3 has a here <3:4a>"],
    );
    let text = "**kern | **kern / *I\"Viola | * / 4G | 4g / 4A | §4b / *- | *-";
    check_reasons(
        text,
        "a",
        Some(-1),
        expect!["Viola moves in parallel, an octave lower, and has A <4:4A>"],
    );
}

#[test]
fn clash_and_chord_require_a_correction_that_resolves_them() {
    let text = "**kern | **kern / * | *I\"Alto. / §2D 2BB | 2d# 2f# / *- | *-";
    check_reasons(
        text,
        "D#",
        None,
        expect!["it clashes with d# in Alto <3:2d#>; D# would fit the B major chord <3:2BB>"],
    );
    check_reasons(text, "E", None, expect![[""]]);
    check_reasons(
        "**kern / 4d §4g 4a / *-",
        "f#",
        None,
        expect!["f# would complete the D major chord <2:4d>"],
    );
    check_reasons("**kern / 4d §4f 4a / *-", "f#", None, expect![[""]]);
}

#[test]
fn accidental_cites_the_signature_in_force_and_the_nearest_same_letter() {
    let text = "**kern / *k[b-] / =1 / 1f / *k[f#] / *M3/4 / =2 / 4f# / 4g / §4f / *-";
    check_reasons(
        text,
        "f#",
        None,
        expect![
            "the key signature has f#, which kern needs on every note <5:*k[f#]>; f# comes earlier in this bar <8:4f#>"
        ],
    );
    check_reasons("**kern / =1 / 4f# / 4f / 4g / §4f / *-", "f#", None, expect![[""]]);
    check_reasons(
        "**kern / =1 / 4g# / =2 / §4g / 4a / *-",
        "g#",
        None,
        expect!["g# comes just before the barline <3:4g#>"],
    );
    check_reasons(
        "**kern / *k[] / =1 / 4e- / §4f# / 4g / 4f / *-",
        "f",
        None,
        expect![
            "f natural comes later in this bar <7:4f>; it makes an augmented second with e- <4:4e->; the key signature has no f# <2:*k[]>"
        ],
    );
}

#[test]
fn melodic_reasons_stop_at_long_rests() {
    check_reasons(
        "**kern / 4b / §4c / 4dd / *-",
        "cc",
        None,
        expect![
            "it leaps a seventh from b and a ninth to dd <2:4b> <4:4dd>; the line would move by step, b cc dd <2:4b> <4:4dd>"
        ],
    );
    check_reasons(
        "**kern / 4b / 1r / §4c / 4dd / *-",
        "cc",
        None,
        expect!["it leaps a ninth to dd <5:4dd>"],
    );
    check_reasons(
        "**kern / 4c / §4e / 4e / *-",
        "d",
        None,
        expect!["the line would move by step, c d e <2:4c> <4:4e>"],
    );
}
