//! Properties of the predictions and suspects of polyphonic scores.

use humdrum::{NoteFlags, Position, Span};
use kern_analysis::Analysis;
use kern_analysis::surprisal::{PredictedNote, SurprisalFilter};
use melody_models::pitch_error::PitchError;
use melody_models::{Bits, Cancelled, Prediction, ignore_cancellation};
use rand::prelude::*;
use test_fixtures::{
    choose_fragment, create_rng, generate_score, generate_score_with_unpaired_ties, iter_seeds,
    mutate_text,
};

use crate::analyze_text;

/// The start of a note's token, and the note's index in that chord.
type Location = (Position, usize);

fn summarize_note(note: &PredictedNote) -> (Location, Prediction) {
    ((note.token.get_span().start, note.chord_index), note.prediction.unwrap())
}

fn predict_document(analysis: &Analysis) -> Vec<(Location, Prediction)> {
    let pieces = analysis.get_score().iter_pieces();
    let notes =
        pieces.flat_map(|piece| analysis.predict_all_notes(piece, &ignore_cancellation).unwrap());
    notes.map(|note| summarize_note(&note)).collect()
}

fn list_suspects(analysis: &Analysis) -> Vec<(usize, usize, PitchError)> {
    let suspects = analysis.find_suspect_notes(|_| true, &ignore_cancellation).unwrap().into_iter();
    suspects.map(|suspect| (suspect.piece.get_index(), suspect.note_index, suspect.error)).collect()
}

fn list_high_surprisal_notes(analysis: &Analysis) -> Vec<(Span, Bits)> {
    let filter = SurprisalFilter::AtLeast(Bits(3.0));
    let notes =
        analysis.find_high_surprisal_notes(filter, &ignore_cancellation).unwrap().into_iter();
    notes.map(|note| (note.voice.get_span(note.note_index), note.value.surprisal)).collect()
}

fn list_surprisals_before(text: &str, end: Location) -> Vec<(Location, Bits)> {
    let notes = predict_document(&analyze_text(text)).into_iter();
    let notes = notes.take_while(|&(location, _)| location < end);
    notes.map(|(location, prediction)| (location, prediction.surprisal)).collect()
}

/// Replaces the pitch of each note from `start` on with a random one, with `probability`. Tied notes
/// are kept, since a tie is part of the duration of its first note.
fn randomize_pitches(text: &str, start: Location, probability: f64, rng: &mut impl Rng) -> String {
    let analysis = analyze_text(text);
    let mut lines = Vec::from_iter(text.lines().map(String::from));
    let tokens =
        Vec::from_iter(analysis.get_score().iter_records().flat_map(|record| record.iter_tokens()));
    for token in tokens.into_iter().rev() {
        for (chord_index, note) in Vec::from_iter(token.iter_notes()).into_iter().enumerate().rev()
        {
            let is_tied = note.flags.opens_tie() || note.flags.closes_tie();
            let Some(pitch) = note.get_sounding_pitch().filter(|_| !is_tied) else { continue };
            if (token.get_span().start, chord_index) >= start && rng.random_bool(probability) {
                let replacement = ["C", "G", "B", "d", "f", "a", "cc", "ee"].choose(rng).unwrap();
                let note_text =
                    token.get_text()[note.range.clone()].replace(&pitch.to_string(), replacement);
                let span = token.get_subspan(note.range);
                lines[span.start.line]
                    .replace_range(span.start.column..span.end.column, &note_text);
            }
        }
    }
    lines.join("\n") + "\n"
}

fn assert_equals_fresh_analysis(analysis: &Analysis, text: &str, seed: u64) {
    let fresh = analyze_text(text);
    assert!(predict_document(analysis) == predict_document(&fresh), "seed {seed}");
    assert!(
        list_high_surprisal_notes(analysis) == list_high_surprisal_notes(&fresh),
        "seed {seed}"
    );
    assert!(list_suspects(analysis) == list_suspects(&fresh), "seed {seed}");
}

#[test]
fn surprisal_ignores_pitches_to_the_right_and_on_later_lines() {
    for (seed, mut rng) in iter_seeds(24) {
        let text = generate_score(rng.random_range(2..30), &mut rng);
        let notes = predict_document(&analyze_text(&text));
        let end = notes[rng.random_range(1..notes.len())].0;
        let edited_text = randomize_pitches(&text, end, 1.0, &mut rng);
        let expected = list_surprisals_before(&text, end);
        assert_eq!(list_surprisals_before(&edited_text, end), expected, "seed {seed}");
    }
}

