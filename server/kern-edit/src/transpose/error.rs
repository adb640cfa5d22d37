//! Errors of transposition.

use crate::error::EditError;

/// Displays as a message for the user. `line` is 0-based.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TransposeError {
    #[error("Give a direction, a quality (P, M, m, A or d) and a size, such as +M2 or -P5.")]
    InvalidInterval,
    #[error("There are no notes here to transpose.")]
    NoNotes,
    #[error(
        "On line {}, {text} has an error, so some notes would not move. Correct it and try again.",
        line + 1
    )]
    UnparsedNotes { line: usize, text: String },
    #[error("On line {}, {text} {cause}.", line + 1)]
    Token { line: usize, text: String, cause: TokenError },
    #[error(transparent)]
    Edit(#[from] EditError),
}

/// Why one token cannot be transposed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TokenError {
    #[error("would go out of range or need more than three accidentals. Try another interval")]
    OutOfRange,
    #[error("cannot be read, so it cannot be transposed. Correct it and try again")]
    Malformed,
    #[error("is in a spine that cannot be transposed. Select the other spines, or remove this one")]
    UnsupportedSpine,
}
