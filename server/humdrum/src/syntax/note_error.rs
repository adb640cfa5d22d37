//! The syntax errors of a note or rest.

use crate::theory::Time;

/// A syntax error in a note or rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NoteError {
    #[error("This note or rest has no duration. Add one, such as 4 for a quarter note.")]
    MissingDuration,
    #[error("This token has no pitch (a to g) and is no rest (r).")]
    MissingPitch,
    #[error(
        "A duration cannot be a decimal number.{}",
        .suggested.map_or_else(String::new, |value| format!(" Write {} instead.", value.to_recip()))
    )]
    DecimalDuration { suggested: Option<Time> },
    #[error(
        "This is text among the notes. Begin a comment with !!, or put lyrics in a **text spine."
    )]
    UncommentedText,
    #[error("This duration is zero, or too long or too fine to count.")]
    InvalidDuration,
    #[error("This note has two durations. Notes of a chord need a space between them.")]
    MultipleDurations,
    #[error(
        "This note has two pitches. Repeat one letter for octaves, and put a space between the notes of a chord."
    )]
    MultiplePitches,
    #[error("These accidentals contradict each other, or are more than three.")]
    ConflictingAccidentals,
    #[error("This pitch is outside the range from CCCCC to gggggg.")]
    PitchOutOfRange,
    #[error("A chord cannot hold a null token. Use a tab to separate spines.")]
    NullInChord,
}