#[test]
fn surprisal_ignores_removal_of_later_lines() {
    for (seed, mut rng) in iter_seeds(24) {
        let text = generate_score(rng.random_range(2..30), &mut rng);
        let (analysis, mut is_tie_open, mut line_counts) = (analyze_text(&text), false, Vec::new());
        for record in analysis.get_score().iter_records() {
            for note in record.iter_tokens().flat_map(|token| token.iter_notes()) {
                is_tie_open = note.flags.opens_tie()
                    || is_tie_open && !note.flags.contains(NoteFlags::TIE_END);
            }
            // A bar that holds only a grace note is no bar yet, which changes that note's metrical position.
            let has_grace_note =
                record.iter_tokens().any(|token| token.is_event() && !token.has_nonzero_duration());
            line_counts.extend((!is_tie_open && !has_grace_note).then_some(record.get_line() + 1));
        }
        let line_count = *line_counts.choose(&mut rng).unwrap();
        let prefix = String::from_iter(text.split_inclusive('\n').take(line_count));
        let end = (Position { line: line_count, column: 0 }, 0);
        let expected = list_surprisals_before(&text, end);
        let actual = list_surprisals_before(&prefix, end);
        assert_eq!(actual.len(), expected.len(), "seed {seed}");
        // The last window is shorter, and the rounding of a matrix product depends on its row count.
        for (actual, expected) in actual.into_iter().zip(expected) {
            let is_close = actual.0 == expected.0 && (actual.1.0 - expected.1.0).abs() < 1e-4;
            assert!(is_close, "seed {seed}: {actual:?} differs from {expected:?}");
        }
    }
}

#[test]
fn results_after_random_edits_equal_fresh_analysis() {
    let mut suspect_count = 0;
    for (seed, mut rng) in iter_seeds(10) {
        let mut text = generate_score_with_unpaired_ties(rng.random_range(1..60), &mut rng);
        let mut analysis = analyze_text(&text);
        for _ in 0..5 {
            if rng.random() {
                text = randomize_pitches(&text, Location::default(), 0.02, &mut rng);
            }
            mutate_text(&mut text, &mut rng);
            analysis = analysis.reparse_text(&text);
            assert_equals_fresh_analysis(&analysis, &text, seed);
            suspect_count += list_suspects(&analysis).len();
            analysis.evict_unused();
        }
    }
    assert!(suspect_count > 0);
}

#[test]
fn results_after_edits_of_piece_with_several_parts_equal_fresh_analysis() {
    let mut rng = create_rng(0);
    let mut text =
        randomize_pitches(&generate_score(4200, &mut rng), Location::default(), 0.01, &mut rng);
    let mut analysis = analyze_text(&text);
    assert!(predict_document(&analysis).len() > 17_000 && !list_suspects(&analysis).is_empty());
    // The insertion shifts the notes of all later parts, and the replacements change single parts.
    text = text.replacen("=9\t", "4C\t4e\t.\t4g 4cc\n=9\t", 1);
    analysis = analysis.reparse_text(&text);
    predict_document(&analysis);
    text = randomize_pitches(&text, Location::default(), 0.0002, &mut rng);
    assert_equals_fresh_analysis(&analysis.reparse_text(&text), &text, 0);
}

/// Asserts that ranges, single notes and whole pieces agree, and that every pitched note has a prediction.
fn assert_queries_agree(text: &str, rng: &mut impl Rng) {
    let analysis = analyze_text(text);
    let (score, notes) = (analysis.get_score(), predict_document(&analysis));
    let split_line = rng.random_range(0..=score.get_line_count());
    let ranges = [0..split_line, split_line..usize::MAX].into_iter();
    let range_notes = ranges.flat_map(|lines| analysis.predict_lines(lines));
    assert_eq!(Vec::from_iter(range_notes.map(|note| summarize_note(&note))), notes, "{text}");
    assert!(notes.is_sorted_by(|a, b| a.0 < b.0), "{text}");
    for written in score.iter_pieces().flat_map(|piece| piece.build_timeline().get_notes().to_vec())
    {
        let token =
            score.get_record(written.position.line).unwrap().get_token(written.field).unwrap();
        let note = analysis.predict_written_note(token, written.chord_index);
        assert_eq!(note.is_some(), written.pitch.is_some(), "{text}");
        assert!(note.is_none_or(|note| notes.contains(&summarize_note(&note))), "{text}");
    }
}

#[test]
fn queries_agree_on_mutated_scores() {
    for (_, mut rng) in iter_seeds(60) {
        let mut text = generate_score_with_unpaired_ties(rng.random_range(1..6), &mut rng);
        for _ in 0..3 {
            (0..3).for_each(|_| mutate_text(&mut text, &mut rng));
            assert_queries_agree(&text, &mut rng);
        }
    }
}

#[test]
fn queries_agree_on_random_fragments() {
    for (_, mut rng) in iter_seeds(300) {
        let spine_count = rng.random_range(1..4);
        let header = vec!["**kern"; spine_count].join("\t");
        let mut text = header.clone();
        for field in 0..rng.random_range(0..30) {
            text.push(if field % spine_count == 0 { '\n' } else { '\t' });
            text += *["", "4c", "[8e", "4e]", "4c 4g"].choose(&mut rng).unwrap();
            text += &choose_fragment(&header, &mut rng);
        }
        assert_queries_agree(&text, &mut rng);
    }
}

#[test]
fn predict_all_notes_stops_when_cancelled() {
    let analysis = analyze_text(&generate_score(4, &mut create_rng(0)));
    let piece = analysis.get_score().iter_pieces().next().unwrap();
    assert!(analysis.predict_all_notes(piece, &|| Err(Cancelled)).is_err());
}
