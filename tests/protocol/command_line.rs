//! The CLI's contract: output columns, exit codes, and no unrequested changes to files.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::TUNE;

pub struct CliOutput {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

pub fn run_cli(directory: &Path, arguments: &str, input: &[u8]) -> CliOutput {
    let mut command = Command::new(env!("CARGO_BIN_EXE_kern-lsp"));
    command.args(arguments.split(' ')).current_dir(directory);
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut process = piped.spawn().unwrap();
    process.stdin.take().unwrap().write_all(input).unwrap();
    let output = process.wait_with_output().unwrap();
    let decode = |bytes| String::from_utf8(bytes).unwrap();
    CliOutput {
        code: output.status.code().unwrap(),
        stdout: decode(output.stdout),
        stderr: decode(output.stderr),
    }
}

/// Runs a command on `input` as standard input, and returns its output. It must succeed.
#[track_caller]
pub fn capture_stdout(arguments: &str, input: impl AsRef<[u8]>) -> String {
    let output = run_cli(Path::new("."), arguments, input.as_ref());
    assert_eq!(output.code, 0, "{arguments}: {}", output.stderr);
    output.stdout
}

pub fn create_directory_with(files: &[(&str, &[u8])]) -> tempfile::TempDir {
    let directory = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| fs::write(directory.path().join(name), bytes).unwrap());
    directory
}

#[test]
fn notes_reads_standard_input() {
    assert_eq!(
        capture_stdout("notes - --format tsv", "**kern\n4.c 4.e\n8r\n*-\n"),
        "file\tline\tfield\tonset\tduration\tmidi\n-\t2\t1\t0\t3/2\t60,64\n-\t3\t1\t3/2\t1/2\tr\n"
    );
}

#[test]
fn tsv_output_starts_with_documented_columns() {
    let directory = create_directory_with(&[("a.krn", TUNE.as_bytes())]);
    for (command, columns) in [
        ("check", "file line field severity code message"),
        ("analyze", "file voice line field midi surprisal entropy boundary_probability boundary"),
        ("form", "file voice level line bar label probability cadence_degree"),
        ("compare", "model bits_per_note"),
    ] {
        let output = run_cli(directory.path(), &format!("{command} . --format tsv"), b"");
        assert_eq!(output.code, 0, "{}", output.stderr);
        assert!(output.stdout.starts_with(&columns.replace(' ', "\t")), "{}", output.stdout);
    }
}

#[test]
fn exit_code_distinguishes_bad_input_from_usage_error() {
    let directory = create_directory_with(&[
        ("good.krn", TUNE.as_bytes()),
        ("bad.krn", b"**kern\n4c\n4\n*-\n"),
    ]);
    for command in ["check", "notes", "analyze", "transform"] {
        for (arguments, code) in
            [("good.krn", 0), ("bad.krn", 1), ("missing.krn", 2), ("good.krn --no", 2)]
        {
            let output = run_cli(directory.path(), &format!("{command} {arguments}"), b"");
            assert_eq!(output.code, code, "{command} {arguments}: {}", output.stderr);
        }
    }
    assert_eq!(run_cli(directory.path(), "analyze good.krn --model nothing", b"").code, 2);
}

#[test]
fn analyze_all_notes_adds_rows_and_columns_to_melody_table() {
    let score = b"**kern\t**kern\n4C\t[4e 4g\n.\t8qa\n4D\t4e] 4f\n*-\t*-\n**kern\n4c\n*-\n";
    let analyze = |options: &str| -> Vec<Vec<String>> {
        let table = capture_stdout(&format!("analyze - --format tsv{options}"), score);
        table.lines().map(|row| row.split('\t').map(String::from).collect()).collect()
    };
    let (melody_rows, rows) = (analyze(""), analyze(" --all-notes"));
    let format_row =
        |row: &Vec<String>| [1, 2, 3, 10, 12, 13].map(|column| &*row[column]).join(" ");
    assert_eq!(
        Vec::from_iter(rows.iter().map(format_row)),
        [
            "voice line field pitch member melody",
            "1 2 1 C 0 1",
            "2 2 2 e 1 0",
            "2 2 2 g 2 1",
            "2 3 2 a 0 0",
            "1 4 1 D 0 1",
            "2 4 2 f 2 1",
            "3 7 1 c 0 1",
        ]
    );
    assert_eq!(melody_rows, [0, 1, 5, 3, 6, 7].map(|index| &rows[index][..12]));
    let list_empty_columns =
        |row: &[String]| Vec::from_iter((0..row.len()).filter(|&column| row[column].is_empty()));
    assert_eq!(list_empty_columns(&rows[2]), [7, 8, 9]);
    assert_eq!(list_empty_columns(&analyze(" --all-notes --model melody")[2]), [5, 6, 7, 8, 9]);
}

