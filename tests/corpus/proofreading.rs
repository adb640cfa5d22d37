//! The proofreader on editors' real corrections, on injected errors and on published music.
//!
//! With `--nocapture`, these print the metrics in `docs/proofreading.md`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use humdrum::{Pitch, Position, Score, ScoreNote};
use kern_analysis::Analysis;
use kern_edit::{TextEdit, apply_edits};
use kern_ide::Diagnostic;
use kern_ide::checks::{self, CheckSelection};
use melody_models::ignore_cancellation;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::corpora::{DatasetSplit, read_text};
use crate::support::{analyze_file, list_split_files, resolve_shared_path, unpack_archive};

#[derive(Clone, Copy, Debug, Default)]
struct CorrectionCounts {
    total: u32,
    flagged: u32,
    fixed: u32,
}

fn find_findings(analysis: &Analysis) -> Vec<Diagnostic> {
    let selection = CheckSelection::from_fn(|check| {
        check.level.to_severity().filter(|_| check.is_pitch_check())
    });
    checks::compute_diagnostics(analysis, selection, &ignore_cancellation).unwrap()
}

/// Tied notes count once.
fn count_notes(analysis: &Analysis) -> usize {
    analysis
        .get_score()
        .iter_pieces()
        .map(|piece| analysis.get_score_notes(piece).get_notes().len())
        .sum()
}

/// Returns `None` if the note that starts at `position` is not flagged, and otherwise whether `expected_pitch` is the first fix.
fn check_finding(
    analysis: &Analysis,
    findings: &[Diagnostic],
    position: Position,
    expected_pitch: &str,
) -> Option<bool> {
    let notes = analysis.get_score_notes(analysis.get_score().find_piece_at(position.line)?);
    let start = notes.get_written_note(notes.find_note_starting_at(position)?).position;
    let finding = findings.iter().find(|finding| finding.span.start == start)?;
    Some(finding.message.ends_with(&format!("mean {expected_pitch}?")))
}

/// `row` is one of `corrections.tsv`. Returns `None` if its token is not read as a note, which counts as a miss.
fn locate_correction(score: &Score, row: &[&str]) -> Option<Position> {
    let [line, field, member] = [1, 2, 3].map(|column| row[column].parse::<usize>().unwrap() - 1);
    let token = score.get_record(line).unwrap().get_token(field).unwrap();
    Some(token.get_subspan(token.iter_notes().nth(member)?.range).start)
}

/// The proofreader's constants, except its threshold, were chosen on the files whose names begin with an even digit.
fn get_subset_name(path: &Path) -> &'static str {
    let digit = path.file_name().unwrap().to_str().unwrap().chars().next().unwrap().to_digit(16);
    ["development files", "test files"][digit.unwrap() as usize % 2]
}

#[test]
fn proofreader_finds_editors_corrections() {
    let table = read_text(&resolve_shared_path("reference/corrections.tsv")).unwrap();
    let rows = Vec::from_iter(table.lines().skip(1).map(|row| Vec::from_iter(row.split('\t'))));
    let mut corrections: BTreeMap<&str, CorrectionCounts> = BTreeMap::new();
    let mut rates: BTreeMap<&str, [usize; 2]> = BTreeMap::new();
    for path in unpack_archive("uncorrected") {
        let (analysis, subset) = (analyze_file(&path), get_subset_name(&path));
        let findings = find_findings(&analysis);
        for name in ["all", subset] {
            let [finding_count, note_count] = rates.entry(name).or_default();
            *finding_count += findings.len();
            *note_count += count_notes(&analysis);
        }
        for row in rows.iter().filter(|row| path.ends_with(row[0])) {
            let position = locate_correction(analysis.get_score(), row);
            let outcome =
                position.and_then(|position| check_finding(&analysis, &findings, position, row[5]));
            for name in ["all", subset, row[6]] {
                let counts = corrections.entry(name).or_default();
                counts.total += 1;
                counts.flagged += u32::from(outcome.is_some());
                counts.fixed += u32::from(outcome == Some(true));
            }
        }
    }
    println!("{corrections:?}\nfindings and notes: {rates:?}");
    let (CorrectionCounts { total, flagged, fixed }, [finding_count, note_count]) =
        (corrections["all"], rates["all"]);
    assert_eq!(total, 632);
    assert!(100 * flagged >= 22 * total && 100 * fixed >= 85 * flagged);
    assert!(1000 * finding_count <= 2 * note_count);
}

