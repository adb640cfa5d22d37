//! A listed code action, and the input of all actions.

use humdrum::{Piece, Score, Span, Token};
use kern_analysis::Analysis;
use kern_edit::TextEdit;
use melody_models::CancellationCheck;

use super::error::ActionError;
use super::id::ActionId;
use crate::diagnostic::Diagnostic;
use crate::settings::Settings;

pub struct ActionContext<'a> {
    pub analysis: &'a Analysis,
    pub settings: &'a Settings,
    pub selection: Span,
    pub check_cancellation: CancellationCheck<'a>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Action {
    pub id: ActionId,
    pub title: String,
    pub state: ActionState,
    /// The diagnostic that the action fixes.
    pub diagnostic: Option<Diagnostic>,
    /// Whether it is a fix that cannot change the music.
    pub is_safe: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ActionState {
    Resolved(Vec<TextEdit>),
    /// The edits are computed only if the user chooses the action.
    Deferred,
    /// The action does not apply at the selection. The user sees the error after requesting exactly its
    /// kind, as a palette command does, if no other action of that kind applies.
    Disabled(ActionError),
}

impl<'a> ActionContext<'a> {
    pub(super) fn get_score(&self) -> &'a Score {
        self.analysis.get_score()
    }

    /// The piece and the track index at the start of the selection.
    pub(super) fn find_track(&self) -> Result<(Piece<'a>, usize), ActionError> {
        let (score, cursor) = (self.get_score(), self.selection.start);
        let track = score.find_token_at(cursor).and_then(Token::get_track);
        score.find_piece_at(cursor.line).zip(track).ok_or(ActionError::NoSpine)
    }
}

impl Action {
    /// A resolved action, or a disabled one if `edits` is an error.
    pub(super) fn from_edits(
        id: ActionId,
        title: impl Into<String>,
        edits: Result<Vec<TextEdit>, ActionError>,
    ) -> Action {
        Action::new(
            id,
            title.into(),
            edits.map_or_else(ActionState::Disabled, ActionState::Resolved),
        )
    }

    /// A deferred action, or a disabled one if `precondition` is an error.
    pub(super) fn from_precondition<T>(
        id: ActionId,
        title: impl Into<String>,
        precondition: Result<T, ActionError>,
    ) -> Action {
        Action::new(
            id,
            title.into(),
            precondition.map_or_else(ActionState::Disabled, |_| ActionState::Deferred),
        )
    }

    pub(super) fn create_deferred(id: ActionId, title: impl Into<String>) -> Action {
        Action::new(id, title.into(), ActionState::Deferred)
    }

    pub fn is_enabled(&self) -> bool {
        !matches!(self.state, ActionState::Disabled(_))
    }

    fn new(id: ActionId, title: String, state: ActionState) -> Action {
        Action { id, title, state, diagnostic: None, is_safe: false }
    }
}
