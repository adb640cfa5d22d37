//! The data that the preview draws on the notation.

use test_fixtures::build_piece;
use test_fixtures::examples::build_ternary_duet;

use crate::fixture::Fixture;
use crate::tests::scores::build_fugue;

#[test]
fn overlay_clips_phrases_to_line_range() {
    let overlay =
        Fixture::with_rest_predictor(&build_piece("4c 4d 4e 4r 2g 8a 8f")).compute_overlay(2..7);
    let phrases = overlay.voices[0].phrases.iter();
    let phrases: Vec<_> =
        phrases.map(|phrase| (phrase.first, phrase.last, phrase.label.as_str())).collect();
    assert_eq!(phrases, [(0, 1, "a"), (2, 3, "b")]);
}

#[test]
fn overlay_groups_imitation_with_its_unlabeled_source() {
    let fixture = Fixture::new(&build_fugue());
    let overlay = fixture.compute_overlay(0..99);
    let repeats = overlay.voices.iter().flat_map(|voice| &voice.repeats);
    let repeats: Vec<_> = repeats
        .map(|repeat| (repeat.first, repeat.last, repeat.group, repeat.label.is_empty()))
        .collect();
    assert_eq!(repeats, [(0, 7, 8, true), (0, 7, 8, false)]);
}

#[test]
fn overlay_gives_sections_and_passages_to_all_voices_and_phrases_to_melody() {
    let overlay = Fixture::new(&build_ternary_duet()).compute_overlay(0..99);
    for voice in &overlay.voices {
        assert_eq!(
            Vec::from_iter(voice.sections.iter().map(|section| section.label.as_str())),
            ["A", "B", "A′"]
        );
        let repeats = voice.repeats.iter().map(|repeat| (repeat.label.as_str(), repeat.is_passage));
        assert_eq!(Vec::from_iter(repeats), [("bars 9–12 repeat 1–4", true), ("≠", true)]);
        assert_eq!(voice.phrases.is_empty(), voice.name == "Bass");
    }
}
