use humdrum::{ParseError, ParseErrorKind, Score};

use crate::checks::check::{Check, CheckScope, Level, Violation};

pub const CHECK: Check = Check {
    name: "too-large",
    level: Level::Error,
    explanation: "\
        The file is past a limit on size or on the number of spines, and is not read. The \
        message gives the limit. Split it into movements or parts.",
    example: None,
    scope: CheckScope::ParseError(check_parse_error),
};

fn check_parse_error(_: &Score, error: &ParseError) -> Option<Violation> {
    matches!(error.kind, ParseErrorKind::TooLarge | ParseErrorKind::TooManySpines)
        .then(|| Violation::from_parse_error(error))
}
