use humdrum::{Chunk, RecordKind};
use kern_edit::line_edits;

use super::iter_records;
use crate::checks::check::{Check, CheckScope, Fix, Level, Violation};

pub const CHECK: Check = Check {
    name: "blank-line",
    level: Level::Hint,
    explanation: "\
        Blank lines are ignored here, but the Humdrum Toolkit refuses them. Formatting removes \
        them. For a gap in the text, use a line with `!!`.",
    example: Some("**kern\n4c\n\n4d\n*-\n"),
    scope: CheckScope::Chunk(check_chunk),
};

fn check_chunk(chunk: &Chunk) -> Vec<Violation> {
    // An empty file may hold a byte-order mark.
    let blank_lines = iter_records(chunk, RecordKind::Blank)
        .map(|record| (record, line_edits::delete_line(record)));
    blank_lines
        .filter(|(_, removal)| !removal.span.is_empty())
        .map(|(record, removal)| {
            Violation::new(record.get_span(), "Humdrum files have no blank lines.")
                .with_fix(Fix::create_safe("Remove the blank line", [removal]))
        })
        .collect()
}
