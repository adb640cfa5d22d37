//! The pitch network. Recurrent blocks encode the contexts, and each note's state conditions one hidden layer
//! that scores its candidates.

use std::sync::LazyLock;

use super::attention::{self, AttentionActivations, CopyAttention};
use super::input::{Candidate, MAX_INTERVAL, NUMERIC_FEATURE_COUNT, NetworkInput, PredictionQuery};
use super::ngrams::Ngrams;
use crate::nn::{
    Dense, Dropout, Embedding, GatedRecurrentBlock, Matrix, ParameterLayout, RecurrentActivations,
    SeededRng, add_slice, apply_softmax, dot_product, get_row, get_row_mut,
};
use crate::note_features::NoteFeatures;

const DROPOUT_RATE: f32 = 0.1;
const STATE_SIZE: usize = 96;
const BLOCK_COUNT: usize = 2;
const HIDDEN_SIZE: usize = 48;

// A note's conditioning row holds the hidden layer's biases, then the sections at these offsets.
const OUTPUT_WEIGHTS_OFFSET: usize = HIDDEN_SIZE;
const INTERVAL_LOGITS_OFFSET: usize = OUTPUT_WEIGHTS_OFFSET + HIDDEN_SIZE;
const DEGREE_LOGITS_OFFSET: usize = INTERVAL_LOGITS_OFFSET + 2 * MAX_INTERVAL as usize + 1;
const OTHER_LOGIT_INDEX: usize = DEGREE_LOGITS_OFFSET + 12;

pub static NETWORK: LazyLock<Network> = LazyLock::new(Network::new);

pub struct Network {
    pub layout: ParameterLayout,
    contexts: Embedding,
    blocks: Vec<GatedRecurrentBlock>,
    conditioning: Dense,
    attention: CopyAttention,
    candidates: Embedding,
    hidden: Dense,
}

/// The result of a forward pass.
pub struct ForwardPass {
    /// For each query in order, the probability of each candidate and then the total of all other pitches.
    probabilities: Vec<f32>,
    dropout: Dropout,
    blocks: Vec<RecurrentActivations>,
    states: Matrix,
    conditioning: Matrix,
    attention: AttentionActivations,
    numeric_features: Matrix,
    hidden: Matrix,
}

impl ForwardPass {
    /// Returns the probabilities of the candidates of `query`, and the total of all other pitches.
    pub fn get_probabilities(&self, query_index: usize, query: &PredictionQuery) -> (&[f32], f32) {
        let (start, end) =
            (query.candidates.start + query_index, query.candidates.end + query_index);
        (&self.probabilities[start..end], self.probabilities[end])
    }
}

impl Network {
    fn new() -> Network {
        let note = NoteFeatures { bar_length: 1, ..NoteFeatures::default() };
        let sample = NetworkInput::from_features(&[note; 2], &Ngrams::default(), 0, 0);
        let mut layout = ParameterLayout::default();
        Network {
            contexts: layout.add_embedding(sample.contexts.get_vocabulary_size(), STATE_SIZE, 0.05),
            blocks: (0..BLOCK_COUNT)
                .map(|_| GatedRecurrentBlock::new(&mut layout, STATE_SIZE))
                .collect(),
            conditioning: layout.add_dense(STATE_SIZE, OTHER_LOGIT_INDEX + 1, 0.3),
            attention: CopyAttention::new(&mut layout, sample.match_features.get_vocabulary_size()),
            candidates: layout.add_embedding(
                sample.candidate_features.get_vocabulary_size(),
                HIDDEN_SIZE,
                0.1,
            ),
            hidden: layout.add_dense(
                attention::COLUMN_COUNT + NUMERIC_FEATURE_COUNT,
                HIDDEN_SIZE,
                1.0,
            ),
            layout,
        }
    }

