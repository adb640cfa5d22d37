//! The AdamW optimizer (Loshchilov and Hutter, 2019). Results do not depend on the thread count.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::SeededRng;
use crate::progress::{Cancelled, ProgressCallback};

/// Fixed, so that the order of floating-point summation is deterministic.
const SHARD_COUNT: usize = 2;
const BETA1: f32 = 0.9;
const BETA2: f32 = 0.99;
/// The fraction of the steps over which the learning rate rises. It then decays linearly to zero.
const WARMUP_FRACTION: f32 = 0.03;

#[derive(Clone, Copy)]
pub struct TrainingConfig {
    pub epochs: usize,
    /// The number of items per step.
    pub batch_size: usize,
    pub learning_rate: f32,
    pub weight_decay: f32,
}

/// Optimizes `weights`. `accumulate_gradient` adds one item's gradient at the current weights.
pub fn train_adamw<T: Sync>(
    weights: &mut [f32],
    items: &[T],
    config: TrainingConfig,
    progress: ProgressCallback,
    accumulate_gradient: impl Fn(&T, &[f32], &mut [f32], &mut SeededRng) + Sync,
) -> Result<(), Cancelled> {
    let mut shuffle_rng = SeededRng::seed_from_u64(0);
    let mut order: Vec<&T> = items.iter().collect();
    let mut shards: Vec<(Vec<f32>, SeededRng)> = (0..SHARD_COUNT)
        .map(|_| (vec![0.0; weights.len()], SeededRng::from_rng(&mut shuffle_rng)))
        .collect();
    let mut first_moments = vec![0.0; weights.len()];
    let mut second_moments = vec![0.0; weights.len()];
    let step_count = config.epochs * items.len().div_ceil(config.batch_size);
    let mut step = 0;
    for _ in 0..config.epochs {
        order.shuffle(&mut shuffle_rng);
        for batch in order.chunks(config.batch_size) {
            let completed_fraction = (step as f32 + 0.5) / step_count as f32;
            progress(completed_fraction)?;
            step += 1;
            shards.par_iter_mut().enumerate().for_each(|(shard_index, (gradient, rng))| {
                // Not zero, or the moments of unused weights would decay into slow denormals.
                gradient.fill(1e-12);
                for item in batch.iter().skip(shard_index).step_by(SHARD_COUNT) {
                    accumulate_gradient(item, weights, gradient, rng);
                }
            });
            let ((gradient, _), other_shards) =
                shards.split_first_mut().expect("SHARD_COUNT is positive");
            other_shards.iter().for_each(|(other, _)| super::add_slice(gradient, other));

            let learning_rate = config.learning_rate
                * (completed_fraction / WARMUP_FRACTION).min(1.0 - completed_fraction);
            let decay_factor = 1.0 - learning_rate * config.weight_decay;
            let step_size =
                learning_rate * (1.0 - BETA2.powi(step)).sqrt() / (1.0 - BETA1.powi(step));
            let state = first_moments.iter_mut().zip(&mut second_moments);
            for ((weight, derivative), (first_moment, second_moment)) in
                weights.iter_mut().zip(gradient).zip(state)
            {
                *first_moment += (1.0 - BETA1) * (*derivative - *first_moment);
                *second_moment += (1.0 - BETA2) * (*derivative * *derivative - *second_moment);
                *weight = *weight * decay_factor
                    - step_size * *first_moment / (f32::sqrt(*second_moment) + 1e-2);
            }
        }
    }
    Ok(())
}
