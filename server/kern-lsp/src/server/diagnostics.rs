//! Computes and publishes the diagnostics of one snapshot, in two tiers: syntax, and then models.

use std::pin::pin;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use kern_ide::Diagnostic;
use kern_ide::diagnostics::{compute_model_diagnostics, compute_syntax_diagnostics, merge_tiers};
use melody_models::{CancellationCheck, Cancelled};
use rayon::{ThreadPool, ThreadPoolBuilder};
use thread_priority::ThreadPriority;
use tokio::sync::Semaphore;
use tracing::Instrument;

use super::convert::to_lsp_diagnostic;
use super::executor::run_blocking;
use super::protocol::{AnalyzedNotification, AnalyzedParams};
use super::snapshot::Snapshot;
use super::state::Server;

/// VS Code draws no more than this many in a file.
const MAX_DIAGNOSTICS: usize = 500;
/// How long the syntax tier waits for the model tier, so that a fast analysis needs one publication.
const GRACE_PERIOD: Duration = Duration::from_millis(5);
/// Limit on the running tasks of each tier, so that opening 200 documents does not start 200 threads.
const MAX_CONCURRENT_TASKS: usize = 2;
/// Just below normal on every platform, so that hints and other requests get a core first.
const MODEL_THREAD_PRIORITY: u8 = 30;

static SYNTAX_PERMITS: Semaphore = Semaphore::const_new(MAX_CONCURRENT_TASKS);
static MODEL_PERMITS: Semaphore = Semaphore::const_new(MAX_CONCURRENT_TASKS);
/// Separate from rayon's global pool, where a request would queue behind all windows of a document.
static MODEL_THREAD_POOL: LazyLock<ThreadPool> = LazyLock::new(|| {
    let lower_priority = |_| {
        let priority = MODEL_THREAD_PRIORITY.try_into().expect("the priority is below 100");
        if let Err(error) = ThreadPriority::Crossplatform(priority).set_for_current() {
            tracing::debug!(parent: None, "model tier keeps its thread priority: {error}");
        }
    };
    ThreadPoolBuilder::new()
        .start_handler(lower_priority)
        .build()
        .expect("failed to spawn the threads of the model tier")
});

impl Server {
    /// Publishes at least once and then sends `kern/analyzed`. Returns early if `snapshot` is superseded.
    pub async fn publish_diagnostics(&self, snapshot: &Arc<Snapshot>) {
        let Some(syntax) = compute_syntax_tier(snapshot).await else { return };
        let mut model_tier = pin!(compute_model_tier(snapshot));
        let (model, published) = match tokio::time::timeout(GRACE_PERIOD, &mut model_tier).await {
            Ok(model) => (model, None),
            Err(_) => {
                let provisional =
                    merge_tiers(&syntax, &snapshot.get_model_diagnostics(), MAX_DIAGNOSTICS);
                self.send_diagnostics(snapshot, provisional.clone()).await;
                (model_tier.await, Some(provisional))
            }
        };
        let Some(model) = model else { return };
        let complete = merge_tiers(&syntax, &model, MAX_DIAGNOSTICS);
        snapshot.set_model_diagnostics(model);
        if published.as_ref() != Some(&complete) {
            self.send_diagnostics(snapshot, complete).await;
        }
        let params = AnalyzedParams { uri: snapshot.uri.clone(), version: snapshot.version };
        self.client.send_notification::<AnalyzedNotification>(params).await;
    }

    async fn send_diagnostics(&self, snapshot: &Snapshot, diagnostics: Vec<Diagnostic>) {
        let to_lsp =
            |diagnostic| to_lsp_diagnostic(snapshot, diagnostic, self.get_client_features());
        let diagnostics = diagnostics.into_iter().map(to_lsp).collect();
        self.client
            .publish_diagnostics(snapshot.uri.clone(), diagnostics, Some(snapshot.version))
            .await;
    }
}

async fn compute_syntax_tier(snapshot: &Arc<Snapshot>) -> Option<Vec<Diagnostic>> {
    let task = run_tier(snapshot, &SYNTAX_PERMITS, |snapshot, check_cancellation| {
        let (analysis, settings) = (snapshot.get_analysis(), snapshot.get_settings());
        compute_syntax_diagnostics(analysis, settings, MAX_DIAGNOSTICS, check_cancellation)
    });
    let span = tracing::error_span!("syntax", uri = %snapshot.uri, version = snapshot.version);
    // Not abandoned when superseded: the next version would only wait for this one's parse.
    task.instrument(span).await
}

async fn compute_model_tier(snapshot: &Arc<Snapshot>) -> Option<Vec<Diagnostic>> {
    let task = run_tier(snapshot, &MODEL_PERMITS, |snapshot, check_cancellation| {
        let (analysis, settings) = (snapshot.get_analysis(), snapshot.get_settings());
        let diagnostics = MODEL_THREAD_POOL.install(|| {
            compute_model_diagnostics(analysis, settings, MAX_DIAGNOSTICS, check_cancellation)
        })?;
        analysis.evict_unused();
        Ok(diagnostics)
    });
    let span = tracing::error_span!("models", uri = %snapshot.uri, version = snapshot.version);
    // The next version does not wait for the running windows, which finish and stay in the cache.
    snapshot.superseded.run_until_cancelled(task.instrument(span)).await.flatten()
}

/// Runs `compute` on a blocking thread, with one of `permits`. `None` if `snapshot` is superseded.
async fn run_tier(
    snapshot: &Arc<Snapshot>,
    permits: &'static Semaphore,
    compute: fn(&Snapshot, CancellationCheck) -> Result<Vec<Diagnostic>, Cancelled>,
) -> Option<Vec<Diagnostic>> {
    let (permit, task_snapshot) = (permits.acquire().await, snapshot.clone());
    let task = run_blocking(snapshot.superseded.child_token(), move |check_cancellation| {
        let _permit = permit;
        Ok(compute(&task_snapshot, check_cancellation)?)
    });
    let result = task.await;
    if snapshot.superseded.is_cancelled() {
        return None;
    }
    if result.is_err() {
        // After a panic, no stale diagnostics remain: converting their spans could repeat a panic of the parser.
        snapshot.set_model_diagnostics(Vec::new());
    }
    Some(result.unwrap_or_default())
}
