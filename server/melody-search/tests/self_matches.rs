//! Matches within one voice, under each threshold.

use std::ops::Range;

use melody_search::{Repeats, SelfMatch, Thresholds, iter_self_matches};
use test_fixtures::{build_piece, parse_last_voice};

const PERCEPTIBLE: Thresholds = Thresholds::PERCEPTIBLE;

/// Returns the notes and lag of each match in the notes `scope` of the melody `tokens`.
fn list_matches(
    tokens: &str,
    scope: Range<usize>,
    thresholds: Thresholds,
) -> Vec<(Range<usize>, usize)> {
    let voice = parse_last_voice(&build_piece(tokens));
    iter_self_matches(&voice, scope, thresholds)
        .map(|SelfMatch { notes, lag }| (notes, lag))
        .collect()
}

#[test]
fn min_length_admits_match_shorter_than_ngram() {
    let tokens = "*M4/4 = 4c 4e 4d 4g = 2a 2b = 4c 4e 4d 4g = 1c";
    assert_eq!(list_matches(tokens, 0..11, PERCEPTIBLE), []);
    assert_eq!(
        list_matches(tokens, 0..11, Thresholds { min_length: 4, ..PERCEPTIBLE }),
        [(6..10, 6)]
    );
}

#[test]
fn includes_every_bar_admits_only_whole_untransposed_bars() {
    let tokens = "*M2/4 = 4c 4e = 2b = 4d 4f = 2g = 4c 4e = 2a = 4c 8e 8d = 2cc";
    assert_eq!(list_matches(tokens, 0..13, PERCEPTIBLE), []);
    assert_eq!(
        list_matches(tokens, 0..13, Thresholds { includes_every_bar: true, ..PERCEPTIBLE }),
        [(6..8, 6)]
    );
}

#[test]
fn compares_beat_offsets_rejects_match_across_meter_change() {
    let figure = "8c 8e 8d 8g 8f 8a";
    let tokens = format!("*M6/8 = {figure} = 2.b *M3/4 = {figure} = 2.c");
    assert_eq!(list_matches(&tokens, 0..14, PERCEPTIBLE), []);
    assert_eq!(
        list_matches(&tokens, 0..14, Thresholds { compares_beat_offsets: false, ..PERCEPTIBLE }),
        [(7..13, 7)]
    );
}

#[test]
fn matches_lie_within_scope_and_use_voice_indices() {
    let figure = "8c 8e 8d 8g 8f 8a";
    let tokens = format!("*M3/4 = {figure} = 2.b = {figure} = 2.c = {figure} = 2.e");
    assert_eq!(list_matches(&tokens, 7..21, PERCEPTIBLE), [(14..20, 7)]);
    assert_eq!(list_matches(&tokens, 8..21, PERCEPTIBLE), []);
}

#[test]
fn repeat_ignores_last_duration_and_reports_transposition() {
    let tokens = "*M4/4 = 4c 4e 4d 4g = 4f 4a 2g = 1B = 4d 4f 4e 4a = 4g 4b 4a 4r = 1cc";
    let repeats = Repeats::from_voices(&[parse_last_voice(&build_piece(tokens))]);
    let [repeat] = &repeats.find_overlapping(0, 0..16)[..] else { panic!("expected one repeat") };
    assert_eq!((&repeat.source.notes, &repeat.copy.notes), (&(0..7), &(8..15)));
    assert_eq!((repeat.steps, repeat.is_exact), (1, false));
    assert_eq!(repeats.find_containing(0, 3).as_ref(), Some(repeat));
    assert_eq!(repeats.find_containing(0, 7), None);
    assert_eq!(repeats.find_occurrences(repeat), [repeat.source.clone(), repeat.copy.clone()]);
}
