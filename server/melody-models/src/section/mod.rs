//! Section boundary prediction, from all voices of a piece.
//!
//! The piece is reduced to frames, about one per beat. A small convolutional network scores each as a start and
//! as a cadence, and a semi-CRF over section lengths gives the marginal probability of a start. Songs and
//! scores have one network each.

mod features;
mod fit;
mod frames;
mod labeled_piece;
mod lattice;
mod network;
mod recurrence;
mod spans;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

pub use self::frames::{Frame, FrameSequence};
pub use self::labeled_piece::{LabeledPiece, SectionLabels};
use self::network::{CADENCE_COLUMN, Network};
use crate::model_file::Parameters;
use crate::nn::compute_sigmoid;
use crate::window::{Window, WindowConfig, split_pitches_into_windows};

/// In frames. The contexts are about 12 bars of a score.
const WINDOW_CONFIG: WindowConfig =
    WindowConfig { context_before: 48, context_after: 48, stride: 128 };

static NETWORK: LazyLock<Network> = LazyLock::new(Network::new);

#[derive(Clone, Serialize, Deserialize)]
pub struct SectionModel {
    song_weights: Vec<f32>,
    score_weights: Vec<f32>,
}

/// The probabilities that a section starts on a frame, and that one reaches its cadence there.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FramePrediction {
    pub start: f32,
    pub cadence: f32,
}

impl SectionModel {
    /// Predicts `context_frames[output_range]`, which must not be empty.
    pub fn predict_window(
        &self,
        context_frames: &[Frame],
        output_range: Range<usize>,
        is_monophonic: bool,
    ) -> Vec<FramePrediction> {
        let weights = if is_monophonic { &self.song_weights } else { &self.score_weights };
        let scores = NETWORK.run_forward_pass(weights, context_frames, None).scores;
        let mut predictions = Vec::from_iter(
            scores
                .column(CADENCE_COLUMN)
                .iter()
                .map(|&logit| FramePrediction { start: 0.0, cadence: compute_sigmoid(logit) }),
        );
        for (segment, marginal) in
            lattice::compute_segment_probabilities(context_frames, &scores, None)
        {
            predictions[segment.start].start += marginal;
        }
        predictions[output_range].to_vec()
    }
}

impl FrameSequence {
    /// Windows whose output ranges partition the frames.
    pub fn split_into_windows(&self) -> Vec<Window> {
        let pitches = self.frames.iter().filter_map(|frame| Some(frame.first.range?.1));
        split_pitches_into_windows(pitches, WINDOW_CONFIG)
    }
}

impl Parameters for SectionModel {
    fn is_valid(&self) -> bool {
        [&self.song_weights, &self.score_weights]
            .iter()
            .all(|weights| NETWORK.layout.is_valid_weights(weights))
    }
}
