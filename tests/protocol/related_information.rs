//! The related locations of a diagnostic, in the protocol and in the output of `check`.

use std::path::Path;

use expect_test::expect;
use serde_json::{Value, json};

use crate::client::{Client, make_range};
use crate::command_line::run_cli;
use crate::{URI, request_actions};

fn wait_for_diagnostic(client: &mut Client, code: &str) -> Value {
    let mut diagnostics = client.wait_for_diagnostics(URI).into_iter();
    diagnostics.find(|diagnostic| diagnostic["code"] == code).expect(code)
}

#[test]
fn related_information_of_cached_chunk_shifts_with_edit() {
    let bars: String = (1..200).map(|number| format!("={number}\t={number}\n1r\t1r\n")).collect();
    let mut client = Client::start_server();
    client.open_document(URI, &format!("**kern\t**kern\n{bars}=200\t=7\n1r\t1r\n*-\t*-\n"));
    for line in [399, 400] {
        let diagnostic = wait_for_diagnostic(&mut client, "barlines-differ");
        let location = json!({"uri": URI, "range": make_range((line, 0), (line, 4))});
        assert_eq!(
            diagnostic["relatedInformation"],
            json!([{"location": location, "message": "This barline is =200."}])
        );
        let actions =
            request_actions(&mut client, diagnostic["range"].clone(), json!(["quickfix"]));
        assert_eq!(actions[0]["diagnostics"], json!([diagnostic]));
        client.change_document(URI, make_range((1, 0), (1, 0)), "!!\n");
    }
}

#[test]
fn related_information_requires_client_capability() {
    let mut client = Client::start_with_params(json!({"capabilities": {}}));
    client.open_document(URI, "**kern\n[4c\n4d\n4c]\n*-\n");
    assert_eq!(wait_for_diagnostic(&mut client, "interrupted-tie").get("relatedInformation"), None);
}

#[test]
fn check_prints_related_locations() {
    let text =
        "**kern\t**kern\n*M3/4\t*M3/4\n*k[]\t*k[]\n=1\t=2\n[4c\t2.e\n4d\t.\n4c]\t.\n*-\t*-\n";
    expect![[r#"
        -:4:2: warning: This barline differs from the =1 in spine 1. [barlines-differ]
          |
        4 | =1    =2
          |       ^^
          |
          |
        4 | =1    =2
          | -- This barline is =1.
        -:5:1: information: This tie passes over a quarter note before it goes on at line 7. [interrupted-tie]
          |
        5 | [4c    2.e
          | ^
          |
          |
        7 | 4c]    .
          |   - The tie goes on here.
    "#]].assert_eq(&run_cli(Path::new("."), "check -", text.as_bytes()).stdout);
}
