//! One entry of the registry, and the operations on its model files.

use super::task::{LoadedModel, Predictor, Task};
use super::training::{FitError, TrainFn, Trainer, TrainingInput};
use crate::corpus::{Corpus, PieceContent};
use crate::model_file::{self, ModelFile, ModelFileError, Parameters, Provenance};
use crate::progress::ignore_progress;

pub struct ModelKind {
    /// The name on the command line, in settings and in model files.
    pub name: &'static str,
    /// One line for the editor's list of models.
    pub summary: &'static str,
    pub task: Task,
    /// The version that is written, and the highest that is read. Increment it when the layout or meaning of
    /// this kind's parameters changes, and migrate the older versions in [`Parameters::decode_version`].
    pub format_version: u32,
    /// `None` if the kind predicts without training data. Its built-in model is then trained on an empty corpus.
    pub bundled_bytes: Option<&'static [u8]>,
    pub(crate) trainer: Trainer,
    /// Continues from the bundled model, for kinds that need more data than users have.
    pub(super) fine_tuner: Option<TrainFn>,
    /// Whether `kern-lsp fit` offers this kind.
    pub is_user_fittable: bool,
}

impl ModelKind {
    /// Returns the built-in model, which is decoded on first use, or `None` if this kind's predictor is not `P`.
    pub fn get_bundled<P: Predictor + ?Sized>(&self) -> Option<&LoadedModel<P>> {
        let load_model = || {
            let kinds = std::slice::from_ref(self);
            let model = match self.bundled_bytes {
                Some(bytes) => decode_model(kinds, bytes),
                None => decode_model(kinds, &self.train_without_data()),
            };
            model.expect("bundled models are valid")
        };
        Some(P::select_loader(&self.task)?.bundled.get_or_init(load_model))
    }

    /// Fits a model to a corpus of any size, and returns the bytes of its model file.
    pub fn fit_model(&self, input: &TrainingInput) -> Result<Vec<u8>, FitError> {
        match self.fine_tuner {
            Some(fine_tune) => fine_tune(self, input),
            None => self.train_from_scratch(input),
        }
    }

    /// As [`Self::fit_model`], but never starts from the bundled model. This builds the bundled files.
    pub fn train_from_scratch(&self, input: &TrainingInput) -> Result<Vec<u8>, FitError> {
        self.trainer.train_model(self, input)
    }

    /// Whether training uses only the melodies that have phrase marks.
    pub fn requires_phrase_marks(&self) -> bool {
        matches!(self.task, Task::Boundary(_) | Task::Section(_))
    }

    /// What training reads of a corpus besides its melodies.
    pub fn get_piece_content(&self) -> PieceContent {
        match self.task {
            Task::Section(_) => PieceContent::Sections,
            Task::PitchError(_) => PieceContent::Notes,
            _ if self.name == "default" => PieceContent::Notes,
            _ => PieceContent::Nothing,
        }
    }

    /// Returns the bytes of a model file. `corpus_name` and `melodies` describe the training data.
    pub(crate) fn encode_model<Note>(
        &self,
        corpus_name: &str,
        melodies: &[impl AsRef<[Note]>],
        parameters: &impl Parameters,
    ) -> Vec<u8> {
        let note_count = melodies.iter().map(|notes| notes.as_ref().len()).sum();
        let provenance = Provenance::new(self.name, corpus_name, melodies.len(), note_count);
        model_file::encode_model(self.format_version, &provenance, parameters)
    }

    pub(super) fn decode_bundled_parameters<P: Parameters>(&self) -> P {
        let file = ModelFile::from_bytes(self.bundled_bytes.expect("this kind is bundled"));
        file.and_then(|file| file.decode_parameters()).expect("bundled models are valid")
    }

    fn train_without_data(&self) -> Vec<u8> {
        let corpus = Corpus { name: "the melody itself".into(), ..Corpus::default() };
        self.train_from_scratch(&TrainingInput::new(&corpus, &ignore_progress))
            .expect("a kind without a bundled file accepts an empty corpus")
    }
}

