//! Checks and editing features, through the protocol and the command line.

use std::fs;

use serde_json::{Value, json};

use crate::client::{Client, make_position, make_range};
use crate::command_line::{create_directory_with, run_cli};
use crate::{DUET, URI, as_array, make_full_range_params, request_actions, start_with_document};

#[test]
fn navigation_converts_between_text_and_musical_positions() {
    let mut client = start_with_document(DUET);
    let status =
        client.request_document("kern/status", URI, json!({"position": make_position(10, 2)}));
    assert_eq!(status, json!({"part": "Spine 2", "bar": "1", "beat": "2 1/2"}));
    let bar_position = client.request_document(
        "kern/findBar",
        URI,
        json!({"position": make_position(10, 2), "bar": "3"}),
    );
    assert_eq!(bar_position, make_position(19, 6));
    let params = json!({"place": {"line": 20, "field": 1, "member": 2}});
    assert_eq!(
        client.request_document("kern/findPlace", URI, params),
        make_range((19, 3), (19, 5))
    );
}

#[test]
fn transpose_returns_versioned_edits_or_error() {
    let mut client = start_with_document("**kern\n*k[]\n4e\n*-\n");
    let make_params = |interval| json!({"textDocument": {"uri": URI}, "range": make_range((0, 0), (0, 0)), "interval": interval});
    let edits = json!([
        {"range": make_range((1, 0), (1, 4)), "newText": "*k[f#c#]"},
        {"range": make_range((2, 0), (2, 2)), "newText": "4f#"},
    ]);
    assert_eq!(
        client.send_request("kern/transpose", make_params("+M2")),
        json!({"version": 1, "edits": edits})
    );
    assert_eq!(
        client.try_request("kern/transpose", make_params("up")).unwrap_err()["code"],
        -32803
    );
}

#[test]
fn semantic_tokens_are_relative_and_in_utf16() {
    let mut client = start_with_document("**text\t**kern\n𝄞\t4c\n*-\t*-\n");
    let tokens = client.request_document(
        "semanticTokens/range",
        URI,
        json!({"range": make_range((1, 0), (2, 0))}),
    );
    assert_eq!(tokens["data"], json!([1, 0, 2, 2, 0, 0, 3, 1, 7, 0, 0, 1, 1, 8, 0]));
    assert_eq!(
        client.request_document("semanticTokens/full", URI, json!({})),
        client.request_document("semanticTokens/range", URI, make_full_range_params())
    );
}

#[test]
fn quick_fix_references_diagnostic_and_formatting_repairs_separators() {
    let mut client = Client::start_server();
    client.open_document(URI, "**kern\n1.5g \n*-\n");
    let diagnostics = client.wait_for_diagnostics(URI);
    let fixes = request_actions(&mut client, make_range((1, 0), (1, 0)), json!(["quickfix"]));
    assert_eq!(fixes[0]["title"], "Change to 3%2g");
    assert!(diagnostics.contains(&fixes[0]["diagnostics"][0]));
    let options = json!({"options": {"tabSize": 4, "insertSpaces": true}});
    let edits: Value = client.request_document("formatting", URI, options);
    assert_eq!(as_array(&edits), [json!({"range": make_range((1, 4), (1, 5)), "newText": ""})]);
}

#[test]
fn check_prints_excerpt_and_applies_options() {
    let directory = create_directory_with(&[("a.krn", b"**kern\t**kern\n4C\t[4e\n*-\t*-\n")]);
    let run_check =
        |options: &str| run_cli(directory.path(), &format!("check a.krn{options}"), b"");
    let expected =
        "a.krn:2:2: warning: This tie reaches no note of the same pitch with _ or ]. [hanging-tie]
  |
2 | 4C    [4e
  |       ^
";
    assert_eq!(run_check("").stdout, expected);
    let options = [
        "",
        " --strict",
        " --set hanging-tie=error",
        " --strict --set hanging-tie=off",
        " --set tie=off",
    ];
    assert_eq!(options.map(|options| run_check(options).code), [0, 1, 1, 0, 2]);
}

#[test]
fn format_and_fix_write_only_on_request_and_preserve_encoding() {
    let unformatted: &[u8] = b"!! Gr\xfc\xdfe \xc3\x81\r\n**kern \r\n\r\n4c.\r\n*-\r\n";
    let with_bom: &[u8] = b"\xef\xbb\xbf!! \xfc\n**kern \n*-\n";
    let directory = create_directory_with(&[("a.krn", unformatted), ("marked.krn", with_bom)]);
    let run_and_read = |arguments, name| {
        let code = run_cli(directory.path(), arguments, b"").code;
        (code, fs::read(directory.path().join(name)).unwrap())
    };
    assert_eq!(run_and_read("format --check a.krn", "a.krn"), (1, unformatted.into()));
    assert_eq!(run_and_read("format .", "a.krn"), (2, unformatted.into()));
    assert_eq!(run_and_read("format --write marked.krn", "marked.krn"), (1, with_bom.into()));
    let make_formatted =
        |note: &[u8]| [b"!! Gr\xfc\xdfe \xc3\x81\r\n**kern\r\n", note, b"\r\n*-\r\n"].concat();
    assert_eq!(run_and_read("format --write a.krn", "a.krn"), (0, make_formatted(b"4c.")));
    assert_eq!(run_and_read("check --fix a.krn", "a.krn"), (0, make_formatted(b"4.c")));
    assert_eq!(run_cli(directory.path(), "format -", b"**kern \n*-\n").stdout, "**kern\n*-\n");
}
