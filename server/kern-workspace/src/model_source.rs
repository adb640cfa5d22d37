//! The model that a setting names. It is loaded once, and again only if its file changes.

use std::fs::Permissions;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Instant, SystemTime};

use kern_analysis::models::{DEFAULT_MODEL, LazyModel, create_lazy_model};
use serde::Serialize;

use crate::model_files::{self, OpenModelError};

pub struct ConfiguredModel<T> {
    source: ModelSource,
    /// The model in use, and the load error if that is the default model instead. Shared among configurations.
    loaded: LazyModel<(T, Option<Arc<OpenModelError>>)>,
}

/// Equal sources give the same model.
#[derive(PartialEq)]
struct ModelSource {
    setting: String,
    /// `None` for a bundled model.
    file: Option<(PathBuf, Result<FileVersion, ErrorKind>)>,
}

#[derive(PartialEq)]
struct FileVersion {
    length: u64,
    created: Option<SystemTime>,
    modified: Option<SystemTime>,
    permissions: Permissions,
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct ModelStatus {
    /// The model in use: the value of its setting, or `default` after an error.
    pub name: String,
    /// Why the setting's model could not be loaded.
    pub error: Option<String>,
}

impl<T: Clone + Send + Sync + 'static> ConfiguredModel<T> {
    /// Reads only the file's metadata, and shares the model of any `cached` one with that source.
    /// `open_model` takes a name or a path, and `kind` labels the log events.
    pub(crate) fn new<'a>(
        kind: &'static str,
        setting: &str,
        directory: &Path,
        open_model: fn(&str) -> Result<T, OpenModelError>,
        mut cached: impl Iterator<Item = &'a ConfiguredModel<T>>,
    ) -> ConfiguredModel<T> {
        let path = model_files::is_path(setting).then(|| directory.join(setting));
        let name_or_path =
            path.as_ref().map_or(setting.into(), |path| path.to_string_lossy()).into_owned();
        let file = path.map(|path| (path.clone(), read_file_version(&path)));
        let source = ModelSource { setting: setting.to_owned(), file };
        let loaded = match cached.find(|model| model.source == source) {
            Some(model) => model.loaded.clone(),
            None => create_lazy_model(move || load_or_default(kind, &name_or_path, open_model)),
        };
        ConfiguredModel { source, loaded }
    }

    pub(crate) fn to_lazy_model(&self) -> LazyModel<T> {
        let loaded = self.loaded.clone();
        create_lazy_model(move || loaded.0.clone())
    }

    /// Blocks until the model is loaded, and returns why the default model replaced it, if it did.
    pub(crate) fn get_error(&self) -> Option<Arc<OpenModelError>> {
        self.loaded.1.clone()
    }

    /// Blocks until the model is loaded.
    pub fn get_status(&self) -> ModelStatus {
        let error = self.loaded.1.as_ref().map(ToString::to_string);
        let name = if error.is_some() { DEFAULT_MODEL } else { &self.source.setting };
        ModelStatus { name: name.to_owned(), error }
    }
}

/// Compares the settings and the versions of the files, without loading either model.
impl<T> PartialEq for ConfiguredModel<T> {
    fn eq(&self, other: &ConfiguredModel<T>) -> bool {
        self.source == other.source
    }
}

/// Returns the model, or the default model and the error.
fn load_or_default<T>(
    kind: &str,
    name_or_path: &str,
    open_model: fn(&str) -> Result<T, OpenModelError>,
) -> (T, Option<Arc<OpenModelError>>) {
    let start_time = Instant::now();
    match open_model(name_or_path) {
        Ok(model) => {
            let duration = start_time.elapsed();
            tracing::info!(parent: None, kind, model = name_or_path, ?duration, "model loaded");
            (model, None)
        }
        Err(error) => {
            tracing::warn!(parent: None, kind, "model not loaded: {error}");
            (
                open_model(DEFAULT_MODEL).expect("the default models are bundled"),
                Some(Arc::new(error)),
            )
        }
    }
}

fn read_file_version(path: &Path) -> Result<FileVersion, ErrorKind> {
    let metadata = path.metadata().map_err(|error| error.kind())?;
    Ok(FileVersion {
        length: metadata.len(),
        created: metadata.created().ok(),
        modified: metadata.modified().ok(),
        permissions: metadata.permissions(),
    })
}
