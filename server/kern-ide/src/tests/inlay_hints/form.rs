//! Hints at the starts of sections and phrases.

use std::ops::Range;

use expect_test::{Expect, expect};
use kern_analysis::models::PhrasePredictor;
use kern_edit::TextEdit;
use melody_models::ignore_cancellation;
use serde_json::json;
use test_fixtures::examples::{AU_CLAIR, build_ternary_duet};
use test_fixtures::{build_piece, create_rng, generate_long_tune, join_lines};

use crate::fixture::Fixture;
use crate::inlay_hints::{InlayHint, compute_inlay_hints};
use crate::settings::HintMode;

fn compute_form_hints(fixture: &Fixture, lines: Range<usize>) -> Vec<InlayHint> {
    let mut settings = fixture.settings.clone();
    settings.repetition.hints = HintMode::Off;
    compute_inlay_hints(&fixture.analysis, &settings, lines, &ignore_cancellation).unwrap()
}

/// Asserts that the source, with its phrase hints inserted and its lines joined, equals `expected`.
fn check_hints(fixture: &Fixture, expected: Expect) {
    let hints = compute_form_hints(fixture, 0..usize::MAX).into_iter();
    let edits: Vec<_> = hints
        .map(|hint| TextEdit::insert_text(hint.position, format!("<{}>", hint.label.trim())))
        .collect();
    expected.assert_eq(&join_lines(&fixture.apply_edits(&edits)));
}

#[test]
fn hints_label_repeats_variants_and_transpositions() {
    check_hints(
        &Fixture::with_rest_predictor(&build_piece(
            "4c 4d 4e 4g 4r 4c 4d 4e 4c 4r 2b 8a 8f 4r 4c 4d 4e 2g 4r 4d 4e 4f 4a",
        )),
        expect![
            "**kern 4c<phrase a> 4d 4e 4g 4r 4c<phrase a′> 4d 4e 4c 4r 2b<phrase b> 8a 8f 4r 4c<phrase a> 4d 4e 2g 4r 4d<phrase a″> 4e 4f 4a *-"
        ],
    );
}

#[test]
fn hints_within_braces_appear_only_where_prediction_differs() {
    check_hints(
        &Fixture::with_rest_predictor(&build_piece("{4c 4d} 4r {4e 4r 4f} {4g 4a} 4r 2b 2g")),
        expect![
            "**kern {4c 4d} 4r {4e 4r 4f}<new phrase?> {4g<same phrase?> 4a} 4r 2b<phrase b> 2g *-"
        ],
    );
}

#[test]
fn hints_are_independent_of_requested_range() {
    let text = generate_long_tune(&mut create_rng(1));
    for (name, _) in PhrasePredictor::BUILT_IN {
        let fixture = Fixture::with_settings(&text, json!({"phrases": {"model": name}}));
        let line_count = fixture.get_score().get_line_count();
        let viewport_hints = (0..line_count)
            .step_by(100)
            .map(|start_line| compute_form_hints(&fixture, start_line..start_line + 100));
        let concatenated_hints: Vec<InlayHint> = viewport_hints.flatten().collect();
        assert!(!concatenated_hints.is_empty(), "{name}");
        assert_eq!(concatenated_hints, compute_form_hints(&fixture, 0..line_count), "{name}");
    }
}

#[test]
fn mark_all_leaves_only_section_hints() {
    let before = Fixture::new(AU_CLAIR);
    let after = Fixture::new(&before.apply_action("Mark all phrases"));
    assert_ne!(compute_form_hints(&before, 0..usize::MAX), []);
    let labels = compute_form_hints(&after, 0..usize::MAX).into_iter().map(|hint| hint.label);
    assert_eq!(String::from_iter(labels), " section A section A section B section A");
}

#[test]
fn setting_disables_hints() {
    let fixture = Fixture::with_settings(AU_CLAIR, json!({"phrases": {"hints": false}}));
    assert_eq!(compute_form_hints(&fixture, 0..99), []);
}

#[test]
fn score_shows_phrases_of_melody_unless_all_voices_are_selected() {
    let list_first_labels = |voices: &str| {
        let fixture =
            Fixture::with_settings(&build_ternary_duet(), json!({"phrases": {"voices": voices}}));
        String::from_iter(compute_form_hints(&fixture, 0..5).into_iter().map(|hint| hint.label))
    };
    assert_eq!(list_first_labels("melody"), " section A · phrase a");
    expect![" section A · Tune: phrase a · Bass: phrase a′"].assert_eq(&list_first_labels("all"));
}

#[test]
fn every_hint_stands_at_end_of_its_line() {
    let settings = json!({"phrases": {"voices": "all"}, "repetition": {"level": 1}, "surprisal": {"hints": true}});
    let fixture = Fixture::with_settings(&build_ternary_duet(), settings);
    let hints = fixture.compute_hints(0..usize::MAX);
    assert!(hints.len() > 80);
    for InlayHint { position, .. } in hints {
        assert_eq!(position, fixture.get_score().get_record(position.line).unwrap().get_span().end);
    }
}
