use humdrum::{ParseError, ParseErrorKind, Score, unquote_field};
use kern_edit::TextEdit;

use crate::checks::check::{Check, CheckScope, Fix, Level, Violation};

pub const CHECK: Check = Check {
    name: "quoted-field",
    level: Level::Error,
    explanation: "\
        When it saves text, a spreadsheet puts quotation marks around a field that holds a comma \
        or a quotation mark. Humdrum has no such quoting.",
    example: Some("**kern\n\"*I\"\"Bass\"\n4C\n*-\n"),
    scope: CheckScope::ParseError(check_parse_error),
};

fn check_parse_error(score: &Score, error: &ParseError) -> Option<Violation> {
    let record = score
        .get_record(error.span.start.line)
        .filter(|_| error.kind == ParseErrorKind::QuotedField)?;
    let edits = record.iter_tokens().filter_map(|token| {
        Some(TextEdit::replace_span(token.get_span(), unquote_field(token.get_text())?))
    });
    Some(
        Violation::from_parse_error(error)
            .with_fix(Fix::create_suggested("Remove the quotation marks", edits)),
    )
}
