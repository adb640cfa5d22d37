//! Trains a score network on runs of notes that are sampled from a corpus.

use std::mem::take;

use candle_core::{Result as TensorResult, Tensor};
use rand::RngExt;
use rand::distr::weighted::WeightedIndex;
use rayon::prelude::*;

use super::batch::Batch;
use super::context::{Mask, NoteContext};
use super::lines::Side;
use super::linked_score::LinkedScore;
use super::network::Architecture;
use crate::corpus::TrainingScore;
use crate::nn::{SeededRng, TrainingConfig, train_adamw};
use crate::progress::{Cancelled, ProgressCallback};

/// Consecutive notes share their context, which is then read from the cache.
const RUN_LENGTH: usize = 8;
/// The probabilities of hiding the key, and the key signature too, so that a model works without them.
const NO_KEY_PROBABILITY: f32 = 0.1;
const NO_SIGNATURE_PROBABILITY: f32 = 0.03;

#[derive(Clone, Copy)]
pub struct Schedule {
    pub step_count: usize,
    /// A step has two shards.
    pub notes_per_shard: usize,
    pub learning_rate: f32,
    pub weight_decay: f32,
}

/// The examples and the loss of one shard.
pub trait Objective: Default {
    const SIDES: &'static [Side];

    /// `create_context` returns the context of the sampled note.
    fn add_example<'a>(
        &mut self,
        batch: &mut Batch,
        create_context: impl Fn(Mask) -> NoteContext<'a>,
        rng: &mut SeededRng,
    );

    /// The sum over all examples.
    fn compute_loss(self, logits: Tensor) -> TensorResult<Tensor>;
}

/// Leaves `weights` unchanged if `scores` have no notes.
pub fn train_network<O: Objective>(
    architecture: Architecture,
    weights: &mut [f32],
    scores: &[TrainingScore],
    schedule: Schedule,
    progress: ProgressCallback,
) -> Result<(), Cancelled> {
    let get_weight =
        |score: &TrainingScore| if score.notes.is_empty() { 0.0 } else { score.weight };
    let Ok(distribution) = WeightedIndex::new(scores.iter().map(get_weight)) else { return Ok(()) };
    let link_score =
        |score: &TrainingScore| progress(0.0).map(|()| LinkedScore::new(&score.notes, O::SIDES));
    let scores = scores.par_iter().map(link_score).collect::<Result<Vec<_>, _>>()?;

    let Schedule { step_count, notes_per_shard, learning_rate, weight_decay } = schedule;
    let config = TrainingConfig { epochs: step_count, batch_size: 2, learning_rate, weight_decay };
    train_adamw(weights, &[(); 2], config, progress, |(), weights, gradient, rng| {
        let (mut batch, mut objective, mut note_count) = (Batch::default(), O::default(), 0);
        let mut accumulator = architecture.create_accumulator(weights, gradient);
        while note_count < notes_per_shard {
            let score = &scores[rng.sample(&distribution)];
            // Runs may overhang the ends, so that every note is equally likely.
            let end = rng.random_range(1..score.notes.len() + RUN_LENGTH);
            let window =
                score.get_window(end.saturating_sub(RUN_LENGTH)..end.min(score.notes.len()));
            let sample: f32 = rng.random();
            for index in 0..window.notes.len().min(notes_per_shard - note_count) {
                let create_context = |mask| {
                    let mut context = NoteContext::new(window, index, mask);
                    let notation = &mut context.note.context;
                    notation.key.take_if(|_| sample < NO_KEY_PROBABILITY);
                    notation.signature.take_if(|_| sample < NO_SIGNATURE_PROBABILITY);
                    context
                };
                objective.add_example(&mut batch, create_context, rng);
                note_count += 1;
                if batch.is_full() || note_count == notes_per_shard {
                    let objective = take(&mut objective);
                    accumulator
                        .add_batch(take(&mut batch), |logits| objective.compute_loss(logits));
                }
            }
        }
        accumulator.finish_gradient();
    })
}
