use expect_test::{Expect, expect};
use humdrum::{KernNote, Score};
use test_fixtures::{expand_compact, to_compact};

use super::*;
use crate::apply_edits;
use crate::note_location::NoteLocation;

fn parse_note_values(text: &str) -> Vec<NoteValue> {
    let to_note_value = |note: KernNote| NoteValue {
        duration: note.duration.unwrap().to_ticks(),
        pitch: note.pitch.unwrap(),
    };
    KernNote::parse_all(text).map(to_note_value).collect()
}

/// Replaces `notes` of the last voice, applies the edits from `build_edits`, and checks the resulting text.
fn check_placement(
    fixture: &str,
    notes: Range<usize>,
    new_notes: &str,
    build_edits: fn(&Rewrite) -> Vec<TextEdit>,
    expected: Expect,
) {
    let text = expand_compact(fixture);
    let run_rewrite = |text: &str| {
        let score = Score::parse_text(text);
        let voice = score.extract_voices().pop().unwrap();
        let replacement =
            NoteReplacement { notes: notes.clone(), note_values: parse_note_values(new_notes) };
        let rewrite = Rewrite::new(&score, &voice, &[replacement])?;
        assert_eq!(
            rewrite.render_document().text,
            apply_edits(&score, &rewrite.build_replace_edits())
        );
        let edited = apply_edits(&score, &build_edits(&rewrite));
        assert_eq!(Score::parse_text(&edited).collect_errors(), []);
        Ok::<_, RewriteError>(edited)
    };
    let to_crlf = |text: String| text.replace('\n', "\r\n");
    assert_eq!(run_rewrite(&to_crlf(text.clone())), run_rewrite(&text).map(to_crlf));
    expected.assert_eq(
        &run_rewrite(&text).map_or_else(|error| format!("{error:?}"), |text| to_compact(&text)),
    );
}

fn check_replacement(fixture: &str, notes: Range<usize>, new_notes: &str, expected: Expect) {
    check_placement(fixture, notes, new_notes, |rewrite| rewrite.build_replace_edits(), expected);
}

#[test]
fn pitch_change_preserves_signifiers_and_ties() {
    let fixture = "**kern / *k[f#] / *M2/4 / {(4g#X'/ / [4a) / =2 / 4a] / 4c 4e;} / == / *-";
    check_replacement(
        fixture,
        0..3,
        "4f 2b- 4g",
        expect!["**kern / *k[f#] / *M2/4 / {(4fn' / [4b-) / =2 / 4b-] / 4c 4g;} / == / *-"],
    );
    check_replacement(fixture, 2..3, "4c", expect!["DuplicateChordNote"]);
}

#[test]
fn rhythm_change_inserts_and_deletes_lines() {
    let fixture = "**kern | **kern / *M2/4 | *M2/4 / 4C | 8cL / . | 8dJ / ! | !soft / 4D | 4e / == | == / *- | *-";
    check_replacement(
        fixture,
        0..3,
        "4.c 16d 16e",
        expect![
            "**kern | **kern / *M2/4 | *M2/4 / 4C | 4.c / ! | !soft / 4D | . / . | 16dL / . | 16eJ / == | == / *- | *-"
        ],
    );
}

#[test]
fn merging_notes_keeps_phrase_marks_and_drops_slur() {
    let fixture = "**kern / *M2/4 / =1 / {(4c / 4d)} / =2 / 2e / == / *-";
    check_replacement(
        fixture,
        0..2,
        "2g",
        expect!["**kern / *M2/4 / =1 / {2g} / =2 / 2e / == / *-"],
    );
}

#[test]
fn rhythm_change_ties_note_across_barline() {
    let fixture = "**kern / *M2/4 / =1 / 4c / (4d / =2 / 4e / 4f) / == / *-";
    check_replacement(
        fixture,
        1..4,
        "4.g 4.a",
        expect!["**kern / *M2/4 / =1 / 4c / ([4g / =2 / 8g] / 4.a) / == / *-"],
    );
    check_replacement(
        fixture,
        1..4,
        "2.g",
        expect!["**kern / *M2/4 / =1 / 4c / ([4g / =2 / 2g]) / == / *-"],
    );
}

#[test]
fn rebuild_beams_affects_only_changed_beats() {
    let fixture = "**kern / *M4/4 / 8cL / 8d / 8e / 8fJ / 8gL / 8a / 8b / 8ccJ / == / *-";
    check_replacement(
        fixture,
        2..4,
        "4e",
        expect!["**kern / *M4/4 / 8cL / 8dJ / 4e / 8gL / 8a / 8b / 8ccJ / == / *-"],
    );
    check_replacement(
        "**kern / *M2/4 / 8c / 8d / 4e / == / *-",
        2..3,
        "8e 8f",
        expect!["**kern / *M2/4 / 8c / 8d / 8e / 8f / == / *-"],
    );
}

