//! Typed syntax of single tokens and comments, independent of their position in a score.

mod barline;
mod clef;
mod comment;
mod field_text;
mod figure;
mod interpretation;
mod key_signature;
mod note;
mod note_editor;
mod note_error;
mod record_kind;
mod signifier;
mod spine_type;
mod staff_context;
mod syllable;
mod token_summary;

pub use barline::Barline;
pub use clef::Clef;
pub use comment::{LayoutComment, Reference};
pub use field_text::{is_space, split_at_spaces, unquote_field};
pub use figure::{AccidentalSign, AlteredFigure};
pub use interpretation::{Edition, Interpretation, InterpretationKind};
pub use key_signature::{SignatureEntry, WrittenSignature};
pub use note::{KernNote, NoteFlags};
pub use note_editor::NoteEditor;
pub use note_error::NoteError;
pub use record_kind::RecordKind;
pub use signifier::{Signifier, SignifierKind, Signifiers};
pub use spine_type::SpineType;
pub use staff_context::StaffContext;
pub use syllable::Syllable;
pub(crate) use token_summary::TokenSummary;
