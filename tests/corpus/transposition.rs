//! Transposes every score up and back down.

use std::path::Path;

use humdrum::{Interval, Pitch, Score, Span};
use kern_edit::apply_edits;
use kern_edit::transpose::{TransposeError, transpose_selections};
use rayon::prelude::*;

use crate::support::{list_archived_scores, list_corpus_files, read_score};

const INTERVALS: [&str; 5] = ["M2", "m3", "P4", "P5", "m2"];

/// Lists the pitch classes of each key and signature and the pitches of each note, transposed by `interval`.
fn list_pitches(score: &Score, interval: Interval) -> Vec<Option<Pitch>> {
    let mut pitches = Vec::new();
    for token in score.iter_records().flat_map(|record| record.iter_tokens()) {
        let sounding_pitches = token.iter_notes().filter_map(|note| note.get_sounding_pitch());
        pitches.extend(sounding_pitches.map(|pitch| pitch.transpose_by(interval)));
        let Some(interpretation) = token.parse_interpretation() else { continue };
        let tonic = interpretation.parse_key().and_then(|key| key.tonic.transpose_by(interval));
        pitches.extend(tonic.map(|tonic| Some(Pitch::from_fifths(tonic.get_fifths()))));
        if let Some(signature) = interpretation.parse_signature() {
            let transposed = signature.transpose_by(interval);
            pitches.extend((0..7).map(|step| Some(transposed?.get_pitch_on(step))));
        }
    }
    pitches
}

fn transpose_pieces(score: &Score, interval: &str) -> Result<Score, TransposeError> {
    let end = humdrum::Position { line: score.get_line_count(), column: 0 };
    let edits = transpose_selections(score, &[Span { end, ..Span::default() }], None, interval)?;
    Ok(Score::parse_text(&apply_edits(score, &edits)))
}

/// Returns whether the score has events to transpose, or the error if the transposition is rejected.
fn check_round_trip(index: usize, path: &Path) -> Result<bool, TransposeError> {
    let (original, name) = (read_score(path), INTERVALS[index % INTERVALS.len()]);
    if original
        .iter_records()
        .flat_map(|record| record.iter_tokens())
        .all(|token| !token.is_event())
    {
        return Ok(false);
    }
    let raised = transpose_pieces(&original, &format!("+{name}"))?;
    let restored = transpose_pieces(&raised, &format!("-{name}")).unwrap();
    let (unison, interval) = (Interval::default(), Interval::parse_name(name).unwrap());
    assert!(list_pitches(&raised, unison) == list_pitches(&original, interval), "{path:?}");
    assert!(list_pitches(&restored, unison) == list_pitches(&original, unison), "{path:?}");
    assert!(raised.collect_errors().len() <= original.collect_errors().len(), "{path:?}");
    Ok(true)
}

#[test]
fn transpose_round_trips_or_reports_invalid_line() {
    for (name, paths) in
        [("corpora", &list_corpus_files("")[..]), ("archive", list_archived_scores())]
    {
        let results: Vec<_> = paths
            .par_iter()
            .enumerate()
            .map(|(index, path)| check_round_trip(index, path))
            .collect();
        let failures: Vec<_> = paths
            .iter()
            .zip(&results)
            .filter_map(|(path, result)| Some((path, result.as_ref().err()?)))
            .collect();
        println!("{name}: {} of {} files are refused", failures.len(), paths.len());
        for (path, error) in &failures {
            let reason = error.to_string();
            assert!(
                reason.starts_with("On line ") || reason.starts_with("Line "),
                "{path:?}: {reason}"
            );
        }
        let checked_count = results.iter().filter(|result| **result == Ok(true)).count();
        assert!(
            checked_count * 100 >= paths.len() * 95,
            "{name}: {checked_count} of {} files are checked",
            paths.len()
        );
    }
}
