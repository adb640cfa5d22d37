//! The spans of Expand Selection.

use serde_json::json;
use test_fixtures::examples::ASH_GROVE;

use crate::fixture::Fixture;
use crate::selection_ranges::compute_selection_ranges;
use crate::tests::scores::{
    build_near_repeats, create_repetition_fixture, to_line_ranges, to_position,
};

#[test]
fn selection_expands_through_token_bar_and_constructs() {
    let fixture = create_repetition_fixture(&build_near_repeats(), json!({"level": 1}));
    let spans = compute_selection_ranges(&fixture.analysis, &fixture.settings, to_position(10));
    assert_eq!(to_line_ranges(&spans), [(10, 10), (9, 12), (8, 12), (4, 12), (4, 22)]);
}

#[test]
fn selection_expands_through_phrase_and_section() {
    let fixture = Fixture::new(ASH_GROVE);
    let ranges = to_line_ranges(&compute_selection_ranges(
        &fixture.analysis,
        &fixture.settings,
        to_position(13),
    ));
    assert!(ranges.contains(&(10, 18)) && ranges.contains(&(10, 45)), "{ranges:?}");
}
