//! The occurrences of repeats and constructs.

use serde_json::json;
use test_fixtures::build_tune;
use test_fixtures::examples::build_ternary_duet;

use crate::fixture::Fixture;
use crate::references::find_references;
use crate::tests::scores::{
    A, A_THIRD_HIGHER, B, C, build_fugue, build_near_repeats, create_repetition_fixture,
    to_line_ranges, to_position,
};

fn find_reference_lines(fixture: &Fixture, line: usize) -> Vec<(usize, usize)> {
    to_line_ranges(&find_references(&fixture.analysis, &fixture.settings, to_position(line)))
}

#[test]
fn references_list_all_occurrences_from_any_occurrence() {
    let fixture = Fixture::new(&build_tune(&[A, B, A, C, A_THIRD_HIGHER]));
    for line in [4, 7, 11, 20, 27, 41] {
        assert_eq!(
            find_reference_lines(&fixture, line),
            [(4, 11), (20, 27), (36, 43)],
            "from line {line}"
        );
    }
}

#[test]
fn references_include_imitation_in_other_voice() {
    assert_eq!(find_reference_lines(&Fixture::new(&build_fugue()), 6), [(5, 13), (15, 23)]);
}

#[test]
fn references_list_uses_of_construct() {
    let fixture = create_repetition_fixture(&build_near_repeats(), json!({"level": 1}));
    assert_eq!(find_reference_lines(&fixture, 10), [(4, 7), (9, 12), (14, 17), (19, 22)]);
}

#[test]
fn references_list_statements_of_passage_that_all_voices_repeat() {
    let fixture = Fixture::new(&build_ternary_duet());
    for line in [5, 47] {
        assert_eq!(find_reference_lines(&fixture, line), [(5, 21), (39, 55)], "from line {line}");
    }
}
