//! The user's settings, and the models that they name.

use std::path::Path;
use std::sync::Arc;

use humdrum::Score;
use kern_analysis::Analysis;
use kern_analysis::models::{Models, PhrasePredictor};
use kern_ide::Settings;
use melody_models::registry::LoadedModel;
use melody_models::section::SectionModel;

use crate::model_files::{
    OpenModelError, open_phrase_predictor, open_pitch_model, open_section_model,
};
use crate::model_source::ConfiguredModel;

#[derive(PartialEq)]
pub struct Config {
    pub settings: Settings,
    pub pitch_model: ConfiguredModel<LoadedModel>,
    pub phrase_predictor: ConfiguredModel<PhrasePredictor>,
    pub section_model: ConfiguredModel<Arc<SectionModel>>,
}

impl Config {
    /// Resolves relative model paths against `directory`, and loads no model until it is used. A model of
    /// a `cached` configuration is reused if its setting and its file are unchanged.
    pub fn new(settings: Settings, directory: &Path, cached: &[&Config]) -> Config {
        let pitch_model = ConfiguredModel::new(
            "pitch",
            &settings.surprisal.model,
            directory,
            open_pitch_model,
            cached.iter().map(|config| &config.pitch_model),
        );
        let phrase_predictor = ConfiguredModel::new(
            "phrase",
            &settings.phrases.model,
            directory,
            open_phrase_predictor,
            cached.iter().map(|config| &config.phrase_predictor),
        );
        let section_model = ConfiguredModel::new(
            "section",
            &settings.sections.model,
            directory,
            open_section_model,
            cached.iter().map(|config| &config.section_model),
        );
        Config { settings, pitch_model, phrase_predictor, section_model }
    }

    /// Blocks until all models are loaded, and returns their errors. The default model replaces one that fails.
    pub fn load_models(&self) -> Vec<Arc<OpenModelError>> {
        let errors = [
            self.pitch_model.get_error(),
            self.phrase_predictor.get_error(),
            self.section_model.get_error(),
        ];
        errors.into_iter().flatten().collect()
    }

    pub fn analyze_score(&self, score: Score) -> Analysis {
        let models = Models {
            pitch_model: self.pitch_model.to_lazy_model(),
            phrase_predictor: self.phrase_predictor.to_lazy_model(),
            section_model: self.section_model.to_lazy_model(),
        };
        Analysis::new(score, models)
    }
}

impl Default for Config {
    fn default() -> Config {
        Config::new(Settings::default(), Path::new(""), &[])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn new_reads_no_model_file() {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("a.model");
        std::fs::write(&path, "").unwrap();
        let mut settings = Settings::default();
        settings.surprisal.model = "a.model".into();
        let config = Config::new(settings, directory.path(), &[]);
        std::fs::remove_file(path).unwrap();
        std::assert_matches!(*config.load_models()[0], OpenModelError::Missing(_));
    }
}
