//! What a model predicts, and the type that its file decodes to.

use std::sync::{Arc, OnceLock};

use crate::boundary::BoundaryModel;
use crate::model_file::{ModelFile, ModelFileError, Provenance};
use crate::pitch_error::PitchErrorModel;
use crate::prediction::PitchModel;
use crate::section::SectionModel;

/// Kinds with the same task are interchangeable. Each task has its own predictor type, which defines its
/// input and output, so the registry assumes neither.
pub enum Task {
    Pitch(Loader<dyn PitchModel>),
    Boundary(Loader<BoundaryModel>),
    Section(Loader<SectionModel>),
    PitchError(Loader<PitchErrorModel>),
}

/// The predictor type of one [`Task`].
pub trait Predictor: 'static {
    /// Returns `None` if `task` has another predictor type.
    fn select_loader(task: &Task) -> Option<&Loader<Self>>;
}

/// One kind's decoder, and its built-in model once that is decoded.
pub struct Loader<P: ?Sized> {
    pub(super) decode: DecodeFn<P>,
    pub(super) bundled: OnceLock<LoadedModel<P>>,
}

type DecodeFn<P> = fn(&ModelFile) -> Result<Arc<P>, ModelFileError>;

/// A decoded model file.
pub struct LoadedModel<P: ?Sized = dyn PitchModel> {
    pub provenance: Provenance,
    pub predictor: Arc<P>,
}

impl Predictor for dyn PitchModel {
    fn select_loader(task: &Task) -> Option<&Loader<Self>> {
        if let Task::Pitch(loader) = task { Some(loader) } else { None }
    }
}

impl Predictor for BoundaryModel {
    fn select_loader(task: &Task) -> Option<&Loader<Self>> {
        if let Task::Boundary(loader) = task { Some(loader) } else { None }
    }
}

impl Predictor for SectionModel {
    fn select_loader(task: &Task) -> Option<&Loader<Self>> {
        if let Task::Section(loader) = task { Some(loader) } else { None }
    }
}

impl Predictor for PitchErrorModel {
    fn select_loader(task: &Task) -> Option<&Loader<Self>> {
        if let Task::PitchError(loader) = task { Some(loader) } else { None }
    }
}

impl<P: ?Sized> Loader<P> {
    pub(super) const fn new(decode: DecodeFn<P>) -> Loader<P> {
        Loader { decode, bundled: OnceLock::new() }
    }
}

// Deriving would require `P: Clone`.
impl<P: ?Sized> Clone for LoadedModel<P> {
    fn clone(&self) -> LoadedModel<P> {
        LoadedModel { provenance: self.provenance.clone(), predictor: self.predictor.clone() }
    }
}
