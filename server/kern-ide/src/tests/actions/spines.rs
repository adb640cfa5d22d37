//! The actions that add and remove spines. `kern-edit` tests their edits.

use crate::tests::scores::apply_action;

#[test]
fn add_spine_inserts_requested_type_right_of_cursor() {
    let source = "**kern | **kern / §4C | 4e / *- | *-";
    assert_eq!(
        apply_action(source, "Add a spine of notes"),
        "**kern | **kern | **kern / 4C | 4r | 4e / *- | *- | *-"
    );
    assert_eq!(
        apply_action(source, "Add a spine of lyrics"),
        "**kern | **text | **kern / 4C | . | 4e / *- | *- | *-"
    );
}

#[test]
fn remove_spine_removes_spine_at_cursor() {
    assert_eq!(
        apply_action("**kern | **kern / 4C | §4e / *- | *-", "Remove this spine"),
        "**kern / 4C / *-"
    );
}
