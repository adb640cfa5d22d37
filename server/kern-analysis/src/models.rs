//! The models that an analysis uses.

use std::sync::{Arc, LazyLock};

use melody_models::PitchModel;
use melody_models::boundary::BoundaryModel;
use melody_models::registry::{self, LoadedModel};
use melody_models::section::SectionModel;

/// The name of the default pitch model, phrase predictor and section model.
pub const DEFAULT_MODEL: &str = "default";

/// A model that the first thread to use it loads. Loading must not use rayon, whose threads may be waiting for it.
pub type LazyModel<T> = Arc<LazyLock<T, Box<dyn FnOnce() -> T + Send>>>;

#[derive(Clone)]
pub struct Models {
    pub pitch_model: LazyModel<LoadedModel>,
    pub phrase_predictor: LazyModel<PhrasePredictor>,
    pub section_model: LazyModel<Arc<SectionModel>>,
}

#[derive(Clone)]
pub enum PhrasePredictor {
    Bundled,
    Fitted(Arc<BoundaryModel>),
    /// Thornton's predict-1, -2 and -3: the edges of the constructs of one refinement.
    Constructs(usize),
    Surprisal,
    Rests,
}

pub fn create_lazy_model<T>(load_model: impl FnOnce() -> T + Send + 'static) -> LazyModel<T> {
    Arc::new(LazyLock::new(Box::new(load_model)))
}

impl Models {
    /// The model that rates candidate melodies, which must be fast.
    pub fn get_search_model(&self) -> &dyn PitchModel {
        let model = &*self.pitch_model.predictor;
        model.get_base_model().unwrap_or(model)
    }
}

impl Default for Models {
    fn default() -> Models {
        let load_pitch_model = || {
            registry::find_bundled(DEFAULT_MODEL).expect("the default model is registered").clone()
        };
        Models {
            pitch_model: create_lazy_model(load_pitch_model),
            phrase_predictor: create_lazy_model(|| PhrasePredictor::Bundled),
            section_model: create_lazy_model(|| SectionModel::get_bundled().clone()),
        }
    }
}

impl PhrasePredictor {
    pub const BUILT_IN: [(&str, PhrasePredictor); 6] = [
        ("default", PhrasePredictor::Bundled),
        ("predict-1", PhrasePredictor::Constructs(1)),
        ("predict-2", PhrasePredictor::Constructs(2)),
        ("predict-3", PhrasePredictor::Constructs(3)),
        ("surprisal", PhrasePredictor::Surprisal),
        ("rests", PhrasePredictor::Rests),
    ];

    /// The trained model, or `None` for a rule-based predictor, which has no probabilities.
    pub fn get_model(&self) -> Option<&BoundaryModel> {
        match self {
            PhrasePredictor::Bundled => Some(BoundaryModel::get_bundled()),
            PhrasePredictor::Fitted(model) => Some(model),
            _ => None,
        }
    }

    pub fn find_built_in(name: &str) -> Option<PhrasePredictor> {
        let mut entries = PhrasePredictor::BUILT_IN.into_iter();
        entries.find(|(entry_name, _)| *entry_name == name).map(|(_, predictor)| predictor)
    }
}