    /// Applies dropout, for training, if `rng` is given.
    pub fn run_forward(
        &self,
        weights: &[f32],
        input: &NetworkInput,
        mut rng: Option<&mut SeededRng>,
    ) -> ForwardPass {
        let mut states = self.contexts.run_forward_pass(weights, &input.contexts);
        let dropout = Dropout::run_forward_pass(&mut states, DROPOUT_RATE, rng.as_deref_mut());
        let mut blocks = Vec::new();
        for block in &self.blocks {
            let (output, activations) =
                block.run_forward_pass(weights, states, DROPOUT_RATE, rng.as_deref_mut());
            states = output;
            blocks.push(activations);
        }
        let conditioning = self.conditioning.run_forward_pass(weights, &states);

        let mut numeric_features = Matrix::zeros((
            input.candidates.len(),
            attention::COLUMN_COUNT + NUMERIC_FEATURE_COUNT,
        ));
        let attention = self.attention.run_forward(weights, input, &mut numeric_features);
        for (index, candidate) in input.candidates.iter().enumerate() {
            get_row_mut(&mut numeric_features, index)[attention::COLUMN_COUNT..]
                .copy_from_slice(&candidate.numeric_features);
        }
        let mut hidden = self.hidden.run_forward_pass(weights, &numeric_features);

        let mut probabilities = Vec::with_capacity(hidden.nrows() + input.queries.len());
        let mut examples = input.candidate_features.iter_examples();
        for query in &input.queries {
            let conditioning = get_row(&conditioning, query.context_index);
            let output_weights = compute_output_weights(conditioning);
            let start = probabilities.len();
            for (index, example) in query.candidates.clone().zip(&mut examples) {
                let units = &mut get_row_mut(&mut hidden, index)[..HIDDEN_SIZE];
                self.candidates.add_rows(weights, example, units);
                units
                    .iter_mut()
                    .zip(conditioning)
                    .for_each(|(unit, bias)| *unit = (*unit + bias).max(0.0));
                let [interval, degree] = get_logit_columns(&input.candidates[index]);
                probabilities.push(
                    dot_product(units, &output_weights)
                        + conditioning[interval]
                        + conditioning[degree],
                );
            }
            probabilities.push(conditioning[OTHER_LOGIT_INDEX]);
            apply_softmax(&mut probabilities[start..]);
        }
        ForwardPass {
            probabilities,
            dropout,
            blocks,
            states,
            conditioning,
            attention,
            numeric_features,
            hidden,
        }
    }

    /// Adds to `gradient` the gradient of the cross-entropy loss. `target_pitches` has one MIDI pitch per query.
    pub fn run_backward(
        &self,
        weights: &[f32],
        gradient: &mut [f32],
        input: &NetworkInput,
        mut pass: ForwardPass,
        target_pitches: impl Iterator<Item = u8>,
    ) {
        let mut conditioning_gradient = Matrix::zeros(pass.conditioning.dim());
        let mut hidden_gradient = std::mem::take(&mut pass.hidden);
        let mut examples = input.candidate_features.iter_examples();
        for (query_index, (query, target_pitch)) in
            input.queries.iter().zip(target_pitches).enumerate()
        {
            let output_weights =
                compute_output_weights(get_row(&pass.conditioning, query.context_index));
            let row_gradient = get_row_mut(&mut conditioning_gradient, query.context_index);
            let (probabilities, other_probability) = pass.get_probabilities(query_index, query);
            row_gradient[OTHER_LOGIT_INDEX] = other_probability - 1.0;
            let candidates = query.candidates.clone().zip(probabilities);
            for ((index, &probability), example) in candidates.zip(&mut examples) {
                let candidate = &input.candidates[index];
                let label = f32::from(u8::from(candidate.value.midi == target_pitch));
                let logit_gradient = probability - label;
                row_gradient[OTHER_LOGIT_INDEX] += label;
                get_logit_columns(candidate)
                    .into_iter()
                    .for_each(|column| row_gradient[column] += logit_gradient);
                let units = &mut get_row_mut(&mut hidden_gradient, index)[..HIDDEN_SIZE];
                let outputs = row_gradient[OUTPUT_WEIGHTS_OFFSET..].iter_mut().zip(output_weights);
                for (unit, (weight_gradient, weight)) in units.iter_mut().zip(outputs) {
                    *weight_gradient += logit_gradient * *unit;
                    *unit = if *unit > 0.0 { logit_gradient * weight } else { 0.0 };
                }
                add_slice(row_gradient, units);
                self.candidates.accumulate_row_gradients(gradient, example, units);
            }
        }
        let feature_gradient = self.hidden.run_backward_pass(
            weights,
            gradient,
            &pass.numeric_features,
            &hidden_gradient,
        );
        self.attention.run_backward(
            gradient,
            input,
            &pass.attention,
            &pass.numeric_features,
            &feature_gradient,
        );

        let mut state_gradient = self.conditioning.run_backward_pass(
            weights,
            gradient,
            &pass.states,
            &conditioning_gradient,
        );
        for (block, activations) in self.blocks.iter().zip(pass.blocks).rev() {
            state_gradient =
                block.run_backward_pass(weights, gradient, activations, &state_gradient);
        }
        pass.dropout.run_backward_pass(&mut state_gradient);
        self.contexts.run_backward_pass(gradient, &input.contexts, &state_gradient);
    }
}

/// Adds offsets of alternating sign, so that the hidden units receive gradients from the first training step.
fn compute_output_weights(conditioning: &[f32]) -> [f32; HIDDEN_SIZE] {
    std::array::from_fn(|unit| conditioning[OUTPUT_WEIGHTS_OFFSET + unit] + [0.4, -0.4][unit % 2])
}

/// Returns the conditioning columns that are added directly to the logit of `candidate`.
fn get_logit_columns(candidate: &Candidate) -> [usize; 2] {
    [
        INTERVAL_LOGITS_OFFSET + usize::from(candidate.interval),
        DEGREE_LOGITS_OFFSET + usize::from(candidate.degree),
    ]
}
