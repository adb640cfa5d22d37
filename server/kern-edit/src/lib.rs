//! Edits of kern text: tokens, lines and spines, transposition, and writing melodies and pages.
//!
//! Each operation reads a [`humdrum::Score`] and returns [`TextEdit`]s or new text.

mod beams;
mod error;
pub mod insert_line;
pub mod line_edits;
mod note_location;
pub mod pages;
pub mod renumber;
pub mod rewrite;
pub mod spines;
mod text_edit;
pub mod transpose;

pub use error::EditError;
pub use note_location::NoteLocation;
pub use text_edit::{TextEdit, apply_edits, merge_by_line};
