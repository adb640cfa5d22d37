//! CLI tests on files that are easy to misparse or to corrupt when rewriting.

use std::fs;
use std::path::{Path, PathBuf};

use crate::command_line::{CliOutput, create_directory_with, run_cli};

fn get_fixture_directory() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/protocol/fixtures")
}

fn run_on_fixture(command: &str, name: &str) -> CliOutput {
    run_cli(&get_fixture_directory(), &format!("{command} {name}.krn"), b"")
}

/// The values of one TSV column, separated by spaces.
fn read_column(command: &str, name: &str, column: &str) -> String {
    let table = run_on_fixture(&format!("{command} --format tsv"), name).stdout;
    let mut rows = table.lines().map(|row| Vec::from_iter(row.split('\t')));
    let index = rows.next().unwrap().iter().position(|&header| header == column).unwrap();
    Vec::from_iter(rows.map(|row| row[index])).join(" ")
}

/// Runs `command` on a copy of the fixture `name`. Returns the output, and the copy's text before and after.
fn rewrite_fixture(command: &str, name: &str) -> (CliOutput, String, String) {
    let before = fs::read_to_string(get_fixture_directory().join(format!("{name}.krn"))).unwrap();
    let directory = create_directory_with(&[("a.krn", before.as_bytes())]);
    let result = run_cli(directory.path(), &format!("{command} a.krn"), b"");
    (result, before, fs::read_to_string(directory.path().join("a.krn")).unwrap())
}

#[test]
fn fix_and_format_preserve_notes() {
    for (name, expected_code) in [
        ("bom-after-comment", 0),
        ("snap-pizzicato", 0),
        ("space-in-local-comment", 0),
        ("stem-between-accidental-and-X", 0),
        ("first-header-typo", 1),
        ("early-terminator", 1),
        ("unicode-accidentals", 1),
        ("missing-field-double-space", 1),
    ] {
        let (result, before, after) = rewrite_fixture("check --fix", name);
        assert_eq!((result.code, after), (expected_code, before), "{name}");
    }
    let (_, _, after) = rewrite_fixture("check --fix", "safe-fix-detaches-modifier");
    assert!(after.contains("\n4bny\\\n4cc#i\\\n8bnyL\n"), "{after}");

    let (result, before, after) = rewrite_fixture("format --write", "missing-field-double-space");
    assert_eq!((result.code, after), (1, before));
    assert!(
        result.stderr.starts_with("a.krn:3: error: This line has 1 field"),
        "{}",
        result.stderr
    );
    assert_eq!(
        rewrite_fixture("format --write", "nbsp-header").2.lines().next(),
        Some("**kern\t**kern")
    );
}

#[test]
fn check_reports_at_most_hints_for_valid_kern() {
    for name in [
        "durationless-chant",
        "durationless-chords",
        "unpitched-notes",
        "strophe-ossia",
        "tremolo-markup",
        "recip-space",
        "dotted-meter",
        "polymeter-hidden-meter",
        "editorial-signature",
        "laissez-vibrer",
        "linked-tie-over-notes",
        "clef-without-line",
        "space-in-local-comment",
        "snap-pizzicato",
        "kern-like-spines",
    ] {
        assert_eq!(read_column("check", name, "severity").replace("hint", "").trim(), "", "{name}");
    }
}

