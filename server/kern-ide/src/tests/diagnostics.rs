//! The diagnostics that an editor shows for high surprisal.

use serde_json::json;
use test_fixtures::examples::build_twinkle;

use crate::fixture::Fixture;
use crate::tests::scores::create_surprisal_fixture;
use crate::{Diagnostic, Severity};

fn get_surprisal_diagnostics(fixture: &Fixture, limit: usize) -> Vec<Diagnostic> {
    fixture
        .compute_diagnostics(limit)
        .into_iter()
        .filter(|diagnostic| diagnostic.code == "surprisal")
        .collect()
}

#[test]
fn diagnostics_report_only_outliers() {
    assert_eq!(get_surprisal_diagnostics(&Fixture::new(&build_twinkle("4g")), 500), []);
    // A pitch finding would replace the surprisal diagnostic.
    let settings = serde_json::json!({"surprisal": {"proofread": false}});
    let fixture = Fixture::with_settings(&build_twinkle("§4b-"), settings);
    let [diagnostic] = &get_surprisal_diagnostics(&fixture, 500)[..] else {
        panic!("expected exactly one surprisal diagnostic")
    };
    assert_eq!((diagnostic.span.start, diagnostic.severity), (fixture.cursor, Severity::Hint));
    assert!(diagnostic.message.contains(" bits; expected g "), "{}", diagnostic.message);
    assert!(diagnostic.message.ends_with("% (default model)"), "{}", diagnostic.message);
}

#[test]
fn zero_threshold_reports_all_notes_and_limit_keeps_highest_surprisal() {
    let settings =
        json!({"diagnostics": "threshold", "threshold": 0, "model": "i1gram", "proofread": false});
    let fixture = create_surprisal_fixture(&build_twinkle("§4dd#"), settings);
    assert_eq!(get_surprisal_diagnostics(&fixture, 500).len(), 21);
    let limited_diagnostics = get_surprisal_diagnostics(&fixture, 2);
    assert_eq!((limited_diagnostics.len(), limited_diagnostics[0].span.start), (2, fixture.cursor));
    assert!(limited_diagnostics[0].message.ends_with("(i1gram model)"));
}

#[test]
fn settings_disable_surprisal_and_pitch_error_diagnostics() {
    let fixture = create_surprisal_fixture(
        &build_twinkle("§4gg"),
        json!({"diagnostics": "off", "proofread": false}),
    );
    assert_eq!(fixture.compute_diagnostics(500), []);
    assert!(fixture.list_enabled_actions().iter().all(|action| action.diagnostic.is_none()));
}
