//! The titles and intervals of the transposition actions. `kern-edit` tests their edits.

use humdrum::{Position, Span};

use crate::fixture::Fixture;
use crate::tests::scores::apply_action;

#[test]
fn transpose_by_semitone_minimizes_key_accidentals() {
    assert_eq!(
        apply_action("§**kern / *k[b-e-a-] / *E-: / 4e- / *-", "Transpose the piece up a semitone"),
        "**kern / *k[f#c#g#d#] / *E: / 4e / *-"
    );
    assert_eq!(
        apply_action(
            "§!!!OTL: All / **kern / *A: / 4a / *-§",
            "Transpose the selection down a semitone"
        ),
        "!!!OTL: All / **kern / *A-: / 4a- / *-"
    );
}

#[test]
fn transpose_title_names_selected_parts() {
    let piano = r#"**kern | **dynam | **kern / *I"Left | * | *I"Right / 4C | p | 4e / 4D | . | 4f / *- | *- | *-"#;
    let lines =
        Span { start: Position { line: 2, column: 0 }, end: Position { line: 4, column: 0 } };
    let mut fixture = Fixture::from_compact(piano);
    fixture.select_span(lines);
    let action = fixture.find_action("Transpose");
    assert_eq!(action.title, "Transpose the selection up a tone (Left, Right)");
}
