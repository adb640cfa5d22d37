//! Phrase boundary prediction on held-out music. `--nocapture` prints the metrics.

use std::path::PathBuf;

use humdrum::{MelodyNoteFlags, Position, Span, Voice, VoiceSelector};
use kern_analysis::Analysis;
use kern_edit::apply_edits;
use kern_ide::Severity;
use melody_models::boundary::{
    BoundaryModel, Calibration, FeatureGroup, LabeledMelody, MatchCounts,
};

use crate::corpora::{Corpora, DatasetSplit};
use crate::form::print_counts;
use crate::support::{
    analyze_file, capture_stdout, list_corpus_files, list_enabled_actions, read_score,
    resolve_action, resolve_shared_path, run_syntax_checks,
};

#[test]
fn default_predictor_outperforms_baselines_on_held_out_essen() {
    for (region, min_f1, rest_baseline_f1) in [("europa", 0.92, 0.516), ("asia", 0.77, 0.233)] {
        let table =
            capture_stdout(&["evaluate", &format!("essen/valid/{region}"), "--format", "tsv"]);
        println!("{region}\n{table}");
        assert!(parse_metric(&table, "default", "f1") >= min_f1);
        assert!(parse_metric(&table, "default", "calibration_error") < 0.01);
        assert_eq!(parse_metric(&table, "rests", "f1"), rest_baseline_f1, "the reference's value");
        for baseline in ["predict-1", "predict-2", "predict-3", "surprisal"] {
            assert!((0.02..0.6).contains(&parse_metric(&table, baseline, "f1")), "{baseline}");
        }
    }
}

#[test]
fn boundary_probabilities_are_calibrated() {
    let mut calibration = Calibration::default();
    for melody in load_labeled_melodies(&list_corpus_files("essen/valid")) {
        calibration += Calibration::from_predictions(
            &BoundaryModel::get_bundled().predict_boundaries(&melody.notes),
            &melody,
        );
    }
    for bin in calibration.bins {
        let [predicted, observed] =
            [bin.probability_sum, bin.labeled_count as f64].map(|sum| sum / bin.note_count as f64);
        println!("said {predicted:.3}, found {observed:.3}, on {} notes", bin.note_count);
        // The middle bins hold a few hundred notes, so their sampling error is part of the bound.
        let standard_error = (predicted * (1.0 - predicted) / bin.note_count as f64).sqrt();
        assert!((predicted - observed).abs() < 0.05 + 2.0 * standard_error);
    }
}

#[test]
fn boundary_model_meets_min_f1_on_held_out_cantopop() {
    let songs = Corpora(resolve_shared_path("corpora"))
        .read_voices("cantopop", DatasetSplit::HeldOut)
        .unwrap();
    let melodies: Vec<_> = songs.iter().flatten().filter_map(LabeledMelody::from_voice).collect();
    assert_mostly_labeled(&melodies, songs.len());
    assert!(evaluate_and_print("Cantopop", &melodies).compute_f1() >= 0.85);
}

#[test]
fn boundary_model_meets_min_f1_on_chorales_without_fermatas() {
    // The fermatas are the labels, so the model must not read them.
    let convert_fermatas_to_labels = |voice: Voice| {
        let mut notes = voice.get_notes().to_vec();
        let starts: Vec<usize> = (1..notes.len())
            .filter(|&index| notes[index - 1].flags.contains(MelodyNoteFlags::FERMATA))
            .collect();
        notes.iter_mut().for_each(|note| note.flags -= MelodyNoteFlags::FERMATA);
        LabeledMelody::new(&notes, &starts)
    };
    for directory in ["chorales-185", "chorales-370"] {
        let sopranos: Vec<_> = iter_top_voices(&list_corpus_files(directory))
            .filter_map(convert_fermatas_to_labels)
            .collect();
        assert_mostly_labeled(&sopranos, list_corpus_files(directory).len());
        let name = format!("{directory}, {} sopranos", sopranos.len());
        assert!(evaluate_and_print(&name, &sopranos).compute_f1() >= 0.85);
    }
}

#[test]
fn boundary_model_meets_min_f1_without_meter_or_key() {
    let mut melodies = load_labeled_melodies(&list_corpus_files("essen/valid/europa"));
    for melody in &mut melodies {
        FeatureGroup::Meter.ablate_notes(&mut melody.notes);
        FeatureGroup::Key.ablate_notes(&mut melody.notes);
    }
    assert!(evaluate_and_print("Europe, bare", &melodies).compute_f1() >= 0.87);
}

