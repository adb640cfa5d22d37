//! Why a request failed.

use std::io;
use std::path::PathBuf;

use humdrum::ParseErrorKind;
use kern_analysis::repetition::ConstructError;
use kern_analysis::variants::VariantError;
use kern_convert::PerformanceError;
use kern_edit::transpose::TransposeError;
use kern_ide::actions::ActionError;
use kern_ide::navigation::NavigationError;
use kern_workspace::corpus::CorpusError;
use kern_workspace::training::TrainingError;
use melody_models::Cancelled;
use serde_json::json;
use tokio::task::JoinError;
use tower_lsp::jsonrpc::{Error, ErrorCode};
use tower_lsp::lsp_types::Url;

use super::protocol::FitErrorData;

pub const REQUEST_FAILED: ErrorCode = ErrorCode::ServerError(-32803);

pub type RequestResult<T> = Result<T, RequestError>;

/// Displays as a message for the user.
#[derive(Debug, thiserror::Error)]
pub enum RequestError {
    #[error("The document is not open.")]
    DocumentNotOpen,
    #[error("The text has changed since this action was offered. Choose it again.")]
    StaleAction,
    #[error("The client does not support workspace/applyEdit.")]
    ApplyEditUnsupported,
    #[error("{0} is not on this computer's disk.")]
    RemoteUri(Url),
    #[error("Choose a folder of tunes on this computer.")]
    NoDirectory,
    #[error("{} cannot be read: it is neither open nor a file.", .0.display())]
    NoSuchFile(PathBuf),
    #[error("{} cannot be read: {cause}.", path.display())]
    UnreadableFile { path: PathBuf, cause: io::Error },
    #[error("{0}")]
    LimitExceeded(ParseErrorKind),
    #[error("This piece has no notes to play.")]
    NoNotes,
    #[error("The model cannot be used: {0}.")]
    UnusableModel(String),
    #[error("The model was not fitted: {cause}.")]
    Training { cause: TrainingError, data: FitErrorData },
    #[error("kern-lsp has a bug: {0}")]
    Panic(#[from] JoinError),
    #[error(transparent)]
    Action(#[from] ActionError),
    #[error(transparent)]
    Construct(#[from] ConstructError),
    #[error(transparent)]
    Corpus(#[from] CorpusError),
    #[error(transparent)]
    Navigation(#[from] NavigationError),
    #[error(transparent)]
    Performance(#[from] PerformanceError),
    #[error(transparent)]
    Transpose(#[from] TransposeError),
    #[error(transparent)]
    Variant(#[from] VariantError),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

impl RequestError {
    /// Logs the failure, and converts it to the error to send.
    pub fn log_and_convert(self) -> Error {
        let message = self.to_string();
        let log_text = match &self {
            // The panic hook has logged it.
            RequestError::Panic(_) => {
                return Error { message: message.into(), ..Error::internal_error() };
            }
            // These messages may quote the document.
            RequestError::Action(_) => "the action does not apply",
            RequestError::Construct(_) => "the constructs cannot be listed",
            RequestError::Transpose(_) => "the selection cannot be transposed",
            RequestError::Variant(_) => "no variant can be generated",
            _ => &message,
        };
        tracing::warn!(code = REQUEST_FAILED.code(), "request failed: {log_text}");
        let data = match self {
            RequestError::Training { data, .. } => Some(json!(data)),
            _ => None,
        };
        Error { code: REQUEST_FAILED, message: message.into(), data }
    }
}
