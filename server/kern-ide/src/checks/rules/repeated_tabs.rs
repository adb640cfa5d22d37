use humdrum::{Chunk, Record, RecordKind, Span};
use kern_edit::TextEdit;

use super::iter_aligned_records;
use crate::checks::check::{Check, CheckScope, Fix, Level, Violation};

pub const CHECK: Check = Check {
    name: "repeated-tabs",
    level: Level::Hint,
    explanation: "\
        Several tabs in a row count as one here and in Verovio, but as empty fields in the \
        Humdrum Toolkit. Formatting leaves one.",
    example: Some("**kern\t\t**kern\n4C\t4e\n*-\t*-\n"),
    scope: CheckScope::Chunk(check_chunk),
};

fn check_chunk(chunk: &Chunk) -> Vec<Violation> {
    if !chunk.get_text().contains("\t\t") {
        return Vec::new();
    }
    iter_aligned_records(chunk).filter_map(check_record).collect()
}

fn check_record(record: Record) -> Option<Violation> {
    let pairs = record.iter_tokens().zip(record.iter_tokens().skip(1));
    let gaps =
        pairs.map(|(left, right)| Span { start: left.get_span().end, end: right.get_span().start });
    let create_edit = |mut gap: Span| {
        let text = &record.get_text()[gap.start.column..gap.end.column];
        // Spaces that end a comment are part of its text.
        if record.get_kind() == RecordKind::LocalComment {
            gap.start.column += text.find('\t')?;
        }
        text.contains("\t\t").then(|| TextEdit::replace_span(gap, "\t"))
    };
    let edits: Vec<TextEdit> = gaps.filter_map(create_edit).collect();
    let violation = Violation::new(edits.first()?.span, "One tab separates two spines.");
    Some(violation.with_fix(Fix::create_safe("Use single tabs", edits)))
}
