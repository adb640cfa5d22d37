use humdrum::{ParseError, ParseErrorKind, Score};
use kern_edit::line_edits;

use crate::checks::check::{Check, CheckScope, Fix, Level, Violation};

pub const CHECK: Check = Check {
    name: "early-terminator",
    level: Level::Error,
    explanation: "\
        A line of `*-` ends the piece, so the music below it is not read. Remove that line, or \
        begin a new piece with a header.",
    example: Some("**kern\n4c\n*-\n4d\n*-\n"),
    scope: CheckScope::ParseError(check_parse_error),
};

/// How many lines above the unparsed music are searched for the terminator.
const MAX_DISTANCE_IN_LINES: usize = 64;

fn check_parse_error(score: &Score, error: &ParseError) -> Option<Violation> {
    let line = (error.kind == ParseErrorKind::MusicAfterEnd).then_some(error.span.start.line)?;
    let mut records_above =
        score.iter_records_in(line.saturating_sub(MAX_DISTANCE_IN_LINES)..line).rev();
    let is_content = |record: &humdrum::Record| {
        !matches!(
            record.get_kind(),
            humdrum::RecordKind::Blank | humdrum::RecordKind::GlobalComment
        )
    };
    let Some(terminator) =
        records_above.find(is_content).filter(|record| record.iter_tokens().len() > 0)
    else {
        return Some(Violation::from_parse_error(error));
    };
    let message =
        format!("This ends the piece, so the music from line {} on is not read.", line + 1);
    let fix = Fix::create_suggested("Remove this line", [line_edits::delete_line(terminator)]);
    Some(Violation::new(terminator.get_span(), message).with_fix(fix))
}
