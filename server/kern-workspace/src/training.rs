//! Trains any model on the user's corpus, and writes the model file.

use std::path::PathBuf;

use humdrum::VoiceSelector;
use melody_models::corpus::Corpus;
use melody_models::registry::{FitError, MODEL_KINDS, ModelKind, TrainingInput};
use melody_models::{Cancelled, ProgressCallback, ppm};

use crate::corpus::{CorpusError, FileIssue, FileIssueCause, LoadedCorpus};
use crate::files::OverwritePolicy;
use crate::output_file::{OutputError, OutputFile};

/// The fraction of the progress range, 0..1, that is allotted to reading the corpus.
const READ_PROGRESS_FRACTION: f32 = 0.05;

pub struct TrainingJob {
    /// Corpus files and directories.
    pub paths: Vec<PathBuf>,
    pub voices: VoiceSelector,
    /// One of [`list_model_names`].
    pub model: String,
    pub ppm: ppm::Settings,
    pub output_path: PathBuf,
    pub overwrite_policy: OverwritePolicy,
}

#[derive(Debug, thiserror::Error)]
pub enum TrainingError {
    #[error("there is no model `{0}`; choose from {names}", names = list_model_names().join(", "))]
    UnknownModel(String),
    #[error(transparent)]
    Corpus(#[from] CorpusError),
    #[error(transparent)]
    Fit(FitError),
    #[error(transparent)]
    Output(#[from] OutputError),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

impl From<FitError> for TrainingError {
    fn from(error: FitError) -> TrainingError {
        match error {
            FitError::Cancelled(cancelled) => TrainingError::Cancelled(cancelled),
            _ => TrainingError::Fit(error),
        }
    }
}

/// Lists the kinds of model that a user can fit.
pub fn list_model_names() -> Vec<&'static str> {
    iter_fittable_kinds().map(|kind| kind.name).collect()
}

fn iter_fittable_kinds() -> impl Iterator<Item = &'static ModelKind> {
    MODEL_KINDS.iter().filter(|kind| kind.is_user_fittable)
}

impl TrainingJob {
    /// Returns the training corpus. A job that fails or is cancelled writes nothing.
    /// Unusable files are added to `file_issues`, even if training then fails.
    pub fn train_model(
        &self,
        progress: ProgressCallback,
        file_issues: &mut Vec<FileIssue>,
    ) -> Result<Corpus, TrainingError> {
        let kind = iter_fittable_kinds()
            .find(|kind| kind.name == self.model)
            .ok_or_else(|| TrainingError::UnknownModel(self.model.clone()))?;
        let output = OutputFile::new(&self.output_path, self.overwrite_policy)?;
        let loaded = LoadedCorpus::read_with_pieces(
            &self.paths,
            &self.voices,
            kind.get_piece_content(),
            &|fraction| progress(READ_PROGRESS_FRACTION * fraction),
        )?;
        file_issues.extend_from_slice(&loaded.file_issues);
        if kind.requires_phrase_marks() {
            file_issues.extend(loaded.unmarked_files.iter().map(|path| FileIssue {
                path: path.clone(),
                cause: FileIssueCause::NoPhraseMarks,
            }));
        }
        loaded.require_notes()?;
        let corpus = loaded.corpus;
        let report_training_progress = |fraction: f32| {
            progress(READ_PROGRESS_FRACTION + (1.0 - READ_PROGRESS_FRACTION) * fraction)
        };
        let bytes = kind.fit_model(&TrainingInput {
            corpus: &corpus,
            ppm_settings: self.ppm,
            progress: &report_training_progress,
        })?;
        progress(1.0)?;
        output.write_bytes(&bytes)?;
        Ok(corpus)
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;
    use std::{assert_matches, fs};

    use melody_models::{PitchModel, ignore_progress, registry};
    use tempfile::TempDir;

    use super::*;

    fn create_job(model: &str, directory: &TempDir) -> TrainingJob {
        TrainingJob {
            paths: vec![Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples")],
            voices: VoiceSelector::All,
            model: model.into(),
            ppm: ppm::Settings::default(),
            output_path: directory.path().join(format!("{model}.model")),
            overwrite_policy: OverwritePolicy::Refuse,
        }
    }

    #[test]
    fn train_model_writes_loadable_pitch_models_with_provenance() {
        let directory = TempDir::new().unwrap();
        for model in registry::list_names::<dyn PitchModel>() {
            let job = create_job(model, &directory);
            let corpus = job.train_model(&ignore_progress, &mut Vec::new()).unwrap();
            let provenance =
                crate::model_files::open_pitch_model(job.output_path.to_str().unwrap())
                    .unwrap()
                    .provenance;
            assert_eq!((&*provenance.model, &*provenance.corpus), (model, "examples"));
            assert_eq!(provenance.note_count, corpus.count_notes() as u64);
        }
    }

    #[test]
    fn train_model_preserves_existing_file_on_error_or_cancellation() {
        let directory = TempDir::new().unwrap();
        let job = create_job("gilbert2", &directory);
        fs::write(&job.output_path, "old").unwrap();
        assert_matches!(
            job.train_model(&ignore_progress, &mut Vec::new()),
            Err(TrainingError::Output(OutputError::Exists(_)))
        );
        let overwriting_job = TrainingJob { overwrite_policy: OverwritePolicy::Replace, ..job };
        for cancel_threshold in [0.01, 0.06, 0.99] {
            let result = overwriting_job.train_model(
                &|fraction| if fraction > cancel_threshold { Err(Cancelled) } else { Ok(()) },
                &mut Vec::new(),
            );
            assert_matches!(
                result,
                Err(TrainingError::Cancelled(_) | TrainingError::Corpus(CorpusError::Cancelled(_)))
            );
        }
        assert_eq!(fs::read(&overwriting_job.output_path).unwrap(), b"old");
        assert_eq!(fs::read_dir(directory.path()).unwrap().count(), 1);
    }

    #[test]
    fn train_model_rejects_kind_that_is_not_user_fittable() {
        let job = create_job("proofreader", &TempDir::new().unwrap());
        assert_eq!(
            job.train_model(&ignore_progress, &mut Vec::new()).unwrap_err().to_string(),
            "there is no model `proofreader`; choose from \
             default, melody, p1gram, p2gram, i1gram, i2gram, gilbert2, gilbert3, ppm, phrases, sections"
        );
    }

    #[test]
    fn train_model_rejects_directory_without_notes() {
        let directory = TempDir::new().unwrap();
        let job = TrainingJob {
            paths: vec![directory.path().to_owned()],
            ..create_job("ppm", &directory)
        };
        assert_matches!(
            job.train_model(&ignore_progress, &mut Vec::new()),
            Err(TrainingError::Corpus(CorpusError::NoNotes(_)))
        );
    }
}
