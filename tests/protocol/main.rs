//! End-to-end tests of the binary, over standard input and output.

mod buffer;
mod cancellation;
mod capabilities;
mod client;
mod command_line;
mod diagnostic_tiers;
mod disabled_actions;
mod documented_examples;
mod editing;
mod features;
mod form;
mod lifecycle;
mod logging;
mod malformed_messages;
mod models;
mod parsing_edge_cases;
mod proofreading;
mod random_edits;
mod related_information;
mod response_sizes;
mod server_log;
mod settings;
mod sound;
mod synchronisation;
mod transform;
mod unusable_files;
mod variants;

use serde_json::{Value, json};

use self::client::{Client, make_range};

const URI: &str = "file:///tune.krn";
const TUNE: &str = test_fixtures::examples::ASH_GROVE;
const DUET: &str = include_str!("duet.krn");

fn make_full_range_params() -> Value {
    json!({"range": make_range((0, 0), (1_000_000, 0))})
}

fn filter_errors(diagnostics: &[Value]) -> Vec<&Value> {
    diagnostics.iter().filter(|diagnostic| diagnostic["severity"] == 1).collect()
}

fn as_array(response: &Value) -> &[Value] {
    response.as_array().unwrap_or_else(|| panic!("expected a JSON array: {response}"))
}

/// Starts a server, opens `text` as `URI`, and consumes its diagnostics.
fn start_with_document(text: &str) -> Client {
    let mut client = Client::start_server();
    client.open_document(URI, text);
    client.wait_for_diagnostics(URI);
    client
}

fn request_actions(client: &mut Client, range: Value, only: Value) -> Vec<Value> {
    let params = json!({"range": range, "context": {"diagnostics": [], "only": only}});
    as_array(&client.request_document("codeAction", URI, params)).to_vec()
}
