//! The code lenses with the sections and phrases of each piece.

use melody_models::ignore_cancellation;
use serde_json::json;
use test_fixtures::examples::AU_CLAIR;

use crate::code_lens::compute_code_lenses;
use crate::fixture::Fixture;
use crate::tests::scores::TWO_PHRASED_VOICES;

fn get_lens_titles(fixture: &Fixture) -> Vec<String> {
    compute_code_lenses(&fixture.analysis, &fixture.settings, &ignore_cancellation)
        .unwrap()
        .into_iter()
        .map(|lens| lens.title)
        .collect()
}

#[test]
fn song_has_lens_for_each_level() {
    assert_eq!(
        get_lens_titles(&Fixture::new(AU_CLAIR)),
        ["Form: A A B A", "Phrases: a b a b c d a b"]
    );
}

#[test]
fn each_selected_voice_has_its_own_lens() {
    assert_eq!(get_lens_titles(&Fixture::with_rest_predictor(TWO_PHRASED_VOICES)), ["Tune: a b"]);
    let fixture = Fixture::with_settings(
        TWO_PHRASED_VOICES,
        json!({"phrases": {"model": "rests", "voices": "all"}}),
    );
    assert_eq!(get_lens_titles(&fixture), ["Tune: a b", "Bass: c c c"]);
}

#[test]
fn mark_all_preserves_form() {
    let before = Fixture::new(AU_CLAIR);
    let after = Fixture::new(&before.apply_action("Mark all phrases"));

    assert_eq!(get_lens_titles(&before), get_lens_titles(&after));
}

#[test]
fn setting_disables_lenses() {
    let fixture = Fixture::with_settings(AU_CLAIR, json!({"phrases": {"codeLens": false}}));
    assert_eq!(get_lens_titles(&fixture), [""; 0]);
}
