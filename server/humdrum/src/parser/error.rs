//! The errors that the parser reports.

use std::sync::Arc;

use super::repair::LineRepair;
use crate::limits::{MAX_BYTES, MAX_LINES, MAX_PIECES, MAX_SPINES};
use crate::position::Span;
use crate::syntax::{NoteError, is_space};
use crate::theory::Time;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseError {
    pub span: Span,
    pub kind: ParseErrorKind,
}

/// `Display` gives the user-facing message. Field numbers in messages are 1-based.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ParseErrorKind {
    #[error("This file is not read: the limit is {} MB, {MAX_LINES} lines and {MAX_PIECES} pieces.", MAX_BYTES >> 20)]
    TooLarge,
    #[error("This piece is not read from here on: the limit is {MAX_SPINES} spines.")]
    TooManySpines,
    #[error("There is no header. Put a line with **kern above the music.")]
    NoHeader,
    #[error("This file is {0}, not Humdrum text. Convert it to **kern first.")]
    ForeignFormat(&'static str),
    #[error("This music is not read, because no **kern header stands above it.")]
    MusicBeforeHeader,
    #[error("The music from here on is not read, because a line of *- above it ends the piece.")]
    MusicAfterEnd,
    #[error("Nothing in this piece is read as music, because it has no **kern spine.")]
    NoKernSpine,
    /// A spine with notes in another representation, or with a misspelled header.
    #[error("The notes of this {0} spine are not read. Only **kern is.")]
    UnsupportedSpine(Arc<str>),
    #[error("This text stands above the header and is ignored. Begin a comment with !!.")]
    TextBeforeHeader,
    #[error("This text follows the closing *- and is ignored. Begin a comment with !!.")]
    TextAfterEnd,
    #[error("The piece has no end. Close it with a line of *-, one for each spine.")]
    Unterminated { spine_count: usize },
    /// Reported only on the first of consecutive lines with the same wrong field count.
    #[error("This line has {}, but there {} open here.", format_count(*.actual, "field"), format_spine_count(*.expected))]
    FieldCount { actual: usize, expected: usize, repairs: Vec<LineRepair> },
    #[error("Spaces separate the fields of this line. Use tabs.")]
    SpacesForTabs { expected: usize, repairs: Vec<LineRepair> },
    #[error("A spreadsheet has put quotation marks around this field. Remove them.")]
    QuotedField,
    #[error("This is {actual} on a line of {expected}. Give it a line of its own.")]
    MixedRecord { actual: &'static str, expected: &'static str },
    #[error("This *v has no neighbouring *v to join.")]
    UnpairedJoin,
    #[error("This *v joins spines of different types.")]
    JoinOfDifferentTypes,
    #[error("This *v joins two different parts, so the second ends here.")]
    JoinAcrossTracks,
    #[error("This *x has no second *x to change places with.")]
    UnpairedExchange,
    #[error("This spine needs a type, such as **kern.")]
    MissingSpineType,
    #[error("{0}")]
    Token(NoteError),
    #[error("{0:?} is no **kern signifier, and no !!!RDF**kern record declares it.")]
    UnknownSignifier(char),
    /// A character that resembles a signifier, so ignoring it changes the notes.
    #[error("{} is no **kern signifier. Write {} instead.", describe_character(*.character), if *.replacement == " " { "an ordinary space" } else { .replacement })]
    LookalikeCharacter { character: char, replacement: &'static str },
    /// Reported once per bar, on the note that is most likely to be wrong.
    #[error(
        "In bar {bar}, spine {field} lasts {duration} quarter note{} and spine {other_field} lasts {other_duration}.{}",
        if *.duration == Time::from_quarters(1) { "" } else { "s" },
        .suggested.map_or_else(String::new, |value| format!(" A duration of {} here would fit.", value.to_recip()))
    )]
    DurationMismatch {
        bar: u32,
        field: usize,
        duration: Time,
        other_field: usize,
        other_duration: Time,
        suggested: Option<Time>,
    },
    /// The spines have equal bar durations, but notes on one line have different onsets.
    #[error(
        "This note ends {} too {} for the other spines. Check its duration and the line of the note after it.",
        .offset.format_quarters(),
        if *.is_late { "late" } else { "early" }
    )]
    OnsetMismatch { offset: Time, is_late: bool },
}

impl ParseErrorKind {
    /// Whether this error may cause missing or wrong notes.
    pub fn affects_music(&self) -> bool {
        !matches!(self, ParseErrorKind::TextBeforeHeader | ParseErrorKind::TextAfterEnd)
    }

    /// Whether the file is invalid. Other kinds for which `affects_music` holds are warnings.
    pub fn is_error(&self) -> bool {
        use ParseErrorKind::*;
        self.affects_music()
            && !matches!(
                self,
                NoKernSpine | UnsupportedSpine(_) | JoinAcrossTracks | UnknownSignifier(_)
            )
    }

    pub fn get_level_name(&self) -> &'static str {
        if self.is_error() { "error" } else { "warning" }
    }
}

fn describe_character(character: char) -> String {
    match is_space(character) {
        true => format!("The special space U+{:04X}", u32::from(character)),
        false => format!("{character:?}"),
    }
}

fn format_count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn format_spine_count(spine_count: usize) -> String {
    format!(
        "{} {}",
        if spine_count == 1 { "is" } else { "are" },
        format_count(spine_count, "spine")
    )
}
