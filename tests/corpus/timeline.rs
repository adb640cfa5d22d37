//! Compares the timeline with its source tokens.

use std::path::PathBuf;

use humdrum::Time;
use rayon::prelude::*;

use crate::support::{SCORE_DIRECTORIES, list_corpus_files, read_score, resolve_shared_path};

#[test]
fn play_segments_expands_chorale_repeat() {
    let score = read_score(&resolve_shared_path("corpora/chorales-370/chor001.krn"));
    let piece = score.iter_pieces().next().unwrap();
    assert_eq!(piece.build_timeline().play_segments(&piece.compute_played_order()).len(), 300);
}

#[test]
fn timeline_contains_every_note_and_finds_overlaps() {
    let paths: Vec<_> = SCORE_DIRECTORIES.into_iter().flat_map(list_corpus_files).collect();
    let check_file = |path: &PathBuf| {
        let (score, mut compared_count) = (read_score(path), 0);
        for piece in score.iter_pieces() {
            let timeline = piece.build_timeline();
            let notes = timeline.get_notes();
            let tokens = piece.iter_records().flat_map(|record| record.iter_tokens());
            let source_pitches = tokens
                .flat_map(|token| token.iter_notes())
                .filter_map(|note| note.get_sounding_pitch());
            assert_eq!(
                notes.iter().filter_map(|note| note.pitch).count(),
                source_pitches.count(),
                "{path:?}"
            );

            for (index, note) in
                notes.iter().enumerate().step_by(97).filter(|entry| !entry.1.duration.is_zero())
            {
                let overlaps = |&other_index: &usize| {
                    let is_timed = other_index != index && !notes[other_index].duration.is_zero();
                    is_timed
                        && notes[other_index].onset < note.get_end()
                        && note.onset < notes[other_index].get_end()
                };
                let expected = Vec::from_iter((0..notes.len()).filter(overlaps));
                assert_eq!(timeline.find_sounding_with(index), expected, "{path:?}");
                compared_count += usize::from(!expected.is_empty());
            }

            let played_notes = timeline.play_segments(&piece.compute_played_order());
            assert!(played_notes.is_sorted_by_key(|note| note.onset), "{path:?}");
            assert!(played_notes.iter().all(|note| note.duration >= Time::ZERO), "{path:?}");
        }
        compared_count
    };
    let compared_count: usize = paths.par_iter().map(check_file).sum();
    assert!(compared_count >= 5000, "{compared_count} sampled notes overlap another");
}
