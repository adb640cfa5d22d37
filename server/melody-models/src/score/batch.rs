//! The sparse input of the network, at three levels: notes, their pitch classes, and their candidate pitches.

use humdrum::Pitch;

use super::context::NoteContext;
use super::features::NoteEncoder;
use crate::nn::EmbeddingBags;

#[derive(Clone, Default)]
pub struct Batch {
    pub notes: EmbeddingBags,
    /// Each row's parent is a row of `notes`. Candidates an octave apart share one.
    pub classes: EmbeddingBags,
    /// Each row's parent is a row of `classes`.
    pub candidates: EmbeddingBags,
}

/// With the rows of one more note, a tensor stays in the cache, and below the size at which candle uses threads.
const FULL_CANDIDATE_COUNT: usize = 470;

impl Batch {
    pub fn count_candidates(&self) -> usize {
        self.candidates.ends.len()
    }

    pub fn is_full(&self) -> bool {
        self.count_candidates() >= FULL_CANDIDATE_COUNT
    }

    /// Adds one row of `candidates` for each of `pitches`. `None` stands for all other pitches together.
    pub fn add_note(
        &mut self,
        context: &NoteContext,
        pitches: impl Iterator<Item = Option<Pitch>>,
    ) {
        let encoder = NoteEncoder::new(context);
        let note_row = self.notes.add_row(0, |row| encoder.encode_note(row));
        let mut class_rows: Vec<(Option<i32>, u32)> = Vec::with_capacity(16);
        for pitch in pitches {
            let fifths = pitch.map(Pitch::get_fifths);
            let existing_row = class_rows.iter().find(|&&(other, _)| other == fifths);
            let class_row = existing_row.map(|&(_, row)| row).unwrap_or_else(|| {
                let row = self.classes.add_row(note_row, |row| encoder.encode_class(fifths, row));
                class_rows.push((fifths, row));
                row
            });
            self.candidates.add_row(class_row, |row| {
                pitch.inspect(|&pitch| encoder.encode_pitch(pitch, row));
            });
        }
    }
}
