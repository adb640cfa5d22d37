//! Hints with the surprisal of each token. A chord has one hint, for its most surprising note.

use std::ops::Range;

use kern_analysis::Analysis;
use kern_analysis::surprisal::PredictedNote;

use super::LineHint;
use crate::descriptions::surprisal::format_summary;
use crate::markdown::Markdown;

pub(super) fn compute_surprisal_hints(analysis: &Analysis, lines: Range<usize>) -> Vec<LineHint> {
    let notes = analysis.predict_lines(lines);
    let chords = notes.chunk_by(|a, b| a.token.get_span() == b.token.get_span());
    chords.filter_map(|chord| create_hint(analysis, chord)).collect()
}

/// `chord` holds the notes that one token begins.
fn create_hint(analysis: &Analysis, chord: &[PredictedNote]) -> Option<LineHint> {
    let token = chord[0].token;
    let notes = Vec::from_iter(chord.iter().filter_map(|note| Some((note, note.prediction?))));
    let (max_note, max_prediction) =
        notes.iter().max_by(|a, b| a.1.surprisal.0.total_cmp(&b.1.surprisal.0))?;
    let is_chord = token.iter_notes().nth(1).is_some();
    let tooltip = notes.iter().fold(Markdown::default(), |text, (note, prediction)| {
        let text = match is_chord {
            true => text.start_line().append_code(note.pitch.to_string()).append_text(" "),
            false => text,
        };
        text.append_text(format_summary(analysis, note.id, prediction))
    });
    let is_ambiguous =
        is_chord || token.get_record().iter_tokens().filter(|token| token.is_kern()).count() > 1;
    let prefix = if is_ambiguous { format!("{} ", max_note.pitch) } else { String::new() };
    Some(LineHint {
        line: token.get_line(),
        label: format!("{prefix}{:.1}", max_prediction.surprisal.0),
        tooltip: Some(tooltip),
    })
}
