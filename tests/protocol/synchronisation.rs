//! Document synchronisation: the server's text and positions must match the client's.

use serde_json::{Value, json};

use crate::client::{Client, make_position, make_range};
use crate::{DUET, TUNE, URI, filter_errors, start_with_document};

fn wait_for_single_error_range(client: &mut Client, uri: &str) -> Value {
    let diagnostics = client.wait_for_diagnostics(uri);
    let [error] = filter_errors(&diagnostics)[..] else { panic!("{diagnostics:?}") };
    error["range"].clone()
}

#[test]
fn did_change_applies_edit_burst_in_order() {
    let mut client = start_with_document("**kern\n*-\n");
    for line in 1..=500 {
        client.change_document(URI, make_range((line, 0), (line, 0)), "4\n");
        client.change_document(
            URI,
            make_range((line, 1), (line, 1)),
            if line == 400 { "" } else { "c" },
        );
    }
    assert_eq!(wait_for_single_error_range(&mut client, URI), make_range((400, 0), (400, 1)));
}

#[test]
fn positions_use_utf16_columns() {
    let mut client = start_with_document("**text\t**kern\n𝄞é\t4c\n*-\t*-\n");
    client.change_document(URI, make_range((1, 5), (1, 6)), "");
    assert_eq!(wait_for_single_error_range(&mut client, URI), make_range((1, 4), (1, 5)));
}

#[test]
fn lines_split_only_at_lsp_line_endings() {
    let mut client =
        start_with_document("!! a\u{85}b\u{c}c\u{b}d\u{2028}e\u{2029}f\r**kern\r\n4c\n*-\n");
    client.change_document(URI, make_range((2, 1), (2, 2)), "");
    assert_eq!(wait_for_single_error_range(&mut client, URI), make_range((2, 0), (2, 1)));
}

#[test]
fn did_change_past_line_end_preserves_line_ending() {
    let mut client = start_with_document("**kern\r\n4c\r\n4d\r\n*-\r\n");
    client.change_document(URI, make_range((1, 1), (1, 99)), "");
    client.change_document(URI, make_range((99, 0), (99, 0)), "!! The end");
    assert_eq!(wait_for_single_error_range(&mut client, URI), make_range((1, 0), (1, 1)));
}

#[test]
fn did_change_without_range_replaces_document() {
    let mut client = start_with_document(TUNE);
    client.change_document(URI, Value::Null, "**kern\n4\n*-\n");
    assert_eq!(wait_for_single_error_range(&mut client, URI), make_range((1, 0), (1, 1)));
}

#[test]
fn uris_are_opaque() {
    let mut client = Client::start_server();
    let uris = ["file:///c%3A/a%20b.krn", "file:///C:/a%20b.krn", "untitled:Untitled-1"];
    for (line, uri) in uris.iter().enumerate() {
        client.open_document(uri, &format!("**kern\n{}4\n*-\n", "4c\n".repeat(line)));
    }
    for (line, uri) in uris.iter().enumerate() {
        assert_eq!(wait_for_single_error_range(&mut client, uri)["start"]["line"], line + 1);
    }
}

#[test]
fn requests_accept_out_of_range_positions() {
    let max_index = u32::MAX as usize;
    for text in [DUET, "", "\n", "**kern", "𝄞"] {
        let mut client = start_with_document(text);
        for (line, character) in
            [(0, 0), (0, 1), (19, 10), (8, max_index), (32, 0), (max_index, max_index)]
        {
            let params = json!({
                "position": make_position(line, character),
                "positions": [make_position(line, character)],
                "range": make_range((line, character), (8, 1)),
                "context": {"diagnostics": [], "includeDeclaration": true, "triggerKind": 1},
                "firstLine": line,
                "lastLine": character,
            });
            for method in [
                "hover",
                "completion",
                "codeAction",
                "inlayHint",
                "documentHighlight",
                "references",
                "definition",
                "selectionRange",
                "semanticTokens/range",
                "kern/status",
                "kern/structure",
                "kern/overlay",
            ] {
                client.request_document(method, URI, params.clone());
            }
        }
    }
}
