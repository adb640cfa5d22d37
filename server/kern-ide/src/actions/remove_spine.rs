//! Removes the spine at the cursor.

use humdrum::{Piece, SpineType};
use kern_edit::TextEdit;
use kern_edit::spines::remove_spine;

use super::action::{Action, ActionContext};
use super::error::ActionError;
use super::id::ActionId;
use crate::descriptions::labels::format_part_name;

pub(super) fn create_action(context: &ActionContext) -> Action {
    let target = find_removable_track(context);
    let title = match target {
        Ok((piece, track)) => {
            format!("Remove this spine: {}", format_part_name(piece.get_tracks(), track))
        }
        Err(_) => "Remove this spine".to_owned(),
    };
    Action::from_precondition(ActionId::RemoveSpine, title, target)
}

pub(super) fn compute_edits(context: &ActionContext) -> Result<Vec<TextEdit>, ActionError> {
    let (piece, track) = find_removable_track(context)?;
    Ok(remove_spine(context.get_score(), piece, track)?)
}

fn find_removable_track<'a>(
    context: &ActionContext<'a>,
) -> Result<(Piece<'a>, usize), ActionError> {
    let (piece, track) = context.find_track()?;
    let mut tracks = piece.get_tracks().iter().enumerate();
    match tracks.any(|(index, other)| index != track && other.spine_type == SpineType::Kern) {
        true => Ok((piece, track)),
        false => Err(ActionError::LastKernSpine),
    }
}
