//! Sends the example requests of `docs/protocol.md`. `cargo xtask codegen` rewrites their responses.

use expect_test::expect_file;
use serde_json::{Value, json};

use crate::start_with_document;

const DOCS: &str = include_str!("../../docs/protocol.md");
const MAX_LINE_LENGTH: usize = 120;
/// A longer array shows only its first `ELIDED_ARRAY_LENGTH` items and a count of the others.
const MAX_ARRAY_LENGTH: usize = 8;
const ELIDED_ARRAY_LENGTH: usize = 2;

#[test]
fn protocol_examples_are_up_to_date() {
    let (_, score) = DOCS.split_once("```humdrum\n").unwrap();
    let mut client = start_with_document(score.split_once("```").unwrap().0);
    let (mut docs, mut request_count, mut is_in_response) = (String::new(), 0, false);
    for line in DOCS.lines() {
        if let Some(request) = line.strip_prefix("--> ") {
            let (method, params) = request.split_once(' ').unwrap();
            let response = client.try_request(method, serde_json::from_str(params).unwrap());
            let response = response.unwrap_or_else(|error| json!({"error": error}));
            docs += &format!("{line}\n<-- {}\n", format_json(&response, 4, 4));
            (request_count, is_in_response) = (request_count + 1, true);
        } else if !is_in_response || line == "```" {
            docs += &format!("{line}\n");
            is_in_response = false;
        }
    }
    assert!(request_count >= 9 && !DOCS.contains("```json"));
    expect_file![concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/protocol.md")].assert_eq(&docs);
}

/// Puts `value` on one line if it fits from `column`, or else each of its items on a line of its own.
fn format_json(value: &Value, indent: usize, column: usize) -> String {
    let format_item = |key: String, item| {
        let text = format_json(item, indent + 2, indent + 2 + key.len());
        key + &text
    };
    let (open, mut items, close): (_, Vec<_>, _) = match value {
        Value::Array(items) => {
            ('[', items.iter().map(|item| format_item(String::new(), item)).collect(), ']')
        }
        Value::Object(entries) => (
            '{',
            entries.iter().map(|(key, item)| format_item(format!("{key:?}: "), item)).collect(),
            '}',
        ),
        Value::Number(number) if number.is_f64() => {
            return format!("{:.2}", number.as_f64().unwrap());
        }
        _ => return value.to_string(),
    };
    if value.is_array() && items.len() > MAX_ARRAY_LENGTH {
        let elided_count = items.drain(ELIDED_ARRAY_LENGTH..).len();
        items.push(format!("… {elided_count} more"));
    }
    let one_line = format!("{open}{}{close}", items.join(", "));
    if !one_line.contains('\n') && column + one_line.len() <= MAX_LINE_LENGTH {
        return one_line;
    }
    let line_break = format!("\n{}", " ".repeat(indent));
    format!("{open}{line_break}  {}{line_break}{close}", items.join(&format!(",{line_break}  ")))
}
