//! The network: embedded features, convolutions over frames and over bars, and one row of scores per frame.

use super::features::{self, TABLE_ROWS};
use super::frames::{Frame, STEPS_PER_BAR};
use super::spans::Spans;
use crate::nn::{
    ConvolutionActivations, ConvolutionBlock, Dense, Embedding, Matrix, ParameterLayout, SeededRng,
    SparseFeatures, Taps,
};

const WIDTH: usize = 32;
const INPUT_DROPOUT_RATE: f32 = 0.35;
const HIDDEN_DROPOUT_RATE: f32 = 0.25;
/// Taps at whole bars make the network independent of the number of frames in a bar.
const TAP_DISTANCES: [TapDistance; 6] = [
    TapDistance::Frames(1),
    TapDistance::Frames(2),
    TapDistance::Bars(1),
    TapDistance::Bars(2),
    TapDistance::Bars(4),
    TapDistance::Frames(1),
];
/// Added to the logits, since few frames are boundaries.
const PRIOR_LOGIT: f32 = -3.0;

// The columns of a frame's scores.
/// The logit of a section start at the frame, without the semi-CRF.
pub const START_COLUMN: usize = 0;
/// The logit of a cadence at the frame.
pub const CADENCE_COLUMN: usize = 1;
/// What the semi-CRF adds to the logit of a start.
pub const OFFSET_COLUMN: usize = 2;
/// For each length class, the score of starting such a section at the frame, and then of ending one with it.
pub const LENGTH_COLUMNS: [usize; 2] = [3, 3 + LENGTH_CLASS_COUNT];
pub const LENGTH_CLASS_COUNT: usize = 64;

#[derive(Clone, Copy)]
enum TapDistance {
    Frames(usize),
    Bars(i32),
}

pub struct Network {
    pub layout: ParameterLayout,
    input: Embedding,
    blocks: [ConvolutionBlock; TAP_DISTANCES.len()],
    readout: Dense,
}

pub struct ForwardPass {
    /// One row per frame.
    pub scores: Matrix,
    features: SparseFeatures,
    blocks: Vec<ConvolutionActivations>,
    states: Matrix,
}

impl Network {
    pub fn new() -> Network {
        let mut layout = ParameterLayout::default();
        Network {
            input: layout.add_embedding(TABLE_ROWS, WIDTH, 0.03),
            blocks: TAP_DISTANCES.map(|_| ConvolutionBlock::new(&mut layout, WIDTH)),
            readout: layout.add_dense(WIDTH, LENGTH_COLUMNS[1] + LENGTH_CLASS_COUNT, 0.1),
            layout,
        }
    }

    /// Training passes `rng`, which enables dropout and keeps the activations of every block.
    pub fn run_forward_pass(
        &self,
        weights: &[f32],
        frames: &[Frame],
        mut rng: Option<&mut SeededRng>,
    ) -> ForwardPass {
        let (spans, is_training) = (Spans::new(frames), rng.is_some());
        let mut features = features::extract_features(frames, &spans);
        if let Some(rng) = rng.as_deref_mut() {
            features.apply_dropout(INPUT_DROPOUT_RATE, rng);
        }
        let mut states = Matrix::zeros((frames.len(), WIDTH));
        self.input.forward_sparse(weights, &features, &mut states);
        let run_block = |(block, distance): (&ConvolutionBlock, TapDistance)| {
            let taps = distance.create_taps(&spans, frames.len());
            block.run_forward_pass(
                weights,
                &mut states,
                taps,
                HIDDEN_DROPOUT_RATE,
                rng.as_deref_mut(),
            )
        };
        let blocks =
            self.blocks.iter().zip(TAP_DISTANCES).map(run_block).filter(|_| is_training).collect();
        let mut scores = self.readout.run_forward_pass(weights, &states);
        for column in [START_COLUMN, CADENCE_COLUMN] {
            scores.column_mut(column).mapv_inplace(|logit| logit + PRIOR_LOGIT);
        }
        ForwardPass { scores, features, blocks, states }
    }

    /// Adds to `gradient`. `score_gradient` has the shape of `pass.scores`.
    pub fn run_backward_pass(
        &self,
        weights: &[f32],
        gradient: &mut [f32],
        pass: &ForwardPass,
        score_gradient: &Matrix,
    ) {
        let mut delta =
            self.readout.run_backward_pass(weights, gradient, &pass.states, score_gradient);
        for (block, activations) in self.blocks.iter().zip(&pass.blocks).rev() {
            block.run_backward_pass(weights, gradient, activations, &mut delta);
        }
        self.input.backward_sparse(gradient, &pass.features, &delta);
    }
}

impl TapDistance {
    fn create_taps(self, spans: &Spans, frame_count: usize) -> Taps {
        match self {
            TapDistance::Frames(dilation) => Taps::from_dilation(frame_count, dilation),
            TapDistance::Bars(bar_count) => {
                let lag = i64::from(bar_count * STEPS_PER_BAR);
                let [before, after] = [-lag, lag].map(|lag| spans.find_lagged_frames(lag));
                Taps::from_fn(frame_count, |index| [before[index], after[index]])
            }
        }
    }
}
