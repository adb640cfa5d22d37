//! The log on standard error.

use serde_json::{Value, json};

use crate::client::{Client, build_server_command, make_position, make_range};
use crate::server_log::{ServerLog, start_logging_server};
use crate::{TUNE, URI};

fn start_with_log(level: Option<&str>, settings: Value) -> (Client, ServerLog) {
    let mut client = start_logging_server(level, settings);
    let log = ServerLog::from_client(&mut client);
    (client, log)
}

#[test]
fn default_level_logs_version_settings_models_and_failures() {
    let settings =
        json!({"surprisal.model": "p2gram", "phrases.model": "missing.model", "variants.count": 0});
    let (mut client, mut log) = start_with_log(None, settings);
    client.send_request("kern/models", json!({}));
    let unopened_params = json!({"textDocument": {"uri": URI}, "position": make_position(0, 0)});
    client.try_request("kern/structure", unopened_params).unwrap_err();
    client.try_request("kern/status", json!({})).unwrap_err();
    client.write_frame(b"{");
    client
        .write_frame(b"{\"jsonrpc\": \"2.0\", \"method\": \"$/unknown\", \"params\": [\"\xff\"]}");
    for (prefix, detail) in [
        (" INFO kern-lsp ", env!("CARGO_PKG_VERSION")),
        ("settings applied", "p2gram"),
        ("The setting `variants.count` is ignored", "expected 1 to"),
        (" INFO model loaded", "kind=\"pitch\" model=\"p2gram\" duration="),
        (" WARN model not loaded", "missing.model: the model file does not exist"),
        (" WARN request{method=kern/structure", "The document is not open. code=-32803"),
        (" WARN request{method=kern/status", "missing field `textDocument` code=-32602"),
        (" WARN message rejected", "code=-32700"),
        (" WARN Replaced invalid UTF-8", "$/unknown (count: 1)"),
    ] {
        let line = log.wait_for_line(prefix);
        assert!(line.contains(detail), "{line}");
    }
    // One line for each event above, one for loading the section model, and one for stopping.
    let lines = log.read_to_exit(client);
    assert_eq!(lines.len(), 11, "{lines:#?}");
}

#[test]
fn debug_level_logs_requests_and_analyses_with_durations() {
    let (mut client, mut log) = start_with_log(Some("debug"), Value::Null);
    client.open_document(URI, TUNE);
    client.request_document("hover", URI, json!({"position": make_position(9, 0)}));
    log.wait_for_line(
        "DEBUG request{method=textDocument/hover id=2}: request ended cancelled=false duration=",
    );
    log.wait_for_line(&format!(
        "DEBUG models{{uri={URI} version=1}}: task ended cancelled=false duration="
    ));
}

#[test]
fn off_level_logs_nothing() {
    let (mut client, log) = start_with_log(Some("off"), Value::Null);
    client.try_request("kern/unknown", json!({})).unwrap_err();
    assert_eq!(log.read_to_exit(client), [""; 0]);
}

#[test]
fn invalid_level_is_reported_and_default_applies() {
    let (_client, mut log) = start_with_log(Some("verbose"), Value::Null);
    log.wait_for_line(" WARN KERN_LSP_LOG must be");
    log.wait_for_line(" INFO kern-lsp");
}

#[test]
fn log_omits_document_text_that_errors_quote() {
    const TOKEN: &str = "4ccdd4";
    let text = format!("**kern\n4c\n{TOKEN}\n*-\n");
    let (mut client, log) = start_with_log(Some("trace"), Value::Null);
    client.open_document(URI, &text);
    client.wait_for_diagnostics(URI);
    let range = make_range((0, 0), (0, 0));
    for (method, params) in [
        (
            "kern/transpose",
            json!({"textDocument": {"uri": URI}, "range": range, "interval": "+M2"}),
        ),
        ("kern/pages", json!({"text": "", "notes": text})),
    ] {
        let error = client.try_request(method, params).unwrap_err();
        assert!(error["message"].as_str().unwrap().contains(TOKEN), "{error}");
    }
    let text = log.read_to_exit(client).join("\n");
    assert_eq!(
        (text.matches("request failed").count(), text.contains(TOKEN)),
        (2, false),
        "{text}"
    );
}

#[test]
fn client_text_is_escaped_and_truncated_to_one_line() {
    let (mut client, mut log) = start_with_log(None, Value::Null);
    client.try_request(&format!("a\nb\rc\u{2028}{}", "é".repeat(5000)), json!({})).unwrap_err();
    let line = log.wait_for_line(r"method=a\nb\rc\u{2028}é");
    assert!(line.ends_with('…') && line.len() < 2100, "{line}");
}

#[test]
fn unread_stderr_blocks_neither_requests_nor_exit() {
    // More lines than the server queues, and far more bytes than a pipe holds.
    const REQUEST_COUNT: usize = 5000;
    let mut client = start_logging_server(None, Value::Null);
    let method = "a".repeat(500);
    let ids: Vec<_> =
        (0..REQUEST_COUNT).map(|_| client.start_request(&method, json!({}))).collect();
    for id in ids {
        assert_eq!(client.wait_for_response(id).unwrap_err()["code"], -32601);
    }
    client.send_request("shutdown", Value::Null);
    client.send_notification("exit", Value::Null);
    assert_eq!(client.wait_for_exit().code(), Some(0));
}

#[test]
fn command_line_logs_nothing() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/ode-to-joy.krn");
    let mut command = build_server_command();
    let output = command
        .args(["analyze", "--format", "tsv", path])
        .env("KERN_LSP_LOG", "debug")
        .output()
        .unwrap();
    assert_eq!((output.status.code(), &*String::from_utf8_lossy(&output.stderr)), (Some(0), ""));
}
