//! Syntax diagnostics precede those of the models, which are carried over until they are recomputed.
//!
//! The models take far longer on the generated pieces than the server's grace period.

use serde_json::{Value, json};

use crate::cancellation::generate_pieces;
use crate::client::{Client, make_range};
use crate::settings::{make_zero_threshold_settings, push_settings};
use crate::{URI, filter_errors};

/// Starts a server that gives each note a surprisal diagnostic, and opens `text`.
fn start_with_zero_threshold(text: &str) -> Client {
    let mut client = Client::start_with_params(
        json!({"capabilities": {}, "initializationOptions": make_zero_threshold_settings()}),
    );
    client.open_document(URI, text);
    client
}

fn list_surprisal_lines(diagnostics: &[Value]) -> Vec<u64> {
    let diagnostics = diagnostics.iter().filter(|diagnostic| diagnostic["code"] == "surprisal");
    diagnostics.map(|diagnostic| diagnostic["range"]["start"]["line"].as_u64().unwrap()).collect()
}

#[test]
fn syntax_tier_is_published_before_model_tier() {
    let mut client =
        start_with_zero_threshold(&format!("{}**kern\n4\n*-\n", generate_pieces(5, "")));
    let [first, last] = &client.wait_for_publications(URI)[..] else {
        panic!("expected two publications")
    };
    assert_eq!((filter_errors(first).len(), list_surprisal_lines(first).len()), (1, 0));
    assert_eq!((filter_errors(last), last.len()), (filter_errors(first), 500));
}

#[test]
fn first_publication_carries_over_model_diagnostics_of_unedited_notes() {
    let mut client = start_with_zero_threshold("**kern\n4c\n4d\n4e\n4f\n*-\n");
    assert_eq!(list_surprisal_lines(&client.wait_for_diagnostics(URI)), [1, 2, 3, 4]);
    let pieces = generate_pieces(5, "");
    client.change_document(URI, make_range((6, 0), (6, 0)), &pieces);
    client.change_document(URI, make_range((3, 0), (3, 0)), "!!\n");
    client.change_document(URI, make_range((2, 1), (2, 1)), ".");
    assert_eq!(list_surprisal_lines(&client.peek_first_diagnostics(URI)), [1, 4, 5]);

    let mut fresh_client =
        start_with_zero_threshold(&format!("**kern\n4c\n4.d\n!!\n4e\n4f\n*-\n{pieces}"));
    assert_eq!(client.wait_for_diagnostics(URI), fresh_client.wait_for_diagnostics(URI));
}

#[test]
fn unchanged_model_tier_is_not_published_again() {
    let mut client = start_with_zero_threshold(&generate_pieces(5, ""));
    let diagnostics = client.wait_for_diagnostics(URI);
    // New settings start a new cache, so the models run again.
    let mut settings = make_zero_threshold_settings();
    settings["variants"] = json!({"count": 2});
    push_settings(&mut client, settings);
    assert_eq!(client.wait_for_publications(URI), [diagnostics]);
}
