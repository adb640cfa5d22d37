use humdrum::{ParseError, ParseErrorKind, Score};

use crate::checks::check::{Check, CheckScope, Level, Violation};

pub const CHECK: Check = Check {
    name: "join-across-parts",
    level: Level::Warning,
    explanation: "\
        A `*v` usually undoes a `*^`. This one joins spines of two different parts, which is \
        legal but nearly always a slip of one column.",
    example: Some("**kern\t**kern\n*\t*^\n4C\t4e\t4g\n*v\t*v\t*\n*-\t*-\n"),
    scope: CheckScope::ParseError(check_parse_error),
};

fn check_parse_error(_: &Score, error: &ParseError) -> Option<Violation> {
    (error.kind == ParseErrorKind::JoinAcrossTracks).then(|| Violation::from_parse_error(error))
}
