//! A note's surprisal, and the pitches that the model expected.

use humdrum::Token;
use kern_analysis::Analysis;
use kern_analysis::surprisal::PredictedNote;

use crate::descriptions::surprisal::{format_model_name, format_percent, iter_expected_pitches};
use crate::markdown::Markdown;

/// Describes member `chord_index` of `token`. If the model predicts only melodies, it describes the token's melody note.
pub(super) fn describe_surprisal(
    analysis: &Analysis,
    token: Token,
    chord_index: usize,
) -> Option<Markdown> {
    let describe_member = |(token, index)| {
        describe_prediction(analysis, &analysis.predict_written_note(token, index)?)
    };
    describe_member((token, chord_index)).or_else(|| {
        let (voice, note_index) = analysis.find_note_at(token.get_span().start)?;
        describe_member(voice.iter_tokens(note_index).next()?)
    })
}

fn describe_prediction(analysis: &Analysis, note: &PredictedNote) -> Option<Markdown> {
    let prediction = note.prediction.as_ref()?;
    let mut text = Markdown::default()
        .append_bold(format!("Surprisal {}", prediction.surprisal))
        .append_text(" for ")
        .append_code(note.pitch.to_string())
        .append_text(format!(", a chance of {}", format_percent((-prediction.surprisal.0).exp2())))
        .start_line();
    for (rank, (pitch, probability)) in
        iter_expected_pitches(analysis, note.id, prediction).enumerate()
    {
        let prefix = if rank == 0 { "Expected " } else { ", " };
        text = text
            .append_text(prefix)
            .append_code(pitch.to_string())
            .append_text(format!(" {probability}"));
    }
    let duration_suffix = prediction.duration_surprisal.map(|bits| format!("; duration {bits}"));
    let (entropy, duration_suffix) = (prediction.entropy, duration_suffix.unwrap_or_default());
    Some(text.start_line().append_text(format!(
        "Uncertainty {entropy}{duration_suffix} ({})",
        format_model_name(analysis)
    )))
}
