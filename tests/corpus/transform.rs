//! Compares the search with the best known values, and checks long repeats on real music.

use std::collections::HashSet;
use std::fs;
use std::sync::Arc;

use bayes_transform::{Segment, SegmentedTransform, Transform, TransformOptions};
use humdrum::Voice;
use kern_analysis::repetition::{NoteSymbol, SymbolEncoding};
use melody_search::{NoteRange, Repeat, Repeats};
use serde_json::Value;

use crate::support::{capture_stdout, list_corpus_files, read_score, resolve_shared_path};

fn run_transform_json(arguments: &[&str]) -> Value {
    serde_json::from_str(&capture_stdout(&[&["transform", "--format", "json"], arguments].concat()))
        .unwrap()
}

/// The voices of each piece.
fn load_pieces(directory: &str) -> Vec<Vec<Voice>> {
    let read_voices = |file| read_score(file).extract_voices();
    let group_by_piece = |voices: Vec<Voice>| -> Vec<Vec<Voice>> {
        voices
            .chunk_by(|a, b| a.get_piece().get_index() == b.get_piece().get_index())
            .map(<[_]>::to_vec)
            .collect()
    };
    list_corpus_files(directory)
        .iter()
        .map(|file| read_voices(file.as_path()))
        .flat_map(group_by_piece)
        .collect()
}

#[test]
fn first_refinement_is_near_best_known() {
    let table = fs::read_to_string(resolve_shared_path("reference/first-refinement.tsv")).unwrap();
    let compute_ratio = |row: &str| {
        let (best, symbols) = row.split_once('\t').unwrap();
        let transform =
            Transform::new(&symbols.split(' ').collect::<Vec<_>>(), TransformOptions::default());
        let first = transform.get_refinements().first().unwrap_or(&transform.get_levels()[0]);
        first.compute_mean_information() / best.parse::<f64>().unwrap()
    };
    let ratios: Vec<f64> = table.lines().skip(1).map(compute_ratio).collect();
    let mean = ratios.iter().sum::<f64>() / ratios.len() as f64;
    let min_ratio = ratios.iter().copied().fold(f64::INFINITY, f64::min);
    println!("first refinement: mean {mean:.4} and least {min_ratio:.4} of the best known");
    assert_eq!(ratios.len(), 150);
    assert!(mean >= 0.995 && min_ratio >= 0.95);
}

#[test]
fn pitch_edit_invalidates_about_one_segment() {
    const EDIT_STRIDE: usize = 401;
    let options = TransformOptions::default();
    let collect_segments = |symbols: &[NoteSymbol]| {
        let mut segments = HashSet::new();
        SegmentedTransform::with_cache(symbols, options, |segment| {
            segments.insert(segment.to_vec());
            Arc::new(Segment::new(segment, options))
        });
        segments
    };
    let mut new_segment_counts = Vec::new();
    for voice in load_pieces("beethoven-sonatas").concat() {
        let segments = collect_segments(&SymbolEncoding::Note.encode_notes(voice.get_notes()));
        for note_index in (EDIT_STRIDE..voice.get_notes().len()).step_by(EDIT_STRIDE) {
            let mut notes = voice.get_notes().to_vec();
            notes[note_index].pitch.step += 1;
            let edited_segments = collect_segments(&SymbolEncoding::Note.encode_notes(&notes));
            new_segment_counts.push(edited_segments.difference(&segments).count());
        }
    }
    let edit_count = new_segment_counts.len();
    let mean_count = new_segment_counts.iter().sum::<usize>() as f64 / edit_count as f64;
    let max_count = new_segment_counts.into_iter().max().unwrap();
    println!("{edit_count} edits: mean {mean_count:.2} and at most {max_count} new segments");
    assert!(edit_count > 300 && (1.0..1.2).contains(&mean_count) && max_count <= 3);
}

#[test]
fn transform_reproduces_paper_examples() {
    let czech30 = run_transform_json(&["essen/train/europa/czech/czech30.krn"]);
    assert_eq!(czech30["search"], "exact");
    assert_eq!(czech30["levels"][0]["sequence"].as_array().unwrap().len(), 4);

    let romani18 = run_transform_json(&["essen/train/europa/romania/romani18.krn"]);
    assert!(romani18["derivations"].as_str().unwrap().len() > 16, "{romani18}");

    let chain = run_transform_json(&["--chain", "essen/train/europa/romania"]);
    let top_level = chain["levels"].as_array().unwrap().last().unwrap();
    assert!(
        top_level["sequence"].as_array().unwrap().len() >= 28,
        "a use crosses from tune to tune"
    );
}

