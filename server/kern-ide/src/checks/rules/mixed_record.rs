use humdrum::{ParseError, ParseErrorKind, RecordKind, Score, Token};

use crate::checks::check::{Check, CheckScope, Fix, Level, Violation};

pub const CHECK: Check = Check {
    name: "mixed-record",
    level: Level::Error,
    explanation: "\
        A line holds one kind of token: notes, barlines, interpretations or comments.",
    example: Some("**kern\t**kern\n*M2/4\t.\n2C\t2e\n*-\t*-\n"),
    scope: CheckScope::ParseError(check_parse_error),
};

fn check_parse_error(score: &Score, error: &ParseError) -> Option<Violation> {
    let ParseErrorKind::MixedRecord { .. } = error.kind else { return None };
    Some(
        Violation::from_parse_error(error)
            .with_fix(score.find_token_at(error.span.start).and_then(create_null_token_fix)),
    )
}

fn create_null_token_fix(token: Token) -> Option<Fix> {
    let other = token.get_record().iter_tokens().find(|other| !other.is_null())?;
    let kind = RecordKind::from_first_byte(other.get_text().as_bytes()[0]);
    let expected =
        if kind == RecordKind::Barline { other.get_text() } else { kind.get_null_token() };
    (token.is_null() && token.get_text() != expected)
        .then(|| Fix::suggest_replacement(token.get_span(), expected))
}
