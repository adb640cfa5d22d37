//! Highlights of delimiters and repeats.

use test_fixtures::build_tune;

use crate::document_highlight::compute_highlights;
use crate::fixture::Fixture;
use crate::tests::scores::{A, A_THIRD_HIGHER, B, C, get_span_text, to_position};

#[test]
fn highlights_include_matching_delimiter() {
    let format_highlights = |tokens| {
        let fixture = Fixture::from_tokens(tokens);
        let spans =
            compute_highlights(&fixture.analysis, &fixture.settings, fixture.cursor).into_iter();
        spans
            .map(|span| format!("{}{}", span.start.line, get_span_text(&fixture, span)))
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(format_highlights("§(4c (4d 4e) = 4f)"), "1( 5)");
    assert_eq!(format_highlights("(4c &(4d 4e) 4f§&)"), "2&( 4&)");
    assert_eq!(format_highlights("[4c 4c§_ 4c]"), "1[ 2_ 3]");
    assert_eq!(format_highlights("{8§cL 8dJ 4e}"), "1{ 1L 2J 3}");
    assert_eq!(format_highlights("(4c §(4d) 4e)"), "2( 3)");
    assert_eq!(format_highlights("(4c 4§d 4e)"), "");
}

#[test]
fn highlights_include_each_note_of_each_occurrence() {
    let fixture = Fixture::new(&build_tune(&[A, B, A, C, A_THIRD_HIGHER]));
    for line in [4, 7, 11, 20, 27, 41] {
        let highlights =
            compute_highlights(&fixture.analysis, &fixture.settings, to_position(line));
        assert_eq!(highlights.len(), 21, "from line {line}");
    }
}
