//! Reads our MIDI files back, and compares their pitches and onsets with `kern-lsp notes`.
//!
//! The expected played order and ties are derived here from the text, without `humdrum`'s timeline.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use humdrum::Score;
use kern_convert::{TICKS_PER_QUARTER, encode_midi, perform_piece};
use kern_workspace::files;
use rayon::prelude::*;

use self::midi_reader::{MidiFile, read_midi};
use crate::support::{
    SCORE_DIRECTORIES, capture_stdout, list_archived_scores, list_corpus_files, resolve_shared_path,
};

#[path = "../../server/kern-convert/tests/sound/midi_reader.rs"]
#[expect(dead_code, reason = "this check reads only pitches, onsets and channels")]
mod midi_reader;

const PERCUSSION_CHANNEL: u8 = 9;
/// Stands for every key of the percussion channel.
const DRUM_KEY: u8 = 128;
const MAX_GRACE_SHIFT: i64 = 16 * TICKS_PER_QUARTER;

/// A row of `kern-lsp notes`. Times are in quarter notes, and `line` and `field` are 0-based.
struct Row {
    line: usize,
    field: usize,
    onset: f64,
    duration: f64,
    pitches: Vec<u8>,
}

struct ExpectedNote<'a> {
    onset: i64,
    end: i64,
    pitch: u8,
    is_grace: bool,
    /// The note's text within its token.
    text: &'a str,
}

/// The number of notes with each outcome.
type Counts = BTreeMap<&'static str, usize>;

const MISSING: &str = "missing";
const UNEXPECTED: &str = "unexpected";

#[test]
fn midi_has_every_note_of_repeats_and_abbreviations() {
    for (path, expected) in [
        ("chorales-370/chor001.krn", 300),
        ("polish-scores/pl-sa--549-a-ix-29--017_anonim--krakowiak.krn", 193),
    ] {
        let text = files::read_text(&resolve_shared_path("corpora").join(path)).unwrap();
        assert_eq!(convert_text(&text).notes.len(), expected, "{path}");
    }
}

#[test]
fn midi_agrees_with_notes_in_corpora() {
    let directories = SCORE_DIRECTORIES.into_iter().chain([
        "chorales-185",
        "corelli",
        "essen",
        "large",
        "meertens",
    ]);
    let expected_counts = [
        ("after initial grace note", 3),
        ("exact", 1_481_358),
        ("grace note", 4_670),
        ("tie continuation", 29_788),
        ("unpaired tie end, held", 135),
        ("unpaired tie end, struck", 48),
        ("unpitched", 58),
    ];
    check_files(&Vec::from_iter(directories.flat_map(list_corpus_files)), &expected_counts, &[]);
}

#[test]
fn midi_agrees_with_notes_in_archived_scores() {
    let expected_counts = [
        ("after initial grace note", 263),
        ("drum written with a pitch", 5_502),
        ("exact", 14_304_272),
        ("grace note", 97_954),
        ("tie continuation", 190_361),
        (UNEXPECTED, 9),
        ("unpaired tie end, held", 766),
        ("unpaired tie end, struck", 685),
        ("unpitched", 35_634),
    ];
    let expected_exceptions = [
        // Two tie ends compete for one tie start, and `humdrum` pairs it with the one that is not
        // adjacent. The adjacent one is then struck.
        ("004-1-HAc-001.krn", 0, 1),
        ("004-1a-COC-001.krn", 0, 1),
        ("058-1a-MEIj-001.krn", 0, 1),
        // Two half notes with `@8@` have three more strokes each.
        (
            "pl-sa--165-a-iv-15--001-004_staromiejski-j--vesperae-de-sanctis-ex-c-beatus-vir.krn",
            0,
            6,
        ),
    ];
    check_files(list_archived_scores(), &expected_counts, &expected_exceptions);
}

