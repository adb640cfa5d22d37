use humdrum::{ParseError, ParseErrorKind, Score};

use crate::checks::check::{Check, CheckScope, Level, Violation};

pub const CHECK: Check = Check {
    name: "no-kern-spine",
    level: Level::Warning,
    explanation: "\
        The piece has no `**kern` spine, so it is valid Humdrum but none of it is checked or \
        analysed as music. This includes `**mens` and `**ekern`.",
    example: Some("**ekern\n4@g\n*-\n"),
    scope: CheckScope::ParseError(check_parse_error),
};

fn check_parse_error(_: &Score, error: &ParseError) -> Option<Violation> {
    (error.kind == ParseErrorKind::NoKernSpine).then(|| Violation::from_parse_error(error))
}
