//! Responses have a bounded size. The `memory` benchmark measures their peak memory use.

use serde_json::{Value, json};

use crate::{TUNE, URI, as_array, start_with_document};

#[test]
fn variants_truncates_response_to_64_mib() {
    // JSON escapes each quotation mark, so the second response is twice the size of its text.
    for filler in ["a", "\""] {
        let comment = format!("**kern\n!! {}\n", filler.repeat(2 << 20));
        let mut client = start_with_document(&format!(
            "{}{}",
            TUNE.replacen("**kern\n", &comment, 1),
            "!!\n".repeat(10_000)
        ));
        let result =
            client.request_document("kern/variants", URI, json!({"count": 40, "stray": 0.6}));
        let text_bytes = as_array(&result["variants"]).len() * json!(comment).to_string().len();
        assert!((48 << 20..=64 << 20).contains(&text_bytes), "{text_bytes}");
        assert_eq!(result["isTruncated"], true);
    }
}

#[test]
fn variants_omits_copying_edits_above_line_limit() {
    let mut client = start_with_document(&format!("{TUNE}{}", "!!\n".repeat(9000)));
    for (count, expected) in [(2, &["after", "beside", "replace"][..]), (40, &["replace"])] {
        let result =
            client.request_document("kern/variants", URI, json!({"count": count, "stray": 0.6}));
        let placements: Vec<_> =
            result["variants"][0]["edits"].as_object().unwrap().keys().collect();
        assert_eq!(placements, expected);
        assert_eq!(
            (as_array(&result["variants"]).len(), &result["isTruncated"]),
            (count, &json!(false))
        );
    }
}

#[test]
fn document_symbol_prunes_deepest_level_of_large_outline() {
    let piece = format!("**kern\n*>A\n{}*-\n", "=\n1r\n".repeat(500));
    let outline =
        start_with_document(&piece.repeat(101)).request_document("documentSymbol", URI, json!({}));
    assert_eq!(as_array(&outline).len(), 101);
    for piece in as_array(&outline) {
        let label = &piece["children"][0]["children"][0];
        assert_eq!((&label["name"], &label["children"]), (&json!("Label A"), &Value::Null));
    }
}

#[test]
fn formatting_merges_edits_by_line_in_large_score() {
    let format_line = |token: &str| format!("{}\n", [token; 12].join("\t\t"));
    let text = format_line("**kern") + &format_line("4r").repeat(998) + &format_line("*-");
    let options = json!({"options": {"tabSize": 8, "insertSpaces": false}});
    let edits = start_with_document(&text).request_document("formatting", URI, options);
    assert_eq!(as_array(&edits).len(), 1000);
    assert_eq!(edits[1]["newText"], ["\t"; 11].join("4r"));
}
