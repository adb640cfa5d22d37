//! The `default` and `melody` models on held-out music.
//!
//! With `--nocapture`, these print the metrics in `docs/surprisal.md`.

use std::sync::Arc;

use humdrum::{MelodyNote, Score};
use kern_analysis::Analysis;
use kern_analysis::models::{Models, create_lazy_model};
use kern_workspace::files;
use kern_workspace::model_files::open_pitch_model;
use melody_models::corpus::Corpus;
use melody_models::registry::{self, LoadedModel, TrainingInput};
use melody_models::{PitchModel, Prediction, ignore_cancellation, ignore_progress, predict_voice};

use crate::corpora::{Corpora, DatasetSplit};
use crate::support::{
    capture_stdout, list_corpus_files, list_split_files, read_score, resolve_shared_path,
};

fn load_melodies(directory: &str, split: DatasetSplit) -> Vec<Vec<MelodyNote>> {
    let voices = Corpora(resolve_shared_path("corpora")).read_voices(directory, split).unwrap();
    voices.iter().flatten().map(|voice| voice.get_notes().to_vec()).collect()
}

fn compute_bits_per_note(model: &dyn PitchModel, melodies: &[Vec<MelodyNote>]) -> [f64; 2] {
    let predictions: Vec<_> =
        melodies.iter().flat_map(|notes| predict_voice(model, notes)).collect();
    compute_means(&predictions)
}

/// The mean surprisal of pitches, and of durations.
fn compute_means(predictions: &[Prediction]) -> [f64; 2] {
    let pitch: f64 = predictions.iter().map(|prediction| f64::from(prediction.surprisal.0)).sum();
    let duration: f64 = predictions
        .iter()
        .map(|prediction| f64::from(prediction.duration_surprisal.unwrap().0))
        .sum();
    [pitch, duration].map(|sum| sum / predictions.len() as f64)
}

fn load_default_model() -> Arc<dyn PitchModel> {
    open_pitch_model("default").unwrap().predictor
}

#[test]
fn analyze_meets_surprisal_target_on_european_folk_songs() {
    let table = capture_stdout(&["analyze", "essen/valid/europa", "--format", "tsv"]);
    let parse_surprisal = |row: &str| row.split('\t').nth(5).unwrap().parse::<f64>().unwrap();
    let bits: Vec<f64> = table.lines().skip(1).map(parse_surprisal).collect();
    let mean = bits.iter().sum::<f64>() / bits.len() as f64;
    assert_eq!(bits.len(), 36_460);
    assert!(mean < 1.53, "{mean}");
}

#[test]
fn models_meet_surprisal_targets_on_every_corpus() {
    for (directory, split, max_bits) in [
        ("essen/valid/europa", DatasetSplit::All, [1.53, 1.55]),
        ("essen/valid/asia", DatasetSplit::All, [1.8, 1.8]),
        ("chorales-370", DatasetSplit::HeldOut, [1.25, 2.0]),
        ("beethoven-sonatas", DatasetSplit::HeldOut, [2.05, 2.6]),
        ("chopin-first-editions", DatasetSplit::HeldOut, [2.0, 2.6]),
        ("polish-scores", DatasetSplit::HeldOut, [2.0, 2.4]),
        ("josquin", DatasetSplit::HeldOut, [1.8, 2.2]),
        ("cantopop", DatasetSplit::HeldOut, [1.5, 2.0]),
        ("densmore", DatasetSplit::All, [2.0, 2.0]),
    ] {
        for (model, max_bits) in ["default", "melody"].into_iter().zip(max_bits) {
            let pitch_model = create_lazy_model(move || open_pitch_model(model).unwrap());
            let models = Models { pitch_model, ..Models::default() };
            let mut predictions = Vec::new();
            for path in list_split_files(directory, split) {
                let analysis = Analysis::new(read_score(&path), models.clone());
                for voice in analysis.get_voices() {
                    predictions
                        .extend(analysis.predict_voice(voice, &ignore_cancellation).unwrap());
                }
            }
            let ([pitch, duration], note_count) = (compute_means(&predictions), predictions.len());
            println!(
                "{directory}, {model}: {note_count} notes, pitch {pitch:.3}, duration {duration:.3}"
            );
            assert!(pitch < max_bits && duration < 2.0, "{directory}, {model}");
        }
    }
}

#[test]
fn default_model_meets_surprisal_target_without_key_and_meter() {
    let read_stripped_voices = |path: &std::path::PathBuf| {
        let text = files::read_text(path).unwrap();
        let is_kept = |line: &&str| {
            !line.starts_with(['*', '=']) || line.starts_with("**") || line.starts_with("*-")
        };
        Score::parse_text(&text.lines().filter(is_kept).collect::<Vec<_>>().join("\n"))
            .extract_voices()
    };
    let voices = list_corpus_files("essen/valid/europa")
        .iter()
        .flat_map(read_stripped_voices)
        .collect::<Vec<_>>();
    let melodies: Vec<_> = voices.iter().map(|voice| voice.get_notes().to_vec()).collect();
    let [pitch, _] = compute_bits_per_note(&*load_default_model(), &melodies);
    println!("no key, signature, meter or barlines: {pitch:.3}");
    assert!(pitch < 1.95);
}

#[test]
fn fine_tuning_improves_on_bundled_model_for_unseen_style() {
    let (training, held_out) = (
        load_melodies("densmore", DatasetSplit::Training),
        load_melodies("densmore", DatasetSplit::HeldOut),
    );
    let corpus = Corpus { melodies: training, ..Corpus::default() };
    let kind = registry::find_kind("default").unwrap();
    let file = kind.fit_model(&TrainingInput::new(&corpus, &ignore_progress)).unwrap();
    let fitted: LoadedModel = registry::decode_model(&file).unwrap();
    let [before, _] = compute_bits_per_note(&*load_default_model(), &held_out);
    let [after, _] = compute_bits_per_note(&*fitted.predictor, &held_out);
    println!("fitted on {} songs: {before:.3} to {after:.3}", corpus.melodies.len());
    assert!(after < before);
}
