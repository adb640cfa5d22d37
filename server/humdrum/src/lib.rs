//! Parses Humdrum text into records, notes and melodies.
//!
//! [`Score::parse_text`] never fails: it recovers from invalid input and reports [`ParseError`]s.
//! Lines, columns, fields and tracks are 0-based, and columns are in bytes.
//!
//! Each layer imports only from those before it: `theory`, `syntax`, `parser`, `score`, and then
//! `timeline`, `score_notes`, `texture` and `melody`.

pub mod limits;
mod melody;
mod melody_note;
mod parser;
mod position;
mod score;
mod score_notes;
mod slice;
mod syntax;
mod texture;
mod theory;
mod timeline;

pub use melody::{Voice, VoiceSelector, find_melodic_voices};
pub use melody_note::{MelodyNote, MelodyNoteFlags};
pub use parser::{Bar, LineRepair, ParseError, ParseErrorKind, RepairKind, Track};
pub use position::{Position, Span};
pub use score::{Chunk, Piece, Record, Score, StaffContexts, Token, delimiters};
pub use score_notes::{ScoreNote, ScoreNotes};
pub use slice::{Slice, SliceFlags, SliceLocation, Texture};
pub use syntax::*;
pub use theory::*;
pub use timeline::{NoteOccurrence, PlayedNote, Segment, Timeline, TimelineNote};