/// Table 1 has precisions of 0.14, 0.16 and 0.12, recall that falls level by level, and a
/// best-level recall between 0.55 and 0.87.
#[test]
fn construct_edges_predict_phrases_as_in_paper() {
    let table =
        capture_stdout(&["evaluate", "essen/valid/europa", "--model", "p1gram", "--format", "tsv"]);
    let parse_metric = |predictor: &str, column: &str| -> f64 {
        let mut rows = table.lines().map(|row| row.split('\t').collect::<Vec<_>>());
        let column = rows.next().unwrap().iter().position(|name| *name == column).unwrap();
        rows.find(|row| row[1] == predictor).unwrap()[column].parse().unwrap()
    };
    println!("{table}");
    let predictors = ["predict-1", "predict-2", "predict-3"];
    assert!(predictors.iter().all(|name| (0.1..0.35).contains(&parse_metric(name, "precision"))));
    assert!(predictors.map(|name| parse_metric(name, "recall")).is_sorted_by(|a, b| a > b));
    assert!((0.4..0.87).contains(&parse_metric("best-level", "recall")));
}

#[test]
fn long_repeats_mostly_align_with_marked_phrases() {
    let (
        mut repeat_count,
        mut aligned_start_count,
        mut aligned_end_count,
        mut phrase_count,
        mut note_count,
    ) = (0.0, 0.0, 0.0, 0, 0);
    for voices in load_pieces("essen/valid") {
        let (phrase_starts, length) = (voices[0].get_marked_starts(), voices[0].get_notes().len());
        (phrase_count, note_count) = (phrase_count + phrase_starts.len(), note_count + length);
        for Repeat { copy, .. } in Repeats::from_voices(&voices).find_overlapping(0, 0..length) {
            repeat_count += 1.0;
            aligned_start_count += f64::from(phrase_starts.contains(&copy.notes.start));
            aligned_end_count +=
                f64::from(copy.notes.end == length || phrase_starts.contains(&copy.notes.end));
        }
    }
    let (start_fraction, end_fraction, chance_level) = (
        aligned_start_count / repeat_count,
        aligned_end_count / repeat_count,
        phrase_count as f64 / note_count as f64,
    );
    println!(
        "{repeat_count} repeats: {start_fraction:.3} start and {end_fraction:.3} end with a phrase; chance {chance_level:.3}"
    );
    assert!(repeat_count > 900.0 && start_fraction > 0.5 && end_fraction > 0.6);
}

#[test]
fn repeats_match_their_reported_transposition() {
    let directories = ["beethoven-sonatas", "josquin", "polish-scores", "densmore", "large"];
    let mut cross_voice_count = 0;
    for voices in directories.into_iter().flat_map(load_pieces) {
        let repeats = Repeats::from_voices(&voices);
        let iter_pitches = |range: &NoteRange| {
            voices[range.voice_index].get_notes()[range.notes.clone()].iter().map(|note| note.pitch)
        };
        for voice_index in 0..voices.len() {
            let voice_repeats = repeats.find_overlapping(voice_index, 0..usize::MAX);
            assert!(voice_repeats.is_sorted_by(|a, b| a.copy.notes.end <= b.copy.notes.start));
            for repeat @ Repeat { copy, source, .. } in &voice_repeats {
                let mut pairs = iter_pitches(source).zip(iter_pitches(copy));
                assert!(pairs.all(|(from, to)| from.compute_interval_to(to).steps == repeat.steps));
                assert_eq!(iter_pitches(source).eq(iter_pitches(copy)), repeat.is_exact);
                let get_onset =
                    |range: &NoteRange| voices[range.voice_index].get_onset(range.notes.start);
                assert!(get_onset(source) < get_onset(copy), "{repeat:?}");
                cross_voice_count += usize::from(source.voice_index != voice_index);
            }
        }
    }
    assert!(cross_voice_count > 1000, "{cross_voice_count}");
}
