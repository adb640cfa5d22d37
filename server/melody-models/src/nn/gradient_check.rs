//! Compares an analytic gradient with finite differences.

use std::ops::Range;

use rand::seq::IteratorRandom;
use rand::{RngExt, SeedableRng};

use super::{ParameterLayout, SeededRng};

/// Larger steps cross more ReLU kinks, and smaller ones amplify the rounding error of `f32`.
const COORDINATE_STEP: f32 = 2e-3;
const DIRECTION_STEP: f32 = 5e-5;
/// Blocks up to this length, which include all biases, are checked at every coordinate.
const MAX_EXHAUSTIVE_LENGTH: usize = 256;
const COORDINATE_COUNT: usize = 32;
const DIRECTION_COUNT: usize = 8;
const MAX_RELATIVE_ERROR: f64 = 0.01;

/// A displacement of the weights, as `(index, offset)` pairs.
type Perturbation = Vec<(usize, f32)>;

/// Returns initial weights plus noise, so that no block is zero and hides the gradient of another.
pub fn create_random_weights(layout: &ParameterLayout) -> Vec<f32> {
    let mut rng = SeededRng::seed_from_u64(1);
    let weights = layout.initialize_weights(&mut rng);
    weights.iter().map(|weight| weight + rng.random_range(-0.02..0.02)).collect()
}

/// Asserts that `gradient` is the gradient of `compute_loss` at `weights`, and non-zero, in every block of `layout`.
///
/// Single coordinates find wrong entries. Random directions over the whole block also find missing ones.
pub fn assert_gradient_matches(
    layout: &ParameterLayout,
    weights: &[f32],
    gradient: &[f32],
    compute_loss: impl Fn(&[f32]) -> f64,
) {
    let mut rng = SeededRng::seed_from_u64(2);
    for (block_index, block) in layout.iter_blocks().enumerate() {
        let coordinates = sample_coordinates(block.clone(), gradient, &mut rng);
        assert!(!coordinates.is_empty(), "block {block_index} has a zero gradient");
        let directions = sample_directions(block, &mut rng);
        for (name, perturbations) in [("coordinates", coordinates), ("directions", directions)] {
            let error = compute_relative_error(weights, gradient, &perturbations, &compute_loss);
            assert!(
                error < MAX_RELATIVE_ERROR,
                "block {block_index}, {name}: relative error {error:.4}"
            );
        }
    }
}

/// Samples among the weights with a non-zero derivative, since most embedding rows are unused.
fn sample_coordinates(
    block: Range<usize>,
    gradient: &[f32],
    rng: &mut SeededRng,
) -> Vec<Perturbation> {
    let count = if block.len() <= MAX_EXHAUSTIVE_LENGTH { block.len() } else { COORDINATE_COUNT };
    let indices = block.filter(|&index| gradient[index] != 0.0).sample(rng, count);
    indices.into_iter().map(|index| vec![(index, COORDINATE_STEP)]).collect()
}

fn sample_directions(block: Range<usize>, rng: &mut SeededRng) -> Vec<Perturbation> {
    let mut sample_offset = || if rng.random() { DIRECTION_STEP } else { -DIRECTION_STEP };
    (0..DIRECTION_COUNT)
        .map(|_| block.clone().map(|index| (index, sample_offset())).collect())
        .collect()
}

/// Returns `‖numeric − analytic‖ / ‖analytic‖` over the changes in loss under `perturbations`.
fn compute_relative_error(
    weights: &[f32],
    gradient: &[f32],
    perturbations: &[Perturbation],
    compute_loss: &impl Fn(&[f32]) -> f64,
) -> f64 {
    let (mut squared_error, mut squared_norm) = (0.0, 0.0);
    let loss = compute_loss(weights);
    let mut perturbed_weights = weights.to_vec();
    for perturbation in perturbations {
        let [upper_loss, lower_loss] = [1.0, -1.0].map(|sign| {
            for &(index, offset) in perturbation {
                perturbed_weights[index] = weights[index] + sign * offset;
            }
            compute_loss(&perturbed_weights)
        });
        perturbation.iter().for_each(|&(index, _)| perturbed_weights[index] = weights[index]);
        let analytic: f64 =
            perturbation.iter().map(|&(index, offset)| f64::from(gradient[index] * offset)).sum();
        // With a ReLU kink on one side, only the one-sided difference on the other side is accurate.
        let differences = [(upper_loss - lower_loss) / 2.0, upper_loss - loss, loss - lower_loss];
        let errors = differences.map(|numeric| (numeric - analytic).powi(2));
        squared_error += errors.into_iter().fold(f64::INFINITY, f64::min);
        squared_norm += analytic.powi(2);
    }
    (squared_error / squared_norm).sqrt()
}
