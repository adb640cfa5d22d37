//! Numbers the bars of the piece at the cursor in order.

use humdrum::Piece;
use kern_edit::TextEdit;
use kern_edit::renumber::renumber_bars;

use super::action::{Action, ActionContext};
use super::error::ActionError;
use super::id::ActionId;

pub(super) fn create_action(context: &ActionContext) -> Action {
    Action::from_precondition(
        ActionId::RenumberBars,
        "Renumber the bars",
        find_barred_piece(context),
    )
}

pub(super) fn compute_edits(context: &ActionContext) -> Result<Vec<TextEdit>, ActionError> {
    let edits = renumber_bars(find_barred_piece(context)?)?;
    if edits.is_empty() { Err(ActionError::BarsInOrder) } else { Ok(edits) }
}

fn find_barred_piece<'a>(context: &ActionContext<'a>) -> Result<Piece<'a>, ActionError> {
    let piece = context.get_score().find_piece_at(context.selection.start.line);
    piece
        .filter(|piece| piece.iter_bars().any(|bar| bar.has_barline))
        .ok_or(ActionError::NoBarlines)
}
