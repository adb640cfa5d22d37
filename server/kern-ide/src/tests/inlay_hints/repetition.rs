//! Hints for repeats and constructs.

use std::ops::Range;

use melody_models::ignore_cancellation;
use rand::prelude::*;
use serde_json::{Value, json};
use test_fixtures::examples::build_ternary_duet;
use test_fixtures::{build_score, build_tune, generate_duet, iter_seeds};

use crate::descriptions::labels;
use crate::fixture::Fixture;
use crate::inlay_hints::{InlayHint, compute_inlay_hints};
use crate::tests::scores::{
    A, A_THIRD_HIGHER, B, C, build_fugue, build_near_repeats, create_repetition_fixture,
};

fn compute_repetition_hints(fixture: &Fixture, lines: Range<usize>) -> Vec<InlayHint> {
    let mut settings = fixture.settings.clone();
    settings.phrases.hints = false;
    compute_inlay_hints(&fixture.analysis, &settings, lines, &ignore_cancellation).unwrap()
}

/// Formats each hint as `LINE label`, with 1-based line numbers.
fn format_hints(fixture: &Fixture, lines: Range<usize>) -> Vec<String> {
    let hints = compute_repetition_hints(fixture, lines);
    hints.iter().map(|hint| format!("{}{}", hint.position.line + 1, hint.label)).collect()
}

fn collect_hints(text: &str, settings: Value) -> Vec<String> {
    format_hints(&create_repetition_fixture(text, settings), 0..usize::MAX)
}

fn collect_repeat_hints(text: &str) -> Vec<String> {
    collect_hints(text, json!({"hints": "repeats"}))
}

#[test]
fn repeat_hint_names_first_occurrence() {
    assert_eq!(
        collect_repeat_hints(&build_tune(&[A, B, A, C, A])),
        ["20 repeats bars 1–2", "36 repeats bars 1–2"]
    );
    assert_eq!(
        collect_repeat_hints(&build_tune(&[A, A, A])),
        ["13 repeats bars 1–2", "22 repeats bars 1–2"]
    );
    assert_eq!(collect_repeat_hints(&build_tune(&[A, B, C])), [""; 0]);
}

#[test]
fn repeat_hint_describes_transposition_and_accidentals() {
    assert_eq!(
        collect_repeat_hints(&build_tune(&[A, B, A_THIRD_HIGHER])),
        ["20 bars 1–2, a third higher"]
    );
    let minor = A.replace("4e", "4e-");
    assert_eq!(
        collect_repeat_hints(&build_tune(&[A, B, &minor])),
        ["20 bars 1–2, with other accidentals"]
    );
    let shifts = [-1, 7, -11, 14, 16].map(labels::format_transposition).join("; ");
    let expected = "a second lower; an octave higher; an octave and a fifth lower; \
                    2 octaves higher; 2 octaves and a third higher";
    assert_eq!(shifts, expected);
}

#[test]
fn repeat_source_prefers_exact_over_earlier_transposed() {
    let hints = collect_repeat_hints(&build_tune(&[A, B, A_THIRD_HIGHER, C, A_THIRD_HIGHER]));
    assert_eq!(hints[1], "36 repeats bars 5–6");
}

#[test]
fn short_repeat_requires_immediate_repetition() {
    let bar = "4e 4f 2g";
    assert_eq!(collect_repeat_hints(&build_tune(&[bar, bar, B])), ["8 repeats bar 1"]);
    assert_eq!(collect_repeat_hints(&build_tune(&[bar, B, bar])), [""; 0]);
}

#[test]
fn bar_range_excludes_upbeat() {
    let text = "*M3/4 4G =1 4c 4d 4e =2 4f 4d 4B =3 2c 4G =4 4c 4d 4e =5 4f 4d 4B =6 2c ==";
    assert_eq!(format_hints(&Fixture::from_tokens(text), 0..99), ["14 repeats bars 1–3"]);
}

#[test]
fn bar_range_uses_line_numbers_without_barlines() {
    let phrase = A.replace("| ", "");
    let fixture = Fixture::from_tokens(&format!("{phrase} {phrase}"));
    assert_eq!(format_hints(&fixture, 0..99), ["9 repeats lines 2–8"]);
}

