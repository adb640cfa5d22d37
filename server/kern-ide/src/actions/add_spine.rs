//! Adds a spine to the right of the one at the cursor.

use kern_edit::TextEdit;
use kern_edit::spines::add_spine;

use super::action::{Action, ActionContext};
use super::error::ActionError;
use super::id::{ActionId, NewSpine};

pub(super) fn list_actions(context: &ActionContext) -> Vec<Action> {
    let [notes_id, lyrics_id] = [NewSpine::Notes, NewSpine::Lyrics].map(ActionId::AddSpine);
    match context.find_track() {
        Ok(_) => vec![
            Action::create_deferred(notes_id, "Add a spine of notes"),
            Action::create_deferred(lyrics_id, "Add a spine of lyrics"),
        ],
        error => vec![Action::from_precondition(notes_id, "Add a spine", error)],
    }
}

pub(super) fn compute_edits(
    context: &ActionContext,
    spine: NewSpine,
) -> Result<Vec<TextEdit>, ActionError> {
    let (piece, track) = context.find_track()?;
    let header = match spine {
        NewSpine::Notes => "**kern",
        NewSpine::Lyrics => "**text",
    };
    Ok(add_spine(piece, track, header)?)
}
