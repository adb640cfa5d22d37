//! Ranges of note indices.

use std::ops::Range;

/// A range of notes in one of the piece's voices.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct NoteRange {
    pub voice_index: usize,
    pub notes: Range<usize>,
}

/// For disjoint ranges the result is empty, and its `start` may exceed its `end`.
pub fn intersect_ranges(a: &Range<usize>, b: &Range<usize>) -> Range<usize> {
    a.start.max(b.start)..a.end.min(b.end)
}

pub(crate) fn widen_range(notes: &Range<usize>, margin: usize) -> Range<usize> {
    notes.start.saturating_sub(margin)..notes.end + margin
}
