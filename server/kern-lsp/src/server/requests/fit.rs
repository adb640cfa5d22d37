//! `kern/fit`: trains a model on a directory.

use kern_workspace::corpus;
use kern_workspace::files::OverwritePolicy;
use kern_workspace::training::TrainingJob;
use melody_models::ProgressCallback;
use tower_lsp::lsp_types::Url;

use super::input_file::to_local_path;
use crate::server::error::RequestError;
use crate::server::protocol::{FileIssue, FitErrorData, FitParams, FitResult};
use crate::server::raw_result::HandlerResult;
use crate::server::state::Server;

pub async fn handle_fit(server: &Server, params: FitParams) -> HandlerResult<FitResult> {
    let require_local_path = |uri: Url| to_local_path(&uri).ok_or(RequestError::RemoteUri(uri));
    let title = format!("Fitting {}", params.model);
    let job = TrainingJob {
        paths: vec![require_local_path(params.corpus_directory)?],
        voices: Default::default(),
        model: params.model,
        ppm: Default::default(),
        output_path: require_local_path(params.output_file)?,
        overwrite_policy: OverwritePolicy::from_overwrite_flag(params.overwrite == Some(true)),
    };
    let task = move |progress: ProgressCallback| {
        let mut issues = Vec::new();
        let result = job.train_model(progress, &mut issues);
        let file_issues = issues.into_iter().filter_map(convert_issue).collect();
        match result {
            Ok(corpus) => Ok(FitResult {
                melody_count: corpus.melodies.len(),
                note_count: corpus.count_notes(),
                file_issues,
            }),
            Err(cause) => Err(RequestError::Training { cause, data: FitErrorData { file_issues } }),
        }
    };
    let result = server.compute_with_progress(params.work_done_token, &title, task).await?;
    // The job may have overwritten a model file that is in use.
    server.reload_settings();
    Ok(result)
}

/// Returns `None` only for a relative path, which a directory given as a URI cannot contain.
fn convert_issue(issue: corpus::FileIssue) -> Option<FileIssue> {
    let uri = Url::from_file_path(&issue.path).ok()?;
    Some(FileIssue { uri, kind: issue.get_kind(), cause: issue.cause.to_string() })
}