#[test]
fn check_reports_root_cause() {
    for (name, severity, expected) in [
        ("first-header-typo", "error", "a header needs two stars"),
        ("early-terminator", "error", "music from line 4 on is not read"),
        ("header-without-kern", "warning", "Nothing in this piece is read as music"),
        ("ekern", "warning", "Nothing in this piece is read as music"),
        ("nbsp-header", "information", "U+00A0"),
        ("stem-between-accidental-and-X", "information", "X is apart from its accidental"),
        ("uncommented-text", "error", "This is text among the notes"),
        ("decimal-advice", "error", "has no pitch"),
        ("whole-number-in-message", "error", "ends 1 quarter note too late"),
        ("spreadsheet-quotes", "error", "A spreadsheet has put quotation marks"),
        ("unicode-accidentals", "error error error", "'♭' is no **kern signifier. Write -"),
    ] {
        assert_eq!(read_column("check", name, "severity"), severity, "{name}");
        assert!(read_column("check", name, "message").contains(expected), "{name}");
    }
    let foreign_formats: [(&[u8], _); 2] = [
        (b"MThd\0\0\0\x06\0\x01\xe0", "is MIDI"),
        (b"<?xml version=\"1.0\"?>\n<score-partwise>", "MusicXML"),
    ];
    for (bytes, expected) in foreign_formats {
        let result = run_cli(Path::new("."), "check -", bytes);
        assert!(result.code == 1 && result.stdout.contains(expected), "{}", result.stdout);
    }
}

#[test]
fn tsv_output_has_expected_notes_and_names() {
    for (command, name, column, expected) in [
        ("notes", "durationless-chords", "onset", "0 1 2 3"),
        ("analyze", "durationless-chant", "midi", "50 53 55 57 55 57 55 53 50"),
        ("notes", "unpitched-notes", "midi", "r 67 r r 69 r 71"),
        ("analyze", "unpitched-notes", "midi", "67 69 71"),
        ("analyze", "strophe-ossia", "midi", "67 69 71 69 67"),
        ("analyze", "held-note", "midi", "69"),
        ("analyze", "hidden-tie", "midi", "71"),
        ("notes", "nbsp-header", "midi", "48 64 50 65"),
        ("notes", "tremolo-markup", "duration", "2 1 3/2 3/2"),
        ("notes", "recip-space", "midi", "72 r 64"),
        ("analyze", "group-name", "name", "Piano Spine 2"),
        ("analyze", "latin1-name", "name", "Ténor Ténor"),
        ("analyze", "part-names", "name", "'=1+1 Solo Solo Solo"),
    ] {
        assert_eq!(read_column(command, name, column), expected, "{name}");
    }
}

#[test]
fn notes_reports_skipped_notes_and_missing_durations() {
    for (text, expected) in [
        ("D\tla\nF\tli\n**kern\nc\nd\n*-\n", "no **kern header stands above it"),
        ("**kern\n4c\n*-\nd\ne\n", "a line of *- above it ends the piece"),
        ("**kern\t**violin\n4c\t4e\n4d\t4f\n*-\t*-\n", "**violin spine are not read"),
        ("**kern\t** kern\n4c\t4e\n4d\t4f\n*-\t*-\n", "spine are not read"),
        ("**kern\n*M2/4\n=1\n4c\n4d\n=2\ng\na\n=3\n2c\n*-\n", "no duration"),
    ] {
        let stderr = run_cli(Path::new("."), "notes -", text.as_bytes()).stderr;
        assert!(stderr.contains(expected), "{text}: {stderr}");
    }
}

#[test]
fn notes_assigns_zero_duration_to_durationless_rest_under_meter() {
    for (meter, expected) in [("*M2/4", "1"), ("*", "2")] {
        let text = format!("**kern\n{meter}\nc\nr\nd\n*-\n");
        let table = run_cli(Path::new("."), "notes - --format tsv", text.as_bytes()).stdout;
        assert_eq!(table.lines().last().unwrap().split('\t').nth(3), Some(expected));
    }
}

#[test]
fn check_accepts_intonation_in_measured_spine() {
    let text = "**kern\n*M2/4\n=1\n4c\n4d\n=2||\ng\na\ncc\nb\na\n=3||\n2c\n*-\n";
    assert_eq!(run_cli(Path::new("."), "check --strict -", text.as_bytes()).code, 0);
}

#[test]
fn analyze_reads_all_main_text_spines_of_strophe() {
    let text = "**kern\n*^\n*^\t*\n*S/sic\t*S/sic\t*S/ossia\n4e\t4b\t4ee\n*-\t*-\t*-\n";
    let table = run_cli(Path::new("."), "analyze - --format tsv", text.as_bytes()).stdout;
    assert_eq!(table.lines().nth(1).unwrap().split('\t').nth(4), Some("71"));
}

