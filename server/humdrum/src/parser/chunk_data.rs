//! The parser's output for one chunk.

use super::ParserState;
use super::bar::Bar;
use super::error::ParseError;
use crate::syntax::{RecordKind, SpineType};
use crate::theory::Time;

/// The content of a chunk. Lines and times are relative to the start of the chunk.
pub(crate) struct ChunkData {
    pub id: u64,
    pub text: Box<str>,
    pub records: Vec<RecordData>,
    pub tokens: Vec<TokenData>,
    /// For each grace note on a line earlier than its onset: its token index, and the end of its spine's last event.
    pub early_grace_notes: Vec<(usize, Time)>,
    pub bars: Vec<Bar>,
    pub errors: Vec<ParseError>,
    /// The characters that its `!!!RDF**kern` records declare.
    pub declared_signifiers: String,
    pub duration: Time,
    pub starts_piece: bool,
    pub entry_state: ParserState,
    pub exit_state: ParserState,
}

pub(crate) struct RecordData {
    pub start: u32,
    /// Where the line ending begins.
    pub end: u32,
    pub first_token_index: u32,
    pub kind: RecordKind,
    pub next_spine_count: u16,
    /// Whether the parser dropped spines to match the field count of this line.
    pub has_dropped_spines: bool,
    pub onset: Time,
}

#[derive(Clone, Copy)]
pub(crate) struct TokenData {
    pub start: u32,
    pub end: u32,
    /// `None` on a line whose fields could not be assigned to spines.
    pub track: Option<u16>,
    pub spine_type: SpineType,
    /// Whether it was parsed as a note, chord or rest.
    pub is_event: bool,
    /// Whether its spine is a strophe's variant other than the main text.
    pub is_alternative: bool,
    /// Whether it is a rest with no written duration in a metered track. Its duration is zero.
    pub is_untimed_rest: bool,
}
