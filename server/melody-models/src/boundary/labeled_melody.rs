//! Melodies with phrase boundary labels.

use std::ops::Range;

use humdrum::{MelodyNote, Voice};

use crate::corpus::Corpus;

/// A melody with ground-truth phrase starts, for training or evaluation.
#[derive(Clone, Debug, PartialEq)]
pub struct LabeledMelody {
    pub notes: Vec<MelodyNote>,
    /// For each note, whether a phrase starts on it.
    pub starts: Vec<bool>,
    /// Whether the last note ends its phrase.
    pub(super) is_complete: bool,
}

impl LabeledMelody {
    /// Returns `None` if `marked_starts` is empty. `[0]` labels the melody as a single phrase.
    pub fn new(notes: &[MelodyNote], marked_starts: &[usize]) -> Option<LabeledMelody> {
        let is_start =
            |note_index| note_index == 0 || marked_starts.binary_search(&note_index).is_ok();
        (!marked_starts.is_empty()).then(|| LabeledMelody {
            notes: notes.to_vec(),
            starts: (0..notes.len()).map(is_start).collect(),
            is_complete: true,
        })
    }

    pub fn from_voice(voice: &Voice) -> Option<LabeledMelody> {
        LabeledMelody::new(voice.get_notes(), voice.get_marked_starts())
    }

    pub fn collect_from_corpus(corpus: &Corpus) -> Vec<LabeledMelody> {
        let melodies = corpus.melodies.iter().zip(&corpus.marked_starts);
        melodies.filter_map(|(notes, starts)| LabeledMelody::new(notes, starts)).collect()
    }

    pub(super) fn push_note(&mut self, note: MelodyNote, starts_phrase: bool) {
        self.notes.push(note);
        self.starts.push(starts_phrase);
    }

    pub(super) fn copy_range(&self, range: Range<usize>) -> LabeledMelody {
        LabeledMelody {
            is_complete: self.is_complete && range.end == self.notes.len(),
            notes: self.notes[range.clone()].to_vec(),
            starts: self.starts[range].to_vec(),
        }
    }
}

impl AsRef<[MelodyNote]> for LabeledMelody {
    fn as_ref(&self) -> &[MelodyNote] {
        &self.notes
    }
}
