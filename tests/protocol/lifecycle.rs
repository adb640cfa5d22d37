//! Startup, shutdown, and non-conforming clients.

use serde_json::{Value, json};

use crate::client::{Client, make_position, make_range};
use crate::{TUNE, URI, filter_errors, make_full_range_params, start_with_document};

#[test]
fn exit_terminates_process_while_stdin_is_open() {
    let mut client = start_with_document(TUNE);
    client.send_request("shutdown", Value::Null);
    client.send_notification("exit", Value::Null);
    assert_eq!(client.wait_for_exit().code(), Some(0));
}

#[test]
fn exit_without_shutdown_returns_code_1() {
    let mut client = Client::start_server();
    client.send_notification("exit", Value::Null);
    assert_eq!(client.wait_for_exit().code(), Some(1));
}

#[test]
fn server_exits_when_stdin_closes_during_analysis() {
    let mut client = Client::start_server();
    client.open_document(URI, &TUNE.repeat(300));
    drop(client.process.stdin.take());
    assert_eq!(client.wait_for_exit().code(), Some(1));
}

#[test]
fn server_exits_when_client_process_exits() {
    for is_argument in [true, false] {
        let mut editor = Client::spawn_server(&[]);
        let process_id = editor.process.id();
        let argument = format!("--clientProcessId={process_id}");
        let (arguments, process_id) = match is_argument {
            true => (vec!["--stdio", &argument], None),
            false => (vec![], Some(process_id)),
        };
        let mut client = Client::spawn_server(&arguments);
        client.send_request("initialize", json!({"capabilities": {}, "processId": process_id}));
        editor.process.kill().unwrap();
        assert_eq!(client.wait_for_exit().code(), Some(1));
    }
}

#[test]
fn initialize_ignores_process_id_from_other_namespace() {
    let mut client = Client::start_with_params(json!({"capabilities": {}, "processId": i32::MAX}));
    client.open_document(URI, TUNE);
    assert!(filter_errors(&client.wait_for_diagnostics(URI)).is_empty());
}

#[test]
fn unknown_dollar_method_fails_as_request_and_is_ignored_as_notification() {
    let mut client = Client::start_server();
    client.send_notification("$/unknown", json!({}));
    assert_eq!(client.try_request("$/unknown", json!({})).unwrap_err()["code"], -32601);
    assert!(client.pending_messages.iter().all(|message| message["error"].is_null()));
}

#[test]
fn initialize_ignores_unknown_enumeration_values() {
    let capabilities = json!({
        "workspace": {"workspaceEdit": {"resourceOperations": ["copy"], "failureHandling": "ask"}},
        "textDocument": {
            "foldingRange": {"foldingRangeKind": {"valueSet": ["region", "custom"]}},
            "hover": {"contentFormat": ["asciidoc", "markdown"]},
            "completion": {"completionItem": {"documentationFormat": ["html"]}},
        },
    });
    let mut client =
        Client::start_with_params(json!({"capabilities": capabilities, "trace": "compact"}));
    client.open_document(URI, "**kern\n4c\n*-\n");
    let hover = client.request_document("hover", URI, json!({"position": make_position(1, 1)}));
    assert_eq!(hover["contents"]["kind"], "markdown");
}

#[test]
fn unresponsive_client_does_not_block_server() {
    let mut client = start_with_document("**kern\n4c\n*-\n");
    client.ignores_requests = true;
    for seed in 0..150 {
        client.send_notification("workspace/didChangeConfiguration", json!({"settings": null}));
        let settings = json!({"kernLsp": {"variants": {"seed": seed}}});
        client.send_notification("workspace/didChangeConfiguration", json!({"settings": settings}));
        client.change_document(URI, make_range((1, 0), (1, 0)), "4d\n");
    }
    assert!(filter_errors(&client.wait_for_diagnostics(URI)).is_empty());
}

#[test]
fn did_close_during_analysis_clears_diagnostics() {
    let mut client = Client::start_server();
    client.open_document(URI, &format!("{}**kern\nbroken\n", TUNE.repeat(50)));
    client.close_document(URI);
    assert_eq!(client.wait_for_diagnostics(URI), [Value::Null; 0]);
    assert_eq!(
        client.request_document("hover", URI, json!({"position": make_position(9, 0)})),
        Value::Null
    );
    client.open_document(URI, TUNE);
    assert!(filter_errors(&client.wait_for_diagnostics(URI)).is_empty());
}

#[test]
fn diagnostics_are_published_for_each_of_200_documents() {
    let mut client = Client::start_server();
    let make_uri = |number| format!("file:///{number}.krn");
    for number in 0..200 {
        client
            .open_document(&make_uri(number), &format!("{}**kern\n4\n*-\n", "!!\n".repeat(number)));
    }
    for number in 0..200 {
        let diagnostics = client.wait_for_diagnostics(&make_uri(number));
        assert_eq!(filter_errors(&diagnostics)[0]["range"]["start"]["line"], number + 1);
    }
}

#[test]
fn malformed_requests_get_errors() {
    let mut client = start_with_document(TUNE);
    assert_eq!(
        client.try_request("textDocument/hover", json!({"position": 3})).unwrap_err()["code"],
        -32602
    );
    assert_eq!(client.try_request("kern/nothing", json!({})).unwrap_err()["code"], -32601);
    let unopened_params =
        json!({"textDocument": {"uri": "file:///other.krn"}, "position": make_position(0, 0)});
    assert_eq!(client.try_request("kern/structure", unopened_params).unwrap_err()["code"], -32803);
}

#[test]
fn oversized_document_gets_one_error() {
    let mut client = Client::start_server();
    client.open_document(URI, &"\n".repeat(humdrum::limits::MAX_LINES + 1));
    let [diagnostic] = &client.wait_for_diagnostics(URI)[..] else { panic!() };
    assert!(diagnostic["message"].as_str().unwrap().contains("limit"));
    assert_eq!(client.request_document("inlayHint", URI, make_full_range_params()), json!([]));
}
