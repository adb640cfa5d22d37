//! The files that a request names in its parameters.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use humdrum::Score;
use kern_workspace::files;
use tower_lsp::lsp_types::Url;

use crate::server::error::{RequestError, RequestResult};
use crate::server::snapshot::Snapshot;
use crate::server::state::Server;

/// If the file is open, the editor's text takes precedence over the disk.
pub struct InputFile {
    pub uri: Url,
    snapshot: Option<Arc<Snapshot>>,
}

impl InputFile {
    pub fn from_uris(server: &Server, uris: Vec<Url>) -> Vec<InputFile> {
        uris.into_iter().map(|uri| InputFile { snapshot: server.get_snapshot(&uri), uri }).collect()
    }

    fn read_score(&self) -> RequestResult<(String, Score)> {
        let disk_path = to_local_path(&self.uri);
        let path = disk_path.as_deref().unwrap_or(Path::new(self.uri.path()));
        let stem = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let to_read_error = |cause| RequestError::UnreadableFile { path: path.into(), cause };
        let score = match (&self.snapshot, &disk_path) {
            (Some(snapshot), _) => snapshot.get_score().clone(),
            (None, Some(path)) if path.is_file() => {
                Score::parse_text(&files::read_text(path).map_err(to_read_error)?)
            }
            (None, _) => return Err(RequestError::NoSuchFile(path.into())),
        };
        Ok((stem, score))
    }
}

/// Returns the stem and the parsed score of each file. It blocks, so call it off the message loop.
pub fn read_scores(files: &[InputFile]) -> RequestResult<Vec<(String, Score)>> {
    files.iter().map(InputFile::read_score).collect()
}

pub fn to_local_path(uri: &Url) -> Option<PathBuf> {
    uri.to_file_path().ok().filter(|_| uri.scheme() == "file")
}