#[test]
fn repeats_include_imitation_but_not_doubling() {
    assert_eq!(collect_repeat_hints(&build_fugue()), ["15 Alto: Bass, bars 1–2, a fifth higher"]);
    let doubled = build_score(&["4c 4d 4e 4c | 4f 4e 4d 4G", "4g 4a 4b 4g | 4cc 4b 4a 4d"]);
    assert_eq!(collect_repeat_hints(&doubled), [""; 0]);
}

#[test]
fn passage_that_all_voices_repeat_has_one_hint_and_marks_its_difference() {
    let fixture = Fixture::new(&build_ternary_duet());
    assert_eq!(format_hints(&fixture, 0..99), ["39 bars 9–12 repeat 1–4", "47 differs from bar 2"]);
    let tooltip = compute_repetition_hints(&fixture, 46..47).remove(0).tooltip.unwrap();
    assert_eq!(tooltip.as_plain_text(), "At this point, bar 2 (line 13) has 4BB 4g");
}

#[test]
fn accompaniment_figure_has_one_hint() {
    let figures =
        ["4C 4G 4E 4G", "4C 4G 4E 4G", "4C 4G 4E 4G", "4D 4A 4F 4A", "4D 4A 4F 4A", "4D 4A 4F 4A"];
    let melody =
        "4c 4d 4e 4g | 4a 4f 4e 4e | 4cc 4g 4b 4d | 4f 4f 4dd 4a | 4d 4b 4a 4e | 4g 4f 4ee 4c";
    assert_eq!(
        collect_repeat_hints(&build_score(&[&figures.join(" | "), melody])),
        ["9 Spine 1: repeated figure, bars 2–6"]
    );
}

#[test]
fn long_ostinato_has_one_hint() {
    assert_eq!(
        collect_repeat_hints(&build_tune(&["4c 4e 4g 4e"; 500])),
        ["9 repeated figure, bars 2–500"]
    );
}

#[test]
fn repeats_do_not_cross_pieces() {
    assert_eq!(collect_repeat_hints(&build_tune(&[A, B]).repeat(2)), [""; 0]);
}

#[test]
fn construct_hints_use_configured_level() {
    let hints_at_level = |level| {
        collect_hints(&build_near_repeats(), json!({"hints": "constructs", "level": level}))
    };
    assert_eq!(hints_at_level(1), ["4 $0", "9 $0", "14 $0", "19 $0"]);
    assert_eq!(hints_at_level(2), ["4 $1", "14 $1"]);
    assert_eq!(hints_at_level(99), ["4 $2"]);
    assert_eq!(collect_hints(&build_near_repeats(), json!({"hints": "off", "level": 1})), [""; 0]);
}

#[test]
fn construct_hints_default_to_similar_uses() {
    assert_eq!(collect_hints(&build_near_repeats(), json!({})), ["4 $1", "14 $1"]);
    assert_eq!(collect_hints(&build_tune(&[A, B, C]), json!({})), [""; 0]);
    assert_eq!(collect_hints(&build_tune(&[A, A]), json!({})), ["13 repeats bars 1–2"]);
}

#[test]
fn hints_are_independent_of_edit_history_and_line_range() {
    let mut hint_count = 0;
    for (seed, mut rng) in iter_seeds(12) {
        let (text, settings) = (generate_duet(&mut rng), json!({"level": 1}));
        let mut fixture = create_repetition_fixture(&text, settings.clone());
        let mut lines: Vec<&str> = text.lines().collect();
        for _ in 0..rng.random_range(1..4) {
            // Fills the cache that the next version inherits.
            format_hints(&fixture, 0..usize::MAX);
            let start = rng.random_range(3..lines.len() - 5);
            let end = start + rng.random_range(0..3);
            lines.splice(start..end, ["4cc\t4G"].repeat(rng.random_range(0..3)));
            fixture = fixture.reparse_text(&lines.join("\n"));
        }
        let split_line = rng.random_range(0..lines.len());
        let later_hints = format_hints(&fixture, split_line..usize::MAX);
        let combined_hints = [format_hints(&fixture, 0..split_line), later_hints].concat();
        assert_eq!(combined_hints, collect_hints(&lines.join("\n"), settings), "seed {seed}");
        hint_count += combined_hints.len();
    }
    assert!(hint_count >= 1500, "{hint_count} hints");
}
