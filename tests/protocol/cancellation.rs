//! A cancelled request fails with -32800, and its computation stops.
//!
//! Each test waits until the server reports that the task is running, and later reads from the debug log how it
//! ended. The inputs take seconds to compute, against the one message that cancels them.

use std::fs;

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use serde_json::{Value, json};
use tower_lsp::lsp_types::Url;

use crate::client::{Client, make_range};
use crate::server_log::{ServerLog, start_logging_server};
use crate::{URI, request_actions};

const REQUEST_CANCELLED: i64 = -32800;

fn start_with_debug_log(settings: Value) -> (Client, ServerLog) {
    let mut client = start_logging_server(Some("debug"), settings);
    let log = ServerLog::from_client(&mut client);
    (client, log)
}

/// Settings whose diagnostics run no model, and so leave the CPU and the cache to the request under test.
fn make_syntax_only_settings() -> Value {
    json!({"surprisal.diagnostics": "off", "surprisal.proofread": false, "variants.count": 1000})
}

/// Pieces of 50 bars, with random notes so that no cache shortens the work. Each note is followed by `suffix`.
pub fn generate_pieces(piece_count: usize, suffix: &str) -> String {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let generate_line = |index: usize| match index % 252 {
        0 => "**kern\n*M4/4\n".to_owned(),
        251 => "*-\n".to_owned(),
        line if line % 5 == 1 => "=\n".to_owned(),
        _ => format!("4{}{suffix}\n", ["c", "d", "e", "f", "g", "a"].choose(&mut rng).unwrap()),
    };
    (0..piece_count * 252).map(generate_line).collect()
}

/// Starts a request, and returns its id and its prefix in the log once its task is running.
fn start_task(
    client: &mut Client,
    log: &mut ServerLog,
    method: &str,
    params: Value,
) -> (i64, String) {
    let id = client.start_request(method, params);
    let span = format!("request{{method={method} id={id}}}");
    log.wait_for_line(&format!("{span}: task started"));
    (id, span)
}

fn cancel_request(client: &mut Client, id: i64) {
    client.send_notification("$/cancelRequest", json!({"id": id}));
    assert_eq!(
        client.wait_for_response(id).err().map(|error| error["code"].clone()),
        Some(REQUEST_CANCELLED.into())
    );
}

fn assert_task_cancelled(log: &mut ServerLog, span: &str) {
    let line = log.wait_for_line(&format!("{span}: task ended"));
    assert!(line.contains("cancelled=true"), "{line}");
}

#[test]
fn cancelled_fit_ends_progress_early_and_writes_no_file() {
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join("tunes.krn"), generate_pieces(200, "")).unwrap();
    let root = Url::from_directory_path(directory.path()).unwrap();
    let params = json!({"folder": root, "out": root.join("a.model").unwrap(), "model": "default", "workDoneToken": "fit"});
    let (mut client, mut log) = start_with_debug_log(Value::Null);
    let (id, span) = start_task(&mut client, &mut log, "kern/fit", params);
    // Training starts at 5%, after the corpus is read.
    while client.wait_for_notification("$/progress")["value"]["percentage"].as_u64().unwrap() < 6 {}
    cancel_request(&mut client, id);
    loop {
        let progress = client.wait_for_notification("$/progress")["value"].take();
        assert_ne!(progress["percentage"], 100);
        if progress["kind"] == "end" {
            break;
        }
    }
    assert_task_cancelled(&mut log, &span);
    assert_eq!(fs::read_dir(directory.path()).unwrap().count(), 1);
}

#[test]
fn cancelled_document_requests_stop_their_tasks() {
    let whole_range = make_range((0, 0), (1_000_000, 0));
    // Trailing spaces give formatting and "fix all" an edit to verify on every line.
    let (valid_text, padded_text) = (generate_pieces(200, ""), generate_pieces(800, " "));
    let (mut client, mut log) = start_with_debug_log(make_syntax_only_settings());
    for (method, text, mut params) in [
        ("kern/variants", &valid_text, json!({"range": make_range((3, 0), (3, 0))})),
        ("kern/constructs", &valid_text, json!({"files": [URI]})),
        ("kern/overlay", &valid_text, json!({"firstLine": 1, "lastLine": 1_000_000})),
        ("textDocument/documentSymbol", &valid_text, json!({})),
        ("textDocument/foldingRange", &valid_text, json!({})),
        ("textDocument/codeLens", &valid_text, json!({})),
        (
            "textDocument/formatting",
            &padded_text,
            json!({"options": {"tabSize": 8, "insertSpaces": false}}),
        ),
        (
            "textDocument/codeAction",
            &padded_text,
            json!({"range": whole_range, "context": {"diagnostics": []}}),
        ),
    ] {
        params["textDocument"] = json!({"uri": URI});
        client.open_document(URI, text);
        let (id, span) = start_task(&mut client, &mut log, method, params);
        cancel_request(&mut client, id);
        log.wait_for_line(&format!("{span}: request ended cancelled=true"));
        assert_task_cancelled(&mut log, &span);
        client.close_document(URI);
    }
}

#[test]
fn edit_stops_superseded_analysis() {
    let (mut client, mut log) = start_with_debug_log(Value::Null);
    client.open_document(URI, &generate_pieces(200, ""));
    let span = format!("models{{uri={URI} version=1}}");
    log.wait_for_line(&format!("{span}: task started"));
    client.change_document(URI, Value::Null, "**kern\n4c\n*-\n");
    assert_task_cancelled(&mut log, &span);
    assert_eq!(client.wait_for_notification("kern/analyzed")["version"], 2);
}

#[test]
fn cancellation_or_edit_stops_resolving_action() {
    let (mut client, mut log) = start_with_debug_log(make_syntax_only_settings());
    client.open_document(URI, &generate_pieces(1, ""));
    let only = json!(["refactor.rewrite.variant"]);
    let action = request_actions(&mut client, make_range((3, 0), (3, 0)), only).remove(0);

    let (id, span) = start_task(&mut client, &mut log, "codeAction/resolve", action.clone());
    cancel_request(&mut client, id);
    assert_task_cancelled(&mut log, &span);

    let (id, span) = start_task(&mut client, &mut log, "codeAction/resolve", action);
    client.change_document(URI, make_range((0, 0), (0, 0)), "!!\n");
    assert_eq!(client.wait_for_response(id).unwrap()["edit"], Value::Null);
    assert_task_cancelled(&mut log, &span);
    let message = client.wait_for_notification("window/showMessage")["message"].to_string();
    assert!(message.contains("The text has changed"), "{message}");
}
