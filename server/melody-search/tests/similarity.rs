//! The similarity of phrases and of sections.

use humdrum::Score;
use melody_search::{FormUnit, Similarity};
use test_fixtures::{build_score, build_tune, parse_last_voice};

const THEME: &str = "4c 4e 4g 4f | 4d 4a 4g 4e | 4cc 4b 4f 4a | 4g 4d 4e 4c";
const ACCOMPANIMENT: &str = "4C 4C 4E 4F | 4G 4F 4C 4C | 4A 4G 4D 4F | 4G 4G 4C 4C";

fn get_steps(similarity: Option<Similarity>) -> Option<i32> {
    match similarity? {
        Similarity::Identical => panic!("the units differ"),
        Similarity::Variant { steps, .. } => Some(steps),
    }
}

fn compare_sections(texts: [&str; 2]) -> Option<Similarity> {
    let [earlier, later] = texts.map(|text| {
        FormUnit::from_slices(
            &Score::parse_text(text).iter_pieces().next().unwrap().extract_texture().slices,
        )
    });
    earlier.compute_similarity(&later, true)
}

/// The transposition that relates `later` to `THEME`, which must be the same as a phrase and as a section.
fn find_transposition(later: &str) -> Option<i32> {
    let texts = [THEME, later].map(|tokens| build_tune(&[tokens]));
    let voices = texts.each_ref().map(|text| parse_last_voice(text));
    let [earlier, later] = voices.each_ref().map(|voice| FormUnit::from_notes(voice.get_notes()));
    let steps = get_steps(earlier.compute_similarity(&later, true));
    assert_eq!(get_steps(earlier.compute_similarity(&later, false)), steps);
    assert_eq!(get_steps(compare_sections([&texts[0], &texts[1]])), steps);
    steps
}

#[test]
fn restatement_in_other_octave_or_key_is_variant() {
    assert_eq!(
        find_transposition(
            "4cc 4ee 4gg 4ff | 4dd 4aa 4gg 4ee | 4ccc 4bb 4ff 4aa | 4gg 4dd 4ee 4cc"
        ),
        Some(7)
    );
    assert_eq!(
        find_transposition("4A 4c# 4e 4d | 4B 4f# 4e 4c# | 4a 4g# 4d 4f# | 4e 4B 4c# 4A"),
        Some(-2)
    );
}

#[test]
fn ornamented_restatement_is_variant() {
    let ornamented = "8c 8d 8e 8f 8g 8a 8f 8e | 16d 16e 16f 16g 8a 8b 8g 8f 8e 8g | 8cc 8dd 8b 8g 8f 8g 8a 8f | 8g 8e 8d 8f 8e 8d 4c";
    assert_eq!(find_transposition(ornamented), Some(0));
}

#[test]
fn other_melody_in_same_rhythm_is_unrelated() {
    assert_eq!(find_transposition("4g 4f 4c 4d | 4e 4e 4cc 4a | 4d 4e 4g 4c | 4a 4b 4g 4f"), None);
}

#[test]
fn section_with_melody_in_bass_is_variant() {
    let descant = "4gg 4gg 4ee 4aa | 4bb 4ff 4ee 4ccc | 4ee 4dd 4aa 4ff | 4dd 4gg 4gg 4ee";
    assert!(
        compare_sections([&build_score(&[ACCOMPANIMENT, THEME]), &build_score(&[THEME, descant])])
            .is_some()
    );
}

#[test]
fn section_is_identical_only_if_all_voices_are() {
    let (score, changed) = (
        build_score(&[ACCOMPANIMENT, THEME]),
        build_score(&[&ACCOMPANIMENT.replace("4E", "4E-"), THEME]),
    );
    assert_eq!(compare_sections([&score, &score]), Some(Similarity::Identical));
    assert_eq!(get_steps(compare_sections([&score, &changed])), Some(0));
}
