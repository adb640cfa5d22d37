//! The registry of model kinds: their names, tasks, format versions, bundled files, decoding and training.
//!
//! To add a model, write its module and add an entry to [`MODEL_KINDS`]. A model with a new kind of input or
//! output also needs a [`Task`]. Model modules do not import the registry.

mod kind;
mod table;
mod task;
mod training;

use std::sync::{Arc, LazyLock};

pub use self::kind::ModelKind;
pub use self::table::MODEL_KINDS;
pub use self::task::{LoadedModel, Loader, Predictor, Task};
pub(crate) use self::training::Trainer;
pub use self::training::{FitError, TrainingInput};
use crate::boundary::BoundaryModel;
use crate::grammar::Grammar;
use crate::model_file::ModelFileError;
use crate::pitch_error::PitchErrorModel;
use crate::section::SectionModel;

pub fn find_kind(name: &str) -> Option<&'static ModelKind> {
    MODEL_KINDS.iter().find(|kind| kind.name == name)
}

/// Lists the names of the kinds whose predictor is `P`, such as `dyn PitchModel`.
pub fn list_names<P: Predictor + ?Sized>() -> Vec<&'static str> {
    let kinds = MODEL_KINDS.iter().filter(|kind| P::select_loader(&kind.task).is_some());
    kinds.map(|kind| kind.name).collect()
}

/// Returns the built-in model of the kind `name`, or `None` if no kind with predictor `P` has that name.
pub fn find_bundled<P: Predictor + ?Sized>(name: &str) -> Option<&'static LoadedModel<P>> {
    find_kind(name)?.get_bundled()
}

/// Decodes the contents of a model file of any kind whose predictor is `P`.
pub fn decode_model<P: Predictor + ?Sized>(bytes: &[u8]) -> Result<LoadedModel<P>, ModelFileError> {
    kind::decode_model(&MODEL_KINDS, bytes)
}

/// Returns the bundled `gilbert2`, which is used to parse and elaborate melodies.
pub fn get_bundled_grammar() -> &'static Grammar {
    static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| {
        let kind = find_kind("gilbert2").expect("gilbert2 is registered");
        Grammar::new(&kind.decode_bundled_parameters())
    });
    &GRAMMAR
}

impl BoundaryModel {
    pub fn get_bundled() -> &'static BoundaryModel {
        &find_bundled::<Self>("phrases").expect("phrases is registered").predictor
    }
}

impl SectionModel {
    pub fn get_bundled() -> &'static Arc<SectionModel> {
        &find_bundled::<Self>("sections").expect("sections is registered").predictor
    }
}

impl PitchErrorModel {
    pub fn get_bundled() -> &'static PitchErrorModel {
        &find_bundled::<Self>("proofreader").expect("proofreader is registered").predictor
    }
}