/// `expected_exceptions` has the name of each file that differs, with its numbers of missing and unexpected notes.
fn check_files(
    paths: &[PathBuf],
    expected_counts: &[(&str, usize)],
    expected_exceptions: &[(&str, usize, usize)],
) {
    let results: Vec<(&PathBuf, Counts)> = (paths.par_chunks(32))
        .flat_map_iter(|paths| {
            let mut rows = list_rows(paths);
            paths.iter().map(move |path| {
                let rows = rows.remove(path.as_path()).unwrap_or_default();
                (path, compare_file(&files::read_text(path).unwrap(), &rows))
            })
        })
        .collect();
    let (mut totals, mut exceptions) = (Counts::new(), Vec::new());
    for (path, counts) in results {
        counts.iter().for_each(|(outcome, count)| *totals.entry(outcome).or_default() += count);
        let [missing, unexpected] =
            [MISSING, UNEXPECTED].map(|outcome| counts.get(outcome).copied().unwrap_or(0));
        if missing + unexpected > 0 {
            exceptions.push((path.file_name().unwrap().to_str().unwrap(), missing, unexpected));
        }
    }
    println!("{} files: {totals:?}", paths.len());
    assert_eq!(exceptions, expected_exceptions);
    assert_eq!(Vec::from_iter(totals), expected_counts);
}

fn convert_text(text: &str) -> MidiFile {
    let score = Score::parse_text(text);
    read_midi(&encode_midi(&perform_piece(&score, score.iter_pieces().next().unwrap()).unwrap()))
}

fn list_rows(paths: &[PathBuf]) -> HashMap<PathBuf, Vec<Row>> {
    let mut arguments = vec!["notes", "--format", "tsv"];
    arguments.extend(paths.iter().map(|path| path.to_str().unwrap()));
    let parse_fraction = |text: &str| {
        let (numerator, denominator) = text.split_once('/').unwrap_or((text, "1"));
        numerator.parse::<f64>().unwrap() / denominator.parse::<f64>().unwrap()
    };
    let table = capture_stdout(&arguments);
    let mut rows: HashMap<&str, Vec<Row>> = HashMap::new();
    for line in table.lines().skip(1) {
        let cells = Vec::from_iter(line.split('\t'));
        let [line, field] = [cells[1], cells[2]].map(|cell| cell.parse::<usize>().unwrap() - 1);
        let [onset, duration] = [cells[3], cells[4]].map(parse_fraction);
        let pitches = cells[5].split(',').filter_map(|pitch| pitch.parse().ok()).collect();
        rows.entry(cells[0]).or_default().push(Row { line, field, onset, duration, pitches });
    }
    rows.into_iter().map(|(path, rows)| (Path::new(path).to_owned(), rows)).collect()
}

