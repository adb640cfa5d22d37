//! Multi-head copy attention: a softmax over the history matches, summed by candidate.

use super::history_matches::{AttentionValue, STEP_BIN_COUNT};
use super::input::NetworkInput;
use crate::nn::{
    Embedding, Matrix, ParameterLayout, add_slice, approximate_exp, get_row, get_row_mut,
};

/// The number of heads that copy pitches, and also of heads that copy intervals.
const HEADS_PER_KIND: usize = 8;
const HEAD_COUNT: usize = 2 * HEADS_PER_KIND;
/// Each candidate gets two columns per head: its attention probability and the square root of that.
pub const COLUMN_COUNT: usize = 2 * HEAD_COUNT;

type HeadWeights = [f32; HEAD_COUNT];

pub struct CopyAttention(Embedding);

/// Each match's unnormalised weight, and for each query the reciprocal of the total weight.
pub struct AttentionActivations {
    weights: Vec<HeadWeights>,
    scales: Vec<HeadWeights>,
}

/// Per-head sums, indexed by pitch and by interval.
struct AttentionSums {
    by_pitch: [[f32; HEADS_PER_KIND]; 128],
    by_interval: [[f32; HEADS_PER_KIND]; STEP_BIN_COUNT],
}

impl CopyAttention {
    pub fn new(layout: &mut ParameterLayout, vocabulary_size: usize) -> CopyAttention {
        CopyAttention(layout.add_embedding(vocabulary_size, HEAD_COUNT, 0.1))
    }

    /// Fills the first [`COLUMN_COUNT`] columns of each candidate's row.
    pub fn run_forward(
        &self,
        weights: &[f32],
        input: &NetworkInput,
        rows: &mut Matrix,
    ) -> AttentionActivations {
        let mut activations = AttentionActivations {
            weights: Vec::with_capacity(input.matches.len()),
            scales: Vec::with_capacity(input.queries.len()),
        };
        let mut examples = input.match_features.iter_examples();
        for query in &input.queries {
            let mut sums = AttentionSums::new();
            // A constant in the softmax denominator (an attention sink), so that weak matches get low probabilities.
            let mut total = [8.0; HEAD_COUNT];
            let matches = &input.matches[query.matches.clone()];
            for (value, example) in matches.iter().zip(&mut examples) {
                let mut weight = [0.0; HEAD_COUNT];
                self.0.add_rows(weights, example, &mut weight);
                weight.iter_mut().for_each(|score| *score = approximate_exp(LOGIT_SCALE * *score));
                sums.add_weights(value, &weight);
                add_slice(&mut total, &weight);
                activations.weights.push(weight);
            }
            let scale = total.map(f32::recip);
            for index in query.candidates.clone() {
                let head_weights = sums.get_weights(&input.candidates[index].value);
                let (probabilities, roots) =
                    get_row_mut(rows, index)[..COLUMN_COUNT].split_at_mut(HEAD_COUNT);
                for head in 0..HEAD_COUNT {
                    probabilities[head] = head_weights[head] * scale[head];
                    roots[head] = (probabilities[head] + 1e-6).sqrt();
                }
            }
            activations.scales.push(scale);
        }
        activations
    }

    pub fn run_backward(
        &self,
        gradient: &mut [f32],
        input: &NetworkInput,
        activations: &AttentionActivations,
        rows: &Matrix,
        output_gradient: &Matrix,
    ) {
        let mut examples = input.match_features.iter_examples();
        for (query, scale) in input.queries.iter().zip(&activations.scales) {
            let mut gradient_sums = AttentionSums::new();
            let mut mean_gradient = [0.0; HEAD_COUNT];
            for index in query.candidates.clone() {
                let (values, row_gradient) = (
                    &get_row(rows, index)[..COLUMN_COUNT],
                    &get_row(output_gradient, index)[..COLUMN_COUNT],
                );
                let mut probability_gradient = [0.0; HEAD_COUNT];
                for head in 0..HEAD_COUNT {
                    probability_gradient[head] = row_gradient[head]
                        + 0.5 * row_gradient[HEAD_COUNT + head] / values[HEAD_COUNT + head];
                    mean_gradient[head] += probability_gradient[head] * values[head];
                }
                gradient_sums.add_weights(&input.candidates[index].value, &probability_gradient);
            }
            for (index, example) in query.matches.clone().zip(&mut examples) {
                let mut logit_gradient = gradient_sums.get_weights(&input.matches[index]);
                for head in 0..HEAD_COUNT {
                    let probability = activations.weights[index][head] * scale[head];
                    logit_gradient[head] =
                        LOGIT_SCALE * probability * (logit_gradient[head] - mean_gradient[head]);
                }
                self.0.accumulate_row_gradients(gradient, example, &logit_gradient);
            }
        }
    }
}

/// Attention logits must span several nats, much more than other weights change at the same learning rate.
const LOGIT_SCALE: f32 = 3.0;

impl AttentionSums {
    fn new() -> AttentionSums {
        AttentionSums {
            by_pitch: [[0.0; HEADS_PER_KIND]; 128],
            by_interval: [[0.0; HEADS_PER_KIND]; STEP_BIN_COUNT],
        }
    }

    #[inline]
    fn add_weights(&mut self, value: &AttentionValue, head_weights: &HeadWeights) {
        add_slice(&mut self.by_pitch[usize::from(value.midi)], &head_weights[..HEADS_PER_KIND]);
        add_slice(
            &mut self.by_interval[usize::from(value.step_bin)],
            &head_weights[HEADS_PER_KIND..],
        );
    }

    #[inline]
    fn get_weights(&self, value: &AttentionValue) -> HeadWeights {
        let mut head_weights = [0.0; HEAD_COUNT];
        head_weights[..HEADS_PER_KIND].copy_from_slice(&self.by_pitch[usize::from(value.midi)]);
        head_weights[HEADS_PER_KIND..]
            .copy_from_slice(&self.by_interval[usize::from(value.step_bin)]);
        head_weights
    }
}
