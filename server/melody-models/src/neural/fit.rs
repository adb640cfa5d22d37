//! Fits the default model.

use humdrum::MelodyNote;
use rand::SeedableRng;

use super::duration_model::{self, DURATION_CLASSIFIER};
use super::input::NetworkInput;
use super::network::NETWORK;
use super::ngrams::{NgramOccurrences, Ngrams};
use super::{NeuralPitchModel, WARM_UP_LENGTH};
use crate::nn::{SeededRng, TrainingConfig, train_adamw};
use crate::note_features::NoteFeatures;
use crate::progress::{Cancelled, ProgressCallback};
use crate::training_data::{TrainingWindow, augment_notes};

/// The network must learn to weight n-gram counts on held-out melodies, so each melody's features use
/// the counts of the other folds.
const FOLD_COUNT: usize = 8;
/// Adjacent files are often variants of one melody, so folds are assigned in runs of up to this many melodies.
const MAX_RUN_LENGTH: usize = 48;

impl NeuralPitchModel {
    /// Trains a model from random weights. It needs several thousand `melodies`.
    pub fn train_from_scratch(
        melodies: &[Vec<MelodyNote>],
        progress: ProgressCallback,
    ) -> Result<NeuralPitchModel, Cancelled> {
        let mut rng = SeededRng::seed_from_u64(1);
        let untrained = NeuralPitchModel {
            ngrams: Ngrams::default(),
            pitch_weights: NETWORK.layout.initialize_weights(&mut rng),
            duration_weights: DURATION_CLASSIFIER.layout.initialize_weights(&mut rng),
        };
        let config =
            TrainingConfig { epochs: 20, batch_size: 12, learning_rate: 0.004, weight_decay: 0.05 };
        untrained.run_training(melodies, config, progress)
    }

    /// Fine-tunes a copy of this model on a corpus of any size.
    pub fn fine_tune(
        &self,
        melodies: &[Vec<MelodyNote>],
        progress: ProgressCallback,
    ) -> Result<NeuralPitchModel, Cancelled> {
        let config =
            TrainingConfig { epochs: 3, batch_size: 4, learning_rate: 0.0005, weight_decay: 0.0 };
        self.clone().run_training(melodies, config, progress)
    }

    fn run_training(
        mut self,
        melodies: &[Vec<MelodyNote>],
        config: TrainingConfig,
        progress: ProgressCallback,
    ) -> Result<NeuralPitchModel, Cancelled> {
        let run_length = (melodies.len() / FOLD_COUNT).clamp(1, MAX_RUN_LENGTH);
        let get_fold = |melody_index: usize| melody_index / run_length % FOLD_COUNT;
        let occurrences = NgramOccurrences::from_melodies(
            melodies.iter().map(|notes| NoteFeatures::from_notes(notes)),
        );
        let mut folds = Vec::new();
        for fold in 0..FOLD_COUNT {
            progress(0.02 * fold as f32 / FOLD_COUNT as f32)?;
            folds.push(
                occurrences
                    .count_ngrams(|melody_index| get_fold(melody_index) != fold, &self.ngrams),
            );
        }
        self.ngrams = occurrences.count_ngrams(|_| true, &self.ngrams);
        drop(occurrences);

        let windows = TrainingWindow::from_melodies(melodies, super::WINDOW_CONFIG);
        let report_progress = |fraction: f32| progress(0.02 + 0.94 * fraction);
        train_adamw(
            &mut self.pitch_weights,
            &windows,
            config,
            &report_progress,
            |window, weights, gradient, rng| {
                let notes = augment_notes(window.notes, rng);
                let ngrams = &folds[get_fold(window.melody_index)];
                let input = NetworkInput::from_features(
                    &NoteFeatures::from_notes(&notes),
                    ngrams,
                    window.output_range.start,
                    WARM_UP_LENGTH,
                );
                let pass = NETWORK.run_forward(weights, &input, Some(rng));
                let target_pitches =
                    notes[window.output_range.clone()].iter().map(|note| note.pitch.to_midi());
                NETWORK.run_backward(weights, gradient, &input, pass, target_pitches);
            },
        )?;

        let config = TrainingConfig { epochs: config.epochs.min(6), ..config };
        let report_progress = |fraction: f32| progress(0.96 + 0.04 * fraction);
        train_adamw(
            &mut self.duration_weights,
            &windows,
            config,
            &report_progress,
            |window, weights, gradient, rng| {
                let features = NoteFeatures::from_notes(&augment_notes(window.notes, rng));
                let target_classes: Vec<usize> = features[window.output_range.clone()]
                    .iter()
                    .map(|note| note.duration_class)
                    .collect();
                let inputs = duration_model::extract_features(&features, window.output_range.start);
                DURATION_CLASSIFIER.accumulate_gradient(
                    weights,
                    gradient,
                    &inputs,
                    &target_classes,
                    rng,
                );
            },
        )?;
        Ok(self)
    }
}
