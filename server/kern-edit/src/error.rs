//! Errors of line and spine edits.

/// Displays as a message for the user. `line` and `field` are 0-based.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EditError {
    #[error("Line {} has an error. Put it right and try again.", line + 1)]
    InvalidLine { line: usize },
    #[error(
        "On line {}, this spine is joined to, exchanged with or added by another. Undo that first.",
        line + 1
    )]
    SharedSpinePath { line: usize },
    #[error("Put the cursor between a header such as **kern and its *-.")]
    OutsideSpines,
    #[error("The line after *+ must give the type of the new spine.")]
    BeforeAddedHeader,
    #[error("There is already a barline here.")]
    AdjacentBarline,
    #[error("The spines do not end this bar together.")]
    UnevenBar,
    #[error("Spine {} has no note after the barline.", field + 1)]
    NoNoteAfterBarline { field: usize },
    #[error("{token} on line {} would sound across the barline.", line + 1)]
    NoteAcrossBarline { token: String, line: usize },
}