fn compare_file(text: &str, rows: &[Row]) -> Counts {
    let lines = Vec::from_iter(text.lines());
    let expected_notes = expand_rows(&lines, rows);
    let mut counts = Counts::new();
    let mut count_note = |outcome| *counts.entry(outcome).or_default() += 1;
    // For each pitch and then for all drums, the number of unmatched note-ons at each tick.
    let mut note_ons = vec![BTreeMap::<i64, usize>::new(); usize::from(DRUM_KEY) + 1];
    for note in convert_text(text).notes {
        let key = if note.channel == PERCUSSION_CHANNEL { DRUM_KEY } else { note.pitch };
        *note_ons[usize::from(key)].entry(note.start).or_default() += 1;
    }
    let mut take_note_on = |key: u8, ticks: Range<i64>| {
        let is_initial = ticks.start == 0;
        let mut entries =
            note_ons[usize::from(key)].range_mut(ticks).filter(|(_, count)| **count > 0);
        let nearest_entry = if is_initial { entries.next() } else { entries.next_back() };
        nearest_entry.map(|(_, count)| *count -= 1).is_some()
    };

    let mut open_ties: HashMap<(u8, i64), usize> = HashMap::new();
    for note in expected_notes.iter().filter(|note| note.text.contains(['[', '_'])) {
        *open_ties.entry((note.pitch, note.end)).or_default() += 1;
    }
    let (mut displaced_notes, mut unpaired_tie_ends) = (Vec::new(), Vec::new());
    for note in &expected_notes {
        if note.text.contains([']', '_']) {
            match open_ties.get_mut(&(note.pitch, note.onset)).filter(|count| **count > 0) {
                Some(count) => {
                    *count -= 1;
                    count_note("tie continuation");
                }
                None => unpaired_tie_ends.push(note),
            }
        } else if !note.is_grace && take_note_on(note.pitch, note.onset..note.onset + 1) {
            count_note("exact");
        } else {
            displaced_notes.push(note);
        }
    }
    let has_initial_grace = expected_notes.iter().any(|note| note.is_grace && note.onset == 0);
    let get_window = |note: &ExpectedNote| match note.onset {
        0 if note.is_grace => ("grace note", 0..MAX_GRACE_SHIFT),
        0 if has_initial_grace => ("after initial grace note", 0..note.end),
        onset if note.is_grace => ("grace note", onset - MAX_GRACE_SHIFT..onset),
        onset => ("exact", onset..onset + 1),
    };
    for note in unpaired_tie_ends {
        let is_struck = take_note_on(note.pitch, get_window(note).1);
        count_note(if is_struck { "unpaired tie end, struck" } else { "unpaired tie end, held" });
    }
    for note in displaced_notes {
        let (outcome, ticks) = get_window(note);
        if take_note_on(note.pitch, ticks.clone()) {
            count_note(outcome);
        } else {
            count_note(if take_note_on(DRUM_KEY, ticks) {
                "drum written with a pitch"
            } else {
                MISSING
            });
        }
    }
    for (key, ticks) in (0..).zip(&note_ons) {
        let outcome = if key == DRUM_KEY { "unpitched" } else { UNEXPECTED };
        (0..ticks.values().sum::<usize>()).for_each(|_| count_note(outcome));
    }
    counts
}

/// The pitched notes of `rows` in played order, without merging ties.
fn expand_rows<'a>(lines: &[&'a str], rows: &[Row]) -> Vec<ExpectedNote<'a>> {
    let find_row = |line: usize| rows.partition_point(|row| row.line < line);
    let end = rows.iter().map(|row| row.onset + row.duration).fold(0.0, f64::max);
    let find_onset = |line| {
        rows[find_row(line)..].iter().find(|row| row.duration > 0.0).map_or(end, |row| row.onset)
    };
    // The offset makes a half tick round up in spite of floating-point error.
    let to_tick = |quarters: f64| (quarters * TICKS_PER_QUARTER as f64 + 1e-4).round() as i64;
    let (mut notes, mut elapsed) = (Vec::new(), 0.0);
    for range in expand_lines(lines) {
        let start = find_onset(range.start);
        for row in &rows[find_row(range.start)..find_row(range.end)] {
            let token = split_fields(lines[row.line]).nth(row.field).unwrap_or("");
            let is_pitched = |text: &&str| {
                !text.contains('r') && text.contains(|c| "abcdefgABCDEFG".contains(c))
            };
            let mut texts = token.split(' ').filter(is_pitched);
            let onset = elapsed + row.onset - start;
            notes.extend(row.pitches.iter().map(|&pitch| ExpectedNote {
                onset: to_tick(onset),
                end: to_tick(onset + row.duration),
                pitch,
                is_grace: row.duration == 0.0,
                text: texts.next().unwrap_or(""),
            }));
        }
        elapsed += find_onset(range.end) - start;
    }
    notes
}

fn split_fields(line: &str) -> impl Iterator<Item = &str> {
    line.split('\t').map(str::trim).filter(|field| !field.is_empty())
}

fn iter_section_markers(line: &str) -> impl Iterator<Item = &str> {
    let line = if line.starts_with('*') { line } else { "" };
    split_fields(line)
        .filter_map(|field| Some(field.strip_prefix("*>")?.trim()))
        .filter(|marker| !marker.is_empty())
}

fn find_label(line: &str) -> Option<&str> {
    iter_section_markers(line).find(|marker| !marker.contains('['))
}