#[test]
fn rhythm_change_moves_syllables() {
    let fixture = "**kern | **text / *M2/4 | * / 4c | lu- / 4d | -ne / == | == / *- | *-";
    check_replacement(
        fixture,
        0..2,
        "4.c 8d",
        expect!["**kern | **text / *M2/4 | * / 4.c | lu- / 8d | -ne / == | == / *- | *-"],
    );
    check_replacement(
        fixture,
        0..2,
        "8c 8e 4d",
        expect!["**kern | **text / *M2/4 | * / 8cL | lu- / 8eJ | . / 4d | -ne / == | == / *- | *-"],
    );
    check_replacement(fixture, 0..2, "2c", expect!["UnassignedSyllable"]);
}

#[test]
fn rewrite_rejects_invalid_replacements() {
    check_replacement("**kern / 4c / 4r / 4d / *-", 0..2, "2c", expect!["NoteAcrossRest"]);
    check_replacement("**kern / 4c / 4d / *-", 0..2, "4c 2d", expect!["DurationMismatch"]);
    check_replacement("**kern / 4c / 8qe / 4d / *-", 0..2, "2c", expect!["ReadOnlyRhythm"]);
    check_replacement("**kern / [4c / 4c] 4e / *-", 0..1, "4d", expect!["ReadOnlyPitch"]);
}

#[test]
fn insert_spine_copies_splits_and_applies_new_rhythm() {
    let fixture = "**kern / *I\"Flute / *M2/4 / 2g / =2 / *^ / 2a | 2c / *v | *v / == / *-";
    let insert_spine = |rewrite: &Rewrite| rewrite.build_insert_spine_edits("Variant").unwrap();
    check_placement(
        fixture,
        0..2,
        "4g 4f 2b",
        insert_spine,
        expect![[
            r#"**kern | **kern / *I"Variant | *I"Flute / *M2/4 | *M2/4 / 4g | 2g / 4f | . / =2 | =2 / *^ | *^ / 2b | 2c | 2a | 2c / *v | *v | * | * / * | *v | *v / == | == / *- | *-"#
        ]],
    );
}

#[test]
fn append_continues_spine_unless_piece_has_repeats() {
    let append_piece = |rewrite: &Rewrite| rewrite.build_append_edits().unwrap();
    let pickup = "**kern / *M2/4 / 4g / =1 / 2a / =2 / 4g / == / *-";
    check_placement(
        pickup,
        1..2,
        "2b",
        append_piece,
        expect!["**kern / *M2/4 / 4g / =1 / 2a / =2 / 4g / =|| / 4g / =3 / 2b / =4 / 4g / == / *-"],
    );
    check_placement(
        "**kern / *M2/4 / =1- / 2a / =2 / 2g / == / *-",
        0..1,
        "2b",
        append_piece,
        expect!["**kern / *M2/4 / =1- / 2a / =2 / 2g / =3|| / 2b / =4 / 2g / == / *-"],
    );
    check_placement(
        "!!!OTL: Air / **kern / 2a / 2g / =:|! / *-",
        0..1,
        "2b",
        append_piece,
        expect!["!!!OTL: Air / **kern / 2a / 2g / =:|! / *- / **kern / 2b / 2g / =:|! / *-"],
    );
}

#[test]
fn write_melody_adds_barlines_ties_and_beams() {
    let score = Score::parse_text(&expand_compact(
        "**kern / *clefG2 / *k[f#] / *M3/4 / 4d / =1 / 2.g / *-",
    ));
    let voice = &score.extract_voices()[0];
    let note_values = parse_note_values("4d 8g 8f 4.a 2b 12a 12g 12a");
    let document =
        write_melody(voice, 0, voice.get_notes()[0].position, &note_values, |index| index == 2)
            .unwrap();
    assert_eq!(Score::parse_text(&document.text).collect_errors(), []);
    assert_eq!(document.changed_notes, [NoteLocation { line: 8, field: 1, member: 0 }]);
    expect!["**kern / *clefG2 / *k[f#] / *M3/4 / 4d / =1 / 8gL / 8fnJ / 4.a / [8b / =2 / 4.b] / 12aL / 12gJ / 12a / 8r / == / *-"].assert_eq(&to_compact(&document.text));
}
