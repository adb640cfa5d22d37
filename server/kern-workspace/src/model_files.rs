//! Opens a model by the name of a built-in one, or by the path of a model file.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use kern_analysis::models::{DEFAULT_MODEL, PhrasePredictor};
use melody_models::PitchModel;
use melody_models::model_file::ModelFileError;
use melody_models::registry::{self, LoadedModel, Predictor};
use melody_models::section::SectionModel;

/// Far above the size of any fitted model. Larger files are rejected without being read.
const MAX_MODEL_BYTES: u64 = 256 << 20;

#[derive(Debug, thiserror::Error)]
pub enum OpenModelError {
    #[error("`{0}` is neither a model file nor one of the models {names}", names = registry::list_names::<dyn PitchModel>().join(", "))]
    UnknownPitchModel(String),
    #[error("`{0}` is neither a model file nor one of the phrase predictors {names}", names = PhrasePredictor::BUILT_IN.map(|(name, _)| name).join(", "))]
    UnknownPhrasePredictor(String),
    #[error("`{0}` is neither a model file nor the section model {DEFAULT_MODEL}")]
    UnknownSectionModel(String),
    #[error("{}: the model file does not exist", .0.display())]
    Missing(PathBuf),
    #[error("{}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("{}: {cause}", path.display())]
    Invalid { path: PathBuf, cause: ModelFileError },
}

pub fn open_pitch_model(name_or_path: &str) -> Result<LoadedModel, OpenModelError> {
    match registry::find_bundled(name_or_path) {
        Some(model) => Ok(model.clone()),
        None => read_model(name_or_path, OpenModelError::UnknownPitchModel),
    }
}

pub fn open_phrase_predictor(name_or_path: &str) -> Result<PhrasePredictor, OpenModelError> {
    match PhrasePredictor::find_built_in(name_or_path) {
        Some(predictor) => Ok(predictor),
        None => read_model(name_or_path, OpenModelError::UnknownPhrasePredictor)
            .map(|model| PhrasePredictor::Fitted(model.predictor)),
    }
}

pub fn open_section_model(name_or_path: &str) -> Result<Arc<SectionModel>, OpenModelError> {
    match name_or_path {
        DEFAULT_MODEL => Ok(SectionModel::get_bundled().clone()),
        _ => read_model(name_or_path, OpenModelError::UnknownSectionModel)
            .map(|model| model.predictor),
    }
}

/// Whether a model's setting is a file path, as opposed to the name of a built-in model.
pub(crate) fn is_path(name_or_path: &str) -> bool {
    name_or_path.contains(['.', '/', '\\'])
}

fn read_model<P: Predictor + ?Sized>(
    name_or_path: &str,
    create_unknown_name_error: fn(String) -> OpenModelError,
) -> Result<LoadedModel<P>, OpenModelError> {
    let path = Path::new(name_or_path);
    let convert_io_error = |cause: io::Error| match cause.kind() {
        ErrorKind::NotFound if is_path(name_or_path) => OpenModelError::Missing(path.into()),
        ErrorKind::NotFound => create_unknown_name_error(name_or_path.into()),
        _ => OpenModelError::Unreadable { path: path.into(), cause },
    };
    let metadata = path.metadata().map_err(convert_io_error)?;
    let result = match metadata.is_file() && metadata.len() <= MAX_MODEL_BYTES {
        true => registry::decode_model(&std::fs::read(path).map_err(convert_io_error)?),
        false => Err(ModelFileError::BadMagic),
    };
    result.map_err(|cause| OpenModelError::Invalid { path: path.into(), cause })
}
