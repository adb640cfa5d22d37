//! `kern/variants` and `kern-lsp vary`.

use std::fs;

use serde_json::{Value, json};
use tower_lsp::lsp_types::Url;

use crate::buffer::Buffer;
use crate::client::make_range;
use crate::command_line::{create_directory_with, run_cli};
use crate::{TUNE, URI, as_array, filter_errors, start_with_document};

const OTHER_TUNE: &str = test_fixtures::examples::ODE_TO_JOY;

#[test]
fn variant_placements_are_valid_and_replace_matches_text() {
    let text = format!("!! 𝄞\n{TUNE}").replace('\n', "\r\n");
    let mut client = start_with_document(&text);
    let response = client.request_document(
        "kern/variants",
        URI,
        json!({"range": make_range((0, 0), (0, 0)), "count": 2}),
    );
    assert_eq!((&response["version"], as_array(&response["variants"]).len()), (&json!(1), 2));
    let variant = &response["variants"][0];
    let lines: Vec<&str> = variant["text"].as_str().unwrap().lines().collect();
    for location in as_array(&variant["changed"]) {
        assert!(
            lines[location["line"].as_u64().unwrap() as usize - 1].starts_with(['2', '4', '8'])
        );
    }
    for placement in ["replace", "beside", "after"] {
        let edits = &variant["edits"][placement];
        let edited = Buffer::new(&text).apply_edit(&json!({"documentChanges": [{"edits": edits}]}));
        assert_eq!(variant["text"] == edited.as_str(), placement == "replace");
        client.change_document(URI, Value::Null, &edited);
        assert!(filter_errors(&client.wait_for_diagnostics(URI)).is_empty(), "{edited}");
    }
}

#[test]
fn composed_and_inter_opus_variants_read_other_files_and_report_progress() {
    let directory = create_directory_with(&[("ode.krn", OTHER_TUNE.as_bytes())]);
    let root = Url::from_directory_path(directory.path()).unwrap();
    let mut client = start_with_document(TUNE);
    let composed_params =
        json!({"kind": "composed", "schema": "ode$0 $0", "files": [root.join("ode.krn").unwrap()]});
    let inter_opus_params = json!({"kind": "interOpus", "folder": root, "workDoneToken": "chain"});
    for params in [composed_params, inter_opus_params] {
        assert!(
            !as_array(&client.request_document("kern/variants", URI, params)["variants"])
                .is_empty()
        );
    }
    assert_eq!(client.wait_for_notification("$/progress")["token"], "chain");
}

#[test]
fn variants_fails_with_advice_for_tune_without_choices() {
    let mut client = start_with_document("**kern\n4c\n4d\n*-\n");
    let error =
        client.try_request("kern/variants", json!({"textDocument": {"uri": URI}})).unwrap_err();
    assert_eq!(error["code"], -32803);
    assert!(error["message"].as_str().unwrap().contains("Try"));
}

#[test]
fn vary_preserves_comment_bytes_in_any_encoding() {
    for comment in [&b"!! Gr\xfc\xdfe\n"[..], "!! Grüße 𝄞\n".as_bytes()] {
        let directory = create_directory_with(&[("a.krn", &[comment, TUNE.as_bytes()].concat())]);
        assert_eq!(run_cli(directory.path(), "vary a.krn --count 2 --out out", b"").code, 0);
        assert!(fs::read(directory.path().join("out/a-2.krn")).unwrap().starts_with(comment));
    }
}

#[test]
fn vary_counts_and_lists_raw_derivations() {
    let tune = test_fixtures::build_piece("4c 4d 4e 4c 4f 4e 4c 4g 4e");
    let directory = create_directory_with(&[("a.krn", tune.as_bytes())]);
    let derivations = run_cli(directory.path(), "vary a.krn --enumerate", b"").stdout;
    assert!(derivations.lines().any(|line| line == "4c 4g 4e 4c 4d 4e 4c 4f 4e"));
    assert_eq!(derivations.lines().count(), 27);
    assert_eq!(run_cli(directory.path(), "vary a.krn --total", b"").stdout, "27\n");
}

#[test]
fn vary_distinguishes_usage_error_from_tune_without_choices() {
    let directory =
        create_directory_with(&[("a.krn", TUNE.as_bytes()), ("short.krn", b"**kern\n4c\n*-\n")]);
    let get_exit_code =
        |arguments: &str| run_cli(directory.path(), &format!("vary {arguments}"), b"").code;
    let invalid_arguments = [
        "none.krn",
        ".",
        "a.krn --stray 2",
        "a.krn --count 0",
        "a.krn --lines 9999",
        "a.krn --voice 9",
    ];
    assert_eq!(invalid_arguments.map(get_exit_code), [2; 6]);
    assert_eq!(get_exit_code("short.krn"), 1);
}
