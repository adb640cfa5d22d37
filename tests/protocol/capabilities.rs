//! A client receives only what its capabilities allow.

use serde_json::{Value, json};

use crate::buffer::Buffer;
use crate::client::{Client, make_range};
use crate::{TUNE, URI, as_array, request_actions, start_with_document};

/// Has one quick fix, on line 1.
const MISORDERED_NOTE: &str = "**kern\n4c.\n*-\n";

fn start_client(supports_literals: bool, supports_apply_edit: bool, text: &str) -> Client {
    let literal_support = supports_literals.then(|| json!({"codeActionKind": {"valueSet": []}}));
    let mut client = Client::start_with_params(json!({"capabilities": {
        "workspace": {"applyEdit": supports_apply_edit},
        "textDocument": {"codeAction": {"codeActionLiteralSupport": literal_support}},
    }}));
    client.open_document(URI, text);
    client
}

fn list_line_actions(client: &mut Client, line: usize, only: Value) -> Vec<Value> {
    request_actions(client, make_range((line, 0), (line, 0)), only)
}

fn list_variant_actions(client: &mut Client) -> Vec<Value> {
    list_line_actions(client, 20, json!(["refactor.rewrite.variant.phrase"]))
}

fn execute_command(client: &mut Client, command: Value, text: &str) -> String {
    client.send_request("workspace/executeCommand", command);
    Buffer::new(text).apply_edit(&client.wait_for_notification("workspace/applyEdit")["edit"])
}

#[test]
fn document_symbol_is_flat_without_hierarchy_support() {
    let text = "!!!OTL: One\n**kern\n=1\n4c\n*-\n!!!OTL: Two\n**kern\n=1\n4d\n*-\n";
    let nested = start_with_document(text).request_document("documentSymbol", URI, json!({}));
    let flat = start_client(true, true, text).request_document("documentSymbol", URI, json!({}));
    let location = json!({"uri": URI, "range": nested[0]["children"][1]["children"][0]["range"]});
    let bar = json!({"name": "Bar 1", "kind": 16, "location": location, "containerName": "Bars"});
    assert_eq!(
        (&flat[0]["name"], &flat[3], &flat[4]["name"]),
        (&json!("One"), &bar, &json!("Two"))
    );
    assert!(as_array(&flat).iter().all(|symbol| symbol.get("children").is_none()));
}

#[test]
fn code_action_has_command_without_resolve_support() {
    let mut client = start_client(true, true, TUNE);
    let command = list_variant_actions(&mut client)[0]["command"].take();
    assert_ne!(execute_command(&mut client, command, TUNE), TUNE);
}

#[test]
fn code_action_returns_commands_without_literal_support() {
    let mut client = start_client(false, true, MISORDERED_NOTE);
    let commands = list_line_actions(&mut client, 1, Value::Null);
    assert!(
        commands.iter().all(|action| action["command"].is_string() && action.get("kind").is_none())
    );
    let fixed = execute_command(&mut client, commands[0].clone(), MISORDERED_NOTE);
    assert_eq!(fixed, "**kern\n4.c\n*-\n");

    let result = Client::spawn_server(&[]).send_request("initialize", json!({"capabilities": {}}));
    assert_eq!(result["capabilities"]["codeActionProvider"], true);
}

#[test]
fn code_action_inlines_edits_without_apply_edit_support() {
    let mut client = start_client(true, false, TUNE);
    let unfiltered = list_line_actions(&mut client, 20, Value::Null);
    assert!(!unfiltered.is_empty());
    assert!(
        unfiltered
            .iter()
            .all(|action| action["edit"].is_object() && action.get("command").is_none())
    );
    assert_ne!(Buffer::new(TUNE).apply_edit(&list_variant_actions(&mut client)[0]["edit"]), TUNE);

    let command = list_variant_actions(&mut start_client(true, true, TUNE))[0]["command"].take();
    assert_eq!(
        client.try_request("workspace/executeCommand", command).unwrap_err()["code"],
        -32803
    );
}

#[test]
fn code_action_is_empty_without_literal_or_apply_edit_support() {
    let mut client = start_client(false, false, MISORDERED_NOTE);
    assert_eq!(list_line_actions(&mut client, 1, Value::Null), [Value::Null; 0]);
}

#[test]
fn code_action_omits_unsupported_optional_fields() {
    let mut clients =
        [start_with_document(MISORDERED_NOTE), start_client(true, true, MISORDERED_NOTE)];
    let fields = clients.each_mut().map(|client| {
        let is_preferred =
            list_line_actions(client, 1, json!(["quickfix"]))[0]["isPreferred"].take();
        (is_preferred, list_line_actions(client, 0, json!(["refactor.rewrite.reduce"])).len())
    });
    assert_eq!(fields, [(json!(true), 1), (Value::Null, 0)]);
}
