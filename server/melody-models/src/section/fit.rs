//! Trains the section model on labeled pieces by gradient descent.

use std::ops::Range;

use humdrum::SliceFlags;
use rand::{RngExt, SeedableRng};

use super::frames::{Frame, compute_times};
use super::lattice::compute_segment_probabilities;
use super::network::{CADENCE_COLUMN, START_COLUMN};
use super::{LabeledPiece, NETWORK, SectionModel};
use crate::nn::{
    Matrix, SeededRng, TrainingConfig, compute_sigmoid, find_segment_ends, train_adamw,
};
use crate::progress::{Cancelled, ProgressCallback};

/// The number of frames in a training example.
const CROP_LENGTH: usize = 256;
/// Editions differ in these, so each group is sometimes removed.
const OPTIONAL_FLAGS: [SliceFlags; 3] = [
    SliceFlags::SLUR_START.union(SliceFlags::SLUR_END).union(SliceFlags::STACCATO),
    SliceFlags::PIANO.union(SliceFlags::FORTE).union(SliceFlags::SFORZANDO),
    SliceFlags::LABEL.union(SliceFlags::SIGNATURE),
];
const REMOVAL_PROBABILITY: f64 = 0.15;
/// Composers differ in how much music a bar holds, so the bars of a score are sometimes halved or doubled.
const REBARRING_PROBABILITY: f64 = 0.3;

impl SectionModel {
    /// Trains from random weights, which needs about a thousand sections of each texture.
    pub fn train_from_scratch(
        pieces: &[LabeledPiece],
        progress: ProgressCallback,
    ) -> Result<SectionModel, Cancelled> {
        let weights = NETWORK.layout.initialize_weights(&mut SeededRng::seed_from_u64(0));
        let config =
            TrainingConfig { epochs: 15, batch_size: 4, learning_rate: 0.003, weight_decay: 0.8 };
        SectionModel { song_weights: weights.clone(), score_weights: weights }
            .optimize_weights(pieces, config, progress)
    }

    /// Continues from this model's weights. A network whose texture is not among `pieces` stays as it is.
    pub fn fine_tune(
        &self,
        pieces: &[LabeledPiece],
        progress: ProgressCallback,
    ) -> Result<SectionModel, Cancelled> {
        let frame_count: usize = pieces.iter().map(|piece| piece.starts.len()).sum();
        let epochs = (1_000_000 / frame_count.max(1)).clamp(3, 30);
        let config =
            TrainingConfig { epochs, batch_size: 4, learning_rate: 0.001, weight_decay: 0.0 };
        self.clone().optimize_weights(pieces, config, progress)
    }

    fn optimize_weights(
        mut self,
        pieces: &[LabeledPiece],
        config: TrainingConfig,
        progress: ProgressCallback,
    ) -> Result<SectionModel, Cancelled> {
        let networks = [(&mut self.song_weights, true), (&mut self.score_weights, false)];
        for (index, (weights, is_monophonic)) in networks.into_iter().enumerate() {
            let selected =
                pieces.iter().filter(|piece| piece.sequence.is_monophonic == is_monophonic);
            let items = Vec::from_iter(selected.flat_map(|piece| {
                std::iter::repeat_n(piece, piece.starts.len().div_ceil(CROP_LENGTH))
            }));
            let report_progress = |fraction: f32| progress((index as f32 + fraction) / 2.0);
            train_adamw(
                weights,
                &items,
                config,
                &report_progress,
                |piece, weights, gradient, rng| {
                    piece.accumulate_gradient(weights, gradient, rng);
                },
            )?;
        }
        Ok(self)
    }
}

impl LabeledPiece {
    /// The loss is the negative log-likelihood of the labeled segmentation of a random crop, plus the
    /// cross-entropy of each frame's start and cadence.
    fn accumulate_gradient(&self, weights: &[f32], gradient: &mut [f32], rng: &mut SeededRng) {
        let range = self.sample_crop(rng);
        let mut frames = self.sequence.frames[range.clone()].to_vec();
        remove_notation(&mut frames, rng);
        if !self.sequence.is_monophonic && rng.random_bool(REBARRING_PROBABILITY) {
            rebar_frames(&mut frames, rng.random());
        }
        let pass = NETWORK.run_forward_pass(weights, &frames, Some(rng));
        let (starts, cadences) = (&self.starts[range.clone()], &self.cadences[range]);
        let mut score_gradient = Matrix::zeros(pass.scores.dim());
        for (column, labels) in [(START_COLUMN, starts), (CADENCE_COLUMN, cadences)] {
            for (index, &label) in labels.iter().enumerate() {
                score_gradient[(index, column)] =
                    compute_sigmoid(pass.scores[(index, column)]) - f32::from(label);
            }
        }
        let labeled_ends = find_segment_ends(starts);
        for (segment, marginal) in
            compute_segment_probabilities(&frames, &pass.scores, Some(starts))
        {
            let residual = marginal - f32::from(labeled_ends[segment.start] == Some(segment.end));
            segment.iter_score_indices().for_each(|index| score_gradient[index] += residual);
        }
        NETWORK.run_backward_pass(weights, gradient, &pass, &score_gradient);
    }

    /// The crop's centre is uniform, so that the ends of the piece are sampled as often as its middle.
    fn sample_crop(&self, rng: &mut SeededRng) -> Range<usize> {
        let (frame_count, length) = (self.starts.len(), CROP_LENGTH.min(self.starts.len()));
        let start =
            rng.random_range(0..=frame_count).saturating_sub(length / 2).min(frame_count - length);
        start..start + length
    }
}

fn remove_notation(frames: &mut [Frame], rng: &mut SeededRng) {
    let removed_flags: SliceFlags =
        OPTIONAL_FLAGS.into_iter().filter(|_| rng.random_bool(REMOVAL_PROBABILITY)).collect();
    let keeps_key = !rng.random_bool(REMOVAL_PROBABILITY);
    for frame in frames {
        for flags in [&mut frame.flags, &mut frame.first.flags, &mut frame.last.flags] {
            *flags -= removed_flags;
        }
        frame.tonic_class = frame.tonic_class.filter(|_| keeps_key);
    }
}

fn rebar_frames(frames: &mut [Frame], halves_bars: bool) {
    let times = compute_times(frames);
    for (frame, &[start, end]) in frames.iter_mut().zip(times.array_windows()) {
        if halves_bars {
            frame.steps = frame.steps.saturating_mul(2);
            frame.silent_steps = frame.silent_steps.saturating_mul(2);
            frame.class_steps = frame.class_steps.map(|steps| steps.saturating_mul(2));
            frame.first.bar_duration.0 = (frame.first.bar_duration.0 / 2).max(1);
            frame.first.position.0 %= frame.first.bar_duration.0;
        } else {
            frame.steps = (end / 2 - start / 2) as i32;
            frame.silent_steps /= 2;
            frame.class_steps = frame.class_steps.map(|steps| steps / 2);
        }
    }
}
