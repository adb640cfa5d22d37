//! Logs requests, and corrects tower-lsp where it departs from LSP 3.17.

use std::sync::Arc;
use std::time::Instant;

use futures::future::{BoxFuture, FutureExt};
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::LspService;
use tower_lsp::jsonrpc::{Error, ErrorCode, Request, Response};
use tower_service::Service;
use tracing::Instrument;

use super::lifecycle::Lifecycle;
use crate::server::error::REQUEST_FAILED;
use crate::server::logging::redact_quoted_text;
use crate::server::state::Server;

/// Passes a request or notification to `service`, which must be ready.
pub fn dispatch_request(
    service: &mut LspService<Server>,
    lifecycle: &Arc<Lifecycle>,
    request: Request,
) -> BoxFuture<'static, Option<Response>> {
    let Some(id) = request.id() else { return call_service(service, lifecycle, request) };
    // A span at the error level is enabled whenever any event is.
    let span = tracing::error_span!("request", method = %request.method(), %id);
    let start_time = Instant::now();
    let response = call_service(service, lifecycle, request);
    let log_response = move |response: &Option<Response>| {
        let error = response.as_ref().and_then(Response::error);
        let is_cancelled = error.is_some_and(|error| error.code == ErrorCode::RequestCancelled);
        // `RequestError::log_and_convert` has logged the errors with the code `REQUEST_FAILED`.
        if let Some(error) = error.filter(|error| !is_cancelled && error.code != REQUEST_FAILED) {
            let cause = redact_quoted_text(&error.message);
            tracing::warn!(code = error.code.code(), "request failed: {cause}");
        }
        tracing::debug!(cancelled = is_cancelled, duration = ?start_time.elapsed(), "request ended");
    };
    response.inspect(log_response).instrument(span).boxed()
}

fn call_service(
    service: &mut LspService<Server>,
    lifecycle: &Arc<Lifecycle>,
    request: Request,
) -> BoxFuture<'static, Option<Response>> {
    let (method, id, mut params) = request.into_parts();
    match &*method {
        "initialize" => {
            if let Some(Ok(process_id)) =
                params.as_ref().map(|params| u32::deserialize(&params["processId"]))
            {
                lifecycle.watch_client_process(process_id);
            }
            params = params.map(simplify_initialize_params);
        }
        // For a method without parameters, clients send none, `null` or `{}`. tower-lsp accepts only one form.
        "kern/models" => params = Some(json!({})),
        "shutdown" => {
            params = None;
            lifecycle.record_shutdown();
        }
        "exit" => lifecycle.request_exit(),
        _ => {}
    }
    let mut builder = Request::build(method.clone());
    if let Some(params) = params {
        builder = builder.params(params);
    }
    if let Some(id) = id.clone() {
        // tower-lsp would not respond. The protocol defines no `$/` requests, only notifications.
        if method.starts_with("$/") {
            let error = Error { data: Some(method.into()), ..Error::method_not_found() };
            return std::future::ready(Some(Response::from_error(id, error))).boxed();
        }
        builder = builder.id(id);
    }
    service.call(builder.finish()).map(|response| response.ok().flatten()).boxed()
}

/// lsp-types rejects unknown values of string enumerations, which the protocol says to ignore.
/// This keeps only the fields that the server reads, and moves the capabilities to the untyped
/// field `experimental`.
fn simplify_initialize_params(params: Value) -> Value {
    if !params["capabilities"].is_object() {
        return params;
    }
    json!({
        "capabilities": {"experimental": params["capabilities"]},
        "initializationOptions": params["initializationOptions"],
        "rootUri": params["rootUri"],
        "workspaceFolders": params["workspaceFolders"],
    })
}
