//! The action that renumbers bars. `kern-edit` tests its edits.

use crate::actions::ActionError;
use crate::fixture::Fixture;
use crate::tests::scores::apply_action;

#[test]
fn action_renumbers_only_piece_at_cursor() {
    let piece = "**kern / =1 / 1c / =5 / 1d / *-";
    assert_eq!(
        apply_action(&format!("{piece} / §{piece}"), "Renumber"),
        format!("{piece} / {}", piece.replace("=5", "=2"))
    );
}

#[test]
fn action_fails_if_bars_are_in_order() {
    let fixture = Fixture::from_tokens("=1 1c =2 1d");
    assert_eq!(
        fixture.resolve_action(&fixture.find_action("Renumber")),
        Err(ActionError::BarsInOrder)
    );
}