#[test]
fn tsv_output_escapes_formulas_and_quotes() {
    let directory = create_directory_with(&[("=a.krn", b"**kern\n*I\"The \"Devil\"\n4c\n*-\n")]);
    let table = run_cli(directory.path(), "analyze =a.krn --format tsv", b"").stdout;
    let row = table.lines().nth(1).unwrap();
    assert!(row.starts_with("./=a.krn\t") && row.ends_with("\t\"The \"\"Devil\"\"\""), "{row}");
}

#[test]
fn commands_report_skipped_music() {
    let output = tempfile::tempdir().unwrap();
    let fit =
        format!("fit --model i1gram --force --out {}", output.path().join("a.model").display());
    for (name, expected) in [
        ("first-header-typo", "no **kern header stands above it"),
        ("early-terminator", "a line of *- above it ends the piece"),
        ("kern-like-spines", "**kernyy spine are not read"),
        ("unicode-accidentals", "is no **kern signifier"),
        ("missing-field-double-space", "This line has 1 field"),
        ("ekern", "no **kern spine"),
    ] {
        for command in ["notes", "analyze", "transform", "transform --chain", &fit] {
            let stderr = run_on_fixture(command, name).stderr;
            assert!(stderr.contains(expected), "{command} {name}: {stderr}");
        }
    }
}

#[cfg(unix)]
#[test]
fn directory_search_follows_symlinks_and_reports_broken_ones() {
    use std::os::unix::fs::symlink;
    let tune: &[u8] = b"**kern\n4c\n*-\n";
    let (directory, other) =
        (create_directory_with(&[("a.hum", tune)]), create_directory_with(&[("b.krn", tune)]));
    symlink(other.path(), directory.path().join("linked")).unwrap();
    symlink(directory.path(), directory.path().join("cycle")).unwrap();
    symlink("absent", directory.path().join("broken.krn")).unwrap();
    let result = run_cli(directory.path(), "notes . --format tsv", b"");
    let files =
        Vec::from_iter(result.stdout.lines().skip(1).map(|row| row.split('\t').next().unwrap()));
    assert_eq!((result.code, files), (1, vec!["./a.hum", "./linked/b.krn"]));
    assert!(result.stderr.starts_with("error: ./broken.krn: "), "{}", result.stderr);
}

#[cfg(unix)]
#[test]
fn format_preserves_mode_owner_and_links_and_rejects_read_only_file() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
    let (unformatted, formatted): (&[u8], &[u8]) = (b"**kern \n\n4c\n*-\n", b"**kern\n4c\n*-\n");
    let directory = create_directory_with(&[
        ("linked.krn", unformatted),
        ("private.krn", unformatted),
        ("locked.krn", unformatted),
    ]);
    let get_path = |name: &str| directory.path().join(name);
    fs::hard_link(get_path("linked.krn"), get_path("link.txt")).unwrap();
    fs::set_permissions(get_path("private.krn"), fs::Permissions::from_mode(0o640)).unwrap();
    fs::set_permissions(get_path("locked.krn"), fs::Permissions::from_mode(0o444)).unwrap();
    // Only root can change a file's owner. For other users `chown` fails, and the owner is unchanged.
    chown(get_path("private.krn"), Some(12345), Some(12345)).ok();
    let get_ownership_and_mode = || {
        fs::metadata(get_path("private.krn"))
            .map(|metadata| (metadata.uid(), metadata.gid(), metadata.mode()))
            .unwrap()
    };
    let expected_metadata = get_ownership_and_mode();

    let result = run_cli(directory.path(), "format --write .", b"");
    assert!(
        result.code == 1 && result.stderr.contains("locked.krn: the file is read-only"),
        "{}",
        result.stderr
    );
    let contents =
        ["link.txt", "private.krn", "locked.krn"].map(|name| fs::read(get_path(name)).unwrap());
    assert_eq!(contents, [formatted, formatted, unformatted]);
    assert_eq!(get_ownership_and_mode(), expected_metadata);
}
