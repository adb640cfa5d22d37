//! Completions of interpretations, reference records and notes.

mod interpretations;
mod notes;

use humdrum::Position;
use kern_analysis::Analysis;
use kern_edit::TextEdit;

#[derive(Clone, Debug, PartialEq)]
pub struct Completion {
    pub label: String,
    pub detail: String,
    pub kind: CompletionKind,
    /// Must be on the cursor's line and touch the cursor.
    pub edit: TextEdit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompletionKind {
    Interpretation,
    Reference,
    Note,
}

/// In the order to show them. `is_invoked` is false if a trigger character opened the list.
pub fn compute_completions(
    analysis: &Analysis,
    cursor: Position,
    is_invoked: bool,
) -> Vec<Completion> {
    let mut completions =
        interpretations::complete_syntax(analysis.get_score(), cursor, is_invoked)
            .unwrap_or_default();
    // An open completion list would capture the Tab or Enter that follows every note.
    if is_invoked {
        completions.extend(notes::complete_notes(analysis, cursor).unwrap_or_default());
    }
    completions
}
