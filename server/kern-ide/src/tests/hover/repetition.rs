//! The sections of the hover that describe repeats and constructs.

use serde_json::json;
use test_fixtures::build_tune;

use crate::fixture::Fixture;
use crate::hover::compute_hover;
use crate::tests::scores::{
    A, A_THIRD_HIGHER, B, C, build_near_repeats, create_repetition_fixture, to_position,
};

/// `line` is 1-based.
fn get_hover_text(fixture: &Fixture, line: usize) -> String {
    let hover = compute_hover(&fixture.analysis, &fixture.settings, to_position(line)).unwrap();
    hover.contents.as_plain_text().to_owned()
}

#[test]
fn hover_lists_other_occurrences_of_repeat_before_surprisal() {
    let fixture = Fixture::new(&build_tune(&[A, B, A, C, A_THIRD_HIGHER]));
    for (line, expected) in [
        (5, "Comes again (7 notes, bars 1–2)\nAlso in bars 5–6; bars 9–10\n\nSurprisal"),
        (21, "Repeats bars 1–2 (7 notes, bars 5–6)\nAlso in bars 9–10\n\nSurprisal"),
    ] {
        let text = get_hover_text(&fixture, line);
        assert!(text.contains(expected), "{text}");
    }
}

#[test]
fn hover_ends_with_construct_and_its_level() {
    let fixture = create_repetition_fixture(&build_near_repeats(), json!({"level": 1}));
    let expected = "Construct $0 = 4c 4d 4e/4g/4a/4b 4f\n\
                    Use 2 of 4; 4 forms, so each use loses 2.0 bits\n\n\
                    Level 1 of 3: 4.61 bits per symbol, up from 2.81 (exact search)";
    let text = get_hover_text(&fixture, 10);
    assert!(text.ends_with(expected), "{text}");
}
