//! Abdallah and Gold's results, and the grammar's actions on real music.

use humdrum::{Position, Score, Span, VoiceSelector};
use kern_edit::apply_edits;
use kern_ide::actions::ActionKind;
use kern_workspace::corpus::LoadedCorpus;
use kern_workspace::model_files::open_pitch_model;

use crate::support::{
    analyze_file, capture_stdout, list_corpus_files, list_enabled_actions, resolve_action,
    resolve_shared_path,
};

/// Free energies from an independent implementation, on the sopranos of 185 and of 370 chorales.
const REFERENCE: [(&str, [f64; 2]); 6] = [
    ("gilbert2", [2.678, 2.607]),
    ("i2gram", [2.735, 2.664]),
    ("p2gram", [2.860, 2.860]),
    ("gilbert3", [2.953, 2.896]),
    ("i1gram", [3.100, 3.059]),
    ("p1gram", [3.760, 3.831]),
];

/// The model, bits per note and subset size of each row.
fn run_compare(arguments: &[&str]) -> Vec<(String, f64, String)> {
    let table = capture_stdout(&[&["compare", "--format", "tsv"], arguments].concat());
    let rows = table.lines().skip(1).map(|row| row.split('\t').collect::<Vec<_>>());
    rows.map(|row| (row[0].into(), row[1].parse().unwrap(), row[5].into())).collect()
}

#[test]
fn compare_matches_reference_on_both_chorale_sets() {
    for (set_index, directory) in ["chorales-185", "chorales-370"].into_iter().enumerate() {
        let rows = run_compare(&[directory, "--voice", "top"]);
        assert_eq!(rows.len(), REFERENCE.len());
        for ((model, bits, _), (name, expected)) in rows.iter().zip(REFERENCE) {
            assert_eq!(model, name, "{directory}");
            assert!((bits - expected[set_index]).abs() < 0.005, "{model} on {directory}: {bits}");
        }
    }
}

#[test]
fn compare_ranks_markov_above_grammar_on_folk_songs() {
    let rows = run_compare(&["essen/train/europa", "--sample", "1000"]);
    assert_eq!([&rows[0].0, &rows[1].0], ["i2gram", "gilbert2"]);
}

#[test]
fn compare_ranks_grammar_first_only_on_larger_subsets() {
    let rows = run_compare(&["chorales-185", "--voice", "top", "--sample", "10", "--subsets"]);
    let find_best_model = |size: &str| &rows.iter().find(|row| row.2 == size).unwrap().0;
    assert_eq!([find_best_model("2"), find_best_model("10")], ["i2gram", "gilbert2"]);
}

#[test]
fn bundled_grammar_matches_training_on_essen() {
    let directory = tempfile::tempdir().unwrap();
    let output_path = directory.path().join("essen.model");
    let output_path = output_path.to_str().unwrap();
    capture_stdout(&["fit", "essen/train", "--model", "gilbert2", "--out", output_path]);
    let validation_paths = [resolve_shared_path("corpora/essen/valid/europa")];
    let validation_corpus = LoadedCorpus::read_strict(
        &validation_paths,
        &VoiceSelector::All,
        &melody_models::ignore_progress,
    )
    .unwrap()
    .corpus;
    let [fitted, bundled] = [output_path, "gilbert2"].map(|name| {
        let model = open_pitch_model(name).unwrap().predictor;
        let notes = validation_corpus
            .melodies
            .iter()
            .flat_map(|notes| melody_models::predict_voice(&*model, notes));
        notes.map(|note| f64::from(note.surprisal.0)).sum::<f64>()
            / validation_corpus.count_notes() as f64
    });
    assert!((fitted - bundled).abs() < 0.002 && fitted < 3.2, "{fitted} and {bundled}");
}

#[test]
fn reduce_and_elaborate_preserve_validity_and_bar_onsets() {
    let directories = [("essen/valid", 8), ("chorales-370", 20), ("cantopop", 10)];
    let complex_directories = [("beethoven-sonatas", 12), ("polish-scores", 12), ("josquin", 8)];
    let count_errors =
        |score: &Score| score.collect_errors().iter().filter(|error| error.kind.is_error()).count();
    let list_barline_onsets = |score: &Score| {
        let barlines = score.iter_records().filter(|record| record.get_text().starts_with('='));
        barlines.map(|record| record.get_onset()).collect::<Vec<_>>()
    };
    let (mut action_count, mut applied_count) = (0, 0);
    for (directory, step) in directories.into_iter().chain(complex_directories) {
        for file in list_corpus_files(directory).iter().step_by(step) {
            let analysis = analyze_file(file);
            let (score, voice) = (analysis.get_score(), analysis.get_voices().last().unwrap());
            let end = Position { line: score.get_line_count(), column: 0 };
            let selection = Span { start: voice.get_span(0).start, end };
            for action in list_enabled_actions(&analysis, selection) {
                if !matches!(action.id.get_kind(), ActionKind::Rewrite("reduce" | "elaborate")) {
                    continue;
                }
                let case = format!("{}: {}", file.display(), action.title);
                action_count += 1;
                let Ok(edits) = resolve_action(&analysis, selection, &action)
                    .inspect_err(|error| println!("{case}: {error}"))
                else {
                    continue;
                };
                applied_count += 1;
                let edited = Score::parse_text(&apply_edits(score, &edits));
                assert!(count_errors(&edited) <= count_errors(score), "{case}");
                assert_eq!(list_barline_onsets(&edited), list_barline_onsets(score), "{case}");
            }
        }
    }
    assert!(
        action_count > 600 && applied_count * 100 >= action_count * 97,
        "{applied_count} of {action_count}"
    );
}
