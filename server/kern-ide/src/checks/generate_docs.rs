//! Generates `docs/checks.md` from the checks. To update it, run `cargo xtask codegen`.

use expect_test::expect_file;

use super::example_tests::find_example_violation;
use super::{CHECKS, Check};

#[test]
fn generated_docs_are_up_to_date() {
    let rows: String = CHECKS.iter().map(format_row).collect();
    let sections: String = CHECKS.iter().map(format_section).collect();
    let docs = format!(
        "<!-- Generated from server/kern-ide/src/checks. Edit it there. -->\n\n{}\n\
         ## The checks\n\n| Check | Level | Quick fix |\n| --- | --- | --- |\n{rows}{sections}",
        include_str!("introduction.md")
    );
    expect_file!["../../../../docs/checks.md"].assert_eq(&docs);
}

fn format_row(check: &Check) -> String {
    let fix = match run_example(check).and_then(|(_, fix)| fix) {
        Some(true) => "safe",
        Some(false) => "suggested",
        None => "",
    };
    let level = format!("{:?}", check.level).to_lowercase();
    format!("| [{0}](#{0}) | {level} | {fix} |\n", check.name)
}

fn format_section(check: &Check) -> String {
    let mut text = format!("\n### {}\n\n{}\n", check.name, check.explanation);
    if let Some((example, (message, _))) = check.example.zip(run_example(check)) {
        text += &format!(
            "\n```\n{example}```\n\n> {}\n",
            crate::Markdown::default().append_text(message).as_markdown()
        );
    }
    text
}

/// Returns the message for `check.example` and, if it has a fix, whether the first fix is safe.
fn run_example(check: &Check) -> Option<(String, Option<bool>)> {
    let violation = find_example_violation(check, check.example?).violation;
    let message = format!("Line {}: {}", violation.span.start.line + 1, violation.message);
    Some((message, violation.iter_fixes().next().map(|_| violation.has_safe_fix())))
}
