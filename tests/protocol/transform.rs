//! `kern-lsp transform`, `kern/constructs`, and navigation between repeats.

use serde_json::{Value, json};
use tower_lsp::lsp_types::Url;

use crate::client::make_position;
use crate::command_line::{create_directory_with, run_cli};
use crate::{DUET, TUNE, URI, as_array, make_full_range_params, start_with_document};

/// The paper's first example. Its symbols are tab-separated, because `run_cli` splits arguments at spaces.
const EXAMPLE_1_ARGUMENTS: &str = "--symbols b\tc\td\tb\te\td\tb\tf\td\tb\tg\td --alphabet 8";

fn run_transform(arguments: &str) -> (i32, String) {
    let directory =
        create_directory_with(&[("tune.krn", TUNE.as_bytes()), ("duet.krn", DUET.as_bytes())]);
    let output = run_cli(directory.path(), &format!("transform {arguments}"), b"");
    (output.code, output.stdout + &output.stderr)
}

fn run_transform_json(arguments: &str) -> Vec<Value> {
    let (code, output) = run_transform(&format!("{arguments} --format json"));
    assert_eq!(code, 0, "{output}");
    output.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn transform_symbols_matches_paper_levels() {
    let report = &run_transform_json(EXAMPLE_1_ARGUMENTS)[0];
    let expected_level = json!({
        "sequence": ["$0", "$0", "$0", "$0"],
        "constructs": {"$0": [["b"], ["c", "e", "f", "g"], ["d"]]},
        "loss": 8.0, "cost": 7, "mean_information": 4.0, "search": "exact",
    });
    assert_eq!((&report["levels"][0], &report["derivations"]), (&expected_level, &json!("256")));
    assert_eq!(
        as_array(
            &run_transform_json(&format!("{EXAMPLE_1_ARGUMENTS} --min-saving 5"))[0]["levels"]
        )
        .len(),
        1
    );
    let (_, text) = run_transform(&format!("{EXAMPLE_1_ARGUMENTS} --list 1"));
    assert!(text.contains("Level 3: 9.33 bits per symbol (loss 0.00, cost 3, exact search)"));
    assert!(text.ends_with("Derivations: 256\n  b c d b c d b c d b c d\n"), "{text}");
}

#[test]
fn transform_reports_each_voice_or_one_chain() {
    let reports = run_transform_json(". --by rhythm");
    assert_eq!(reports.len(), 3);
    assert_eq!(reports[2]["search"], "heuristic");
    let get_length = |report: &Value| report["length"].as_u64().unwrap();
    assert_eq!(
        get_length(&run_transform_json(". --chain")[0]),
        reports.iter().map(get_length).sum::<u64>()
    );
    assert_eq!(run_transform_json("duet.krn --voice top").len(), 1);
}

#[test]
fn transform_rejects_usage_errors_and_missing_voice() {
    let invalid_arguments =
        ["--symbols $0", "--symbols a tune.krn", "tune.krn --by colour", ". --min-gain NaN"];
    assert_eq!(invalid_arguments.map(|arguments| run_transform(arguments).0), [2; 4]);
    assert_eq!(
        run_transform("tune.krn --voice 2"),
        (1, "error: tune.krn: no such voice\n".to_owned())
    );
}

#[test]
fn constructs_reads_open_documents_and_disk_files() {
    let directory = create_directory_with(&[("my duet.krn", DUET.as_bytes())]);
    let make_uri = |name| Url::from_file_path(directory.path().join(name)).unwrap();
    let mut client = start_with_document(TUNE);
    let constructs =
        client.send_request("kern/constructs", json!({"files": [URI, make_uri("my duet.krn")]}));
    assert_eq!((&constructs[0]["name"], &constructs[0]["file"]), (&json!("tune$0"), &json!(URI)));
    assert!(as_array(&constructs).iter().any(|construct| construct["name"] == "my_duet:2$0"));
    let result = client.try_request("kern/constructs", json!({"files": [make_uri("gone.krn")]}));
    assert!(result.unwrap_err()["message"].as_str().unwrap().contains("gone.krn cannot be read"));
}

#[test]
fn definition_of_repeat_is_first_occurrence() {
    let mut client = start_with_document(TUNE);
    let hints = client.request_document("inlayHint", URI, make_full_range_params());
    let hint = as_array(&hints).iter().find(|hint| hint["label"] == " · repeats bars 1–8").unwrap();
    let params =
        json!({"position": make_position(hint["position"]["line"].as_u64().unwrap() as usize, 0)});
    let first_note_line = TUNE.lines().position(|line| line == "4d").unwrap();
    let definition = client.request_document("definition", URI, params.clone());
    assert_eq!(definition["range"]["start"], make_position(first_note_line, 0));
    assert_eq!(as_array(&client.request_document("documentHighlight", URI, params)).len(), 3 * 28);
}
