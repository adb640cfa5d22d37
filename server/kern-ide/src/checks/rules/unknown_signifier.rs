use humdrum::{ParseError, ParseErrorKind, Score, is_space};
use kern_edit::TextEdit;

use crate::checks::check::{Check, CheckScope, Fix, Level, Safety, Violation};

pub const CHECK: Check = Check {
    name: "unknown-signifier",
    level: Level::Warning,
    explanation: "\
        The character has no meaning in `**kern`. To use it as a mark of your own, declare it in \
        a line such as `!!!RDF**kern: ¤ = marked note`.",
    example: Some("**kern\n4c¤\n*-\n"),
    scope: CheckScope::ParseError(check_parse_error),
};

fn check_parse_error(_: &Score, error: &ParseError) -> Option<Violation> {
    let ParseErrorKind::UnknownSignifier(character) = error.kind else { return None };
    let is_invisible = character.is_control() || is_space(character);
    let (title, safety) = match is_invisible {
        true => (format!("Remove U+{:04X}", u32::from(character)), Safety::Safe),
        false => (format!("Remove {character}"), Safety::Suggested),
    };
    Some(Violation::from_parse_error(error).with_fix(Fix {
        safety,
        ..Fix::create_suggested(title, [TextEdit::delete_span(error.span)])
    }))
}
