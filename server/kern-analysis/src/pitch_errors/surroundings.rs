//! Bounded searches among the notes around one note.

use std::ops::Range;

use humdrum::{Pitch, Score, ScoreNote, ScoreNotes, Ticks, Time, TimelineNote};

/// In notes on each side. It bounds the searches in music without barlines.
const MAX_DISTANCE: usize = 256;
/// A longer rest ends a melodic line.
const MAX_REST_DURATION: Ticks = Ticks::QUARTER;

/// All indices refer to `notes`.
pub struct NoteSurroundings<'a> {
    pub notes: &'a ScoreNotes,
    pub note_index: usize,
    bar_lines: Range<usize>,
}

impl<'a> NoteSurroundings<'a> {
    pub fn new(score: &Score, notes: &'a ScoreNotes, note_index: usize) -> NoteSurroundings<'a> {
        let line = notes.get_written_note(note_index).position.line;
        let bar = score.get_record(line).and_then(|record| record.find_bar());
        NoteSurroundings {
            notes,
            note_index,
            bar_lines: bar.map_or(line..line + 1, |bar| bar.lines),
        }
    }

    pub fn get_note(&self) -> &'a ScoreNote {
        &self.notes.get_notes()[self.note_index]
    }

    pub fn get_pitch(&self, index: usize) -> Pitch {
        self.notes.get_notes()[index].pitch
    }

    pub fn get_onset(&self, index: usize) -> Time {
        self.notes.get_written_note(index).onset
    }

    pub fn is_in_bar(&self, index: usize) -> bool {
        self.bar_lines.contains(&self.notes.get_written_note(index).position.line)
    }

    pub fn is_in_staff(&self, index: usize) -> bool {
        self.notes.get_notes()[index].staff == self.get_note().staff
    }

    pub fn has_same_onset(&self, index: usize) -> bool {
        self.get_onset(index) == self.get_onset(self.note_index)
    }

    /// The pitch that a printed note on `step` would have here without an accidental.
    pub fn find_implied_pitch(&self, step: i8) -> Pitch {
        let earlier_notes = self.iter_preceding().take_while(|&index| self.is_in_bar(index));
        let mut pitches = earlier_notes
            .filter(|&index| self.is_in_staff(index))
            .map(|index| self.get_pitch(index));
        let signature = self.get_note().context.signature.unwrap_or_default();
        pitches.find(|pitch| pitch.step == step).unwrap_or(signature.get_pitch_on(step))
    }

    /// Nearest first.
    pub(super) fn iter_preceding(&self) -> impl Iterator<Item = usize> + use<> {
        (0..self.note_index).rev().take(MAX_DISTANCE)
    }

    /// Nearest first.
    pub(super) fn iter_following(&self) -> impl Iterator<Item = usize> + use<> {
        (self.note_index + 1..self.notes.get_notes().len()).take(MAX_DISTANCE)
    }

    /// The previous and the next note of the same spine. Of a chord, the member that is nearest in pitch.
    pub(super) fn find_melodic_neighbors(&self) -> [Option<usize>; 2] {
        [self.find_neighbor(self.iter_preceding()), self.find_neighbor(self.iter_following())]
    }

    fn find_neighbor(&self, indices: impl Iterator<Item = usize>) -> Option<usize> {
        let note = self.get_note();
        let get_line = |index| self.notes.get_written_note(index).position.line;
        let is_in_spine = |&index: &usize| {
            self.is_in_staff(index)
                && self.notes.get_notes()[index].layer == note.layer
                && get_line(index) != get_line(self.note_index)
        };
        let mut indices = indices.filter(is_in_spine).peekable();
        let line = get_line(*indices.peek()?);
        let neighbor = (indices.take_while(|&index| get_line(index) == line))
            .min_by_key(|&index| self.get_pitch(index).step.abs_diff(note.pitch.step))?;
        let (first, second) = (neighbor.min(self.note_index), neighbor.max(self.note_index));
        let first_end = self.notes.iter_written_notes(first).last().map(TimelineNote::get_end)?;
        (self.get_onset(second) <= first_end + MAX_REST_DURATION.to_time()).then_some(neighbor)
    }
}
