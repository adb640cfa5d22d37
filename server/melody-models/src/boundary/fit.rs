//! Trains the boundary model on labeled melodies by gradient descent.

use rand::{RngExt, SeedableRng};

use super::ablation::FeatureGroup;
use super::forward::{self, ForwardPass, TrainingInput};
use super::semi_crf::{Potentials, SegmentKind};
use super::timing::TimedNotes;
use super::{BoundaryModel, LabeledMelody, NETWORK, WINDOW_CONFIG, augmentation, explanation};
use crate::nn::{SeededRng, TrainingConfig, add_slice, find_segment_ends, train_adamw};
use crate::progress::{Cancelled, ProgressCallback};
use crate::window::split_into_windows;

/// One window of a labeled melody, with the same bounds as at inference.
pub struct TrainingExample {
    pub melody: LabeledMelody,
    pub is_voice_start: bool,
}

impl BoundaryModel {
    /// Trains from random weights, which needs thousands of melodies. For fewer, see [`Self::fine_tune`].
    pub fn train_from_scratch(
        melodies: &[LabeledMelody],
        epochs: usize,
        ablated_group: Option<FeatureGroup>,
        progress: ProgressCallback,
    ) -> Result<BoundaryModel, Cancelled> {
        let config =
            TrainingConfig { epochs, batch_size: 16, learning_rate: 0.004, weight_decay: 0.35 };
        BoundaryModel::new_untrained(ablated_group).optimize_weights(melodies, config, progress)
    }

    /// Continues training from this model's weights, so that a few labeled melodies suffice to learn a style.
    pub fn fine_tune(
        &self,
        melodies: &[LabeledMelody],
        progress: ProgressCallback,
    ) -> Result<BoundaryModel, Cancelled> {
        let epochs = (20_000 / melodies.len().max(1)).clamp(4, 20);
        let config =
            TrainingConfig { epochs, batch_size: 16, learning_rate: 0.001, weight_decay: 0.0 };
        self.clone().optimize_weights(melodies, config, progress)
    }

    fn new_untrained(ablated_group: Option<FeatureGroup>) -> BoundaryModel {
        let weights = NETWORK.layout.initialize_weights(&mut SeededRng::seed_from_u64(0));
        BoundaryModel {
            weights,
            cue_precisions: explanation::get_prior_precisions(),
            ablated_group,
        }
    }

    fn optimize_weights(
        mut self,
        melodies: &[LabeledMelody],
        config: TrainingConfig,
        progress: ProgressCallback,
    ) -> Result<BoundaryModel, Cancelled> {
        let ablated_group = self.ablated_group;
        let examples: Vec<TrainingExample> = melodies
            .iter()
            .flat_map(|melody| TrainingExample::split_into_windows(melody, ablated_group))
            .collect();
        self.cue_precisions = explanation::estimate_precisions(&examples, &self.cue_precisions);
        let accumulate_gradient = |example: &TrainingExample,
                                   weights: &[f32],
                                   gradient: &mut [f32],
                                   rng: &mut _| {
            example.augment_melody(rng).accumulate_gradient(weights, ablated_group, gradient, rng);
        };
        train_adamw(&mut self.weights, &examples, config, progress, accumulate_gradient)?;
        Ok(self)
    }
}

impl TrainingExample {
    fn split_into_windows(
        melody: &LabeledMelody,
        ablated_group: Option<FeatureGroup>,
    ) -> impl Iterator<Item = TrainingExample> {
        split_into_windows(&melody.notes, WINDOW_CONFIG).into_iter().map(move |window| {
            let is_voice_start = window.context_range.start == 0;
            let mut melody = melody.copy_range(window.context_range);
            ablated_group.into_iter().for_each(|group| group.ablate_notes(&mut melody.notes));
            TrainingExample { melody, is_voice_start }
        })
    }

    /// Data augmentation: randomly truncates either end, removes or adds ornaments, and ablates feature groups,
    /// so that the model handles incomplete input and does not overfit one corpus's encoding conventions.
    fn augment_melody(&self, rng: &mut SeededRng) -> TrainingExample {
        const ABLATION_PROBABILITIES: [(FeatureGroup, f64); 3] =
            [(FeatureGroup::Rests, 0.12), (FeatureGroup::Meter, 0.08), (FeatureGroup::Key, 0.25)];
        let mut range = 0..self.melody.notes.len();
        if rng.random_bool(0.15) {
            range.end = rng.random_range(range.end / 4..range.end) + 1;
        }
        if rng.random_bool(0.1) {
            range.start = rng.random_range(0..=range.end / 3);
        }
        let is_voice_start = self.is_voice_start && range.start == 0;
        let mut melody = self.melody.copy_range(range);
        if rng.random_bool(0.6) {
            let transform = if rng.random_bool(0.6) {
                augmentation::remove_ornaments
            } else {
                augmentation::add_ornaments
            };
            melody = transform(&melody, rng);
        }
        for (group, probability) in ABLATION_PROBABILITIES {
            if rng.random_bool(probability) {
                group.ablate_notes(&mut melody.notes);
            }
        }
        TrainingExample { melody, is_voice_start }
    }