/// Decodes a model file of one of `kinds`.
pub(super) fn decode_model<P: Predictor + ?Sized>(
    kinds: &[ModelKind],
    bytes: &[u8],
) -> Result<LoadedModel<P>, ModelFileError> {
    let file = ModelFile::from_bytes(bytes);
    let name = file.as_ref().ok().map(|file| file.provenance.model.as_str());
    let kind = kinds.iter().find(|kind| Some(kind.name) == name);
    // Checked before the other errors, since a newer release may add kinds or change the rest of the layout.
    let version = model_file::read_format_version(bytes)?;
    let max_version = match kind {
        Some(kind) => kind.format_version,
        None => kinds.iter().map(|kind| kind.format_version).max().unwrap_or_default(),
    };
    if version > max_version {
        return Err(ModelFileError::UnsupportedVersion { version, max_version });
    }
    let file = file?;
    match kind.and_then(|kind| P::select_loader(&kind.task)) {
        Some(loader) => {
            Ok(LoadedModel { predictor: (loader.decode)(&file)?, provenance: file.provenance })
        }
        None => Err(ModelFileError::OtherKind(file.provenance.model)),
    }
}

#[cfg(test)]
mod tests {
    use std::assert_matches;
    use std::sync::Arc;

    use humdrum::MelodyNote;
    use serde::{Deserialize, Serialize};

    use super::*;
    use crate::prediction::{Distribution, PitchModel};
    use crate::registry::task::Loader;
    use crate::window::WindowConfig;

    /// Format 1 stored a `u8` of half the stride.
    #[derive(Serialize, Deserialize)]
    struct StubModel {
        stride: usize,
    }

    impl Parameters for StubModel {
        fn is_valid(&self) -> bool {
            self.stride > 0
        }

        fn decode_version(format_version: u32, bytes: &[u8]) -> postcard::Result<StubModel> {
            match format_version {
                1 => Ok(StubModel { stride: 2 * usize::from(postcard::from_bytes::<u8>(bytes)?) }),
                _ => postcard::from_bytes(bytes),
            }
        }
    }

    impl PitchModel for StubModel {
        fn get_window_config(&self) -> WindowConfig {
            WindowConfig { context_before: 0, context_after: 0, stride: self.stride }
        }

        fn visit_distributions(
            &self,
            _: &[MelodyNote],
            _: usize,
            _: &mut dyn FnMut(usize, &Distribution),
        ) {
        }
    }

    fn create_kind(name: &'static str, format_version: u32) -> ModelKind {
        ModelKind {
            name,
            summary: "",
            task: Task::Pitch(Loader::new(|file| {
                Ok(Arc::new(file.decode_parameters::<StubModel>()?))
            })),
            format_version,
            bundled_bytes: None,
            trainer: Trainer::Function(|kind, TrainingInput { corpus, .. }| {
                Ok(kind.encode_model(&corpus.name, &corpus.melodies, &StubModel { stride: 5 }))
            }),
            fine_tuner: None,
            is_user_fittable: false,
        }
    }

    /// Writes a file as the kind `name` at `format_version`, and reads it where `a` has version 2 and `b` has 1.
    fn decode_stride(name: &'static str, format_version: u32) -> Result<usize, ModelFileError> {
        let bytes = create_kind(name, format_version).train_without_data();
        let model: LoadedModel = decode_model(&[create_kind("a", 2), create_kind("b", 1)], &bytes)?;
        Ok(model.predictor.get_window_config().stride)
    }

    #[test]
    fn decode_model_migrates_older_format_version() {
        assert_matches!(decode_stride("a", 1), Ok(10));
        assert_matches!(decode_stride("a", 2), Ok(5));
    }

    #[test]
    fn decode_model_limits_format_version_per_kind() {
        use ModelFileError::{OtherKind, UnsupportedVersion};
        assert_matches!(decode_stride("b", 1), Ok(_));
        assert_matches!(decode_stride("b", 2), Err(UnsupportedVersion { max_version: 1, .. }));
        assert_matches!(decode_stride("a", 3), Err(UnsupportedVersion { max_version: 2, .. }));
        assert_matches!(decode_stride("unknown", 2), Err(OtherKind(_)));
        assert_matches!(decode_stride("unknown", 3), Err(UnsupportedVersion { .. }));
    }
}
