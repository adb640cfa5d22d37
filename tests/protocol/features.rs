//! The main features, through the protocol.

use serde_json::{Value, json};

use crate::buffer::Buffer;
use crate::client::{Client, make_position, make_range};
use crate::{
    TUNE, URI, as_array, filter_errors, make_full_range_params, request_actions,
    start_with_document,
};

fn get_variant_action(client: &mut Client) -> Value {
    request_actions(client, make_range((20, 0), (20, 0)), json!(["refactor.rewrite.variant"]))
        .remove(0)
}

#[test]
fn inlay_hints_mark_phrases_and_follow_edits() {
    let mut client = start_with_document(TUNE);
    let get_lines = |hints: Value| -> Vec<u64> {
        as_array(&hints).iter().map(|hint| hint["position"]["line"].as_u64().unwrap()).collect()
    };
    let original_lines =
        get_lines(client.request_document("inlayHint", URI, make_full_range_params()));
    assert!(original_lines.len() >= 4);
    client.change_document(URI, make_range((0, 0), (0, 0)), "!! A comment\n");
    let expected_lines: Vec<_> = original_lines.iter().map(|line| line + 1).collect();
    assert_eq!(
        get_lines(client.request_document("inlayHint", URI, make_full_range_params())),
        expected_lines
    );
}

#[test]
fn diagnostics_report_bits_of_high_surprisal_note() {
    // A pitch finding would replace the surprisal diagnostic.
    let settings = json!({"surprisal": {"proofread": false}});
    let params = json!({"capabilities": {}, "initializationOptions": settings});
    let mut client = crate::client::Client::start_with_params(params);
    client.open_document(URI, TUNE);
    client.wait_for_diagnostics(URI);
    let line = TUNE
        .lines()
        .enumerate()
        .position(|(line, text)| line > 40 && text.starts_with('4'))
        .unwrap();
    client.change_document(URI, make_range((line, 0), (line, 99)), "4b-");
    let diagnostics = client.wait_for_diagnostics(URI);
    let mut line_diagnostics =
        diagnostics.iter().filter(|diagnostic| diagnostic["range"]["start"]["line"] == line);
    assert!(
        line_diagnostics.any(|diagnostic| diagnostic["message"].as_str().unwrap().contains("bits")),
        "{diagnostics:?}"
    );
}

#[test]
fn resolve_returns_versioned_edit_for_variant() {
    let mut client = start_with_document(TUNE);
    let action = get_variant_action(&mut client);
    let edit = client.send_request("codeAction/resolve", action)["edit"].take();
    assert_eq!(edit["documentChanges"][0]["textDocument"]["version"], 1);
    let variant_text = Buffer::new(TUNE).apply_edit(&edit);
    assert_ne!(variant_text, TUNE);
    client.change_document(URI, Value::Null, &variant_text);
    assert!(filter_errors(&client.wait_for_diagnostics(URI)).is_empty());
}

#[test]
fn resolve_rejects_stale_action() {
    let reopen = |client: &mut Client| {
        client.close_document(URI);
        client.open_document(URI, &format!("!!\n{TUNE}"));
    };
    let edit =
        |client: &mut Client| client.change_document(URI, make_range((0, 0), (0, 0)), "!!\n");
    for invalidate in [reopen, edit] {
        let mut client = start_with_document(TUNE);
        let action = get_variant_action(&mut client);
        invalidate(&mut client);
        assert_eq!(client.send_request("codeAction/resolve", action)["edit"], Value::Null);
        assert!(
            client.wait_for_notification("window/showMessage")["message"]
                .to_string()
                .contains("has changed")
        );
    }
}

#[test]
fn hover_escapes_markup_in_title() {
    let mut client = start_with_document("!!!OTL: <img src=x> [a](command:b)\n**kern\n4c\n*-\n");
    let hover = client.request_document("hover", URI, json!({"position": make_position(0, 4)}));
    let markdown = hover["contents"]["value"].as_str().unwrap();
    let outside_code: String = markdown.split('`').step_by(2).collect();
    assert!(!outside_code.replace("\\<", "").replace("\\[", "").contains(['<', '[']), "{markdown}");
}

#[test]
fn fit_reports_progress_and_writes_usable_model() {
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("tune.krn"), TUNE).unwrap();
    let root = tower_lsp::lsp_types::Url::from_directory_path(directory.path()).unwrap();
    let mut client = Client::start_with_params(json!({"capabilities": {}, "rootUri": root}));
    let output_uri = root.join("own.model").unwrap();
    let params =
        json!({"folder": root, "out": output_uri, "model": "i1gram", "workDoneToken": "fit"});
    assert_eq!(client.send_request("kern/fit", params.clone())["melodies"], 1);
    assert_eq!(client.wait_for_notification("$/progress")["value"]["kind"], "begin");
    assert_eq!(client.try_request("kern/fit", params).unwrap_err()["code"], -32803);
    let settings = json!({"surprisal": {"model": "own.model"}});
    client.send_notification("workspace/didChangeConfiguration", json!({"settings": settings}));
    client.open_document(URI, TUNE);
    assert_eq!(
        client.request_document("kern/overlay", URI, json!({"firstLine": 1, "lastLine": 30}))["model"],
        "i1gram"
    );
}
