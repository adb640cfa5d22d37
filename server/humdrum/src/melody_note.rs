//! The note representation that melody models take as input.

use content_hash::{ContentHash, ContentHasher, impl_content_hash};

use crate::syntax::StaffContext;
use crate::theory::{Key, KeySignature, Meter, Pitch, Ticks};

/// One sounding note of a melody, ties merged.
///
/// It has no text position and no absolute time, so a note sequence compares equal after
/// edits elsewhere in the file. It has no phrase braces either, so the labels that a model
/// is evaluated against cannot leak into its input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MelodyNote {
    pub pitch: Pitch,
    pub duration: Ticks,
    /// Silence since the previous note ended, or since the piece began.
    pub rest_before: Ticks,
    /// Time since the downbeat. A pickup is aligned to the following barline, and the second
    /// part of a split bar continues from the first. Without barlines, this is the time since
    /// the start of the piece, modulo the bar duration if there is a meter.
    pub position: Ticks,
    /// Number of downbeats after the previous note's onset, up to and including this note's onset.
    pub downbeat_count: u8,
    pub meter: Option<Meter>,
    pub key: Option<Key>,
    pub signature: Option<KeySignature>,
    pub flags: MelodyNoteFlags,
}

impl_content_hash!(MelodyNote {
    pitch,
    duration,
    rest_before,
    position,
    downbeat_count,
    meter,
    key,
    signature,
    flags
});

bitflags::bitflags! {
    /// Notation at a note other than its pitch and rhythm.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct MelodyNoteFlags: u16 {
        /// A fermata on this note, or on the rests that follow it.
        const FERMATA = 1;
        const BREATH = 1 << 1;
        const SLUR_START = 1 << 2;
        const SLUR_END = 1 << 3;
        /// A double or repeat barline, or a section label, lies between the previous note and this.
        const SECTION_START = 1 << 4;
        /// A syllable of the first lyrics spine begins on this note.
        const SYLLABLE = 1 << 5;
        /// That syllable continues a word.
        const MID_WORD = 1 << 6;
        /// That syllable ends in punctuation.
        const PUNCTUATION = 1 << 7;
        /// The encoder wrote a natural sign, or marked the accidental as printed or editorial.
        const EXPLICIT_ACCIDENTAL = 1 << 8;
        /// The note is the top of a chord, or its spine is split here.
        const POLYPHONIC = 1 << 9;
    }
}

impl ContentHash for MelodyNoteFlags {
    #[inline]
    fn write_content(&self, hasher: &mut ContentHasher) {
        hasher.write_value(&self.bits());
    }
}

impl MelodyNote {
    /// Number of sharps, or flats if negative, active at this note.
    pub fn get_signature_fifths(&self) -> i32 {
        StaffContext { key: self.key, signature: self.signature, meter: self.meter }
            .get_signature_fifths()
    }
}
