//! The input and errors of training, and each model's training function under one signature.

use super::kind::ModelKind;
use crate::boundary::{BoundaryModel, LabeledMelody};
use crate::corpus::Corpus;
use crate::default_model::DefaultParameters;
use crate::grammar::{Parameterisation, Posterior};
use crate::markov::{Markov, MarkovConfig};
use crate::neural::NeuralPitchModel;
use crate::pitch_error::PitchErrorModel;
use crate::pitch_range::to_midi_melodies;
use crate::ppm::{self, PpmParameters};
use crate::prediction::PitchModel;
use crate::progress::{Cancelled, ProgressCallback};
use crate::score::ScorePitchModel;
use crate::section::{LabeledPiece, SectionModel};

/// Each kind reads the fields that it needs.
pub struct TrainingInput<'a> {
    pub corpus: &'a Corpus,
    pub ppm_settings: ppm::Settings,
    pub progress: ProgressCallback<'a>,
}

#[derive(Debug, thiserror::Error)]
pub enum FitError {
    #[error("no melody in {0} has phrases marked with {{ }}")]
    NoLabeledMelodies(String),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

/// Trains a model from scratch. The models of Abdallah and Gold are data, because `comparison` also evaluates them.
#[derive(Clone, Copy)]
pub(crate) enum Trainer {
    Markov(MarkovConfig),
    Grammar(Parameterisation),
    Function(TrainFn),
}

pub(crate) type TrainFn = fn(&ModelKind, &TrainingInput) -> TrainingResult;

/// The bytes of a model file.
type TrainingResult = Result<Vec<u8>, FitError>;

impl<'a> TrainingInput<'a> {
    /// Uses the default settings.
    pub fn new(corpus: &'a Corpus, progress: ProgressCallback<'a>) -> TrainingInput<'a> {
        TrainingInput { corpus, ppm_settings: ppm::Settings::default(), progress }
    }
}

impl Trainer {
    pub(super) fn train_model(self, kind: &ModelKind, input: &TrainingInput) -> TrainingResult {
        let Corpus { name, melodies, .. } = input.corpus;
        match self {
            Trainer::Markov(config) => {
                let model = Markov::from_melodies(config, &to_midi_melodies(melodies));
                Ok(kind.encode_model(name, melodies, &model))
            }
            Trainer::Grammar(parameterisation) => {
                let pitches = to_midi_melodies(melodies);
                let model = Posterior::from_melodies(parameterisation, &pitches, input.progress)?;
                Ok(kind.encode_model(name, melodies, &model))
            }
            Trainer::Function(train_model) => train_model(kind, input),
        }
    }
}

pub(super) fn train_default(kind: &ModelKind, input: &TrainingInput) -> TrainingResult {
    let Corpus { name, scores, .. } = input.corpus;
    let score = Some(ScorePitchModel::train_from_scratch(scores, input.progress)?);
    Ok(kind.encode_model(name, scores, &DefaultParameters { melody: None, score }))
}

pub(super) fn fine_tune_default(kind: &ModelKind, input: &TrainingInput) -> TrainingResult {
    let Corpus { name, melodies, .. } = input.corpus;
    const MELODY_FRACTION: f32 = 0.6;
    let melody_kind = super::find_kind("melody").expect("melody is registered");
    let melody = melody_kind
        .decode_bundled_parameters::<NeuralPitchModel>()
        .fine_tune(melodies, &|fraction| (input.progress)(MELODY_FRACTION * fraction))?;
    let bundled =
        kind.get_bundled::<dyn PitchModel>().and_then(|model| model.predictor.get_score_model());
    let score = bundled
        .expect("the bundled default has a score model")
        .fine_tune(&input.corpus.collect_fine_tuning_scores(), &|fraction| {
            (input.progress)(MELODY_FRACTION + (1.0 - MELODY_FRACTION) * fraction)
        })?;
    Ok(kind.encode_model(
        name,
        melodies,
        &DefaultParameters { melody: Some(melody), score: Some(score) },
    ))
}

pub(super) fn train_pitch_error(kind: &ModelKind, input: &TrainingInput) -> TrainingResult {
    let Corpus { name, scores, .. } = input.corpus;
    Ok(kind.encode_model(
        name,
        scores,
        &PitchErrorModel::train_from_scratch(scores, input.progress)?,
    ))
}

pub(super) fn train_neural(kind: &ModelKind, input: &TrainingInput) -> TrainingResult {
    let Corpus { name, melodies, .. } = input.corpus;
    let model = NeuralPitchModel::train_from_scratch(melodies, input.progress)?;
    Ok(kind.encode_model(name, melodies, &model))
}

pub(super) fn fine_tune_neural(kind: &ModelKind, input: &TrainingInput) -> TrainingResult {
    let Corpus { name, melodies, .. } = input.corpus;
    let pretrained: NeuralPitchModel = kind.decode_bundled_parameters();
    Ok(kind.encode_model(name, melodies, &pretrained.fine_tune(melodies, input.progress)?))
}

pub(super) fn train_ppm(kind: &ModelKind, input: &TrainingInput) -> TrainingResult {
    let Corpus { name, melodies, .. } = input.corpus;
    Ok(kind.encode_model(name, melodies, &PpmParameters::new(input.ppm_settings, melodies)))
}

pub(super) fn train_boundary(kind: &ModelKind, input: &TrainingInput) -> TrainingResult {
    const EPOCHS: usize = 40;
    let melodies = require_labeled_melodies(input.corpus)?;
    let model = BoundaryModel::train_from_scratch(&melodies, EPOCHS, None, input.progress)?;
    Ok(kind.encode_model(&input.corpus.name, &melodies, &model))
}

pub(super) fn fine_tune_boundary(kind: &ModelKind, input: &TrainingInput) -> TrainingResult {
    let melodies = require_labeled_melodies(input.corpus)?;
    let pretrained: BoundaryModel = kind.decode_bundled_parameters();
    let model = pretrained.fine_tune(&melodies, input.progress)?;
    Ok(kind.encode_model(&input.corpus.name, &melodies, &model))
}

pub(super) fn train_sections(kind: &ModelKind, input: &TrainingInput) -> TrainingResult {
    let pieces = require_labeled_pieces(input.corpus)?;
    let model = SectionModel::train_from_scratch(pieces, input.progress)?;
    Ok(kind.encode_model(&input.corpus.name, pieces, &model))
}

pub(super) fn fine_tune_sections(kind: &ModelKind, input: &TrainingInput) -> TrainingResult {
    let pieces = require_labeled_pieces(input.corpus)?;
    let model = SectionModel::get_bundled().fine_tune(pieces, input.progress)?;
    Ok(kind.encode_model(&input.corpus.name, pieces, &model))
}

fn require_labeled_pieces(corpus: &Corpus) -> Result<&[LabeledPiece], FitError> {
    match &corpus.labeled_pieces[..] {
        [] => Err(FitError::NoLabeledMelodies(corpus.name.clone())),
        pieces => Ok(pieces),
    }
}

fn require_labeled_melodies(corpus: &Corpus) -> Result<Vec<LabeledMelody>, FitError> {
    let melodies = LabeledMelody::collect_from_corpus(corpus);
    if melodies.is_empty() {
        return Err(FitError::NoLabeledMelodies(corpus.name.clone()));
    }
    Ok(melodies)
}
