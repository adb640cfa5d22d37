//! Runs each check on its own example.

use expect_test::expect;
use melody_models::ignore_cancellation;
use serde_json::{Value, json};
use test_fixtures::to_compact;

use super::{CHECKS, Check, CheckViolation, find_pitch_violations, runner};
use crate::Severity;
use crate::fixture::Fixture;

fn create_fixture_with_all_checks(text: &str) -> Fixture {
    let levels = CHECKS.iter().map(|check| (check.name.to_owned(), json!("hint")));
    Fixture::with_settings(text, json!({"checks": Value::Object(levels.collect())}))
}

/// The first violation of `check` in its `example`.
pub fn find_example_violation(check: &Check, example: &str) -> CheckViolation {
    let Fixture { analysis, settings, .. } = create_fixture_with_all_checks(example);
    let checks = settings.select_checks();
    let syntax_violations = runner::run_syntax_checks(
        analysis.get_score(),
        analysis.get_cache(),
        checks,
        &ignore_cancellation,
    );
    let pitch_violations = find_pitch_violations(&analysis, checks, &ignore_cancellation);
    let mut violations = syntax_violations.unwrap().into_iter().chain(pitch_violations.unwrap());
    violations.find(|entry| entry.name == check.name).expect(check.name)
}

#[test]
fn checks_report_their_example_and_accept_its_fix() {
    let mut fixed = String::new();
    for (check, example) in CHECKS.iter().filter_map(|check| Some((check, check.example?))) {
        let entry = find_example_violation(check, example);
        if let Some(fix) = entry.violation.iter_fixes().next() {
            let fixed_text = Fixture::new(example).apply_edits(&fix.edits);
            assert_eq!(Fixture::new(&fixed_text).run_pitch_checks(), [], "{}", check.name);
            assert_eq!(
                Fixture::new(&fixed_text).format_diagnostics(),
                "",
                "{}: {fixed_text}",
                check.name
            );
            fixed += &format!("{}: {}\n", check.name, to_compact(&fixed_text));
        }
    }
    expect![[r#"
        missing-header: **kern / 4c / 4d / *-
        unterminated: **kern / 4c / *-
        early-terminator: **kern / 4c / 4d / *-
        quoted-field: **kern / *I"Bass / 4C / *-
        spaces-for-tabs: **kern | **kern / 4C | 4e 4g / *- | *-
        field-count: **kern | **kern / 2C | 4e / . | 4f / *- | *-
        mixed-record: **kern | **kern / *M2/4 | * / 2C | 2e / *- | *-
        broken-spine-path: **kern | **kern / 4C | 4e / * | * / *- | *-
        malformed-note: **kern / 3%2g / *-
        spines-disagree: **kern | **kern / *M2/4 | *M2/4 / =1 | =1 / 2C | 4e / . | 4f / == | == / *- | *-
        stray-text: !! My tune / **kern / 4c / *-
        misspelled-header: **kern / 4c / *-
        unknown-signifier: **kern / 4c / *-
        malformed-meter: **kern / *M3/4 / 2.c / *-
        malformed-key-signature: **kern / *k[b-e-] / 4c / *-
        malformed-interpretation: **kern / *E-: / 4e- / *-
        malformed-barline: **kern / 4c / =2:|! / 4d / *-
        barlines-differ: **kern | **kern / 4C | 4e / =2 | =2 / 4D | 4f / *- | *-
        hanging-tie: **kern / 4f# / 4g / *-
        hanging-slur: **kern / 4c / 4d / *-
        hanging-beam: **kern / 8c / 8d / *-
        hanging-phrase: **kern / 4c / 4d / *-
        scattered-note: **kern / 4.c / *-
        repeated-signifier: **kern / 4c/ / *-
        unusual-key-signature: **kern / *k[f#] / 4c# / *-
        bar-number: **kern / =1 / 1c / =2 / 1d / *-
        bare-duration: **kern | **kern / 4ryy | 4e / *- | *-
        unmarked-natural: **kern / *k[f#] / 4g / 4f# / *-
        stray-space: **kern / 4c 4e / *-
        repeated-tabs: **kern | **kern / 4C | 4e / *- | *-
        blank-line: **kern / 4c / 4d / *-
        wrong-octave: **kern / *M4/4 / 4g / 4a / 4b / 4cc / =2 / 4dd / 4cc / 4b / 4a / =3 / 1g / == / *-
        missing-accidental: **kern / *M4/4 / *k[f#c#] / 4d / 4e / 4f# / 4g / =2 / 4a / 4g / 4f# / 4e / =3 / 1d / == / *-
        wrong-pitch: **kern | **kern / *M4/4 | *M4/4 / 4C | 4e 4g 4cc / 4F | 4f 4a 4cc / 4G | 4d 4g 4b / 4C | 4e 4g 4cc / =2 | =2 / 4F | 4f 4a 4dd / 4G | 4d 4g 4b / 2C | 2e 2g 2cc / == | == / *- | *-
    "#]].assert_eq(&fixed);
}

#[test]
fn error_severity_matches_parser_errors() {
    for example in CHECKS.iter().filter_map(|check| check.example) {
        let fixture = Fixture::new(example);
        let has_error = fixture
            .run_syntax_checks()
            .iter()
            .any(|diagnostic| diagnostic.severity == Severity::Error);
        assert_eq!(
            has_error,
            fixture.get_score().collect_errors().iter().any(|error| error.kind.is_error()),
            "{example}"
        );
    }
}
