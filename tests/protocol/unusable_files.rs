//! `fit` and `compare` report each file whose notes they skip.

use std::fs::{self, File};

use serde_json::{Value, json};
use tempfile::TempDir;
use tower_lsp::lsp_types::Url;

use crate::as_array;
use crate::client::Client;
use crate::command_line::{create_directory_with, run_cli};

/// The name, kind and part of the cause of each file's issue.
const EXPECTED_ISSUES: [(&str, &str, &str); 4] = [
    ("broken.krn", "hasErrors", "error on line 3"),
    ("huge.krn", "unreadable", "larger than the limit"),
    ("page.krn", "noNotes", "no **kern notes"),
    ("rests.krn", "noNotes", "no **kern notes"),
];

fn create_corpus() -> TempDir {
    let directory = create_directory_with(&[
        ("broken.krn", b"**kern\n4c\n4\n4e\n*-\n"),
        ("page.krn", b"<html>\n"),
        ("rests.krn", b"**kern\n4r\n*-\n"),
        ("valid.krn", b"**kern\t**kern\n{4c\t4e\n4d}\t4f\n*-\t*-\n"),
    ]);
    // Permissions do not make a file unreadable for root; its size does.
    let huge_file = File::create(directory.path().join("huge.krn")).unwrap();
    huge_file.set_len(humdrum::limits::MAX_BYTES as u64 + 1).unwrap();
    directory
}

fn request_fit(directory: &TempDir) -> Result<Value, Value> {
    let root = Url::from_directory_path(directory.path()).unwrap();
    let params = json!({"folder": root, "out": root.join("out.model").unwrap(), "model": "i1gram"});
    Client::start_server().try_request("kern/fit", params)
}

fn assert_issues(issues: &Value, expected: &[(&str, &str, &str)]) {
    assert_eq!(as_array(issues).len(), expected.len(), "{issues}");
    for (issue, (name, kind, cause)) in as_array(issues).iter().zip(expected) {
        assert!(issue["uri"].as_str().unwrap().ends_with(name), "{issue}");
        assert!(issue["kind"] == *kind && issue["cause"].to_string().contains(cause), "{issue}");
    }
}

fn has_line(stderr: &str, name: &str, cause: &str) -> bool {
    stderr.lines().any(|line| line.contains(name) && line.contains(cause))
}

#[test]
fn kern_fit_lists_unusable_files_and_uses_the_others() {
    let result = request_fit(&create_corpus()).unwrap();
    assert_eq!(result["melodies"], 3);
    assert_issues(&result["fileIssues"], &EXPECTED_ISSUES);
}

#[test]
fn kern_fit_lists_unusable_files_when_it_fails() {
    let directory = create_corpus();
    for name in ["broken.krn", "valid.krn"] {
        fs::remove_file(directory.path().join(name)).unwrap();
    }
    assert_issues(
        &request_fit(&directory).unwrap_err()["data"]["fileIssues"],
        &EXPECTED_ISSUES[1..],
    );
}

#[test]
fn fit_and_compare_report_unusable_files_on_stderr() {
    let directory = create_corpus();
    for command in ["fit . --model i1gram --out out.model", "compare ."] {
        let output = run_cli(directory.path(), command, b"");
        for (name, _, cause) in EXPECTED_ISSUES {
            assert!(has_line(&output.stderr, name, cause), "{command}: {}", output.stderr);
        }
        assert!(output.stdout.contains("3 melodies") && !output.stderr.contains("valid.krn"));
        assert_eq!(output.code, 1);
    }
}

#[test]
fn fit_reports_files_without_voice_or_phrase_marks() {
    let directory = create_corpus();
    for (options, cause) in
        [("--model i1gram --voice 2", "no such voice"), ("--model phrases", "no phrases marked")]
    {
        let command = format!("fit broken.krn valid.krn {options} --out out.model --force");
        let output = run_cli(directory.path(), &command, b"");
        assert!(has_line(&output.stderr, "broken.krn", cause), "{}", output.stderr);
        assert!(output.code == 0 && !output.stderr.contains("valid.krn"), "{}", output.stderr);
    }
}
