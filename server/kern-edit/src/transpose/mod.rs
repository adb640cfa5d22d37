//! Transposes a selection or a piece, including all tokens that specify a pitch.

mod accidental_signs;
mod chord_symbols;
mod error;
mod interpretations;
mod selection;
mod tokens;

use humdrum::{Interval, Score, Span};

pub use self::error::{TokenError, TransposeError};
use self::selection::Selection;
pub use self::selection::{Part, list_selected_parts};
use self::tokens::transpose_piece;
use crate::text_edit::TextEdit;

/// Transposes `selections` by `interval`, such as `+M2` or `-P5`. A single empty selection selects its
/// whole piece. `parts` limits the selections to those [`Part::index`] values.
pub fn transpose_selections(
    score: &Score,
    selections: &[Span],
    parts: Option<&[usize]>,
    interval: &str,
) -> Result<Vec<TextEdit>, TransposeError> {
    let interval = Interval::parse_name(interval.trim()).ok_or(TransposeError::InvalidInterval)?;
    let selection = Selection::new(score, selections, parts)?;
    let mut edits = Vec::new();
    for &piece in &selection.pieces {
        transpose_piece(piece, &selection, interval, &mut edits)?;
    }
    Ok(edits)
}
