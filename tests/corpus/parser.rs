//! Compares the parser with humlib, and runs it on every corpus file.

use std::collections::BTreeMap;
use std::fs::File;

use flate2::read::GzDecoder;
use humdrum::Score;
use kern_workspace::files;

use crate::support::{capture_stdout, list_corpus_files, read_score, resolve_shared_path};

/// Lines with malformed tokens, for which humlib guesses a pitch and the parser reports an error.
const KNOWN_MISMATCH_LINES: [(&str, &[usize]); 5] = [
    // Two pitches with no space between them: `8FzF`, `16edee`, `16bgb`, `8ddf#`.
    ("beethoven-sonatas/sonata22-2.krn", &[1788]),
    ("chopin-first-editions/010-1b-Sm-004.krn", &[1494]),
    ("chopin-first-editions/028-1-BH-023.krn", &[336, 384, 399, 406, 424]),
    ("chopin-first-editions/PolGsharpm-1-K.krn", &[762]),
    // A rest and a note with no space between them: `4ryy4G-`.
    ("beethoven-sonatas/sonata26-1.krn", &[727]),
];

fn group_rows_by_file(table: &str) -> BTreeMap<&str, Vec<&str>> {
    let mut files: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (file, row) in table.lines().skip(1).map(|line| line.split_once('\t').unwrap()) {
        files.entry(file).or_default().push(row);
    }
    files
}

/// `row` with `r` as its pitch, if its token is unpitched. humlib reports the staff position.
fn remove_unpitched(score: &Score, row: &str) -> Option<String> {
    let mut indices = row.split('\t').map(|cell| cell.parse::<usize>().unwrap() - 1);
    let token = score.get_record(indices.next()?)?.get_token(indices.next()?)?;
    token.get_text().contains('R').then(|| format!("{}\tr", row.rsplit_once('\t').unwrap().0))
}

#[test]
fn notes_command_matches_humlib() {
    let compressed_file = File::open(resolve_shared_path("reference/humlib-notes.tsv.gz")).unwrap();
    let reference = std::io::read_to_string(GzDecoder::new(compressed_file)).unwrap();
    let expected = group_rows_by_file(&reference);
    let arguments = ["notes", "--format", "tsv"].into_iter().chain(expected.keys().copied());
    let output = capture_stdout(&arguments.collect::<Vec<_>>());
    let actual = group_rows_by_file(&output);
    assert_eq!(expected.len(), 817);
    for (file, rows) in &expected {
        assert_eq!(actual[file].len(), rows.len(), "{file}");
        let score = read_score(&resolve_shared_path("corpora").join(file));
        let mismatches = rows.iter().zip(&actual[file]).filter(|(expected_row, actual_row)| {
            **actual_row != **expected_row
                && Some(**actual_row) != remove_unpitched(&score, expected_row).as_deref()
        });
        let parse_line_number =
            |(row, _): (&&str, _)| row.split('\t').next().unwrap().parse().unwrap();
        let known_mismatches = KNOWN_MISMATCH_LINES.iter().find(|(name, _)| name == file);
        let known_mismatches = known_mismatches.map_or(&[][..], |(_, lines)| lines);
        assert_eq!(
            mismatches.map(parse_line_number).collect::<Vec<usize>>(),
            known_mismatches,
            "{file}"
        );
    }
}

#[test]
fn parse_is_lossless_on_every_file() {
    for path in list_corpus_files("") {
        let text = files::read_text(&path).unwrap();
        let score = Score::parse_text(&text);
        assert!(score.to_text() == text, "{}", path.display());
        for voice in score.extract_voices() {
            let last_index = voice.get_notes().len() - 1;
            assert_eq!(
                voice.find_note_at(voice.get_token(last_index)),
                Some(last_index),
                "{}",
                path.display()
            );
        }
    }
}

#[test]
fn melody_note_counts_match_published_values() {
    let count_last_voice_notes = |directory| -> usize {
        let read_voices = |path: &_| read_score(path).extract_voices();
        list_corpus_files(directory)
            .iter()
            .map(|path| read_voices(path).last().unwrap().get_notes().len())
            .sum()
    };
    assert_eq!(count_last_voice_notes("essen/valid/europa"), 36_460);
    assert_eq!(count_last_voice_notes("chorales-185"), 9_227);
}
