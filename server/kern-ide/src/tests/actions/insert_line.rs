//! The actions that insert a line. `kern-edit` tests their edits.

use crate::fixture::Fixture;
use crate::tests::scores::apply_action;

#[test]
fn each_action_inserts_its_line_below_cursor() {
    for (title, token) in
        [("Insert a null", "."), ("Insert an interp", "*"), ("Insert a barline", "=1")]
    {
        assert_eq!(
            apply_action("**kern / *M2/4 / §4c / *-", title),
            format!("**kern / *M2/4 / 4c / {token} / *-")
        );
    }
}

#[test]
fn insert_barline_is_unavailable_during_note_or_next_to_barline() {
    for source in ["**kern | **kern / §2C | 4e", "**kern / §4c / = / *-", "**kern / 4c / §= / *-"]
    {
        let fixture = Fixture::from_compact(source);
        assert!(
            fixture.list_enabled_actions().iter().all(|action| !action.title.contains("barline")),
            "{source}"
        );
    }
}

#[test]
fn insert_barline_splits_rest_in_added_spine() {
    let source = apply_action("**kern / *M2/4 / §4c / 4d / 4e / 4f / *-", "Add a spine of notes");
    assert_eq!(
        apply_action(&source.replace("4d", "§4d"), "Insert a barline"),
        "**kern | **kern / *M2/4 | *M2/4 / 4c | 2r / 4d | . / =2 | =2 / 4e | 2r / 4f | . / *- | *-"
    );
}
