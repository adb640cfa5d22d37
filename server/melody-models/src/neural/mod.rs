//! The `melody` model: a neural network over corpus n-gram counts and matches with earlier notes of the melody.

mod attention;
mod context_features;
mod duration_model;
mod fit;
#[cfg(test)]
mod gradient_tests;
mod history_matches;
mod input;
mod network;
mod ngrams;
#[cfg(test)]
mod tests;

use humdrum::MelodyNote;
use serde::{Deserialize, Serialize};

use self::duration_model::DURATION_CLASSIFIER;
use self::input::NetworkInput;
use self::network::NETWORK;
use self::ngrams::Ngrams;
use crate::model_file::Parameters;
use crate::note_features::NoteFeatures;
use crate::prediction::{Bits, Distribution, PitchModel, create_distribution};
use crate::window::WindowConfig;

const WINDOW_CONFIG: WindowConfig =
    WindowConfig { context_before: history_matches::MAX_NOTE_LAG, context_after: 0, stride: 96 };
/// The number of notes that the recurrent blocks read before the first predicted one. Matching looks further back.
const WARM_UP_LENGTH: usize = 32;

#[derive(Clone, Serialize, Deserialize)]
pub struct NeuralPitchModel {
    ngrams: Ngrams,
    pitch_weights: Vec<f32>,
    duration_weights: Vec<f32>,
}

impl PitchModel for NeuralPitchModel {
    fn get_window_config(&self) -> WindowConfig {
        WINDOW_CONFIG
    }

    fn visit_distributions(
        &self,
        notes: &[MelodyNote],
        start_index: usize,
        visit: &mut dyn FnMut(usize, &Distribution),
    ) {
        let input = NetworkInput::from_features(
            &NoteFeatures::from_notes(notes),
            &self.ngrams,
            start_index,
            WARM_UP_LENGTH,
        );
        let pass = NETWORK.run_forward(&self.pitch_weights, &input, None);
        for (query_index, query) in input.queries.iter().enumerate() {
            let (probabilities, other_probability) = pass.get_probabilities(query_index, query);
            let candidates = &input.candidates[query.candidates.clone()];
            let pitches = candidates.iter().map(|candidate| candidate.value.midi);
            let entries = pitches.zip(probabilities.iter().copied());
            let distribution = create_distribution(entries, other_probability, query.previous_midi);
            visit(start_index + query_index, &distribution);
        }
    }

    fn compute_duration_surprisals(
        &self,
        notes: &[MelodyNote],
        start_index: usize,
    ) -> Option<Vec<Bits>> {
        let features = NoteFeatures::from_notes(notes);
        let classes = DURATION_CLASSIFIER.predict_probabilities(
            &self.duration_weights,
            &duration_model::extract_features(&features, start_index),
        );
        let rows = classes.rows().into_iter().zip(&features[start_index..]);
        Some(
            rows.map(|(probabilities, note)| {
                Bits::from_probability(probabilities[note.duration_class])
            })
            .collect(),
        )
    }
}

impl Parameters for NeuralPitchModel {
    fn is_valid(&self) -> bool {
        self.ngrams.is_valid()
            && NETWORK.layout.is_valid_weights(&self.pitch_weights)
            && DURATION_CLASSIFIER.layout.is_valid_weights(&self.duration_weights)
    }
}
