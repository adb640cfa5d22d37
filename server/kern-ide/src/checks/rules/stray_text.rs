use humdrum::{ParseError, ParseErrorKind, RecordKind, Score};
use kern_edit::{TextEdit, line_edits};

use crate::checks::check::{Check, CheckScope, Fix, Level, Safety, Violation};

pub const CHECK: Check = Check {
    name: "stray-text",
    level: Level::Warning,
    explanation: "\
        Outside the music, a line must be a comment (`!!`) or a reference record (`!!!OTL: \
        Title`). Other text is ignored here, and refused by other Humdrum programs. After the \
        closing `*-` the fix is only suggested, since the text may be music.",
    example: Some("My tune\n**kern\n4c\n*-\n"),
    scope: CheckScope::ParseError(check_parse_error),
};

fn check_parse_error(score: &Score, error: &ParseError) -> Option<Violation> {
    let safety = match error.kind {
        ParseErrorKind::TextBeforeHeader => Safety::Safe,
        // This may be music that belongs above the terminator.
        ParseErrorKind::TextAfterEnd => Safety::Suggested,
        _ => return None,
    };
    let records = score.iter_records_in(error.span.start.line..score.get_line_count());
    let nonblank_records = records.filter(|record| record.get_kind() != RecordKind::Blank);
    let edits = nonblank_records
        .take_while(|record| record.get_kind() == RecordKind::Stray)
        .map(|record| TextEdit::insert_text(line_edits::get_content_span(record).start, "!! "));
    Some(
        Violation::from_parse_error(error)
            .with_fix(Fix { safety, ..Fix::create_suggested("Make it a comment", edits) }),
    )
}
