//! An output file that is validated before a long computation and written after it.

use std::io;
use std::path::{Path, PathBuf};

use crate::files::{self, OverwritePolicy};

#[derive(Debug, thiserror::Error)]
pub enum OutputError {
    #[error("{} already exists", .0.display())]
    Exists(PathBuf),
    #[error("{} is a folder; name a file to write", .0.display())]
    IsDirectory(PathBuf),
    #[error("there is no folder {} to write in", .0.display())]
    MissingDirectory(PathBuf),
    #[error("cannot write {}: {error}", path.display())]
    Unwritable { path: PathBuf, error: io::Error },
}

pub struct OutputFile<'a> {
    path: &'a Path,
    overwrite_policy: OverwritePolicy,
}

impl<'a> OutputFile<'a> {
    pub fn new(
        path: &'a Path,
        overwrite_policy: OverwritePolicy,
    ) -> Result<OutputFile<'a>, OutputError> {
        let directory = path.parent().filter(|directory| !directory.as_os_str().is_empty());
        if path.is_dir() {
            Err(OutputError::IsDirectory(path.to_owned()))
        } else if overwrite_policy == OverwritePolicy::Refuse && path.exists() {
            Err(OutputError::Exists(path.to_owned()))
        } else if let Some(directory) = directory.filter(|directory| !directory.is_dir()) {
            Err(OutputError::MissingDirectory(directory.to_owned()))
        } else {
            Ok(OutputFile { path, overwrite_policy })
        }
    }

    pub fn write_bytes(self, bytes: &[u8]) -> Result<(), OutputError> {
        files::write_atomically(self.path, bytes, self.overwrite_policy)
            .map_err(|error| OutputError::Unwritable { path: self.path.to_owned(), error })
    }
}
