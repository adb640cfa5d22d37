use humdrum::{ParseError, ParseErrorKind, Score};

use crate::checks::check::{Check, CheckScope, Fix, Level, Violation};

pub const CHECK: Check = Check {
    name: "broken-spine-path",
    level: Level::Error,
    explanation: "\
        `*v` joins neighbouring spines of one type, so it needs a second `*v` beside it. `*x` \
        exchanges two spines, so it comes in pairs. A spine that `*+` adds needs its type on the \
        next line.",
    example: Some("**kern\t**kern\n4C\t4e\n*v\t*\n*-\t*-\n"),
    scope: CheckScope::ParseError(check_parse_error),
};

fn check_parse_error(_: &Score, error: &ParseError) -> Option<Violation> {
    let replacement = match error.kind {
        ParseErrorKind::UnpairedJoin | ParseErrorKind::UnpairedExchange => Some("*"),
        ParseErrorKind::JoinOfDifferentTypes | ParseErrorKind::MissingSpineType => None,
        _ => return None,
    };
    Some(
        Violation::from_parse_error(error)
            .with_fix(replacement.map(|text| Fix::suggest_replacement(error.span, text))),
    )
}
