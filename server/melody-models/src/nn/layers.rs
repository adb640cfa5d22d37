//! Layers with their forward and backward passes. A matrix has one row per example.

use std::ops::Range;

use ndarray::linalg::general_mat_mul;
use ndarray::{Array2, ArrayView2, ArrayViewMut2};
use rand::{Rng, RngExt};

use super::{CategoricalFeatures, SeededRng, SparseFeatures};

pub type Matrix = Array2<f32>;

/// Allocates ranges in a flat weight vector.
#[derive(Default)]
pub struct ParameterLayout {
    /// The length of each block of weights, and its standard deviation at initialization.
    blocks: Vec<(usize, f32)>,
}

pub struct Embedding {
    start: usize,
    width: usize,
}

pub struct Dense {
    weights: Range<usize>,
    bias: Range<usize>,
}

/// A dropout mask: zeroes random activations in training, and the same entries of their gradient.
#[derive(Default)]
pub struct Dropout {
    random_bytes: Vec<u8>,
    threshold: u8,
}

impl ParameterLayout {
    pub fn add_embedding(
        &mut self,
        row_count: usize,
        width: usize,
        standard_deviation: f32,
    ) -> Embedding {
        Embedding {
            start: self.reserve_weights(row_count * width, standard_deviation).start,
            width,
        }
    }

    /// Allocates a dense layer whose initial outputs have `gain` times the magnitude of its inputs.
    pub fn add_dense(&mut self, input_count: usize, output_count: usize, gain: f32) -> Dense {
        let weights =
            self.reserve_weights(input_count * output_count, gain / (input_count as f32).sqrt());
        Dense { weights, bias: self.reserve_weights(output_count, 0.0) }
    }

    pub fn initialize_weights(&self, rng: &mut SeededRng) -> Vec<f32> {
        let deviations = self.blocks.iter().flat_map(|&(count, standard_deviation)| {
            std::iter::repeat_n(standard_deviation, count)
        });
        deviations
            .map(|standard_deviation| {
                standard_deviation * 3f32.sqrt() * rng.random_range(-1.0..1.0)
            })
            .collect()
    }

    /// Whether `weights` has this layout's length and every magnitude is below 100.
    pub fn is_valid_weights(&self, weights: &[f32]) -> bool {
        weights.len() == self.count_weights() && weights.iter().all(|weight| weight.abs() < 100.0)
    }

    /// Yields the range of each block of weights, in order of allocation.
    #[cfg(test)]
    pub fn iter_blocks(&self) -> impl Iterator<Item = Range<usize>> {
        self.blocks.iter().scan(0, |end, &(count, _)| {
            *end += count;
            Some(*end - count..*end)
        })
    }

    fn count_weights(&self) -> usize {
        self.blocks.iter().map(|block| block.0).sum()
    }

    /// Allocates `count` weights and returns their range. Also used for weights that belong to no layer.
    pub fn reserve_weights(&mut self, count: usize, standard_deviation: f32) -> Range<usize> {
        let start = self.count_weights();
        self.blocks.push((count, standard_deviation));
        start..start + count
    }
}

impl Embedding {
    /// Adds the given rows to `sum`.
    #[inline]
    pub fn add_rows(&self, weights: &[f32], row_indices: &[u16], sum: &mut [f32]) {
        for &index in row_indices {
            let start = self.start + usize::from(index) * self.width;
            add_slice(sum, &weights[start..start + sum.len()]);
        }
    }

    #[inline]
    pub fn accumulate_row_gradients(
        &self,
        gradient: &mut [f32],
        row_indices: &[u16],
        delta: &[f32],
    ) {
        for &index in row_indices {
            let start = self.start + usize::from(index) * self.width;
            add_slice(&mut gradient[start..start + delta.len()], delta);
        }
    }

    pub fn run_forward_pass(&self, weights: &[f32], features: &CategoricalFeatures) -> Matrix {
        let mut sums = Matrix::zeros((features.iter_examples().len(), self.width));
        for (index, row_indices) in features.iter_examples().enumerate() {
            self.add_rows(weights, row_indices, get_row_mut(&mut sums, index));
        }
        sums
    }

    pub fn run_backward_pass(
        &self,
        gradient: &mut [f32],
        features: &CategoricalFeatures,
        delta: &Matrix,
    ) {
        for (index, row_indices) in features.iter_examples().enumerate() {
            self.accumulate_row_gradients(gradient, row_indices, get_row(delta, index));
        }
    }
}

impl Embedding {
    /// Adds each example's weighted rows to its row of `sums`.
    pub fn forward_sparse(&self, weights: &[f32], features: &SparseFeatures, sums: &mut Matrix) {
        // The number of accumulators that stay in registers during the inner loop.
        const LANES: usize = 32;
        assert!(self.width.is_multiple_of(LANES));
        let chunks = weights[self.start..].as_chunks::<LANES>().0;
        for index in 0..sums.nrows() {
            for (chunk_index, sum) in
                get_row_mut(sums, index).as_chunks_mut().0.iter_mut().enumerate()
            {
                let mut lanes: [f32; LANES] = *sum;
                for &(row_index, value) in features.get_example(index) {
                    add_scaled(
                        &mut lanes,
                        &chunks[usize::from(row_index) * (self.width / LANES) + chunk_index],
                        value,
                    );
                }
                *sum = lanes;
            }
        }
    }

