//! The proofreader's training objective: rank each correct pitch above wrong pitches near it.

use candle_core::{Device, Result as TensorResult, Tensor};
use rand::RngExt;

use super::candidates::sample_errors;
use crate::nn::SeededRng;
use crate::score::Side;
use crate::score::batch::Batch;
use crate::score::context::{Mask, NoteContext};
use crate::score::training::Objective;

/// The probability that a note is also trained with its group masked.
const GROUP_PROBABILITY: f64 = 0.5;
/// The training scores have wrong notes of their own. The loss allows for this log rate of reversed pairs.
const LOG_NOISE_RATE: f64 = -8.0;

/// The logistic loss on pairs of logits, whose difference then estimates the log ratio of two pitches' probabilities.
#[derive(Default)]
pub struct ErrorObjective {
    correct_rows: Vec<u32>,
    wrong_rows: Vec<u32>,
    sampling_log_ratios: Vec<f32>,
}

impl Objective for ErrorObjective {
    const SIDES: &[Side] = super::PitchErrorModel::SIDES;

    fn add_example<'a>(
        &mut self,
        batch: &mut Batch,
        create_context: impl Fn(Mask) -> NoteContext<'a>,
        rng: &mut SeededRng,
    ) {
        self.add_pairs(batch, &create_context(Mask::Note), Mask::Note, rng);
        if rng.random_bool(GROUP_PROBABILITY) {
            let context = create_context(Mask::Group);
            if context.masked_count > 0 {
                self.add_pairs(batch, &context, Mask::Group, rng);
            }
        }
    }

    fn compute_loss(self, logits: Tensor) -> TensorResult<Tensor> {
        let select_logits = |rows| logits.index_select(&Tensor::new(rows, &Device::Cpu)?, 0);
        let differences = (select_logits(self.wrong_rows)? - select_logits(self.correct_rows)?)?;
        let log_odds = (differences - Tensor::new(self.sampling_log_ratios, &Device::Cpu)?)?;
        let noise_log_odds = (&log_odds + LOG_NOISE_RATE)?;
        (compute_softplus(&log_odds)? - compute_softplus(&noise_log_odds)?)?.sum_all()
    }
}

impl ErrorObjective {
    fn add_pairs(
        &mut self,
        batch: &mut Batch,
        context: &NoteContext,
        mask: Mask,
        rng: &mut SeededRng,
    ) {
        let correct_row = batch.count_candidates() as u32;
        let errors = sample_errors(context, mask, rng);
        for (wrong_row, &(_, log_ratio)) in (correct_row + 1..).zip(&errors) {
            self.correct_rows.push(correct_row);
            self.wrong_rows.push(wrong_row);
            self.sampling_log_ratios.push(log_ratio);
        }
        let pitches = std::iter::once(context.note.pitch).chain(errors.iter().map(|error| error.0));
        batch.add_note(context, pitches.map(Some));
    }
}

/// `ln(1 + exp(x))`, without overflow.
fn compute_softplus(values: &Tensor) -> TensorResult<Tensor> {
    values.relu()? + (values.abs()?.neg()?.exp()? + 1.0)?.log()?
}
