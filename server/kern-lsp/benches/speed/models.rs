//! Single-threaded inference time of each model, excluding I/O and parsing.

use std::path::Path;

use humdrum::{MelodyNote, Score};
use kern_workspace::model_files::open_pitch_model;
use melody_models::boundary::BoundaryModel;
use melody_models::pitch_error::PitchErrorModel;
use melody_models::predict_voice;
use melody_models::score::{LinkedScore, ScorePitchModel, ScoreWindow, Side};

use crate::{compute_percentile, list_files, measure_time, print_heading, print_row, read_file};

const PITCH_MODELS: [&str; 4] = ["melody", "ppm", "gilbert2", "i2gram"];
/// As in the editor.
const WINDOW_LENGTH: usize = 32;

pub fn run_benchmark(corpora: &Path) {
    let columns =
        [&["Music"], &PITCH_MODELS[..], &["Phrases", "Score surprisal", "Proofreader"]].concat();
    print_heading("Models, µs per note", &columns);
    for (name, directory, step) in
        [("Essen", "essen/valid", 1), ("Sonatas", "beethoven-sonatas", 10)]
    {
        let paths = list_files(corpora, directory).into_iter().step_by(step);
        let scores = Vec::from_iter(paths.map(|path| Score::parse_text(&read_file(&path))));
        let voices = Vec::from_iter(scores.iter().flat_map(Score::extract_voices));
        let melodies = Vec::from_iter(voices.iter().map(|voice| voice.get_notes()));
        let pieces = Vec::from_iter(
            scores.iter().flat_map(Score::iter_pieces).map(|piece| piece.extract_score_notes()),
        );
        let pieces = Vec::from_iter(pieces.iter().map(|piece| piece.get_notes()));

        let pitch_times = PITCH_MODELS.map(|model| {
            let model = open_pitch_model(model).unwrap().predictor;
            measure_per_note(&melodies, |notes| predict_voice(&*model, notes).len())
        });
        let phrase_time = measure_per_note(&melodies, |notes: &[MelodyNote]| {
            BoundaryModel::get_bundled().predict_boundaries(notes).len()
        });
        let measure_windows = |sides: &'static [Side], run_model: &dyn Fn(ScoreWindow)| {
            measure_per_note(&pieces, |notes| {
                let score = LinkedScore::new(notes, sides);
                let starts = (0..notes.len()).step_by(WINDOW_LENGTH);
                starts.for_each(|start| {
                    run_model(score.get_window(start..notes.len().min(start + WINDOW_LENGTH)))
                });
                notes.len()
            })
        };
        let default_model = open_pitch_model("default").unwrap().predictor;
        let score_time = measure_windows(ScorePitchModel::SIDES, &|window| {
            default_model.get_score_model().unwrap().visit_distributions(window, |_, _| {});
        });
        let proofreader_time = measure_windows(PitchErrorModel::SIDES, &|window| {
            PitchErrorModel::get_bundled().find_suspects(window);
        });
        print_row(name, pitch_times.into_iter().chain([phrase_time, score_time, proofreader_time]));
    }
}

/// The median of three runs, in µs per note.
fn measure_per_note<Note>(sequences: &[&[Note]], operation: impl Fn(&[Note]) -> usize) -> String {
    let note_count: usize = sequences.iter().map(|notes| notes.len()).sum();
    let time_run =
        |_| measure_time(|| sequences.iter().map(|notes| operation(notes)).sum::<usize>());
    let median = compute_percentile(50, (0..3).map(time_run).collect());
    format!("{:.1}", median.as_secs_f64() * 1e6 / note_count as f64)
}