    pub fn backward_sparse(
        &self,
        gradient: &mut [f32],
        features: &SparseFeatures,
        deltas: &Matrix,
    ) {
        for index in 0..deltas.nrows() {
            let delta = get_row(deltas, index);
            for &(row_index, value) in features.get_example(index) {
                let start = self.start + usize::from(row_index) * self.width;
                add_scaled(&mut gradient[start..start + self.width], delta, value);
            }
        }
    }
}

impl Dense {
    pub fn run_forward_pass(&self, weights: &[f32], input: &Matrix) -> Matrix {
        let biases = weights[self.bias.clone()].repeat(input.nrows());
        let mut output = Matrix::from_shape_vec((input.nrows(), self.bias.len()), biases)
            .expect("one bias per output");
        general_mat_mul(1.0, input, &self.view_weights(weights), 1.0, &mut output);
        output
    }

    /// Adds to `gradient`, and returns the gradient with respect to `input`. `delta` is that of the output.
    pub fn run_backward_pass(
        &self,
        weights: &[f32],
        gradient: &mut [f32],
        input: &Matrix,
        delta: &Matrix,
    ) -> Matrix {
        for index in 0..delta.nrows() {
            add_slice(&mut gradient[self.bias.clone()], get_row(delta, index));
        }
        let mut weight_gradient =
            ArrayViewMut2::from_shape(self.get_shape(), &mut gradient[self.weights.clone()])
                .expect("the layout reserved this shape");
        general_mat_mul(1.0, &input.t(), delta, 1.0, &mut weight_gradient);
        let mut input_delta = Matrix::zeros(input.dim());
        general_mat_mul(1.0, delta, &self.view_weights(weights).t(), 0.0, &mut input_delta);
        input_delta
    }

    fn get_shape(&self) -> (usize, usize) {
        (self.weights.len() / self.bias.len(), self.bias.len())
    }

    fn view_weights<'a>(&self, weights: &'a [f32]) -> ArrayView2<'a, f32> {
        ArrayView2::from_shape(self.get_shape(), &weights[self.weights.clone()])
            .expect("the layout reserved this shape")
    }
}

impl Dropout {
    /// Zeroes about `dropout_rate` of `values` and rescales the others. A no-op if `rng` is `None`.
    pub fn run_forward_pass(
        values: &mut Matrix,
        dropout_rate: f32,
        rng: Option<&mut SeededRng>,
    ) -> Dropout {
        let Some(rng) = rng else { return Dropout::default() };
        let mut random_bytes = vec![0; values.len()];
        rng.fill_bytes(&mut random_bytes);
        let dropout = Dropout { random_bytes, threshold: (dropout_rate * 256.0) as u8 };
        dropout.run_backward_pass(values);
        dropout
    }

    pub fn run_backward_pass(&self, values: &mut Matrix) {
        let scale = 256.0 / (256.0 - f32::from(self.threshold));
        let values = values.as_slice_mut().expect("matrices are row-major");
        for (value, &random_byte) in values.iter_mut().zip(&self.random_bytes) {
            *value *= if random_byte < self.threshold { 0.0 } else { scale };
        }
    }
}

#[inline]
pub fn get_row(matrix: &Matrix, index: usize) -> &[f32] {
    matrix.row(index).to_slice().expect("matrices are row-major")
}

#[inline]
pub fn get_row_mut(matrix: &mut Matrix, index: usize) -> &mut [f32] {
    matrix.row_mut(index).into_slice().expect("matrices are row-major")
}

#[inline]
pub fn add_slice(sum: &mut [f32], addends: &[f32]) {
    sum.iter_mut().zip(addends).for_each(|(sum, addend)| *sum += addend);
}

#[inline]
fn add_scaled(sum: &mut [f32], addends: &[f32], scale: f32) {
    sum.iter_mut().zip(addends).for_each(|(sum, addend)| *sum += scale * addend);
}

#[inline]
pub fn dot_product(a: &[f32], b: &[f32]) -> f32 {
    ndarray::aview1(a).dot(&ndarray::aview1(b))
}

/// Within 0.01% of `f32::exp` for `x` in -30..=30, and clamped outside. Unlike `f32::exp`, it vectorizes.
#[inline]
pub fn approximate_exp(x: f32) -> f32 {
    // Adding this leaves the nearest integer in the low bits.
    const ROUNDING_BIAS: f32 = 12_582_912.0;
    let power = x.clamp(-30.0, 30.0) * std::f32::consts::LOG2_E;
    let rounded = power + ROUNDING_BIAS;
    let remainder = (power - (rounded - ROUNDING_BIAS)) * std::f32::consts::LN_2;
    let series = 1.0
        + remainder
            * (1.0 + remainder * (0.5 + remainder * (1.0 / 6.0 + remainder * (1.0 / 24.0))));
    series * f32::from_bits((rounded.to_bits() << 23).wrapping_add(1f32.to_bits()))
}

pub fn compute_sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + (-logit.clamp(-20.0, 20.0)).exp())
}

/// Turns scores into probabilities, none of them zero.
pub fn apply_softmax(scores: &mut [f32]) {
    let max_score = scores.iter().copied().fold(f32::MIN, f32::max);
    scores.iter_mut().for_each(|score| *score = approximate_exp(*score - max_score));
    let scale = scores.iter().sum::<f32>().recip();
    scores.iter_mut().for_each(|score| *score *= scale);
}

#[cfg(test)]
mod tests {
    #[test]
    fn approximate_exp_has_small_relative_error() {
        for x in (-3000..=3000).map(|n| n as f32 / 100.0) {
            assert!((super::approximate_exp(x) / x.exp() - 1.0).abs() < 1e-4, "{x}");
        }
    }
}