#[test]
fn appending_note_rarely_moves_boundary_before_last_two_phrases() {
    let (mut appended_count, mut changed_count) = (0, 0);
    for melody in load_labeled_melodies(&list_corpus_files("essen/valid")).iter().step_by(3) {
        let mut previous_starts: Vec<usize> = Vec::new();
        for count in 1..=melody.notes.len() {
            let boundaries =
                BoundaryModel::get_bundled().predict_boundaries(&melody.notes[..count]);
            let current_starts: Vec<_> =
                (0..count).filter(|&note_index| boundaries[note_index].starts_phrase()).collect();
            if let Some(&penultimate_start) = previous_starts.iter().nth_back(1) {
                let count_earlier_starts =
                    |starts: &[usize]| starts.partition_point(|&start| start < penultimate_start);
                changed_count += usize::from(
                    current_starts[..count_earlier_starts(&current_starts)]
                        != previous_starts[..count_earlier_starts(&previous_starts)],
                );
            }
            appended_count += 1;
            previous_starts = current_starts;
        }
    }
    println!("{changed_count} of {appended_count} notes moved an earlier boundary");
    assert!(changed_count * 100 < appended_count * 3);
}

#[test]
fn fit_command_improves_phrase_f1_on_training_corpus() {
    let directory = tempfile::tempdir().unwrap();
    let model = directory.path().join("czech.model").display().to_string();
    capture_stdout(&["fit", "essen/train/europa/czech", "--model", "phrases", "--out", &model]);
    let table = capture_stdout(&[
        "evaluate",
        "essen/train/europa/czech",
        "--model",
        &model,
        "--format",
        "tsv",
    ]);
    assert!(parse_metric(&table, &model, "f1") > parse_metric(&table, "default", "f1"), "{table}");
}

#[test]
fn mark_all_phrases_writes_balanced_braces_and_preserves_notes() {
    let directories = ["chorales-370", "beethoven-sonatas", "chopin-first-editions", "josquin"];
    for path in directories
        .into_iter()
        .flat_map(|directory| list_corpus_files(directory).into_iter().step_by(12))
    {
        let before = analyze_file(&path);
        let cursor =
            Span::from_position(Position { line: before.get_voices()[0].get_line(0), column: 0 });
        let mut actions = list_enabled_actions(&before, cursor).into_iter();
        let mark_all_action =
            actions.rfind(|action| action.title.starts_with("Mark all phrases")).unwrap();
        let after = before.reparse_text(&apply_edits(
            before.get_score(),
            &resolve_action(&before, cursor, &mark_all_action).unwrap(),
        ));
        assert_eq!(before.get_voices().len(), after.get_voices().len(), "{path:?}");
        for (old, new) in before.get_voices().iter().zip(after.get_voices()) {
            assert_eq!(old.get_notes(), new.get_notes(), "{path:?}");
            assert_eq!(new.get_marked_starts().first(), Some(&0), "{path:?}");
        }
        let count_problems = |analysis: &Analysis| {
            let diagnostics = run_syntax_checks(analysis).into_iter();
            diagnostics.filter(|diagnostic| diagnostic.severity <= Severity::Warning).count()
        };
        assert!(count_problems(&after) <= count_problems(&before), "{path:?}");
    }
}

fn iter_top_voices(paths: &[PathBuf]) -> impl Iterator<Item = Voice> {
    paths.iter().flat_map(|path| {
        let voices = read_score(path).extract_voices();
        VoiceSelector::Top.select_voices(&voices).into_iter().cloned().collect::<Vec<_>>()
    })
}

fn load_labeled_melodies(paths: &[PathBuf]) -> Vec<LabeledMelody> {
    let melodies: Vec<_> =
        iter_top_voices(paths).filter_map(|voice| LabeledMelody::from_voice(&voice)).collect();
    assert_mostly_labeled(&melodies, paths.len());
    melodies
}

/// Asserts that filtering kept a melody for at least 95% of `file_count` files.
fn assert_mostly_labeled(melodies: &[LabeledMelody], file_count: usize) {
    assert!(
        melodies.len() * 100 >= file_count * 95,
        "{} labeled melodies in {file_count} files",
        melodies.len()
    );
}

fn evaluate_and_print(name: &str, melodies: &[LabeledMelody]) -> MatchCounts {
    print_counts(name, BoundaryModel::get_bundled().evaluate_melodies(melodies))
}

/// Parses the cell for `predictor` and `column` in the table that `evaluate` prints.
fn parse_metric(table: &str, predictor: &str, column: &str) -> f64 {
    let column =
        table.lines().next().unwrap().split('\t').position(|header| header == column).unwrap();
    let row = table.lines().find(|row| row.starts_with(&format!("phrases\t{predictor}\t")));
    row.unwrap().split('\t').nth(column).unwrap().parse().unwrap()
}
