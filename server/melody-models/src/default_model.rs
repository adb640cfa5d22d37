//! The `default` model: a score model, which is pooled with the `melody` model in a single line.

use std::sync::Arc;

use humdrum::{MelodyNote, ScoreNote};
use serde::{Deserialize, Serialize};

use crate::model_file::Parameters;
use crate::neural::NeuralPitchModel;
use crate::prediction::{Bits, Distribution, PitchModel};
use crate::score::network::StoredWeights;
use crate::score::{LinkedScore, ScorePitchModel};
use crate::window::WindowConfig;

#[derive(Serialize, Deserialize)]
pub struct DefaultParameters {
    /// `None` only in the bundled file, which shares the bundled `melody` model.
    pub melody: Option<NeuralPitchModel>,
    /// `None` in a file of format 1, which predicts each voice by itself.
    pub score: Option<StoredWeights>,
}

pub struct DefaultModel {
    pub melody: Arc<dyn PitchModel>,
    pub score: Option<ScorePitchModel>,
}

impl Parameters for DefaultParameters {
    fn is_valid(&self) -> bool {
        self.melody.as_ref().is_none_or(Parameters::is_valid)
            && self.score.as_ref().is_none_or(Parameters::is_valid)
    }

    fn decode_version(format_version: u32, bytes: &[u8]) -> postcard::Result<DefaultParameters> {
        match format_version {
            1 => Ok(DefaultParameters { melody: Some(postcard::from_bytes(bytes)?), score: None }),
            _ => postcard::from_bytes(bytes),
        }
    }
}

impl PitchModel for DefaultModel {
    fn get_window_config(&self) -> WindowConfig {
        self.melody.get_window_config()
    }

    fn visit_distributions(
        &self,
        notes: &[MelodyNote],
        start_index: usize,
        visit: &mut dyn FnMut(usize, &Distribution),
    ) {
        let Some(score_model) = &self.score else {
            return self.melody.visit_distributions(notes, start_index, visit);
        };
        let score = LinkedScore::new(&ScoreNote::from_melody(notes), ScorePitchModel::SIDES);
        let mut score_distributions = Vec::with_capacity(notes.len() - start_index);
        score_model.visit_distributions(
            score.get_window(start_index..notes.len()),
            |_, distribution| {
                score_distributions.push(*distribution);
            },
        );
        self.melody.visit_distributions(notes, start_index, &mut |index, distribution| {
            visit(
                index,
                &pool_distributions(distribution, &score_distributions[index - start_index]),
            );
        });
    }

    fn compute_duration_surprisals(
        &self,
        notes: &[MelodyNote],
        start_index: usize,
    ) -> Option<Vec<Bits>> {
        self.melody.compute_duration_surprisals(notes, start_index)
    }

    fn get_base_model(&self) -> Option<&dyn PitchModel> {
        Some(&*self.melody)
    }

    fn get_score_model(&self) -> Option<&ScorePitchModel> {
        self.score.as_ref()
    }
}

/// The normalised geometric mean, with a weight of 3/4 for `melody`, which is the stronger model of songs.
fn pool_distributions(melody: &Distribution, score: &Distribution) -> Distribution {
    let pool_pitch = |midi: usize| {
        let mean = melody[midi].sqrt() * (melody[midi].sqrt() * score[midi].sqrt()).sqrt();
        mean.max(f32::MIN_POSITIVE)
    };
    let means: Distribution = std::array::from_fn(pool_pitch);
    let scale = means.iter().sum::<f32>().recip();
    means.map(|mean| mean * scale)
}
