//! The pitch checks and their fixes.

use expect_test::expect;
use test_fixtures::examples::{FRERE_JACQUES, build_twinkle};

use crate::Severity;
use crate::fixture::Fixture;

fn get_pitch_error_messages(source: &str) -> Vec<String> {
    Fixture::new(source)
        .run_pitch_checks()
        .into_iter()
        .map(|diagnostic| diagnostic.message)
        .collect()
}

#[test]
fn pitch_errors_are_reported_once_with_suggested_pitch() {
    assert_eq!(get_pitch_error_messages(&build_twinkle("4g")), [""; 0]);
    let messages = ["4gg", "4G", "4f"].map(|note| get_pitch_error_messages(&build_twinkle(note)));
    expect![[r#"
        gg may be an octave too high: it leaps an octave from g and a ninth to f#. Did you mean g?
        G may be an octave too low: it leaps an octave from g and a seventh to f#. Did you mean g?
        f may lack its sharp: the key signature has f#, which kern needs on every note, and f# comes later in this bar. Did you mean f#?
    "#]].assert_eq(&(messages.concat().join("\n") + "\n"));
    let fixture = Fixture::new(&build_twinkle("§4gg"));
    let cursor_diagnostics = fixture
        .compute_diagnostics(500)
        .into_iter()
        .filter(|diagnostic| diagnostic.span.start == fixture.cursor);
    assert_eq!(
        cursor_diagnostics.map(|diagnostic| diagnostic.severity).collect::<Vec<_>>(),
        [Severity::Information]
    );
}

#[test]
fn wrong_octave_reports_two_octaves() {
    for (note, expected_prefix) in
        [("4ggg", "ggg may be two octaves too high"), ("4GG", "GG may be two octaves too low")]
    {
        let [message] = &get_pitch_error_messages(&build_twinkle(note))[..] else {
            panic!("{note}")
        };
        assert!(message.starts_with(expected_prefix) && message.ends_with("mean g?"), "{message}");
    }
}

#[test]
fn missing_accidental_ignores_explicit_natural() {
    let diagnostics = Fixture::new(&build_twinkle("4fn")).run_pitch_checks();
    assert!(
        diagnostics.iter().all(|diagnostic| diagnostic.code != "missing-accidental"),
        "{diagnostics:?}"
    );
}

#[test]
fn pitch_checks_ignore_repeated_leap() {
    assert_eq!(get_pitch_error_messages(FRERE_JACQUES), [""; 0]);
}

#[test]
fn quick_fix_updates_tied_notes_and_preserves_other_signifiers() {
    let apply_fix = |tokens| Fixture::new(&build_twinkle(tokens)).apply_action("Change");
    assert_eq!(apply_fix("§[8gg^ 8gg]"), build_twinkle("[8g^ 8g]"));
    assert_eq!(apply_fix("§4ggn"), build_twinkle("4gn"));
    assert_eq!(apply_fix("§4f'"), build_twinkle("4f#'"));
}

#[test]
fn intended_comment_suppresses_pitch_error() {
    let add_lyrics_field = |line: &str| match line {
        "**kern" => "**text\t**kern\r\n".to_owned(),
        _ if line.starts_with(['*', '=']) => format!("{line}\t{line}\r\n"),
        _ => format!("la\t{line}\r\n"),
    };
    let source: String = build_twinkle("§4gg").lines().map(add_lyrics_field).collect();
    let suppressed_source = Fixture::new(&source).apply_action("Mark gg as intended");
    assert_eq!(suppressed_source, source.replace("la\t§", "!\t!intended\r\nla\t"));
    assert_eq!(get_pitch_error_messages(&suppressed_source), [""; 0]);
    assert_eq!(
        get_pitch_error_messages(&suppressed_source.replace("!\t!intended", "!intended\t!")).len(),
        1
    );
}

#[test]
fn pitch_fixes_are_listed_beside_many_syntax_fixes() {
    let source = build_twinkle("§4gg").replace("*-", &format!("{}§*-", "\n".repeat(25)));
    let fixed_text = Fixture::new(&source).apply_action("Change gg to g");
    assert!(!fixed_text.contains("4gg"), "{fixed_text}");
}

/// Four statements of a cadence. In the third, `token` replaces the chord `4e 4g 4cc` of a split spine.
fn build_split_score(token: &str) -> String {
    let build_bars = |token: &str| {
        format!(
            "=\t=\t=\n4C\t4c\t4e 4g 4cc\n4F\t4c\t4f 4a 4cc\n4G\t4B\t4d 4g 4b\n4C\t4c\t{token}\n\
             =\t=\t=\n4F\t4A\t4f 4a 4dd\n4G\t4B\t4d 4g 4b\n2C\t2c\t2e 2g 2cc\n"
        )
    };
    let bars = ["4e 4g 4cc", "4e 4g 4cc", token, "4e 4g 4cc"].map(build_bars).concat();
    format!("**kern\t**kern\n*M4/4\t*M4/4\n*k[]\t*k[]\n*\t*^\n{bars}*\t*v\t*v\n*-\t*-\n")
}

#[test]
fn chord_member_in_split_spine_is_reported_fixed_and_suppressed() {
    let source = build_split_score("4e §4f#X 4cc");
    let fixture = Fixture::new(&source);
    let diagnostics = fixture.run_pitch_checks();
    let locations = diagnostics.iter().map(|diagnostic| (diagnostic.code, diagnostic.span.start));
    assert_eq!(Vec::from_iter(locations), [("wrong-pitch", fixture.cursor)]);
    assert_eq!(fixture.apply_action("Change"), build_split_score("4e 4g 4cc"));
    assert_eq!(fixture.compute_fix_all_edits(), []);
    let suppressed_source = fixture.apply_action("Mark f# as intended");
    assert!(
        suppressed_source.contains("\n!\t!\t!intended\n4C\t4c\t4e 4f#X"),
        "{suppressed_source}"
    );
    assert_eq!(get_pitch_error_messages(&suppressed_source), [""; 0]);
}

#[test]
fn disabled_check_does_not_pass_its_finding_to_wrong_pitch() {
    for (note, code) in [("4gg", "wrong-octave"), ("4f", "missing-accidental")] {
        let settings = serde_json::json!({"checks": {code: "off"}});
        assert_eq!(Fixture::with_settings(&build_twinkle(note), settings).run_pitch_checks(), []);
    }
}

#[test]
fn pitch_checks_skip_piece_with_few_notes() {
    assert_eq!(Fixture::from_tokens("*k[f#] 4g 4a 4f 4g 4AA 4g").run_pitch_checks(), []);
}
