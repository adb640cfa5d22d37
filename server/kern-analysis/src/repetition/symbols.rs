//! Encodings of notes as input symbols for the transform.

use std::fmt;

use content_hash::{ContentHash, ContentHasher};
use humdrum::{MelodyNote, Pitch, Ticks};
use serde::Deserialize;

/// The attributes that must be equal for two notes to be the same symbol.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[cfg_attr(feature = "codegen", derive(schemars::JsonSchema, serde::Serialize))]
#[serde(rename_all = "camelCase")]
pub enum SymbolEncoding {
    /// Duration and pitch.
    #[default]
    Note,
    /// Pitch alone.
    Pitch,
    /// Pitch in any octave.
    PitchClass,
    /// The interval from the note before.
    Interval,
    /// Duration alone.
    Rhythm,
}

impl ContentHash for SymbolEncoding {
    fn write_content(&self, hasher: &mut ContentHasher) {
        hasher.write_value(&(*self as u8));
    }
}

/// Displays as kern, or as signed semitones for an interval.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NoteSymbol {
    Note(Ticks, Pitch),
    Pitch(Pitch),
    /// A pitch moved into the lowest octave.
    PitchClass(Pitch),
    /// Semitones from the previous note. `None` for the first note.
    Interval(Option<i32>),
    Rhythm(Ticks),
}

impl ContentHash for NoteSymbol {
    #[inline]
    fn write_content(&self, hasher: &mut ContentHasher) {
        match self {
            NoteSymbol::Note(duration, pitch) => hasher.write_value(&(0u8, duration, pitch)),
            NoteSymbol::Pitch(pitch) => hasher.write_value(&(1u8, pitch)),
            NoteSymbol::PitchClass(pitch) => hasher.write_value(&(2u8, pitch)),
            NoteSymbol::Interval(semitones) => hasher.write_value(&(3u8, semitones)),
            NoteSymbol::Rhythm(duration) => hasher.write_value(&(4u8, duration)),
        };
    }
}

impl SymbolEncoding {
    /// Returns one symbol for each note.
    pub fn encode_notes(self, notes: &[MelodyNote]) -> Vec<NoteSymbol> {
        let encode_note = |(index, note): (usize, &MelodyNote)| match self {
            SymbolEncoding::Note => NoteSymbol::Note(note.duration, note.pitch),
            SymbolEncoding::Pitch => NoteSymbol::Pitch(note.pitch),
            SymbolEncoding::PitchClass => {
                NoteSymbol::PitchClass(Pitch { step: note.pitch.step.rem_euclid(7), ..note.pitch })
            }
            SymbolEncoding::Interval => NoteSymbol::Interval(
                notes[..index]
                    .last()
                    .map(|previous| previous.pitch.compute_interval_to(note.pitch).semitones),
            ),
            SymbolEncoding::Rhythm => NoteSymbol::Rhythm(note.duration),
        };
        notes.iter().enumerate().map(encode_note).collect()
    }
}

impl fmt::Display for NoteSymbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            NoteSymbol::Note(duration, pitch) => {
                write!(f, "{}{pitch}", duration.to_time().to_recip())
            }
            NoteSymbol::Pitch(pitch) => write!(f, "{pitch}"),
            NoteSymbol::PitchClass(pitch) => f.write_str(&pitch.format_kern_class()),
            NoteSymbol::Interval(None) => f.write_str("start"),
            NoteSymbol::Interval(Some(0)) => f.write_str("0"),
            NoteSymbol::Interval(Some(semitones)) => write!(f, "{semitones:+}"),
            NoteSymbol::Rhythm(duration) => f.write_str(&duration.to_time().to_recip()),
        }
    }
}

/// The maximum number of notes that [`format_preview`] writes.
pub(crate) const MAX_PREVIEW_NOTES: usize = 24;

/// Formats the first notes as space-separated kern, with an ellipsis if there are more.
pub(crate) fn format_preview(notes: &[impl fmt::Display]) -> String {
    let tokens = notes.iter().take(MAX_PREVIEW_NOTES).map(ToString::to_string);
    let ellipsis = (notes.len() > MAX_PREVIEW_NOTES).then(|| "…".to_owned());
    tokens.chain(ellipsis).collect::<Vec<_>>().join(" ")
}