    /// Adds the gradient of the loss to `gradient` and returns the loss: the negative log-likelihood of the
    /// labeled segmentation, plus each stage's weighted per-note cross-entropy.
    fn accumulate_gradient(
        &self,
        weights: &[f32],
        ablated_group: Option<FeatureGroup>,
        gradient: &mut [f32],
        rng: &mut SeededRng,
    ) -> f32 {
        const AUXILIARY_LOSS_WEIGHT: f32 = 0.5;
        let LabeledMelody { notes, starts, .. } = &self.melody;
        let timed_notes = TimedNotes::new(notes, self.is_voice_start);
        let forward_pass = forward::run_forward_pass(
            weights,
            ablated_group,
            &timed_notes,
            Some(TrainingInput { starts, rng }),
        );
        let (mut loss, potential_gradients) = self.compute_segmentation_loss(&forward_pass);

        let states = &forward_pass.get_last_stage().activations.states;
        let mut state_gradient = NETWORK.start_head.run_backward_pass(
            weights,
            gradient,
            states,
            &potential_gradients.start_scores,
        );
        state_gradient += &NETWORK.end_head.run_backward_pass(
            weights,
            gradient,
            states,
            &potential_gradients.end_scores,
        );
        add_slice(
            &mut gradient[NETWORK.frequency_scores.clone()],
            &potential_gradients.frequency_scores,
        );
        let mut score_gradient = potential_gradients.boundary;
        for (stage, stage_output) in NETWORK.stages.iter().zip(&forward_pass.stages).rev() {
            score_gradient[0] = 0.0;
            for note_index in 1..notes.len() {
                let residual =
                    stage_output.probabilities[note_index] - f32::from(starts[note_index]);
                score_gradient[note_index] += AUXILIARY_LOSS_WEIGHT * residual;
                loss -= AUXILIARY_LOSS_WEIGHT * (1.0 - residual.abs()).ln();
            }
            for &(note_index, cue) in &forward_pass.cues {
                gradient[NETWORK.cue_offsets.start + cue as usize] += score_gradient[note_index];
            }
            stage.run_backward_pass(
                weights,
                gradient,
                &stage_output.activations,
                score_gradient,
                &mut state_gradient,
            );
            score_gradient = vec![0.0; notes.len()];
        }
        loss
    }

    /// Returns the semi-CRF negative log-likelihood of the labeled segmentation, and its gradient for each potential.
    fn compute_segmentation_loss(&self, forward_pass: &ForwardPass) -> (f32, Potentials) {
        let LabeledMelody { starts, is_complete, .. } = &self.melody;
        let note_count = starts.len();
        let labeled_ends = find_segment_ends(starts);

        let mut potential_gradients = Potentials::new_zeroed(note_count);
        let (marginals, mut loss) =
            forward_pass.lattice.compute_marginals(&forward_pass.potentials);
        for (segment, marginal) in forward_pass.lattice.segments.iter().zip(marginals) {
            let is_segment_complete = *is_complete || segment.end < note_count;
            let is_labeled = labeled_ends[segment.start] == Some(segment.end)
                && (segment.kind == SegmentKind::TruncatedStart
                    || (segment.kind != SegmentKind::TruncatedEnd) == is_segment_complete);
            if is_labeled {
                loss -= segment.compute_score(&forward_pass.potentials);
            }
            segment.add_gradient(&mut potential_gradients, marginal - f32::from(is_labeled));
        }
        (loss, potential_gradients)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::boundary::tests::load_ode_to_joy;

    #[test]
    fn accumulate_gradient_matches_finite_differences() {
        // Second-pass features depend on the weights, but backpropagation treats them as constants.
        let ablated_group = Some(FeatureGroup::SecondPass);
        let example = TrainingExample { melody: load_ode_to_joy(), is_voice_start: true };
        let mut weights = BoundaryModel::new_untrained(ablated_group).weights;
        let compute_loss_and_gradient = |weights: &[f32]| {
            let mut gradient = vec![0.0; weights.len()];
            (
                example.accumulate_gradient(
                    weights,
                    ablated_group,
                    &mut gradient,
                    &mut SeededRng::seed_from_u64(1),
                ),
                gradient,
            )
        };
        let (_, gradient) = compute_loss_and_gradient(&weights);
        for (chunk_index, gradient_chunk) in gradient.chunks(4096).enumerate() {
            let norm = gradient_chunk
                .iter()
                .map(|derivative| derivative * derivative)
                .sum::<f32>()
                .sqrt()
                .max(1e-3);
            let mut step_and_compute_loss = |step: f32| {
                let pairs = weights[chunk_index * 4096..].iter_mut().zip(gradient_chunk);
                pairs.for_each(|(weight, derivative)| *weight += step * derivative / norm);
                compute_loss_and_gradient(&weights).0
            };
            let numeric_derivative =
                (step_and_compute_loss(0.005) - step_and_compute_loss(-0.01)) / 0.01;
            step_and_compute_loss(0.005);
            assert!(
                (numeric_derivative - norm).abs() < 0.05 + 0.05 * norm,
                "chunk {chunk_index}: {numeric_derivative}, not {norm}"
            );
        }
    }
}
