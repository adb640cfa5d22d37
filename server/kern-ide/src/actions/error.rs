//! Why an action does not apply, or failed.

use kern_analysis::grammar::GrammarError;
use kern_analysis::variants::VariantError;
use kern_edit::EditError;
use kern_edit::rewrite::RewriteError;
use kern_edit::transpose::TransposeError;
use melody_models::Cancelled;

/// Displays as a message for the user, which says what to try.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ActionError {
    #[error("That fix no longer applies.")]
    UnknownFix,
    #[error("Put the cursor in a spine, on a line without errors.")]
    NoSpine,
    #[error("The last spine of notes cannot be removed.")]
    LastKernSpine,
    #[error("There are no barlines here to number.")]
    NoBarlines,
    #[error(
        "The bars are already numbered in order. To count an unnumbered barline between two consecutive numbers, give it any number first."
    )]
    BarsInOrder,
    #[error("There are no notes to mark here. Move the cursor to a **kern spine with notes.")]
    NoVoice,
    #[error("The cursor is above the first note of this voice. Move it into a phrase.")]
    BeforeFirstNote,
    #[error("This phrase is already marked with {{ }}.")]
    PhraseMarked,
    #[error("All phrases are already marked with {{ }}.")]
    AllPhrasesMarked,
    #[error(
        "The selection holds fewer than two melody notes. Select more lines, starting in a **kern spine."
    )]
    TooFewNotes,
    #[error(
        "The cursor is not on a melody note. Move it to one, or select the lines of a passage."
    )]
    NoMelodyNote,
    #[error(
        "A free variant has bars of its own, so it can replace only a whole tune in one plain spine. Add it after the tune instead."
    )]
    UnreplaceableTune,
    #[error(
        "This part cannot be copied: it changes places with another, is joined, tied or slurred to one, or a line has the wrong number of fields. Add the variant after the tune instead."
    )]
    UncopyablePart,
    #[error("The piece has no end to follow. Close it with a line of *- first.")]
    UnterminatedPiece,
    #[error(transparent)]
    Edit(#[from] EditError),
    #[error(transparent)]
    Transpose(#[from] TransposeError),
    #[error(transparent)]
    Rewrite(#[from] RewriteError),
    #[error(transparent)]
    Grammar(#[from] GrammarError),
    #[error(transparent)]
    Variant(VariantError),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

impl From<VariantError> for ActionError {
    fn from(error: VariantError) -> ActionError {
        match error {
            VariantError::Cancelled(cancelled) => ActionError::Cancelled(cancelled),
            error => ActionError::Variant(error),
        }
    }
}
