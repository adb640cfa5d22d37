//! Phrase boundary prediction.
//!
//! The first stage of a small convolutional network takes each note's rhythm, meter, pitch and self-similarity.
//! The second stage also takes the first stage's predictions for the rest of the melody. Its outputs are the
//! potentials of a semi-CRF, and a note's probability is the marginal probability that a phrase starts there.

mod ablation;
mod augmentation;
pub mod baselines;
mod explanation;
mod fit;
mod forward;
mod labeled_melody;
mod local_features;
mod metrics;
mod network;
mod notation_cues;
mod second_pass_features;
mod self_similarity;
mod semi_crf;
#[cfg(test)]
mod tests;
mod timing;

use std::ops::Range;
use std::sync::LazyLock;

use humdrum::MelodyNote;
use serde::{Deserialize, Serialize};

pub use self::ablation::FeatureGroup;
use self::explanation::CuePrecisions;
pub use self::explanation::{BoundaryCue, BoundaryCueSet};
pub use self::labeled_melody::LabeledMelody;
pub use self::metrics::{Calibration, CalibrationBin, MatchCounts};
use self::network::Network;
pub use self::notation_cues::has_phrase_fermatas;
use self::timing::TimedNotes;
use crate::model_file::Parameters;
use crate::window::{Window, WindowConfig, split_into_windows};

pub const WINDOW_CONFIG: WindowConfig =
    WindowConfig { context_before: 48, context_after: 32, stride: 208 };

static NETWORK: LazyLock<Network> = LazyLock::new(Network::new);

#[derive(Clone, Serialize, Deserialize)]
pub struct BoundaryModel {
    weights: Vec<f32>,
    cue_precisions: CuePrecisions,
    /// Set only for ablation models, which are never serialized.
    #[serde(skip)]
    ablated_group: Option<FeatureGroup>,
}

/// The prediction for one note.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Boundary {
    /// The probability that a phrase starts on this note. 1 for the first note of a voice.
    pub probability: f32,
    /// Empty unless a phrase starts here.
    pub cues: BoundaryCueSet,
}

impl Boundary {
    /// Wraps the binary decision of a baseline as probability 0 or 1.
    pub fn from_decision(starts_phrase: bool) -> Boundary {
        Boundary { probability: f32::from(starts_phrase), cues: BoundaryCueSet::default() }
    }

    pub fn starts_phrase(self) -> bool {
        self.probability > 0.5
    }
}

impl BoundaryModel {
    /// Predicts every note of a voice, window by window, exactly as the editor does.
    pub fn predict_boundaries(&self, notes: &[MelodyNote]) -> Vec<Boundary> {
        let predict_in_window = |window: Window| {
            let output_range = window.get_relative_output_range();
            self.predict_window(&notes[window.context_range], output_range)
        };
        split_into_windows(notes, WINDOW_CONFIG).into_iter().flat_map(predict_in_window).collect()
    }

    /// Predicts `context_notes[output_range]`. If `output_range.start` is less than `WINDOW_CONFIG`'s left context,
    /// the window is treated as the start of the voice.
    pub fn predict_window(
        &self,
        context_notes: &[MelodyNote],
        output_range: Range<usize>,
    ) -> Vec<Boundary> {
        if output_range.is_empty() {
            return Vec::new();
        }
        let mut notes = context_notes.to_vec();
        self.ablated_group.into_iter().for_each(|group| group.ablate_notes(&mut notes));
        let timed_notes =
            TimedNotes::new(&notes, output_range.start < WINDOW_CONFIG.context_before);
        let forward_pass =
            forward::run_forward_pass(&self.weights, self.ablated_group, &timed_notes, None);
        let to_boundary =
            |probability: f32| Boundary { probability, cues: BoundaryCueSet::default() };
        let mut boundaries: Vec<Boundary> =
            forward_pass.compute_marginals().into_iter().map(to_boundary).collect();
        let starts: Vec<usize> =
            (0..notes.len()).filter(|&index| boundaries[index].starts_phrase()).collect();
        for &note_index in starts
            .iter()
            .filter(|&&note_index| note_index > 0 && output_range.contains(&note_index))
        {
            boundaries[note_index].cues = explanation::find_boundary_cues(
                &timed_notes,
                forward_pass.similarity.as_ref(),
                &forward_pass.cues,
                &starts,
                note_index,
            );
        }
        boundaries[output_range].to_vec()
    }

    /// Counts the predicted, labeled and matching boundaries over `melodies`.
    pub fn evaluate_melodies(&self, melodies: &[LabeledMelody]) -> MatchCounts {
        let mut counts = MatchCounts::default();
        melodies.iter().for_each(|melody| {
            counts += MatchCounts::from_predictions(&self.predict_boundaries(&melody.notes), melody)
        });
        counts
    }

    /// Sorts `cues` by descending precision in the training corpus.
    pub fn rank_cues(&self, cues: BoundaryCueSet) -> Vec<BoundaryCue> {
        cues.sort_by_precision(&self.cue_precisions)
    }
}

impl Parameters for BoundaryModel {
    fn is_valid(&self) -> bool {
        NETWORK.layout.is_valid_weights(&self.weights)
            && self.cue_precisions.iter().all(|precision| (0.0..=1.0).contains(precision))
    }
}
