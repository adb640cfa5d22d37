//! The location of a note in the text.

use humdrum::Token;
use serde::{Deserialize, Serialize};

/// A note's 1-based location, as in Verovio's element IDs. `member` is 0 outside a chord.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct NoteLocation {
    pub line: usize,
    pub field: usize,
    #[serde(default)]
    pub member: usize,
}

impl NoteLocation {
    /// The location of the note at the 0-based index `member` in `token`.
    pub fn from_token(token: Token, member: usize) -> NoteLocation {
        let is_chord = token.iter_notes().nth(1).is_some();
        let member = if is_chord { member + 1 } else { 0 };
        NoteLocation { line: token.get_line() + 1, field: token.get_field_index() + 1, member }
    }
}
