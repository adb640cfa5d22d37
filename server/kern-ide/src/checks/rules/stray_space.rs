use std::borrow::Cow;

use humdrum::{Chunk, Record, RecordKind, Span, is_space};
use kern_edit::{TextEdit, line_edits};

use super::{iter_aligned_records, iter_records};
use crate::checks::check::{Check, CheckScope, Fix, Level, Violation};

pub const CHECK: Check = Check {
    name: "stray-space",
    level: Level::Information,
    explanation: "\
        Spaces and tabs at either end of a line, spaces beside a tab, and double spaces in a \
        chord are ignored here, but other Humdrum programs misread them. Formatting removes \
        them, and leaves those that end the text of a comment.",
    example: Some("**kern\n4c  4e\n*-\n"),
    scope: CheckScope::Chunk(check_chunk),
};

fn check_chunk(chunk: &Chunk) -> Vec<Violation> {
    let mut violations = Vec::new();
    let mut report = |record: Record, span: Span, replacement: &str| {
        let fix =
            Fix::create_safe("Remove the extra space", [TextEdit::replace_span(span, replacement)]);
        let text = &record.get_text()[span.start.column..span.end.column];
        let message: Cow<str> = match text.chars().find(|c| !c.is_ascii()) {
            Some(character) => format!(
                "Other programs misread this special space (U+{:04X}).",
                u32::from(character)
            )
            .into(),
            None => "Other programs may misread this extra space.".into(),
        };
        violations.push(Violation::new(span, message).with_fix(fix));
    };
    for record in iter_records(chunk, RecordKind::GlobalComment) {
        let (start, end) =
            (line_edits::get_content_span(record).start.column, record.get_text().find('!'));
        if let Some(end) = end.filter(|&end| end > start) {
            report(record, Span::from_columns(record.get_line(), start..end), "");
        }
    }
    iter_aligned_records(chunk).for_each(|record| check_record(record, &mut report));
    violations
}

fn check_record(record: Record, report: &mut impl FnMut(Record, Span, &str)) {
    let (text, content) = (record.get_text(), line_edits::get_content_span(record));
    let is_candidate = text.contains(' ')
        || !text.is_ascii()
        || text.ends_with('\t')
        || !text.starts_with(|c: char| c.is_ascii_graphic());
    if !is_candidate {
        return;
    }
    let mut position = content.start;
    for token in record.iter_tokens() {
        let gap = Span { start: position, end: token.get_span().start };
        if token.get_field_index() == 0 && !gap.is_empty() {
            report(record, gap, "");
        } else if text[gap.start.column..gap.end.column].contains(|c| c != '\t' && is_space(c)) {
            report(record, gap, "\t");
        }
        if token.is_event() && token.get_text().contains("  ") {
            let notes: Vec<_> = token.iter_notes().map(|note| note.range).collect();
            let wide_gaps = notes.array_windows().filter(|[note, next]| next.start > note.end + 1);
            wide_gaps.for_each(|[note, next]| {
                report(record, token.get_subspan(note.end..next.start), " ")
            });
        }
        position = token.get_span().end;
        if record.get_kind() == RecordKind::LocalComment && !token.is_null() {
            position.column +=
                text[position.column..].bytes().take_while(|&byte| byte == b' ').count();
        }
    }
    if position < content.end {
        report(record, Span { start: position, ..content }, "");
    }
}
