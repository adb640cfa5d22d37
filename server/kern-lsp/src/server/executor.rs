//! Runs analysis on blocking threads, off the message loop, so that a panic fails only its request.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use melody_models::{CancellationCheck, Cancelled, ProgressCallback};
use serde::Serialize;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tower_lsp::lsp_types::notification::Progress as ProgressNotification;
use tower_lsp::lsp_types::*;

use super::error::{RequestError, RequestResult};
use super::raw_result::{HandlerResult, RawResult};
use super::snapshot::Snapshot;
use super::state::Server;

impl Server {
    /// Runs `task` on the current snapshot of `uri`, as by [`compute_result`]. Fails if the document is not open.
    pub async fn query_document<T: Serialize + 'static>(
        &self,
        uri: &Url,
        task: impl FnOnce(&Snapshot, CancellationCheck) -> RequestResult<T> + Send + 'static,
    ) -> HandlerResult<T> {
        let snapshot = self.require_snapshot(uri)?;
        compute_result(move |check_cancellation| task(&snapshot, check_cancellation)).await
    }

    /// Like [`Server::query_document`], but returns `T::default()` if the document is not open.
    pub async fn query_document_or_default<T: Default + Serialize + 'static>(
        &self,
        uri: &Url,
        task: impl FnOnce(&Snapshot, CancellationCheck) -> RequestResult<T> + Send + 'static,
    ) -> HandlerResult<T> {
        match self.query_document(uri, task).await {
            Err(RequestError::DocumentNotOpen) => Ok(RawResult::from_result(&T::default())),
            result => result,
        }
    }

    pub fn require_snapshot(&self, uri: &Url) -> RequestResult<Arc<Snapshot>> {
        self.get_snapshot(uri).ok_or(RequestError::DocumentNotOpen)
    }

    /// Like [`compute_result`], and reports progress to `token`. The callback fails once the request is cancelled.
    pub async fn compute_with_progress<T: Serialize + 'static>(
        &self,
        token: Option<ProgressToken>,
        title: &str,
        task: impl FnOnce(ProgressCallback) -> RequestResult<T> + Send + 'static,
    ) -> HandlerResult<T> {
        let (percent_sender, percent_receiver) = watch::channel(0);
        let reporter = token.map(|token| {
            tokio::spawn(self.clone().report_progress(token, title.to_owned(), percent_receiver))
        });
        let result = compute_result(move |check_cancellation| {
            task(&|fraction| {
                let percent = (fraction * 100.0).min(100.0) as u32;
                percent_sender.send_if_modified(|last_percent| {
                    percent > *last_percent && std::mem::replace(last_percent, percent) < percent
                });
                check_cancellation()
            })
        })
        .await;
        if let Some(reporter) = reporter {
            reporter.await.ok();
        }
        result
    }

    async fn report_progress(
        self,
        token: ProgressToken,
        title: String,
        mut percent_receiver: watch::Receiver<u32>,
    ) {
        let send = |progress| {
            let value = ProgressParamsValue::WorkDone(progress);
            self.client.send_notification::<ProgressNotification>(ProgressParams {
                token: token.clone(),
                value,
            })
        };
        let begin = WorkDoneProgressBegin { title, percentage: Some(0), ..Default::default() };
        send(WorkDoneProgress::Begin(begin)).await;
        while percent_receiver.changed().await.is_ok() {
            let percentage = Some(*percent_receiver.borrow_and_update());
            send(WorkDoneProgress::Report(WorkDoneProgressReport {
                percentage,
                ..Default::default()
            }))
            .await;
        }
        send(WorkDoneProgress::End(WorkDoneProgressEnd::default())).await;
    }
}

/// Runs `task`, and serializes its result, on a blocking thread.
pub async fn compute_result<T: Serialize + 'static>(
    task: impl FnOnce(CancellationCheck) -> RequestResult<T> + Send + 'static,
) -> HandlerResult<T> {
    run_blocking(CancellationToken::new(), move |check_cancellation| {
        Ok(RawResult::from_result(&task(check_cancellation)?))
    })
    .await
}

/// Runs `task` on a blocking thread, in the current log span, and converts its panic to an error.
///
/// The task's check fails once `token` is cancelled. Dropping the future, which is how tower-lsp cancels a
/// handler, cancels `token`.
pub async fn run_blocking<T: Send + 'static>(
    token: CancellationToken,
    task: impl FnOnce(CancellationCheck) -> RequestResult<T> + Send + 'static,
) -> RequestResult<T> {
    let _cancel_on_drop = token.clone().drop_guard();
    let span = tracing::Span::current();
    tokio::task::spawn_blocking(move || span.in_scope(|| run_task(&token, task))).await?
}

/// Logs `task` as cancelled only if it polled its check and then returned an error.
fn run_task<T>(
    token: &CancellationToken,
    task: impl FnOnce(CancellationCheck) -> RequestResult<T>,
) -> RequestResult<T> {
    if token.is_cancelled() {
        return Err(Cancelled.into());
    }
    tracing::debug!("task started");
    let (start_time, has_check_failed) = (Instant::now(), AtomicBool::new(false));
    let result = task(&|| {
        if token.is_cancelled() {
            has_check_failed.store(true, Ordering::Relaxed);
            return Err(Cancelled);
        }
        Ok(())
    });
    let is_cancelled = result.is_err() && has_check_failed.into_inner();
    tracing::debug!(cancelled = is_cancelled, duration = ?start_time.elapsed(), "task ended");
    result
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use tokio::sync::oneshot;
    use tower_lsp::jsonrpc::ErrorCode;

    use super::*;

    #[tokio::test]
    async fn run_blocking_converts_panic_to_error() {
        let result = run_blocking::<()>(CancellationToken::new(), |_| panic!("test panic")).await;
        assert_eq!(result.unwrap_err().log_and_convert().code, ErrorCode::InternalError);
        assert_eq!(run_blocking(CancellationToken::new(), |_| Ok(7)).await.unwrap(), 7);
    }

    #[tokio::test]
    async fn dropping_future_fails_check_of_running_task() {
        let (first_sender, first_check) = oneshot::channel();
        let (second_sender, second_check) = oneshot::channel();
        let (resume_sender, resume_receiver) = mpsc::channel();
        let handler = tokio::spawn(compute_result(move |check_cancellation| {
            first_sender.send(check_cancellation()).unwrap();
            resume_receiver.recv().unwrap();
            second_sender.send(check_cancellation()).unwrap();
            Ok(())
        }));
        assert_eq!(first_check.await, Ok(Ok(())));
        handler.abort();
        assert!(handler.await.is_err_and(|error| error.is_cancelled()));
        resume_sender.send(()).unwrap();
        assert_eq!(second_check.await, Ok(Err(Cancelled)));
    }
}