fn find_list(line: &str) -> Option<&str> {
    iter_section_markers(line).find_map(|marker| marker.strip_prefix('[')?.strip_suffix(']'))
}

/// The line ranges in played order. The text is split at each further list that is next to its first label.
fn expand_lines(lines: &[&str]) -> Vec<Range<usize>> {
    let has_label = |&index: &usize| find_label(lines[index]).is_some();
    let find_strain_start = |index: usize| {
        let name = find_list(lines[index])?.split(',').next();
        let adjacent_labels = [(index..lines.len()).find(has_label), (0..index).rfind(has_label)];
        let start = adjacent_labels
            .into_iter()
            .flatten()
            .find(|&label| find_label(lines[label]) == name)?
            .min(index);
        (0..start).find(has_label).map(|_| start)
    };
    let mut boundaries = vec![0];
    boundaries.extend((0..lines.len()).filter_map(find_strain_start).chain([lines.len()]));
    let strains = boundaries.array_windows().flat_map(|&[start, end]| {
        let strain = &lines[start..end];
        let ranges = expand_list(strain).unwrap_or_else(|| expand_barlines(strain));
        ranges.into_iter().map(move |range| start + range.start..start + range.end)
    });
    strains.collect()
}

/// `None` unless `lines` have an unnamed expansion list whose labels all exist.
fn expand_list(lines: &[&str]) -> Option<Vec<Range<usize>>> {
    let list = lines.iter().find_map(|line| find_list(line))?;
    let names = Vec::from_iter(list.split(',').map(str::trim).filter(|name| !name.is_empty()));
    let mut labels =
        Vec::from_iter(lines.iter().map(|line| find_label(split_fields(line).next()?)));
    if !names.iter().all(|&name| labels.contains(&Some(name))) {
        labels = lines.iter().map(|line| find_label(line)).collect();
    }
    let find_next_label =
        |start: usize| (start..lines.len()).find(|&index| labels[index].is_some());
    let mut end = find_next_label(0)?;
    let introduction = 0..end;
    let mut ranges = vec![introduction];
    for name in names {
        let start = [end]
            .into_iter()
            .chain(0..lines.len())
            .find(|&index| labels.get(index) == Some(&Some(name)))?;
        end = find_next_label(start + 1).unwrap_or(lines.len());
        ranges.push(start..end);
    }
    Some(ranges)
}

/// Reads the lines as a performer does: back at each closing repeat sign once, and past a first ending.
fn expand_barlines(lines: &[&str]) -> Vec<Range<usize>> {
    let is_expanded = lines.iter().any(|line| split_fields(line).any(|field| field == "*thru"));
    let (mut ranges, mut taken_repeats) = (Vec::new(), HashSet::new());
    let (mut index, mut range_start, mut repeat_start, mut previous_label) = (0, 0, 0, "");
    // The line of the closing repeat sign, during the second pass.
    let mut repeat_end: Option<usize> = None;
    while index < lines.len() && !is_expanded {
        let barline =
            split_fields(lines[index]).next().filter(|field| field.starts_with('=')).unwrap_or("");
        let strokes = barline.replace(|c| !":|!".contains(c), "");
        let mut starts_first_ending = barline.contains('a') && index > repeat_start;
        if let Some(label) = find_label(lines[index]) {
            starts_first_ending = label == format!("{previous_label}1");
            previous_label = label;
        }
        if strokes.starts_with(':') && taken_repeats.insert(index) {
            ranges.push(range_start..index);
            (repeat_end, range_start, index) = (Some(index), repeat_start, repeat_start);
            let mut earlier_labels = lines[..index].iter().filter_map(|line| find_label(line));
            previous_label = earlier_labels.next_back().unwrap_or("");
        } else if starts_first_ending && let Some(end) = repeat_end.take_if(|end| *end > index) {
            ranges.push(range_start..index);
            (range_start, index) = (end, end);
        } else {
            if strokes.contains(':') || barline.starts_with("==") {
                repeat_start = index;
            }
            index += 1;
        }
    }
    ranges.push(range_start..lines.len());
    ranges
}
