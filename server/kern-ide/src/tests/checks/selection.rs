//! Which checks run, and at which severity.

use melody_models::ignore_cancellation;
use serde::Deserialize;
use serde_json::json;
use test_fixtures::examples::{ODE_TO_JOY, build_twinkle};
use test_fixtures::{iter_scores, mutate_text};

use crate::checks::{CheckLevels, CheckSelection, compute_diagnostics};
use crate::fixture::Fixture;
use crate::{Diagnostic, Severity};

#[test]
fn settings_change_levels_and_reject_unknown_names() {
    let text = "**kern\n*k[f#]\n4f\n4fn\n\n*-\n";
    assert_eq!(Fixture::new(text).format_diagnostics(), "5:blank-line");
    let settings = json!({"checks": {"blank-line": "off", "unmarked-natural": "error"}});
    let fixture = Fixture::with_settings(text, settings);
    assert_eq!(fixture.format_diagnostics(), "3:unmarked-natural");
    assert_eq!(fixture.run_syntax_checks()[0].severity, Severity::Error);
    assert!(CheckLevels::deserialize(json!({"blank-lines": "off"})).is_err());
}

#[test]
fn settings_change_pitch_error_levels() {
    let text = ODE_TO_JOY.replacen("4g", "4gg", 1);
    let get_severities = |level| {
        let fixture = Fixture::with_settings(&text, json!({"checks": {"wrong-octave": level}}));
        fixture.run_pitch_checks().iter().map(|diagnostic| diagnostic.severity).collect::<Vec<_>>()
    };
    assert_eq!(
        (get_severities("warning"), get_severities("off")),
        (vec![Severity::Warning], vec![])
    );
}

/// Has an error, a warning, a wrong octave, a missing accidental and a hint.
fn build_faulty_score() -> String {
    [build_twinkle("4gg"), build_twinkle("4f"), "**kern\n[4c\n\n1.5d\n*-\n".into()].concat()
}

fn run_selection(fixture: &Fixture, selection: CheckSelection) -> Vec<Diagnostic> {
    compute_diagnostics(&fixture.analysis, selection, &ignore_cancellation).unwrap()
}

fn list_codes(diagnostics: &[Diagnostic]) -> Vec<(&str, Severity)> {
    diagnostics.iter().map(|diagnostic| (diagnostic.code, diagnostic.severity)).collect()
}

#[test]
fn min_severity_keeps_raised_pitch_check_and_equals_filtered_result() {
    let create_fixture = || {
        Fixture::with_settings(&build_faulty_score(), json!({"checks": {"wrong-octave": "error"}}))
    };
    let selection = create_fixture().settings.select_checks();
    let all_diagnostics = run_selection(&create_fixture(), selection);
    for (min_severity, expected_count) in [
        (Severity::Error, 2),
        (Severity::Warning, 3),
        (Severity::Information, 4),
        (Severity::Hint, 5),
    ] {
        let actual = run_selection(&create_fixture(), selection.with_min_severity(min_severity));
        let mut expected = all_diagnostics.clone();
        expected.retain(|diagnostic| diagnostic.severity <= min_severity);
        assert_eq!(actual, expected, "{min_severity}");
        assert_eq!(actual.len(), expected_count, "{actual:?}");
        assert_eq!(list_codes(&actual)[0], ("wrong-octave", Severity::Error));
    }
}

#[test]
fn min_severity_equals_filtered_result_on_mutated_scores() {
    let mut filtered_count = 0;
    for (mut text, mut rng) in iter_scores(128) {
        (0..3).for_each(|_| mutate_text(&mut text, &mut rng));
        let fixture = Fixture::with_settings(&text, json!({"surprisal": {"proofread": false}}));
        let selection = fixture.settings.select_checks();
        let actual = run_selection(&fixture, selection.with_min_severity(Severity::Error));
        let (expected, others): (Vec<_>, Vec<_>) = run_selection(&fixture, selection)
            .into_iter()
            .partition(|diagnostic| diagnostic.severity == Severity::Error);
        assert_eq!(actual, expected, "{text}");
        filtered_count += usize::from(!expected.is_empty() && !others.is_empty());
    }
    assert!(filtered_count >= 70, "{filtered_count} texts have both errors and other diagnostics");
}

#[test]
fn selections_on_one_analysis_do_not_share_results() {
    let fixture = Fixture::new(&build_faulty_score());
    let cases = [
        ("blank-line", Severity::Hint),
        ("blank-line", Severity::Error),
        ("hanging-tie", Severity::Error),
        ("wrong-octave", Severity::Error),
        ("missing-accidental", Severity::Error),
        ("missing-accidental", Severity::Hint),
    ];
    // The second pass reads the cached results.
    for (name, severity) in cases.repeat(2) {
        let selection = CheckSelection::from_fn(|check| (check.name == name).then_some(severity));
        assert_eq!(list_codes(&run_selection(&fixture, selection)), [(name, severity)]);
    }
}
