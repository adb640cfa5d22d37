//! Sections and phrases on the command line, and the statements of a repeat over the protocol.

use serde_json::json;
use test_fixtures::examples::build_ternary_duet;

use crate::command_line::{capture_stdout, create_directory_with, run_cli};
use crate::{TUNE, URI, as_array, start_with_document};

/// The `columns` of each row of `level` in the TSV of `form`, joined by `:` and then by spaces.
fn select_cells(table: &str, level: &str, columns: &[usize]) -> String {
    let rows =
        table.lines().map(|row| Vec::from_iter(row.split('\t'))).filter(|cells| cells[2] == level);
    Vec::from_iter(
        rows.map(|cells| Vec::from_iter(columns.iter().map(|&column| cells[column])).join(":")),
    )
    .join(" ")
}

#[test]
fn form_lists_both_levels_of_song() {
    let table = capture_stdout("form - --format tsv", TUNE);
    assert_eq!(
        select_cells(&table, "section", &[1, 3, 4, 5, 7]),
        "1:10:0:A:1 1:46:8:A:1 1:82:16:B:5 1:120:24:A:1"
    );
    assert!(select_cells(&table, "phrase", &[5]).starts_with("a b b′ c a b b′ c d"), "{table}");
}

#[test]
fn form_lists_sections_of_score_once() {
    let table = capture_stdout("form - --format tsv --voice Bass", build_ternary_duet());
    assert_eq!(select_cells(&table, "section", &[1, 4, 5]), ":1:A :5:B :9:A′");
    assert!(select_cells(&table, "phrase", &[1]).split(' ').all(|voice| voice == "1"), "{table}");
}

#[test]
fn sections_start_phrases_of_rule_based_predictor() {
    let table =
        capture_stdout("form - --format tsv --phrases predict-3 --voice top", build_ternary_duet());
    let phrase_lines = select_cells(&table, "phrase", &[3]);
    for line in select_cells(&table, "section", &[3]).split(' ') {
        assert!(phrase_lines.split(' ').any(|phrase_line| phrase_line == line), "{table}");
    }
}

#[test]
fn fitted_section_model_follows_its_braces() {
    // A section begins with each upbeat to bar 1, 5, 9 and so on.
    let phrase_lines = select_cells(&capture_stdout("form - --format tsv", TUNE), "phrase", &[3]);
    let start_lines = Vec::from_iter(phrase_lines.split(' ').step_by(2));
    let mark_line = |(number, line): (usize, &str)| {
        format!(
            "{}{line}\n",
            if start_lines.contains(&number.to_string().as_str()) { "{" } else { "" }
        )
    };
    let marked = String::from_iter((1..).zip(TUNE.lines()).map(mark_line));
    let directory =
        create_directory_with(&[("a.krn", marked.as_bytes()), ("plain.krn", TUNE.as_bytes())]);
    let run_command = |arguments: &str| run_cli(directory.path(), arguments, b"");
    assert_eq!(run_command("fit a.krn --model sections --out a.model").code, 0);
    let table = run_command("form plain.krn --sections a.model --format tsv").stdout;
    assert_eq!(select_cells(&table, "section", &[3]), start_lines.join(" "));
    let metrics = run_command("evaluate a.krn --model a.model --format tsv").stdout;
    assert!(metrics.contains("sections\ta.model\t\t1.000\t1.000\t1.000"), "{metrics}");

    let unmarked = run_command("fit plain.krn --model sections --out b.model");
    assert!(
        unmarked.code == 1 && unmarked.stderr.contains("marked with { }"),
        "{}",
        unmarked.stderr
    );
    assert_eq!(run_command("form plain.krn --phrases a.model").code, 2);
}

#[test]
fn references_list_both_of_two_statements_without_declaration() {
    let mut client = start_with_document(&build_ternary_duet());
    let params =
        json!({"position": {"line": 4, "character": 0}, "context": {"includeDeclaration": false}});
    let locations = client.request_document("references", URI, params);
    assert_eq!(
        Vec::from_iter(
            as_array(&locations).iter().map(|location| &location["range"]["start"]["line"])
        ),
        [4, 38]
    );
}
