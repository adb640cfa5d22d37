//! An inapplicable action that is requested by its kind is returned as disabled, with the reason.

use serde_json::{Value, json};

use crate::client::make_range;
use crate::{request_actions, start_with_document};

const MARKED_TUNE: &str = "**kern\n*M2/4\n=1\n{4c\n4d\n=2\n2e}\n*-\n";

#[test]
fn code_action_returns_one_disabled_action_for_inapplicable_kind() {
    for (text, (first_line, last_line), kind, expected) in [
        (MARKED_TUNE, (2, 2), "elaborate", "not on a melody note"),
        (MARKED_TUNE, (2, 2), "reduce", "not on a melody note"),
        (MARKED_TUNE, (0, 2), "reduce", "fewer than two"),
        (MARKED_TUNE, (1, 1), "phrase.one", "above the first note"),
        (MARKED_TUNE, (4, 4), "phrase.one", "already marked"),
        (MARKED_TUNE, (4, 4), "phrase.all", "already marked"),
        ("**kern\n4r\n*-\n", (1, 1), "phrase.one", "no notes"),
        ("", (0, 0), "phrase.all", "no notes"),
    ] {
        let only = json!([format!("refactor.rewrite.{kind}")]);
        let actions = request_actions(
            &mut start_with_document(text),
            make_range((first_line, 0), (last_line, 0)),
            only,
        );
        let [action] = &actions[..] else { panic!("{kind}: {actions:?}") };
        assert!(action["disabled"]["reason"].to_string().contains(expected), "{action}");
        assert_eq!([&action["edit"], &action["command"], &action["data"]], [&Value::Null; 3]);
    }
}

#[test]
fn code_action_omits_disabled_actions_unless_sole_match_of_kind() {
    let mut client = start_with_document("**kern\t**kern\n=1\t=1\n{4c}\t4e\n*-\t*-\n");
    for only in [Value::Null, json!(["refactor.rewrite"]), json!(["refactor.rewrite.phrase.all"])] {
        let actions = request_actions(&mut client, make_range((1, 0), (1, 0)), only);
        assert!(
            !actions.is_empty() && actions.iter().all(|action| action.get("disabled").is_none())
        );
    }
}
