use humdrum::{ParseError, ParseErrorKind, Score, SpineType};

use crate::checks::check::{Check, CheckScope, Fix, Level, Violation};

pub const CHECK: Check = Check {
    name: "misspelled-header",
    level: Level::Warning,
    explanation: "\
        Only a spine headed `**kern`, or with a subtype such as `**kern-cf`, is read as music.",
    example: Some("**Kern\n4c\n*-\n"),
    scope: CheckScope::ParseError(check_parse_error),
};

fn check_parse_error(_: &Score, error: &ParseError) -> Option<Violation> {
    let ParseErrorKind::UnsupportedSpine(header) = &error.kind else { return None };
    let name =
        header.strip_prefix("**").filter(|name| SpineType::from_name(name) == SpineType::Other)?;
    let create_violation =
        |advice| Violation::new(error.span, format!("This spine is not read as music. {advice}"));
    Some(if name.contains([',', ';']) {
        create_violation("Save the file with tabs between its fields.")
    } else if name.contains("**") {
        let edit = kern_edit::TextEdit::replace_span(
            error.span,
            format!("**{}", name.replace("**", "\t**")),
        );
        create_violation("A tab is missing in it.")
            .with_fix(Fix::create_suggested("Insert the missing tab", [edit]))
    } else {
        create_violation("Did you mean **kern?")
            .with_fix(Fix::suggest_replacement(error.span, "**kern"))
    })
}
