//! The message loop over standard input and output.
//!
//! It replaces tower-lsp's loop, which ends at the first malformed message and ignores `exit`.

use std::io;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use futures::channel::mpsc;
use futures::future::{self, BoxFuture};
use futures::stream::{self, PollNext};
use futures::{FutureExt, Sink, SinkExt, Stream, StreamExt};
use serde::Serialize;
use tokio::io::{BufReader, BufWriter};
use tower_lsp::LspService;
use tower_lsp::jsonrpc::{Request, Response};
use tower_service::Service;

use super::decode::{Message, decode_message};
use super::framing::{read_frame, write_frame};
use super::lifecycle::Lifecycle;
use super::middleware::dispatch_request;
use crate::server::logging::start_logging;
use crate::server::raw_result::{encode_json, run_handler};
use crate::server::requests::register_requests;
use crate::server::state::Server;

/// High enough that slow requests do not block the edits queued behind them.
const MAX_CONCURRENT_MESSAGES: usize = 32;
/// Reading pauses while this many more messages wait to start.
const MAX_QUEUED_MESSAGES: usize = 100;
/// Time allowed for pending responses after the input ends or an exit is requested.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(1);

/// Handles one message, and yields the parts of the body to send in reply, if any.
type Job = BoxFuture<'static, Option<Vec<Vec<u8>>>>;

/// Serves until the client sends `exit`, closes standard input, or its process ends.
pub fn run_server(client_process_id: Option<u32>) -> io::Result<ExitCode> {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    limit_malloc_arenas();
    let _log_guard = start_logging();
    tracing::info!(
        process_id = std::process::id(),
        "kern-lsp {} started",
        env!("CARGO_PKG_VERSION")
    );
    let lifecycle = Arc::new(Lifecycle::default());
    if let Some(process_id) = client_process_id {
        lifecycle.watch_client_process(process_id);
    }
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    runtime.block_on(async {
        let (service, socket) = register_requests(LspService::build(Server::new)).finish();
        let (server_requests, client_responses) = socket.split();
        let (job_sender, jobs) = mpsc::channel(MAX_QUEUED_MESSAGES);
        let read_task = async {
            tokio::select! {
                () = read_messages(service, &lifecycle, job_sender, client_responses) => {}
                () = lifecycle.wait_for_exit() => {}
            }
            tokio::time::sleep(SHUTDOWN_TIMEOUT).await;
        };
        // Jobs start in message order, and keep running while the output is blocked.
        let (reply_sender, replies) = mpsc::channel(0);
        let results = jobs.buffer_unordered(MAX_CONCURRENT_MESSAGES).filter_map(future::ready);
        let job_task = results.map(Ok).forward(reply_sender);
        tokio::select! {
            () = read_task => {}
            _ = future::join(job_task, write_messages(replies, server_requests)) => {}
        }
    });
    runtime.shutdown_background();
    tracing::info!("kern-lsp stopped");
    Ok(lifecycle.get_exit_code())
}

/// By default glibc creates a malloc arena per request thread, which doubles memory use.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code)]
fn limit_malloc_arenas() {
    // SAFETY: this sets an allocator parameter before any other thread exists.
    unsafe { libc::mallopt(libc::M_ARENA_MAX, 2) };
}

async fn read_messages(
    mut service: LspService<Server>,
    lifecycle: &Arc<Lifecycle>,
    mut jobs: mpsc::Sender<Job>,
    mut client_responses: impl Sink<Response> + Unpin,
) {
    let mut input = BufReader::with_capacity(1 << 18, tokio::io::stdin());
    while let Ok(Some(frame)) = read_frame(&mut input).await {
        let (message, warning) = decode_message(frame);
        let job = match message {
            Message::Request(request) => {
                if future::poll_fn(|context| service.poll_ready(context)).await.is_err() {
                    return;
                }
                Some(run_handler(dispatch_request(&mut service, lifecycle, request)).boxed())
            }
            Message::Response(response) => {
                client_responses.send(response).await.ok();
                None
            }
            Message::Invalid(error_response) => Some(create_send_job(&error_response)),
        };
        for job in warning.as_ref().map(create_send_job).into_iter().chain(job) {
            if jobs.send(job).await.is_err() {
                return;
            }
        }
    }
}

fn create_send_job(message: &impl Serialize) -> Job {
    future::ready(Some(vec![encode_json(message)])).boxed()
}

/// Returns when `replies` ends.
async fn write_messages(
    replies: mpsc::Receiver<Vec<Vec<u8>>>,
    server_requests: impl Stream<Item = Request> + Unpin,
) -> io::Result<()> {
    let replies = replies.map(Some).chain(stream::iter([None]));
    let requests = server_requests.map(|request| Some(vec![encode_json(&request)]));
    // A handler's notifications must precede its response.
    let mut bodies = stream::select_with_strategy(requests, replies, |(): &mut ()| PollNext::Left);
    let mut output = BufWriter::with_capacity(1 << 16, tokio::io::stdout());
    while let Some(Some(body)) = bodies.next().await {
        write_frame(&mut output, &body).await?;
    }
    Ok(())
}
