//! The notes of a track that may still hide a later note from its melody.

use crate::score::delimiters::MAX_GAP;
use crate::score::track_events::EventNote;
use crate::syntax::NoteFlags;
use crate::theory::Time;

/// Holds at most one entry for each MIDI pitch.
#[derive(Default)]
pub(super) struct SoundingNotes(Vec<SoundingNote>);

struct SoundingNote {
    midi: u8,
    end: Time,
    /// The latest onset at which a tie from it can end, or `end` if it has no tie.
    expiry: Time,
    opens_tie: bool,
}

impl SoundingNotes {
    #[inline]
    pub fn insert_note(&mut self, note: &EventNote) {
        let (midi, opens_tie) = (note.pitch.to_midi(), note.flags.opens_tie());
        let mut end = note.onset + note.duration;
        let is_disjunct = opens_tie && note.flags.contains(NoteFlags::DISJUNCT_TIE);
        let expiry = if is_disjunct { end + MAX_GAP } else { end };
        self.0.retain(|other| {
            if other.midi == midi {
                end = end.max(other.end);
            }
            other.midi != midi && other.expiry > note.onset
        });
        self.0.push(SoundingNote { midi, end, expiry: expiry.max(end), opens_tie });
    }

    #[inline]
    pub fn has_higher_note(&self, note: &EventNote) -> bool {
        self.0.iter().any(|other| other.end > note.onset && other.midi > note.pitch.to_midi())
    }

    /// Whether `note` only prolongs an earlier note.
    #[inline]
    pub fn has_tie_into(&self, note: &EventNote) -> bool {
        let is_source = |other: &SoundingNote| {
            other.opens_tie && other.midi == note.pitch.to_midi() && note.onset <= other.expiry
        };
        note.flags.closes_tie() && self.0.iter().any(is_source)
    }
}
