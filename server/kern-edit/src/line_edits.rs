//! Edits of whole lines.

use std::ops::Range;

use humdrum::{Position, Record, Score, Span};

use crate::error::EditError;
use crate::text_edit::TextEdit;

/// A line with the same token in every field.
pub fn format_uniform_line(token: &str, field_count: usize) -> String {
    vec![token; field_count].join("\t")
}

/// The span of `record`, excluding any byte-order mark.
pub fn get_content_span(record: Record) -> Span {
    let text = record.get_text();
    let bom_length = if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
    Span::from_columns(record.get_line(), bom_length..text.len())
}

pub fn insert_line_below(score: &Score, record: Record, text: &str) -> TextEdit {
    TextEdit::insert_text(record.get_span().end, format!("{}{text}", score.get_line_ending()))
}

pub fn delete_line(record: Record) -> TextEdit {
    let next_line_start = Position { line: record.get_line() + 1, column: 0 };
    let end =
        if record.get_line_ending().is_empty() { record.get_span().end } else { next_line_start };
    TextEdit::delete_span(Span { end, ..get_content_span(record) })
}

/// The number of spines after the spine paths in `fields` are applied.
pub fn count_spines_after(fields: &[&str]) -> usize {
    let groups = fields.chunk_by(|a, b| (*a, *b) == ("*v", "*v"));
    groups
        .map(|group| match group[0] {
            "*^" | "*+" => 2,
            "*-" => 0,
            _ => 1,
        })
        .sum()
}

/// From the start of the first line to the end of the last, without its line ending.
pub fn get_lines_span(score: &Score, lines: Range<usize>) -> Span {
    let start = Position { line: lines.start, column: 0 };
    Span {
        start,
        end: score
            .iter_records_in(lines)
            .next_back()
            .map_or(start, |last_record| last_record.get_span().end),
    }
}

/// Fails if a token of `record` has no track, since a per-spine edit would corrupt the line.
pub fn require_aligned_fields(record: Record) -> Result<(), EditError> {
    match record.iter_tokens().all(|token| token.get_track().is_some()) {
        true => Ok(()),
        false => Err(EditError::InvalidLine { line: record.get_line() }),
    }
}
