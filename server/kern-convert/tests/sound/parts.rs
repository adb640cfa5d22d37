//! Part names, instruments and percussion.

use kern_convert::Playback;

use crate::{list_pitches, play_compact, play_text};

/// `name:program` for each part.
fn format_parts(playback: &Playback) -> String {
    let parts = playback.parts.iter().map(|part| match part.is_percussion {
        true => format!("{}:percussion", part.name),
        false => format!("{}:{}", part.name, part.program),
    });
    Vec::from_iter(parts).join(", ")
}

#[test]
fn instrument_comes_from_code_or_else_name() {
    for (interpretations, expected) in [
        ("*Ivioln", "violn:40"),
        ("*Icello / *I\"Basso", "Basso:42"),
        ("*Iempty / *I\"Cornu 2do", "Cornu 2do:60"),
        ("*I\"[Baſso]", "[Baſso]:52"),
        ("*I\"Bassoon", "Bassoon:70"),
        ("*I\"Bass Clarinet", "Bass Clarinet:71"),
        ("*I\"Alto Viola", "Alto Viola:41"),
        ("*I\"Violoncello", "Violoncello:42"),
        ("*I\"Corno inglese", "Corno inglese:69"),
        ("*I\"Fl&ouml;te", "Flöte:73"),
        ("*I\"Harpsichord", "Harpsichord:6"),
        ("*I\"Basso continuo", "Basso continuo:6"),
        ("*I\"Continuo pro Organo", "Continuo pro Organo:19"),
        ("*I\"Kettle Drums", "Kettle Drums:47"),
        ("*I\"Steel Drum", "Steel Drum:114"),
        ("*Iviolin", "violin:40"),
        ("*ICvox", "Spine 1:52"),
        ("*I\"RONDO.", "RONDO.:0"),
        ("*I\"Snare Drum", "Snare Drum:percussion"),
    ] {
        assert_eq!(
            format_parts(&play_compact(&format!("**kern / {interpretations} / 4c / *-"))),
            expected
        );
    }
}

#[test]
fn keyboard_staves_form_one_part_below_voice() {
    let header = "**kern | **kern | **kern | **text";
    for labels in
        ["*part2 | *part2 | *part1 | * / *I\"Piano | * | * | *", "*I\"Piano | *I\"Piano | * | *"]
    {
        let playback = play_compact(&format!("{header} / {labels} / 4C | 4c | 4cc | la"));
        assert_eq!(format_parts(&playback), "Spine 3:52, Piano:0");
        assert_eq!(Vec::from_iter(playback.notes.iter().map(|note| note.part)), [1, 1, 0]);
    }
}

#[test]
fn basso_is_cello_only_in_instrumental_ensemble() {
    for (labels, expected) in [
        ("*I\"Baſso | *I\"Violino", "Violino:40, Baſso:42"),
        ("*I\"Basso | *I\"Tenore", "Tenore:52, Basso:52"),
        ("*I\"Basso | *I\"Organo", "Organo:19, Basso:52"),
        ("*Ibass | * / *I\"Basso | *I\"Violino", "Violino:40, Basso:52"),
    ] {
        let playback = play_compact(&format!("**kern | **kern / {labels} / 4C | 4c"));
        assert_eq!(format_parts(&playback), expected);
    }
}

#[test]
fn two_violins_are_two_parts() {
    assert_eq!(
        format_parts(&play_compact("**kern | **kern / *Ivioln | *Ivioln / 4c | 4e")),
        "violn:40, violn:40"
    );
}

#[test]
fn unpitched_notes_are_drums_by_staff_position() {
    let playback = play_text(include_str!("fixtures/unpitched-notes.krn"));
    assert_eq!(format_parts(&playback), "Spine 2:0, Spine 1:percussion");
    let drums = playback.notes.iter().filter(|note| note.part == 1).map(|note| note.pitch);
    assert_eq!(Vec::from_iter(drums), [36, 38, 36, 43, 36]);
}

#[test]
fn named_drum_ignores_staff_position() {
    assert_eq!(list_pitches(&play_compact("**kern / *Itrngl / 4fR / 4cc / *-")), [81, 81]);
}

#[test]
fn staff_with_pitched_and_unpitched_notes_has_two_parts() {
    let playback = play_compact("**kern / *Ivox / 4c / 4R / *-");
    assert_eq!(format_parts(&playback), "vox:52, vox:percussion");
    assert_eq!(
        Vec::from_iter(playback.notes.iter().map(|note| (note.part, note.pitch))),
        [(0, 60), (1, 38)]
    );
}
