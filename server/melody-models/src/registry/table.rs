//! The table of model kinds.

use std::sync::Arc;

use super::kind::ModelKind;
use super::task::{Loader, Task};
use super::training::{self, Trainer};
use crate::default_model::{DefaultModel, DefaultParameters};
use crate::grammar::{Grammar, Parameterisation};
use crate::markov::{Markov, MarkovConfig};
use crate::model_file::{ModelFile, ModelFileError, Parameters};
use crate::neural::NeuralPitchModel;
use crate::pitch_error::PitchErrorModel;
use crate::ppm::{self, Ppm};
use crate::prediction::PitchModel;
use crate::score::ScorePitchModel;

macro_rules! include_bundled {
    ($name:literal) => {
        Some(include_bytes!(concat!("../../bundled/", $name, ".model")))
    };
}

/// In the order in which help and error messages list them.
pub static MODEL_KINDS: [ModelKind; 12] = [
    ModelKind {
        name: "default",
        summary: "The best predictor of pitch, from all voices of a score",
        task: Task::Pitch(Loader::new(decode_default_model)),
        format_version: 2,
        bundled_bytes: include_bundled!("default"),
        trainer: Trainer::Function(training::train_default),
        fine_tuner: Some(training::fine_tune_default),
        is_user_fittable: true,
    },
    ModelKind {
        name: "melody",
        summary: "The best predictor of one voice by itself",
        task: Task::Pitch(Loader::new(decode_pitch_model::<NeuralPitchModel>)),
        format_version: 1,
        bundled_bytes: include_bundled!("melody"),
        trainer: Trainer::Function(training::train_neural),
        fine_tuner: Some(training::fine_tune_neural),
        is_user_fittable: true,
    },
    ModelKind {
        name: "p1gram",
        summary: "How common each pitch is",
        task: Task::Pitch(Loader::new(decode_pitch_model::<Markov>)),
        format_version: 1,
        bundled_bytes: include_bundled!("p1gram"),
        trainer: Trainer::Markov(MarkovConfig { uses_intervals: false, is_first_order: false }),
        fine_tuner: None,
        is_user_fittable: true,
    },
    ModelKind {
        name: "p2gram",
        summary: "Each pitch given the one before",
        task: Task::Pitch(Loader::new(decode_pitch_model::<Markov>)),
        format_version: 1,
        bundled_bytes: include_bundled!("p2gram"),
        trainer: Trainer::Markov(MarkovConfig { uses_intervals: false, is_first_order: true }),
        fine_tuner: None,
        is_user_fittable: true,
    },
    ModelKind {
        name: "i1gram",
        summary: "How common each interval is",
        task: Task::Pitch(Loader::new(decode_pitch_model::<Markov>)),
        format_version: 1,
        bundled_bytes: include_bundled!("i1gram"),
        trainer: Trainer::Markov(MarkovConfig { uses_intervals: true, is_first_order: false }),
        fine_tuner: None,
        is_user_fittable: true,
    },
    ModelKind {
        name: "i2gram",
        summary: "Each interval given the one before",
        task: Task::Pitch(Loader::new(decode_pitch_model::<Markov>)),
        format_version: 1,
        bundled_bytes: include_bundled!("i2gram"),
        trainer: Trainer::Markov(MarkovConfig { uses_intervals: true, is_first_order: true }),
        fine_tuner: None,
        is_user_fittable: true,
    },
    ModelKind {
        name: "gilbert2",
        summary: "A melodic grammar, with rule probabilities for each interval",
        task: Task::Pitch(Loader::new(decode_grammar)),
        format_version: 1,
        bundled_bytes: include_bundled!("gilbert2"),
        trainer: Trainer::Grammar(Parameterisation::GroundHead),
        fine_tuner: None,
        is_user_fittable: true,
    },
    ModelKind {
        name: "gilbert3",
        summary: "The same grammar, with rule probabilities shared among intervals",
        task: Task::Pitch(Loader::new(decode_grammar)),
        format_version: 1,
        bundled_bytes: include_bundled!("gilbert3"),
        trainer: Trainer::Grammar(Parameterisation::HeadFunctor),
        fine_tuner: None,
        is_user_fittable: true,
    },
    ModelKind {
        name: ppm::NAME,
        summary: "IDyOM's variable-order model",
        task: Task::Pitch(Loader::new(|file| Ok(Arc::new(Ppm::new(file.decode_parameters()?))))),
        format_version: 1,
        // The long-term model stores its training melodies verbatim, so only the short-term model is built in.
        bundled_bytes: None,
        trainer: Trainer::Function(training::train_ppm),
        fine_tuner: None,
        is_user_fittable: true,
    },
    ModelKind {
        name: "phrases",
        summary: "Phrase boundaries, from tunes marked with { and }",
        task: Task::Boundary(Loader::new(|file| file.decode_parameters().map(Arc::new))),
        format_version: 1,
        bundled_bytes: include_bundled!("phrases"),
        trainer: Trainer::Function(training::train_boundary),
        fine_tuner: Some(training::fine_tune_boundary),
        is_user_fittable: true,
    },
    ModelKind {
        name: "sections",
        summary: "Section boundaries, from songs or scores whose sections are marked with { and }",
        task: Task::Section(Loader::new(|file| file.decode_parameters().map(Arc::new))),
        format_version: 1,
        bundled_bytes: include_bundled!("sections"),
        trainer: Trainer::Function(training::train_sections),
        fine_tuner: Some(training::fine_tune_sections),
        is_user_fittable: true,
    },
    ModelKind {
        name: "proofreader",
        summary: "Wrong pitches in any voice of a score",
        task: Task::PitchError(Loader::new(|file| {
            let proofreader = PitchErrorModel::from_parameters(&file.decode_parameters()?);
            proofreader.map(Arc::new).ok_or(ModelFileError::Corrupt)
        })),
        format_version: 2,
        bundled_bytes: include_bundled!("proofreader"),
        trainer: Trainer::Function(training::train_pitch_error),
        fine_tuner: None,
        is_user_fittable: false,
    },
];

fn decode_default_model(file: &ModelFile) -> Result<Arc<dyn PitchModel>, ModelFileError> {
    let DefaultParameters { melody, score } = file.decode_parameters()?;
    let decode_score =
        |stored| ScorePitchModel::from_stored(&stored).ok_or(ModelFileError::Corrupt);
    let melody = match melody {
        Some(melody) => Arc::new(melody),
        None => super::find_bundled::<dyn PitchModel>("melody")
            .expect("melody is registered")
            .predictor
            .clone(),
    };
    Ok(Arc::new(DefaultModel { melody, score: score.map(decode_score).transpose()? }))
}

/// For a pitch model that is its own parameters.
fn decode_pitch_model<M: PitchModel + Parameters + 'static>(
    file: &ModelFile,
) -> Result<Arc<dyn PitchModel>, ModelFileError> {
    Ok(Arc::new(file.decode_parameters::<M>()?))
}

fn decode_grammar(file: &ModelFile) -> Result<Arc<dyn PitchModel>, ModelFileError> {
    Ok(Arc::new(Grammar::new(&file.decode_parameters()?)))
}
