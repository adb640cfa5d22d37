//! The events of one track in one chunk. They are stored with the chunk, so that melody extraction reuses them after an edit.

use content_hash::{ContentHash, ContentHasher, Digest, impl_content_hash};

use crate::melody_note::MelodyNoteFlags;
use crate::syntax::{NoteFlags, StaffContext};
use crate::theory::{Pitch, Time};

pub(crate) struct TrackEvents {
    pub events: Vec<Event>,
    /// One for each event.
    pub note_indices: Vec<NoteIndex>,
    /// The digest of `events` only, so that a change in another track does not affect it.
    pub digest: Digest,
}

/// Times are relative to the start of the chunk.
pub(crate) enum Event {
    Context(StaffContext),
    Bar {
        onset: Time,
        start_offset: Time,
        has_barline: bool,
    },
    Section,
    /// The flags of a rest or grace note.
    Flags(NoteFlags),
    /// The highest note that begins on a line.
    Note(EventNote),
    /// A lower note of the same line that is longer than the highest note, or that opens a tie.
    Sustained(EventNote),
}

impl ContentHash for Event {
    #[inline]
    fn write_content(&self, hasher: &mut ContentHasher) {
        match self {
            Event::Context(context) => hasher.write_value(&(0u8, context)),
            Event::Bar { onset, start_offset, has_barline } => {
                hasher.write_value(&(1u8, onset, start_offset, has_barline))
            }
            Event::Section => hasher.write_value(&2u8),
            Event::Flags(flags) => hasher.write_value(&(3u8, flags)),
            Event::Note(note) => hasher.write_value(&(4u8, note)),
            Event::Sustained(note) => hasher.write_value(&(5u8, note)),
        };
    }
}

#[derive(Clone, Copy)]
pub(crate) struct EventNote {
    pub onset: Time,
    pub duration: Time,
    pub pitch: Pitch,
    pub flags: NoteFlags,
    pub melody_flags: MelodyNoteFlags,
}

impl_content_hash!(EventNote { onset, duration, pitch, flags, melody_flags });

#[derive(Clone, Copy)]
pub(crate) struct NoteIndex {
    pub record: u32,
    pub field: u16,
    pub chord_index: u16,
}
