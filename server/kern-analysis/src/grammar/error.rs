//! Errors of reduction and elaboration.

/// Displays as a message for the user.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum GrammarError {
    #[error(
        "There is nothing to take out here. Each bar keeps a note, and chords and split spines stay as they are."
    )]
    NoRemovableOrnament,
    #[error(
        "There is no room for an ornament here. It needs a note of an eighth or more that leads on to another, outside ties, tuplets, chords and split spines."
    )]
    NoDivisibleNote,
}
