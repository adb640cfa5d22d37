//! Tests of line and spine edits and of transposition.

use humdrum::{Score, Span};
use kern_edit::transpose::transpose_selections;
use kern_edit::{TextEdit, apply_edits};
use test_fixtures::{expand_compact, extract_selection, to_compact};

mod insert_line;
mod renumber;
mod spines;
mod transpose_selection;
mod transpose_tokens;

/// Applies the result of `compute_edits` to `source`, in which `§` marks the selection. Both texts are in
/// the compact notation.
fn edit_compact<E>(
    source: &str,
    compute_edits: impl FnOnce(&Score, Span) -> Result<Vec<TextEdit>, E>,
) -> Result<String, E> {
    let (text, selection) = extract_selection(&expand_compact(source));
    let score = Score::parse_text(&text);
    Ok(to_compact(&apply_edits(&score, &compute_edits(&score, selection)?)))
}

/// Transposes the selection in `source`, or else the whole piece. Returns the text or the error message.
fn apply_transposition(source: &str, interval: &str) -> String {
    edit_compact(source, |score, selection| {
        transpose_selections(score, &[selection], None, interval)
    })
    .unwrap_or_else(|error| error.to_string())
}