/// Injects one error at a time, `trial_count` times in each file. Returns the fractions that are flagged, and
/// flagged with the original pitch as the first fix. `corrupt_note` returns `None` if the note cannot have the error.
fn measure_recall(
    paths: &[PathBuf],
    trial_count: usize,
    corrupt_note: impl Fn(&ScoreNote, &mut ChaCha8Rng) -> Option<Pitch>,
) -> [f64; 2] {
    let (mut rng, mut counts) = (ChaCha8Rng::seed_from_u64(1), CorrectionCounts::default());
    for path in paths {
        let original = analyze_file(path);
        let score = original.get_score();
        let notes = original.get_score_notes(score.iter_pieces().next().unwrap());
        let candidates = notes.get_notes().iter().enumerate();
        let candidates = Vec::from_iter(
            candidates.filter_map(|(index, note)| Some((index, corrupt_note(note, &mut rng)?))),
        );
        for &(index, wrong_pitch) in candidates.sample(&mut rng, trial_count) {
            let edits = Vec::from_iter(notes.iter_written_notes(index).map(|note| {
                let token = score.find_token_at(note.position).unwrap();
                let range = token.iter_notes().nth(note.chord_index).unwrap().pitch_range;
                TextEdit::replace_span(token.get_subspan(range), wrong_pitch.to_string())
            }));
            // It shares the cache of `original`, so only the changed windows are computed.
            let analysis = original.reparse_text(&apply_edits(score, &edits));
            let (position, pitch) =
                (notes.get_written_note(index).position, notes.get_notes()[index].pitch);
            let outcome =
                check_finding(&analysis, &find_findings(&analysis), position, &pitch.to_string());
            counts.total += 1;
            counts.flagged += u32::from(outcome.is_some());
            counts.fixed += u32::from(outcome == Some(true));
        }
    }
    println!("{} files: {counts:?}", paths.len());
    assert!(counts.total >= 200);
    [counts.flagged, counts.fixed].map(|count| f64::from(count) / f64::from(counts.total))
}

#[test]
fn proofreader_finds_notes_moved_by_step_or_third() {
    let move_note = |note: &ScoreNote, rng: &mut ChaCha8Rng| {
        let step = note.pitch.step + [-2, -1, 1, 2].choose(rng)?;
        Some(note.context.signature.unwrap_or_default().get_pitch_on(step))
    };
    for (directory, min_recall) in [("chorales-370", 0.8), ("beethoven-sonatas", 0.45)] {
        let [recall, _] =
            measure_recall(&list_split_files(directory, DatasetSplit::HeldOut), 10, move_note);
        assert!(recall >= min_recall, "{directory}: {recall}");
    }
}

#[test]
fn proofreader_finds_wrong_octaves_in_songs() {
    let shift_octave = |note: &ScoreNote, rng: &mut ChaCha8Rng| {
        Some(Pitch { step: note.pitch.step + if rng.random() { 7 } else { -7 }, ..note.pitch })
    };
    assert!(
        measure_recall(&list_split_files("essen/valid", DatasetSplit::All), 1, shift_octave)[1]
            >= 0.95
    );
}

#[test]
fn proofreader_finds_missing_accidentals_in_songs() {
    let remove_accidental = |note: &ScoreNote, _: &mut ChaCha8Rng| {
        (note.pitch.alteration != 0).then_some(Pitch { alteration: 0, ..note.pitch })
    };
    assert!(
        measure_recall(&list_split_files("essen/valid", DatasetSplit::All), 1, remove_accidental)
            [1]
            >= 0.92
    );
}

#[test]
fn proofreader_has_few_findings_in_published_music() {
    let results = [
        ("essen/valid", DatasetSplit::All, 1.5),
        ("chorales-370", DatasetSplit::HeldOut, 1.5),
        ("beethoven-sonatas", DatasetSplit::HeldOut, 1.5),
        ("chopin-first-editions", DatasetSplit::HeldOut, 3.5),
        ("polish-scores", DatasetSplit::HeldOut, 3.5),
    ]
    .map(|(directory, split, max_rate)| {
        let (mut finding_count, mut note_count) = (0, 0);
        for path in list_split_files(directory, split) {
            let analysis = analyze_file(&path);
            finding_count += find_findings(&analysis).len();
            note_count += count_notes(&analysis);
        }
        let rate = 1000.0 * finding_count as f64 / note_count as f64;
        println!("{directory}: {rate:.2} findings in 1,000 notes");
        rate <= max_rate
    });
    assert_eq!(results, [true; 5]);
}
