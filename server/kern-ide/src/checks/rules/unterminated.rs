use humdrum::{ParseError, ParseErrorKind, Score};
use kern_edit::line_edits;

use crate::checks::check::{Check, CheckScope, Fix, Level, Violation};

pub const CHECK: Check = Check {
    name: "unterminated",
    level: Level::Error,
    explanation: "\
        Every spine ends with `*-`. Other Humdrum programs refuse a file without it.",
    example: Some("**kern\n4c\n"),
    scope: CheckScope::ParseError(check_parse_error),
};

fn check_parse_error(score: &Score, error: &ParseError) -> Option<Violation> {
    let ParseErrorKind::Unterminated { spine_count } = error.kind else { return None };
    let last_record = score.get_record(error.span.start.line)?;
    let edit = line_edits::insert_line_below(
        score,
        last_record,
        &line_edits::format_uniform_line("*-", spine_count),
    );
    Some(
        Violation::from_parse_error(error)
            .with_fix(Fix::create_safe("End the piece with *-", [edit])),
    )
}
