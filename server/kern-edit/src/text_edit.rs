//! Text edits.

use humdrum::{Position, Score, Span};

/// The edits in a list all refer to the text before any of them, and do not overlap.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TextEdit {
    pub span: Span,
    pub text: String,
}

impl TextEdit {
    pub fn replace_span(span: Span, text: impl Into<String>) -> TextEdit {
        TextEdit { span, text: text.into() }
    }

    pub fn insert_text(position: Position, text: impl Into<String>) -> TextEdit {
        TextEdit::replace_span(Span::from_position(position), text)
    }

    pub fn delete_span(span: Span) -> TextEdit {
        TextEdit::replace_span(span, "")
    }
}

/// Returns the edited text. Insertions at one position keep their order, as they do in an editor.
pub fn apply_edits(score: &Score, edits: &[TextEdit]) -> String {
    let text = score.to_text();
    let mut line_ranges = Vec::with_capacity(score.get_line_count());
    score.iter_records().fold(0, |start, record| {
        line_ranges.push(start..start + record.get_text().len());
        start + record.get_text().len() + record.get_line_ending().len()
    });
    let get_byte_offset = |Position { line, column }| {
        line_ranges.get(line).map_or(text.len(), |line| line.end.min(line.start + column))
    };
    let mut sorted_edits: Vec<&TextEdit> = edits.iter().collect();
    sorted_edits.sort_by_key(|edit| edit.span);
    let (mut edited, mut copied_offset) = (String::with_capacity(text.len()), 0);
    for edit in sorted_edits {
        edited += &text[copied_offset..get_byte_offset(edit.span.start)];
        edited += &edit.text;
        copied_offset = get_byte_offset(edit.span.end);
    }
    edited + &text[copied_offset..]
}

/// Returns equivalent edits, merging each edit that starts on the line where the previous one ends.
pub fn merge_by_line(score: &Score, edits: &[TextEdit]) -> Vec<TextEdit> {
    let mut sorted_edits: Vec<&TextEdit> = edits.iter().collect();
    sorted_edits.sort_by_key(|edit| edit.span);
    let mut merged: Vec<TextEdit> = Vec::new();
    for edit in sorted_edits {
        let start = edit.span.start;
        if let Some(last) = merged.last_mut().filter(|last| last.span.end.line == start.line)
            && let Some(record) = score.get_record(start.line)
            && let Some(gap_text) = record.get_text().get(last.span.end.column..start.column)
        {
            last.text += gap_text;
            last.text += &edit.text;
            last.span.end = edit.span.end;
        } else {
            merged.push(edit.clone());
        }
    }
    merged
}
