//! Text positions and spans.

use std::ops::Range;

/// A 0-based line and a 0-based byte offset in that line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

/// The text from `start` up to, but not including, `end`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: Position,
    pub end: Position,
}

impl Span {
    pub fn from_columns(line: usize, columns: Range<usize>) -> Span {
        Span {
            start: Position { line, column: columns.start },
            end: Position { line, column: columns.end },
        }
    }

    /// The empty span at `position`.
    pub fn from_position(position: Position) -> Span {
        Span { start: position, end: position }
    }

    /// The span from `self.start` to `last.end`.
    pub fn extend_to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end }
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    /// Whether the spans overlap or are adjacent, like a token and a cursor at its end.
    pub fn touches_span(self, other: Span) -> bool {
        self.start <= other.end && other.start <= self.end
    }

    /// Whether each span starts before the other ends.
    pub fn overlaps_span(self, other: Span) -> bool {
        self.start < other.end && other.start < self.end
    }

    /// The lines that contain text of the span, or the line of an empty span.
    pub fn get_line_range(self) -> Range<usize> {
        let ends_at_line_start = self.end.column == 0 && self.end.line > self.start.line;
        self.start.line..self.end.line + usize::from(!ends_at_line_start)
    }

    pub fn shift_down(mut self, line_count: usize) -> Span {
        self.start.line += line_count;
        self.end.line += line_count;
        self
    }

    pub fn shift_up(mut self, line_count: usize) -> Span {
        self.start.line -= line_count;
        self.end.line -= line_count;
        self
    }
}
