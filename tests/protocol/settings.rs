//! Settings from initialization options, pushes and pulls take effect immediately.

use serde_json::{Value, json};

use crate::client::Client;
use crate::{TUNE, URI, as_array, filter_errors, make_full_range_params, start_with_document};

pub fn make_zero_threshold_settings() -> Value {
    json!({"surprisal": {"diagnostics": "threshold", "threshold": 0}})
}

pub fn push_settings(client: &mut Client, settings: Value) {
    client.send_notification(
        "workspace/didChangeConfiguration",
        json!({"settings": {"kernLsp": settings}}),
    );
}

#[test]
fn initialization_options_are_applied() {
    let mut client = Client::start_with_params(
        json!({"capabilities": {}, "initializationOptions": make_zero_threshold_settings()}),
    );
    client.open_document(URI, TUNE);
    assert!(client.wait_for_diagnostics(URI).len() > 50);
}

#[test]
fn pushed_settings_apply_to_open_documents() {
    let mut client = start_with_document(TUNE);
    let hint_count =
        as_array(&client.request_document("inlayHint", URI, make_full_range_params())).len();
    push_settings(&mut client, json!({"surprisal": {"hints": true}}));
    client.wait_for_notification("workspace/inlayHint/refresh");
    assert!(
        as_array(&client.request_document("inlayHint", URI, make_full_range_params())).len()
            > hint_count + 50
    );
}

#[test]
fn settings_are_pulled_on_change_notification() {
    let mut client = start_with_document(TUNE);
    client.settings = make_zero_threshold_settings();
    client.send_notification("workspace/didChangeConfiguration", json!({"settings": null}));
    assert!(client.wait_for_diagnostics(URI).len() > 50);
}

#[test]
fn diagnostic_limit_prioritizes_errors() {
    let mut client = Client::start_server();
    push_settings(&mut client, make_zero_threshold_settings());
    client.open_document(URI, &format!("{}**kern\n4\n*-\n", TUNE.repeat(8)));
    let diagnostics = client.wait_for_diagnostics(URI);
    assert_eq!((diagnostics.len(), filter_errors(&diagnostics).len()), (500, 1));
}

#[test]
fn invalid_settings_are_reported_and_valid_ones_applied() {
    let mut client = start_with_document(TUNE);
    let mut settings = make_zero_threshold_settings();
    settings["surprisal"]["model"] = "missing.model".into();
    settings["variants"] = json!({"count": "many"});
    push_settings(&mut client, settings);
    let message = client.wait_for_notification("window/showMessage")["message"].to_string();
    assert!(message.contains("missing.model") && message.contains("variants.count"), "{message}");
    assert!(client.wait_for_diagnostics(URI).len() > 50);
}

#[test]
fn settings_accept_any_mix_of_dotted_and_nested_keys() {
    for settings in [
        json!({"kernLsp": {"surprisal.diagnostics": "threshold", "surprisal.threshold": 0}}),
        json!({"kernLsp.surprisal": {"diagnostics": "threshold", "threshold": 0}}),
        json!({"kernLsp.surprisal.threshold": 0, "kernLsp": {"surprisal": {"diagnostics": "threshold"}}}),
        json!({"kernLsp.surprisal": {"threshold": 0}, "kernLsp": {"surprisal": {"diagnostics": "threshold"}}}),
        json!({"kernLsp.surprisal": null, "kernLsp": make_zero_threshold_settings()}),
    ] {
        let mut client = Client::start_server();
        client.send_notification("workspace/didChangeConfiguration", json!({"settings": settings}));
        client.open_document(URI, TUNE);
        assert!(client.wait_for_diagnostics(URI).len() > 50, "{settings}");
    }
}
