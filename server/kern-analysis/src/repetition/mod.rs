//! Repetition in a melody: its long repeats, and the constructs of its Bayes transform.

mod construct_names;
mod constructs;
mod repeats;
mod symbols;
mod transform;

pub use self::construct_names::{ConstructError, ConstructName, ListedConstruct, list_constructs};
pub use self::constructs::{ConstructOptions, ConstructSegment, VoiceConstructs};
pub use self::repeats::VoiceRepeats;
pub(crate) use self::symbols::{MAX_PREVIEW_NOTES, format_preview};
pub use self::symbols::{NoteSymbol, SymbolEncoding};
