//! The duration and flags of a whole note, chord or rest.

use super::note::{KernNote, NoteFlags};
use crate::theory::Time;

/// The combined properties of the notes of a token.
#[derive(Clone, Copy, Default)]
pub(crate) struct TokenSummary {
    /// The first duration written.
    pub written_duration: Option<Time>,
    pub flags: NoteFlags,
    pub has_error: bool,
}

impl TokenSummary {
    pub fn from_text(text: &str) -> TokenSummary {
        TokenSummary::from_notes(KernNote::parse_all(text))
    }

    pub fn from_notes(notes: impl Iterator<Item = KernNote>) -> TokenSummary {
        let mut summary = TokenSummary::default();
        notes.for_each(|note| summary.add_note(&note));
        summary
    }

    #[inline]
    pub fn add_note(&mut self, note: &KernNote) {
        self.written_duration = self.written_duration.or(note.duration);
        self.flags |= note.flags;
        self.has_error |= note.error.is_some();
    }

    #[inline]
    pub fn get_duration(self) -> Time {
        match self.written_duration {
            _ if self.flags.contains(NoteFlags::GRACE) => Time::ZERO,
            Some(duration) => duration,
            None if self.has_error => Time::ZERO,
            None => Time::from_quarters(1),
        }
    }

    /// Whether it is a valid note, chord or rest with no written duration, as in chant.
    #[inline]
    pub fn is_durationless(self) -> bool {
        self.written_duration.is_none() && !self.has_error && !self.flags.contains(NoteFlags::GRACE)
    }
}
