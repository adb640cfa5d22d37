//! Pitch findings, `kern/suspects` and `check --rank`.

use std::path::Path;

use serde_json::{Value, json};

use crate::client::{Client, make_range};
use crate::command_line::{CliOutput, run_cli};
use crate::{URI, as_array, request_actions, start_with_document};

const WRONG_LETTER: &str = include_str!("fixtures/wrong-letter-in-bass.krn");
const DROPPED_SHARP: &str = include_str!("fixtures/sharp-dropped-after-barline.krn");

fn run_check(options: &str, text: &str) -> CliOutput {
    run_cli(Path::new("."), &format!("check {options} -"), text.as_bytes())
}

fn list_ranked_rows(options: &str, text: &str) -> Vec<Vec<String>> {
    let output = run_check(&format!("--format tsv {options}"), text);
    assert_eq!(output.code, 0, "{}", output.stderr);
    let (header, rows) = output.stdout.split_once('\n').unwrap();
    assert_eq!(header, "file\tline\tfield\tseverity\tcode\tmessage\trank\tlog_odds\tbar\tpart");
    rows.lines().map(|row| row.split('\t').map(String::from).collect()).collect()
}

#[test]
fn finding_gives_reason_related_location_and_fix() {
    let cases = [
        (WRONG_LETTER, "wrong-pitch", 8, "it clashes with cc in spine 4", "B", "A"),
        (DROPPED_SHARP, "missing-accidental", 11, "g# comes just before the barline", "g", "g#"),
    ];
    for (text, code, line, reason, written, correction) in cases {
        let mut client = Client::start_server();
        client.open_document(URI, text);
        let mut diagnostics = client.wait_for_diagnostics(URI);
        diagnostics.retain(|diagnostic| diagnostic["code"] != "surprisal");
        let [finding] = &diagnostics[..] else { panic!("expected one {code}: {diagnostics:?}") };
        let range = make_range((line, 0), (line, 2));
        assert_eq!((&finding["code"], &finding["range"]), (&json!(code), &range));
        let message = finding["message"].as_str().unwrap();
        assert!(
            message.starts_with(&format!("{written} may ")) && message.contains(reason),
            "{message}"
        );
        assert!(message.ends_with(&format!("Did you mean {correction}?")), "{message}");
        assert_eq!(finding["relatedInformation"][0]["location"]["uri"], URI);
        let actions = request_actions(&mut client, range, json!(["quickfix"]));
        assert_eq!(actions[0]["title"], format!("Change {written} to {correction}"));
        assert_eq!(actions.last().unwrap()["title"], format!("Mark {written} as intended"));
    }
}

#[test]
fn suspects_request_ranks_notes_and_omits_intended_ones() {
    let mut client = start_with_document(WRONG_LETTER);
    let result =
        client.send_request("kern/suspects", json!({"textDocument": {"uri": URI}, "count": 1}));
    let [note] = as_array(&result["notes"]) else { panic!("expected one note: {result}") };
    let expected = json!({
        "range": make_range((8, 0), (8, 2)), "code": "wrong-pitch", "message": note["message"],
        "isFinding": true, "part": "Spine 1", "bar": "1", "beat": "4",
    });
    assert_eq!((note, &result["version"]), (&expected, &json!(1)));

    client.change_document(URI, make_range((8, 0), (8, 0)), "!intended\t!\t!\t!\n");
    let result = client.send_request("kern/suspects", json!({"textDocument": {"uri": URI}}));
    let is_intended = |note: &Value| note["range"] == make_range((9, 0), (9, 2));
    assert!(!as_array(&result["notes"]).iter().any(is_intended), "{result}");
}

#[test]
fn check_rank_continues_below_the_threshold_up_to_count() {
    let text = [DROPPED_SHARP, WRONG_LETTER, crate::TUNE, crate::DUET].concat();
    let rows = list_ranked_rows("--rank=1000", &text);
    let log_odds = Vec::from_iter(rows.iter().map(|row| row[7].parse::<f32>().unwrap()));
    assert!(log_odds.is_sorted_by(|a, b| a >= b), "{log_odds:?}");
    assert!((1..).zip(&rows).all(|(rank, row)| row[6] == rank.to_string()), "{rows:?}");
    assert_eq!([&rows[0][3], &rows.last().unwrap()[3]], ["information", "hint"]);
    assert_eq!(list_ranked_rows("--rank=2", &text), rows[..2]);
    let rows = list_ranked_rows("--rank --set wrong-pitch=off", &text);
    assert!(!rows.is_empty() && rows.iter().all(|row| row[4] != "wrong-pitch"), "{rows:?}");
}

#[test]
fn check_rank_prints_bar_and_part_and_fails_only_on_bad_input() {
    let output = run_check("--rank --set wrong-pitch=error", WRONG_LETTER);
    assert_eq!(output.code, 0);
    assert!(
        output.stdout.starts_with("-:9:1: rank 1, bar 1, Spine 1: B may be"),
        "{}",
        output.stdout
    );
    assert_eq!(run_check("--rank", "**kern\n4r\n*-\n").stdout, "-: no suspicious notes\n");
    assert_eq!(run_check("--rank", "**kern\n4cd\n*-\n").code, 1);
    for options in ["--rank --fix", "--rank --quiet", "--rank --strict", "--rank=0"] {
        assert_eq!(run_check(options, "").code, 2, "{options}");
    }
}
