//! Cached predictions.

use melody_models::ignore_cancellation;
use test_fixtures::{create_rng, generate_long_tune};

use crate::analyze_text;

#[test]
fn predict_notes_after_edit_matches_uncached_prediction() {
    let text = generate_long_tune(&mut create_rng(1));
    let before = analyze_text(&text);
    before.predict_voice(&before.get_voices()[0], &ignore_cancellation).unwrap();
    let after = before.reparse_text(&text.replacen("8g\n", "8ggg\n4d\n", 3));
    let voice = &after.get_voices()[0];
    let expected =
        melody_models::predict_voice(&*after.get_models().pitch_model.predictor, voice.get_notes());
    assert_eq!(after.predict_notes(voice, 400..700), expected[400..700]);
    assert_eq!(after.predict_voice(voice, &ignore_cancellation), Ok(expected));
}
