//! What holds for every listed action.

use std::collections::{BTreeMap, BTreeSet};

use expect_test::expect;
use serde_json::json;
use test_fixtures::examples::{AU_CLAIR, GREENSLEEVES, ODE_TO_JOY, build_twinkle};
use test_fixtures::{expand_compact, generate_selection, iter_scores};

use crate::Severity;
use crate::actions::{ActionError, ActionId, ActionKind, ActionState, resolve_action};
use crate::fixture::Fixture;

#[test]
fn disabled_action_reports_reason() {
    for (source, kind, expected) in [
        ("**kern | **kern / 2C | §4e / . | 4f / *- | *-", "barline", "2C on line 2 would sound"),
        ("**kern / §4c / = / *-", "barline", "already a barline"),
        ("§!! Title / **kern / *-", "nullLine", "between a header"),
        ("§!! Title / **kern / *-", "addSpine", "in a spine"),
        ("**kern / §4c / *-", "removeSpine", "last spine"),
        ("**kern / §4c / *-", "renumberBars", "no barlines"),
    ] {
        let fixture = Fixture::from_compact(source);
        let actions = fixture.list_actions();
        let action = actions
            .iter()
            .find(|action| action.id.get_kind() == ActionKind::Rewrite(kind))
            .unwrap();
        assert!(!action.is_enabled(), "{source}");
        assert!(
            fixture.resolve_action(action).unwrap_err().to_string().contains(expected),
            "{source}"
        );
    }
}

#[test]
fn id_survives_json_round_trip_and_resolves_to_listed_state() {
    let broken_duet = "**kern | **kern / *M2/4 | *M2/4 / =1 | =1 / §4C | 4c¤ / 4D | 4d#. / =5 | =5 / 2E | 2e§ / *- | *-";
    let sources = [
        expand_compact(broken_duet),
        build_twinkle("§4gg"),
        format!("§{AU_CLAIR}"),
        format!("{GREENSLEEVES}!!schema§: $0 $1 $0\n"),
        format!("{}{ODE_TO_JOY}", GREENSLEEVES.replace("=5\n", "=5\n§")),
    ];
    let (mut applied_ids, mut disabled_count) = (BTreeSet::new(), 0);
    for fixture in sources.iter().map(|source| Fixture::new(source)) {
        let mut serialized_ids = BTreeSet::new();
        for action in fixture.list_actions() {
            let json = serde_json::to_string(&action.id).unwrap();
            let id: ActionId = serde_json::from_str(&json).unwrap();
            assert_eq!(id, action.id);
            assert!(serialized_ids.insert(json.clone()), "two actions have the id {json}");
            let result = resolve_action(&fixture.create_action_context(), &id);
            match action.state {
                ActionState::Resolved(edits) => assert_eq!(result, Ok(edits), "{json}"),
                ActionState::Disabled(error) => {
                    assert_eq!(result, Err(error), "{json}");
                    disabled_count += 1;
                }
                ActionState::Deferred => {}
            }
            if result.is_ok_and(|edits| !edits.is_empty()) {
                applied_ids.insert(json!(id)["id"].as_str().unwrap().to_owned());
            }
        }
    }
    assert!(disabled_count >= 10, "{disabled_count} disabled actions");
    expect!["addSpine elaborate fixAll insertLine insertVariant markPhrases quickFix reduce removeSpine renumberBars transpose"].assert_eq(&Vec::from_iter(applied_ids).join(" "));
}

#[test]
fn resolve_action_rejects_id_of_fixed_violation() {
    let fixture = Fixture::from_tokens("4c§¤");
    let id = fixture.find_action("Remove ¤").id;
    let fixed = fixture.reparse_text(&fixture.apply_action("Remove ¤"));
    assert_eq!(resolve_action(&fixed.create_action_context(), &id), Err(ActionError::UnknownFix));
}

#[test]
fn actions_preserve_validity_and_line_endings() {
    let mut applied_counts = BTreeMap::<&str, usize>::new();
    for (text, mut rng) in iter_scores(64) {
        let mut fixture = Fixture::new(&text);
        assert_eq!(fixture.run_syntax_checks(), []);
        for _ in 0..4 {
            fixture.select_span(generate_selection(fixture.get_score(), &mut rng));
            for action in fixture.list_syntax_actions() {
                let title = &action.title;
                let kind = match action.id.get_kind() {
                    ActionKind::Rewrite(name) => name,
                    ActionKind::QuickFix | ActionKind::FixAll => "fix",
                };
                let Ok(edits) = fixture.resolve_action(&action) else { continue };
                let edited = fixture.apply_edits(&edits);
                let diagnostics = Fixture::new(&edited).run_syntax_checks();
                assert!(
                    diagnostics.iter().all(|diagnostic| diagnostic.severity > Severity::Warning),
                    "{title}: {diagnostics:?}\n{edited}"
                );
                let expected = if text.contains('\r') { edited.matches('\n').count() } else { 0 };
                assert_eq!(edited.matches("\r\n").count(), expected, "{title}");
                *applied_counts.entry(kind).or_default() += 1;
            }
        }
    }
    for (kind, min_count) in [
        ("addSpine", 400),
        ("barline", 50),
        ("interpretationLine", 200),
        ("nullLine", 200),
        ("removeSpine", 200),
        ("transpose", 500),
    ] {
        assert!(applied_counts.get(kind) >= Some(&min_count), "{kind}: {applied_counts:?}");
    }
}
