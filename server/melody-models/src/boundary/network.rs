//! The network's layers and their parameter layout.

use std::ops::Range;

use super::notation_cues::NotationCue;
use super::semi_crf::{FREQUENCY_SCORE_COUNT, LENGTH_SCORE_COUNT};
use super::{local_features, second_pass_features};
use crate::nn::{
    ConvolutionActivations, ConvolutionBlock, Dense, Embedding, Matrix, ParameterLayout, SeededRng,
    SparseFeatures, Taps,
};

pub const WIDTH: usize = 64;

/// The fraction of inputs and hidden units dropped in each training step.
const DROPOUT_RATE: f32 = 0.2;

pub struct Network {
    pub layout: ParameterLayout,
    pub stages: Vec<Stage>,
    /// Output the semi-CRF scores for starting and for ending a phrase of each length class.
    pub start_head: Dense,
    pub end_head: Dense,
    /// Weight range of the scores for how frequent a phrase's length is in the melody.
    pub frequency_scores: Range<usize>,
    /// Weight range of the learned offset from each `NotationCue`'s initial weight.
    pub cue_offsets: Range<usize>,
}

/// One stage: adds embedded features to the note states, applies dilated convolutions, and scores boundaries.
pub struct Stage {
    input: Embedding,
    /// Each block with its dilation.
    blocks: Vec<(ConvolutionBlock, usize)>,
    readout: Dense,
}

/// The forward-pass values that backpropagation needs.
pub struct StageActivations {
    features: SparseFeatures,
    blocks: Vec<ConvolutionActivations>,
    pub states: Matrix,
}

impl Network {
    pub fn new() -> Network {
        let mut layout = ParameterLayout::default();
        let stages = vec![
            Stage::new(&mut layout, local_features::TABLE_ROWS, 0.05, &[1, 2, 4]),
            Stage::new(&mut layout, second_pass_features::TABLE_ROWS, 0.0, &[1, 2, 4, 8]),
        ];
        Network {
            stages,
            start_head: layout.add_dense(WIDTH, LENGTH_SCORE_COUNT, 0.0),
            end_head: layout.add_dense(WIDTH, LENGTH_SCORE_COUNT, 0.0),
            frequency_scores: layout.reserve_weights(FREQUENCY_SCORE_COUNT, 0.0),
            cue_offsets: layout.reserve_weights(NotationCue::ALL.len(), 0.0),
            layout,
        }
    }
}

impl Stage {
    fn new(
        layout: &mut ParameterLayout,
        input_count: usize,
        standard_deviation: f32,
        dilations: &[usize],
    ) -> Stage {
        Stage {
            input: layout.add_embedding(input_count, WIDTH, standard_deviation),
            blocks: dilations
                .iter()
                .map(|&dilation| (ConvolutionBlock::new(layout, WIDTH), dilation))
                .collect(),
            readout: layout.add_dense(WIDTH, 1, 0.5),
        }
    }

    /// Returns each note's boundary logit. Training passes `rng`, which enables dropout and keeps the
    /// activations of every block.
    pub fn run_forward_pass(
        &self,
        weights: &[f32],
        mut features: SparseFeatures,
        mut states: Matrix,
        mut rng: Option<&mut SeededRng>,
    ) -> (Vec<f32>, StageActivations) {
        if let Some(rng) = rng.as_deref_mut() {
            features.apply_dropout(DROPOUT_RATE, rng);
        }
        self.input.forward_sparse(weights, &features, &mut states);
        let is_training = rng.is_some();
        let mut run_block = |(block, dilation): &(ConvolutionBlock, usize)| {
            let taps = Taps::from_dilation(states.nrows(), *dilation);
            block.run_forward_pass(weights, &mut states, taps, DROPOUT_RATE, rng.as_deref_mut())
        };
        let blocks = self.blocks.iter().map(&mut run_block).filter(|_| is_training).collect();
        let scores = self.readout.run_forward_pass(weights, &states).into_iter().collect();
        (scores, StageActivations { features, blocks, states })
    }

    /// Adds to `gradient`, and backpropagates `state_gradient` in place from the output states to the input states.
    pub fn run_backward_pass(
        &self,
        weights: &[f32],
        gradient: &mut [f32],
        activations: &StageActivations,
        score_gradient: Vec<f32>,
        state_gradient: &mut Matrix,
    ) {
        let score_gradient = Matrix::from_shape_vec((state_gradient.nrows(), 1), score_gradient)
            .expect("one score per note");
        *state_gradient += &self.readout.run_backward_pass(
            weights,
            gradient,
            &activations.states,
            &score_gradient,
        );
        for ((block, _), activations) in self.blocks.iter().zip(&activations.blocks).rev() {
            block.run_backward_pass(weights, gradient, activations, state_gradient);
        }
        self.input.backward_sparse(gradient, &activations.features, state_gradient);
    }
}
