//! Invalid frames, JSON and Unicode are reported, and the server continues.

use serde_json::{Value, json};

use crate::client::{Client, make_position, make_range};
use crate::{URI, filter_errors, start_with_document};

fn wait_for_error(client: &mut Client) -> (Value, Value) {
    let response = client.wait_for_message(|message| message["error"].is_object());
    (response["id"].clone(), response["error"]["code"].clone())
}

fn assert_responsive(client: &mut Client) {
    assert!(
        client.request_document("hover", URI, json!({"position": make_position(1, 1)})).is_object()
    );
}

/// Sends a `didChange` whose JSON string `text` holds exactly these bytes.
fn insert_bytes(client: &mut Client, line: usize, text: &[u8]) {
    let changes = json!([{"range": make_range((line, 0), (line, 0)), "text": "TEXT"}]);
    let params = json!({"textDocument": {"uri": URI, "version": 1}, "contentChanges": changes});
    let message = json!({"jsonrpc": "2.0", "method": "textDocument/didChange", "params": params});
    let message = message.to_string();
    let (prefix, suffix) = message.split_once("TEXT").unwrap();
    client.write_frame(&[prefix.as_bytes(), text, suffix.as_bytes()].concat());
}

/// Replaces the note `4c` at `column` of line 1 with `4`, and checks the range of the error.
fn assert_note_column(client: &mut Client, column: usize) {
    client.change_document(URI, make_range((1, column + 1), (1, column + 2)), "");
    let diagnostics = client.wait_for_diagnostics(URI);
    let ranges: Vec<_> = filter_errors(&diagnostics).iter().map(|error| &error["range"]).collect();
    assert_eq!(ranges, [&make_range((1, column), (1, column + 1))]);
}

#[test]
fn invalid_json_and_invalid_requests_get_error_responses() {
    let mut client = start_with_document("**kern\n4c\n*-\n");
    let deeply_nested = "[".repeat(100_000);
    let cases: [(&[u8], Value, i64); _] = [
        (br#"{"jsonrpc": "2.0", "id": 70,"#, Value::Null, -32700),
        (b"", Value::Null, -32700),
        (b"\xff\xfe", Value::Null, -32700),
        (deeply_nested.as_bytes(), Value::Null, -32700),
        (b"[]", Value::Null, -32600),
        (br#"{"jsonrpc": "2.0", "id": 71}"#, json!(71), -32600),
        (br#"{"jsonrpc": "2.0", "id": "a", "method": 3}"#, json!("a"), -32600),
        (br#"{"jsonrpc": "2.0", "id": 1.5, "method": "shutdown"}"#, Value::Null, -32600),
        (br#"{"id": 72, "method": "shutdown"}"#, json!(72), -32600),
        (br#"{"jsonrpc": "2.0", "id": 0, "error": 3}"#, Value::Null, -32600),
    ];
    for (body, id, code) in cases {
        client.write_frame(body);
        assert_eq!(wait_for_error(&mut client), (id, json!(code)), "{}", body.escape_ascii());
        assert_responsive(&mut client);
    }
}

#[test]
fn invalid_header_drops_only_its_message() {
    let mut client = start_with_document("**kern\n4c\n*-\n");
    for header in ["Content-Length: many", "Content-Type: text/plain", "content-length: 3"] {
        client.write_bytes(format!("\r\n{header}\r\n\r\n{{\"method\": \"exit\"}}").as_bytes());
        assert_eq!(wait_for_error(&mut client), (Value::Null, json!(-32700)), "{header}");
        assert_responsive(&mut client);
    }
}

#[test]
fn did_change_logs_invalid_unicode_and_keeps_columns_in_sync() {
    let cases: [(&[u8], usize); _] =
        [(br"\ud834", 1), (br"\udd1e\ud834", 2), (b"\xe9\xa9", 2), (b"\xed\xa0\xb4", 1)];
    for (text, utf16_length) in cases {
        let mut client = start_with_document("**text\t**kern\nla\t4c\n*-\t*-\n");
        insert_bytes(&mut client, 1, text);
        let log_message = client.wait_for_notification("window/logMessage")["message"].to_string();
        assert!(log_message.contains("textDocument/didChange"), "{log_message}");
        assert_note_column(&mut client, 3 + utf16_length);
    }
}

#[test]
fn did_change_inside_surrogate_pair_keeps_columns_in_sync() {
    for (start, end, text, note_column) in [(0, 1, "", 4), (1, 3, "", 3), (1, 1, "a", 6)] {
        let mut client = start_with_document("**text\t**kern\n𝄞𝄞\t4c\n*-\t*-\n");
        client.change_document(URI, make_range((1, start), (1, end)), text);
        assert_note_column(&mut client, note_column);
    }
}
