//! Formats pitch predictions for hovers, hints and diagnostics.

use humdrum::Pitch;
use kern_analysis::Analysis;
use kern_analysis::surprisal::NoteId;
use melody_models::Prediction;

/// Expected pitches below this probability are omitted, except for the most probable.
const MIN_LISTED_PROBABILITY: f32 = 0.05;

/// `9.1 bits; expected f# 62%, g 21% (default model)`
pub fn format_summary(analysis: &Analysis, id: NoteId, prediction: &Prediction) -> String {
    let expected = iter_expected_pitches(analysis, id, prediction);
    let expected: Vec<_> =
        expected.map(|(pitch, probability)| format!("{pitch} {probability}")).collect();
    format!(
        "{}; expected {} ({})",
        prediction.surprisal,
        expected.join(", "),
        format_model_name(analysis)
    )
}

pub fn format_percent(probability: f32) -> String {
    match (probability * 100.0).round() {
        ..1.0 => "under 1%".into(),
        100.0.. => "over 99%".into(),
        percent => format!("{percent}%"),
    }
}

pub fn iter_expected_pitches(
    analysis: &Analysis,
    id: NoteId,
    prediction: &Prediction,
) -> impl Iterator<Item = (Pitch, String)> {
    let min_probability = MIN_LISTED_PROBABILITY.min(prediction.top_pitches[0].1);
    let candidates =
        prediction.top_pitches.into_iter().filter(move |candidate| candidate.1 >= min_probability);
    candidates.map(move |(midi_pitch, probability)| {
        (analysis.spell_alternative(id, midi_pitch), format_percent(probability))
    })
}

pub fn format_model_name(analysis: &Analysis) -> String {
    format!("{} model", analysis.get_models().pitch_model.provenance.model)
}