#[test]
fn analyze_ignores_encoding_and_line_endings() {
    let analyze = |bytes: &[u8]| capture_stdout("analyze - --format tsv", bytes);
    let expected = analyze(TUNE.as_bytes());
    assert!(expected.lines().count() > 50, "{expected}");
    let crlf = TUNE.replace('\n', " \r\n");
    for encoded in [
        crlf.as_bytes(),
        &[b"\xef\xbb\xbf", TUNE.as_bytes()].concat(),
        &[b"!!\xfc", TUNE.as_bytes()].concat(),
    ] {
        assert_eq!(analyze(encoded), expected);
    }
}

#[test]
fn fit_and_vary_do_not_overwrite_without_force() {
    let directory =
        create_directory_with(&[("a.krn", TUNE.as_bytes()), ("existing.model", b"existing")]);
    assert_ne!(
        run_cli(directory.path(), "fit a.krn --model i1gram --out existing.model", b"").code,
        0
    );
    assert_eq!(fs::read(directory.path().join("existing.model")).unwrap(), b"existing");

    assert_eq!(run_cli(directory.path(), "vary a.krn --count 1 --out out", b"").code, 0);
    let variant =
        fs::read_dir(directory.path().join("out")).unwrap().next().unwrap().unwrap().path();
    fs::write(&variant, "existing").unwrap();
    assert_eq!(run_cli(directory.path(), "vary a.krn --count 1 --out out", b"").code, 2);
    assert_eq!(fs::read(&variant).unwrap(), b"existing");
}

#[test]
fn compare_plots_corpora_and_subsets() {
    let directory =
        create_directory_with(&[("a.krn", TUNE.as_bytes()), ("b.krn", b"**kern\n4c\n*-\n")]);
    let arguments = "compare b.krn a.krn --each --subsets --figure f.svg --format tsv";
    assert_eq!(run_cli(directory.path(), arguments, b"").stdout.lines().count(), 1 + 3 * 6);
    let figure = fs::read_to_string(directory.path().join("f.svg")).unwrap();
    assert!(figure.contains(">a.krn<") && figure.contains("subsets of b.krn<"), "{figure}");
    assert_eq!(run_cli(directory.path(), arguments, b"").code, 2);
}

#[test]
fn fit_reports_error_and_writes_no_file() {
    let directory = create_directory_with(&[
        ("a.krn", b"**kern\n4c\n4d\n*-\n"),
        ("rests.krn", b"**kern\n4r\n*-\n"),
    ]);
    for (arguments, code, message) in [
        ("rests.krn --out m", 1, "no **kern notes"),
        ("a.krn --voice 2 --out m", 1, "has that voice"),
        ("a.krn --model phrases --out m", 1, "phrases marked"),
        ("a.krn --model i1gram --order 2 --out m", 2, "need --model ppm"),
        ("a.krn --out nowhere/m", 2, "no folder nowhere"),
        ("a.krn --out rests.krn", 2, "--force"),
    ] {
        let output = run_cli(directory.path(), &format!("fit {arguments}"), b"");
        assert!(
            output.code == code && output.stderr.contains(message),
            "{arguments}: {}",
            output.stderr
        );
    }
    assert_eq!(fs::read_dir(directory.path()).unwrap().count(), 2);
}

#[test]
fn notes_rejects_oversized_file_and_continues() {
    let directory = create_directory_with(&[("small.krn", b"**kern\n4c\n*-\n")]);
    fs::File::create(directory.path().join("huge.krn")).unwrap().set_len(1 << 26).unwrap();
    let output = run_cli(directory.path(), "notes . --format tsv", b"");
    assert_eq!((output.code, output.stdout.lines().count()), (1, 2));
    assert!(output.stderr.contains("limit of 16 MB"), "{}", output.stderr);
}

