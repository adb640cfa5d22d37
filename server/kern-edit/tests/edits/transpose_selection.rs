//! Which notes a transposition changes.

use humdrum::{Position, Score, Span};
use kern_edit::apply_edits;
use kern_edit::transpose::{list_selected_parts, transpose_selections};
use test_fixtures::{expand_compact, to_compact};

use crate::apply_transposition;

const PIANO: &str = "**kern | **dynam | **kern / *I\"Left | * | *I\"Right / 4C | p | 4e / 4D | . | 4f / *- | *- | *-";

fn transpose_spans(spans: &[Span], parts: Option<&[usize]>) -> String {
    let score = Score::parse_text(&expand_compact(PIANO));
    let text = to_compact(&apply_edits(
        &score,
        &transpose_selections(&score, spans, parts, "+P8").unwrap(),
    ));
    Vec::from_iter(text.split(' ').filter(|token| token.starts_with('4'))).join(" ")
}

#[test]
fn transpose_selection_stays_in_spine_and_includes_tied_notes() {
    assert_eq!(
        apply_transposition(
            "**kern | **kern / 4C | [4e 4g / 4D | §4e_ / 4E | 4f / 4F | 4g§ / 4G | 4a / *- | *-",
            "P8"
        ),
        "**kern | **kern / 4C | [4ee 4g / 4D | 4ee_ / 4E | 4ff / 4F | 4gg / 4G | 4a / *- | *-"
    );
    assert_eq!(apply_transposition("**kern / 4c §4e§ 4g / *-", "-A1"), "**kern / 4c 4e- 4g / *-");
}

#[test]
fn transpose_follows_tie_into_every_ending() {
    let source =
        "**kern / *>[A,A1,A,A2] / *>A / §[1c§ / = / *>A1 / 1c] / = / *>A2 / 1c] / = / 1c / *-";
    let expected = source.replace('§', "").replacen("1c", "1d", 3);
    assert_eq!(apply_transposition(source, "+M2"), expected);
}

#[test]
fn line_selection_lists_parts_and_accepts_part_filter() {
    let lines =
        Span { start: Position { line: 2, column: 0 }, end: Position { line: 4, column: 0 } };
    let score = Score::parse_text(&expand_compact(PIANO));
    let parts = list_selected_parts(&score, &[lines]);
    assert_eq!(
        Vec::from_iter(parts.iter().map(|part| (part.index, &*part.name))),
        [(0, "Left"), (2, "Right")]
    );
    assert_eq!(transpose_spans(&[lines], None), "4c 4ee 4d 4ff");
    assert_eq!(transpose_spans(&[lines], Some(&[0])), "4c 4e 4d 4f");
}

#[test]
fn list_selected_parts_ignores_selected_separators() {
    let score = Score::parse_text(&expand_compact(PIANO));
    for (columns, expected) in [(4..7, "Right"), (0..5, "Left")] {
        let parts = list_selected_parts(&score, &[Span::from_columns(2, columns)]);
        assert_eq!(Vec::from_iter(parts.iter().map(|part| &part.name)), [expected]);
    }
}

#[test]
fn transpose_applies_to_multiple_selections_and_cursors() {
    assert_eq!(
        transpose_spans(&[Span::from_columns(2, 0..2), Span::from_columns(3, 0..2)], None),
        "4c 4e 4d 4f"
    );
    assert_eq!(
        transpose_spans(&[Span::from_columns(2, 6..6), Span::from_columns(3, 0..0)], None),
        "4C 4ee 4d 4f"
    );
}
