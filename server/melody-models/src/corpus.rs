//! The melodies that models are fitted to and compared on.

use std::num::NonZeroUsize;

use humdrum::{MelodyNote, Piece, ScoreNote, Voice};
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::index;

use crate::section::LabeledPiece;

/// Over ten times the size of the Essen collection, and within every model's memory budget.
pub const MAX_NOTES: usize = 5_000_000;

#[derive(Clone, Debug, Default)]
pub struct Corpus {
    /// Stored in model files as their provenance.
    pub name: String,
    /// Each melody is non-empty.
    pub melodies: Vec<Vec<MelodyNote>>,
    /// For each melody, the index of the first note at or after each `{`.
    pub marked_starts: Vec<Vec<usize>>,
    /// Whole pieces, for the models of scores.
    pub scores: Vec<TrainingScore>,
    /// For the section model.
    pub labeled_pieces: Vec<LabeledPiece>,
}

/// What a corpus holds of each piece besides its melodies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PieceContent {
    Nothing,
    /// [`Corpus::scores`]
    Notes,
    /// [`Corpus::labeled_pieces`]
    Sections,
}

#[derive(Clone, Debug)]
pub struct TrainingScore {
    pub notes: Vec<ScoreNote>,
    /// Training samples the piece in proportion to this.
    pub weight: f64,
}

impl Corpus {
    pub fn add_voice(&mut self, voice: &Voice) {
        self.melodies.push(voice.get_notes().to_vec());
        self.marked_starts.push(voice.get_marked_starts().to_vec());
    }

    /// Returns a random sample of `size` melodies, or the whole corpus if it has at most `size`.
    pub fn sample_melodies(self, size: NonZeroUsize, seed: u64) -> Corpus {
        if self.melodies.len() <= size.get() {
            return self;
        }
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let indices = index::sample(rng, self.melodies.len(), size.get());
        Corpus {
            name: format!("{size} of {}", self.name),
            melodies: indices.iter().map(|index| self.melodies[index].clone()).collect(),
            marked_starts: indices.iter().map(|index| self.marked_starts[index].clone()).collect(),
            ..Corpus::default()
        }
    }

    /// Returns the scores, and each melody as a score of one line. A large corpus is thinned evenly.
    pub(crate) fn collect_fine_tuning_scores(&self) -> Vec<TrainingScore> {
        const MAX_NOTE_COUNT: usize = 400_000;
        let score_note_count: usize = self.scores.iter().map(|score| score.notes.len()).sum();
        let stride = (score_note_count + self.count_notes()).div_ceil(MAX_NOTE_COUNT).max(1);
        let lines = self.melodies.iter().step_by(stride).map(|notes| ScoreNote::from_melody(notes));
        self.scores.iter().step_by(stride).cloned().chain(lines.map(TrainingScore::new)).collect()
    }

    /// Adds `piece` if it has several voices. Otherwise its melody holds all of its notes.
    pub fn add_piece(&mut self, piece: Piece) {
        let notes = piece.extract_score_notes();
        if notes.get_notes().iter().any(ScoreNote::is_polyphonic) {
            self.scores.push(TrainingScore::new(notes.get_notes().to_vec()));
        }
    }

    pub fn append_corpus(&mut self, other: Corpus) {
        self.melodies.extend(other.melodies);
        self.marked_starts.extend(other.marked_starts);
        self.scores.extend(other.scores);
        self.labeled_pieces.extend(other.labeled_pieces);
    }

    pub fn count_notes(&self) -> usize {
        self.melodies.iter().map(Vec::len).sum()
    }
}

impl TrainingScore {
    pub fn new(notes: Vec<ScoreNote>) -> TrainingScore {
        // Below 1, so that orchestral scores do not outweigh the rest.
        const LENGTH_EXPONENT: f64 = 0.8;
        TrainingScore { weight: (notes.len() as f64).powf(LENGTH_EXPONENT), notes }
    }
}

impl AsRef<[ScoreNote]> for TrainingScore {
    fn as_ref(&self) -> &[ScoreNote] {
        &self.notes
    }
}