#[cfg(unix)]
#[test]
fn notes_escapes_control_characters_in_file_name() {
    let directory = create_directory_with(&[("a\tb\n\x1b.krn", b"**kern\n4c\n*-\n")]);
    let stdout = run_cli(directory.path(), "notes . --format tsv", b"").stdout;
    assert_eq!(stdout.lines().nth(1), Some("./a\\tb\\n\\u{1b}.krn\t2\t1\t0\t1\t60"));
}

#[test]
fn commands_report_incompletely_read_input() {
    let broken = b"**kern\n4c\n4cd\n4e\n*-\n";
    let mixed = [b"\xef\xbb\xbf!!!OTL: Gr\xfcn\n", TUNE.as_bytes()].concat();
    let huge = vec![b'!'; humdrum::limits::MAX_BYTES + 1];
    let directory =
        create_directory_with(&[("broken", broken), ("mixed", &mixed), ("huge", &huge)]);
    for (arguments, expected_message) in [
        ("transform --chain broken", "notes may be missing or wrong"),
        ("vary mixed", "save it as UTF-8"),
        ("check huge", "1 file checked: 1 unreadable file."),
    ] {
        let output = run_cli(directory.path(), arguments, b"");
        assert!(output.stderr.contains(expected_message), "{arguments}: {}", output.stderr);
    }
}

#[test]
fn vary_selects_piece_by_lines() {
    let first_piece = "**kern\n4c\n*-\n";
    let stdout = capture_stdout("vary - --lines 4-99", format!("{first_piece}{TUNE}"));
    assert!(stdout.contains("Ash Grove"), "{stdout}");
}

#[test]
fn check_fails_on_closed_pipe() {
    let broken = format!("**kern\n{}*-\n", "4cd\n".repeat(5000));
    let directory = create_directory_with(&[("a.krn", broken.as_bytes())]);
    let mut command = Command::new(env!("CARGO_BIN_EXE_kern-lsp"));
    let mut process =
        command.arg("check").arg(directory.path()).stdout(Stdio::piped()).spawn().unwrap();
    drop(process.stdout.take());
    assert!(!process.wait().unwrap().success());
}

#[test]
fn vary_excludes_title_of_next_piece() {
    let stdout = capture_stdout("vary -", format!("{TUNE}!!!OTL: Next\n**kern\n4c\n*-\n"));
    assert!(stdout.contains("Ash Grove") && !stdout.contains("Next"), "{stdout}");
}

#[test]
fn compare_escapes_corpus_name_in_tsv() {
    let directory = create_directory_with(&[("=1+1.krn", TUNE.as_bytes())]);
    let stdout = run_cli(directory.path(), "compare =1+1.krn --format tsv", b"").stdout;
    assert_eq!(stdout.lines().nth(1).unwrap().split('\t').nth(4), Some("'=1+1.krn"));
}

#[test]
fn check_aligns_carets_with_displayed_line() {
    let get_excerpt = |text: &str| {
        let stdout = run_cli(Path::new("."), "check - --quiet", text.as_bytes()).stdout;
        stdout.lines().skip(2).map(str::to_owned).collect::<Vec<_>>()
    };
    let create_piece = |lyrics: &str| format!("**text\t**kern\n{lyrics}\t4cd\n*-\t*-\n");
    // Each CJK character is two columns wide.
    assert_eq!(get_excerpt(&create_piece("歌詞")), ["2 | 歌詞    4cd", "  |         ^^^"]);
    assert_eq!(get_excerpt(&create_piece("\x1b\u{9b}"))[0], r"2 | \u{1b}\u{9b}    4cd");
    assert_eq!(get_excerpt("\u{feff}Title\n**kern\n4c\n*-\n"), ["1 | Title", "  | ^^^^^"]);

    let excerpt = get_excerpt(&create_piece(&"é".repeat(5000)));
    let column = excerpt[0].chars().count() - "4cd".len();
    assert!(column < 120 && excerpt[0].ends_with("4cd"), "{excerpt:?}");
    assert_eq!(excerpt[1].find('^'), Some(column));
}

#[test]
fn check_quiet_reports_pitch_check_raised_to_warning() {
    let text = TUNE.replacen("4dd", "4d", 1);
    let list_findings =
        |options| capture_stdout(&format!("check - --quiet --format tsv{options}"), &text);
    assert!(!list_findings("").contains("wrong-octave"));
    assert!(list_findings(" --set wrong-octave=warning").contains("warning\twrong-octave"));
}
