//! Buffers token and line changes to a score, and converts them to text edits or a document.

use std::collections::BTreeMap;
use std::ops::Range;

use humdrum::{Record, Score, Span, Time, Token};

use crate::line_edits::insert_line_below;
use crate::note_location::NoteLocation;
use crate::text_edit::TextEdit;

pub(super) struct EditBuffer<'a> {
    score: &'a Score,
    rows: BTreeMap<RowKey, BTreeMap<usize, Cell>>,
}

/// Identifies a line of the score, or a line inserted below it for notes that start at `inserted_onset`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct RowKey {
    pub line: usize,
    pub inserted_onset: Option<Time>,
}

struct Cell {
    text: String,
    /// The index of the changed note in the token, if any.
    changed_member: Option<usize>,
}

/// A line with the buffered changes applied.
#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    /// For an inserted line, the preceding record, which has the same spines.
    pub record: Record<'a>,
    pub is_inserted: bool,
    cells: Option<&'a BTreeMap<usize, Cell>>,
}

/// A complete kern document.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RenderedDocument {
    pub text: String,
    pub changed_notes: Vec<NoteLocation>,
}

impl RowKey {
    pub fn from_line(line: usize) -> RowKey {
        RowKey { line, inserted_onset: None }
    }
}

impl<'a> EditBuffer<'a> {
    pub fn new(score: &'a Score) -> EditBuffer<'a> {
        EditBuffer { score, rows: BTreeMap::new() }
    }

    pub fn set_token(
        &mut self,
        row_key: RowKey,
        field: usize,
        text: String,
        changed_member: Option<usize>,
    ) {
        self.rows.entry(row_key).or_default().insert(field, Cell { text, changed_member });
    }

    /// Sets a token's text and preserves its `changed_member`.
    pub fn set_token_text(&mut self, row_key: RowKey, field: usize, text: String) {
        let cells = self.rows.entry(row_key).or_default();
        let changed_member = cells.get(&field).and_then(|cell| cell.changed_member);
        cells.insert(field, Cell { text, changed_member });
    }

    pub fn get_token_text(&self, token: Token) -> String {
        let cell = self
            .rows
            .get(&RowKey::from_line(token.get_line()))
            .and_then(|row| row.get(&token.get_field_index()));
        cell.map_or(token.get_text(), |cell| &cell.text).to_owned()
    }

    /// Iterates over original and inserted lines in order, including those that now have only null tokens.
    pub fn iter_rows(&self, lines: Range<usize>) -> impl Iterator<Item = Row<'_>> {
        self.score.iter_records_in(lines).flat_map(|record| {
            let row_key = RowKey::from_line(record.get_line());
            let inserted_rows = self.rows.range(row_key..RowKey::from_line(row_key.line + 1));
            let inserted_rows = inserted_rows.filter(|(key, _)| key.inserted_onset.is_some());
            let original_row = Row { record, is_inserted: false, cells: self.rows.get(&row_key) };
            let to_inserted_row =
                move |(_, cells)| Row { record, is_inserted: true, cells: Some(cells) };
            std::iter::once(original_row).chain(inserted_rows.map(to_inserted_row))
        })
    }

    pub fn to_edits(&self) -> Vec<TextEdit> {
        let mut edits = Vec::new();
        for (row_key, cells) in &self.rows {
            let Some(record) = self.score.get_record(row_key.line) else { continue };
            let row =
                Row { record, is_inserted: row_key.inserted_onset.is_some(), cells: Some(cells) };
            if row.is_inserted {
                edits.push(insert_line_below(self.score, record, &row.to_text()));
            } else if row.is_emptied() {
                // Delete from the end of the previous line, so that an insertion below does not overlap.
                let previous_record = self.score.get_record(row_key.line - 1).unwrap_or(record);
                edits.push(TextEdit::delete_span(Span {
                    start: previous_record.get_span().end,
                    ..record.get_span()
                }));
            } else {
                let changed_tokens = record
                    .iter_tokens()
                    .filter(|&token| row.get_token_text(token) != token.get_text());
                edits.extend(changed_tokens.map(|token| TextEdit {
                    span: token.get_span(),
                    text: row.get_token_text(token).into(),
                }));
            }
        }
        merge_adjacent_edits(edits)
    }

    pub fn render_lines(&self, lines: Range<usize>) -> RenderedDocument {
        let mut document = RenderedDocument::default();
        let mut rows = self.iter_rows(lines).filter(|row| !row.is_emptied()).enumerate().peekable();
        while let Some((line, row)) = rows.next() {
            document.text += &row.to_text();
            document.text += match row.record.get_line_ending() {
                "" if rows.peek().is_some() => self.score.get_line_ending(),
                ending => ending,
            };
            for (&field, cell) in row.cells.into_iter().flatten() {
                let get_member_number =
                    |member| if cell.text.contains(' ') { member + 1 } else { 0 };
                let to_location = |member| NoteLocation {
                    line: line + 1,
                    field: field + 1,
                    member: get_member_number(member),
                };
                document.changed_notes.extend(cell.changed_member.map(to_location));
            }
        }
        document
    }
}

impl<'a> Row<'a> {
    /// Returns this row's text in the field of `token`, which belongs to `self.record`.
    pub fn get_token_text(self, token: Token<'a>) -> &'a str {
        match self.cells.and_then(|cells| cells.get(&token.get_field_index())) {
            Some(cell) => &cell.text,
            None if self.is_inserted => ".",
            None => token.get_text(),
        }
    }

    pub fn is_emptied(self) -> bool {
        self.cells.is_some()
            && self.record.iter_tokens().all(|token| self.get_token_text(token) == ".")
    }

    pub fn to_text(self) -> String {
        match self.cells {
            Some(_) => map_tokens(self.record, |token| self.get_token_text(token).to_owned()),
            None => self.record.get_text().to_owned(),
        }
    }
}

/// Returns the text of `record` with each token replaced by `get_text`, and its tabs preserved.
pub(super) fn map_tokens<'a>(record: Record<'a>, get_text: impl Fn(Token<'a>) -> String) -> String {
    let (mut line, mut column) = (String::new(), 0);
    for token in record.iter_tokens() {
        line += &record.get_text()[column..token.get_span().start.column];
        line += &get_text(token);
        column = token.get_span().end.column;
    }
    line + &record.get_text()[column..]
}

/// Merges adjacent edits, because clients differ in the order in which they apply them.
pub(super) fn merge_adjacent_edits(edits: Vec<TextEdit>) -> Vec<TextEdit> {
    let mut merged: Vec<TextEdit> = Vec::new();
    for edit in edits {
        match merged.last_mut() {
            Some(last) if last.span.end == edit.span.start => {
                last.span.end = edit.span.end;
                last.text += &edit.text;
            }
            _ => merged.push(edit),
        }
    }
    merged
}
