//! Shifts diagnostics across one change of a document's text.

use std::ops::Range;

use humdrum::{Position, Span};
use kern_ide::Diagnostic;
use ropey::Rope;

pub struct TextChange {
    old_span: Span,
    new_end: Position,
    /// Whether a token that ended at `old_span.start` still ends there.
    is_start_separated: bool,
    /// Whether a token that started at `old_span.end` starts at `new_end`.
    is_end_separated: bool,
}

impl TextChange {
    /// Replaces `char_range` of `text` with `replacement`. The result excludes the prefix and suffix that both
    /// share, since a client may send the whole document for one keystroke.
    pub fn apply_replacement(
        text: &mut Rope,
        char_range: Range<usize>,
        replacement: &str,
    ) -> TextChange {
        let (old_text, offset) =
            (String::from(text.slice(char_range.clone())), text.char_to_byte(char_range.start));
        let (old, new) = (old_text.as_bytes(), replacement.as_bytes());
        let prefix_length = old.iter().zip(new).take_while(|(a, b)| a == b).count();
        let suffixes = old[prefix_length..].iter().rev().zip(new[prefix_length..].iter().rev());
        let suffix_length = suffixes.take_while(|(a, b)| a == b).count();
        let start = offset + prefix_length;
        let [old_end, new_end] = [old, new].map(|bytes| offset + bytes.len() - suffix_length);
        let old_span =
            Span { start: to_byte_position(text, start), end: to_byte_position(text, old_end) };

        text.remove(char_range.clone());
        text.insert(char_range.start, replacement);
        let is_separator =
            |index| text.get_byte(index).is_none_or(|byte| byte.is_ascii_whitespace());
        TextChange {
            old_span,
            new_end: to_byte_position(text, new_end),
            is_start_separated: is_separator(start),
            is_end_separated: new_end.checked_sub(1).is_none_or(is_separator),
        }
    }

    /// Removes the diagnostics and related locations on changed text, and shifts the others.
    pub fn shift_diagnostics(&self, diagnostics: &mut Vec<Diagnostic>) {
        let update_span =
            |span: &mut Span| self.shift_span(*span).map(|shifted| *span = shifted).is_some();
        diagnostics.retain_mut(|diagnostic| {
            diagnostic.related.retain_mut(|location| update_span(&mut location.span));
            update_span(&mut diagnostic.span)
        });
    }

    /// `None` if the change overlaps `span` or extends its token.
    fn shift_span(&self, span: Span) -> Option<Span> {
        let Span { start, end } = self.old_span;
        if span.end < start || span.end == start && self.is_start_separated {
            return Some(span);
        }
        let shift_position = |Position { line, column }| Position {
            line: line - end.line + self.new_end.line,
            column: if line == end.line {
                column - end.column + self.new_end.column
            } else {
                column
            },
        };
        (span.start > end || span.start == end && self.is_end_separated)
            .then(|| Span { start: shift_position(span.start), end: shift_position(span.end) })
    }
}

pub fn to_byte_position(text: &Rope, byte_offset: usize) -> Position {
    let line = text.byte_to_line(byte_offset);
    Position { line, column: byte_offset - text.line_to_byte(line) }
}

#[cfg(test)]
mod tests {
    use kern_ide::{RelatedLocation, Severity};

    use super::*;

    const TEXT: &str = "4c\t4d\n4e\t4f\n4g\t4a\n";

    #[test]
    fn shift_span_follows_token_unless_it_changes() {
        for (char_range, replacement, expected_start) in [
            (0..0, "!!\r\n!!\r", Some((3, 3))),
            (0..6, "", Some((0, 3))),
            (6..8, "16é", Some((1, 5))),
            (9..9, "4b\n", Some((2, 0))),
            (11..11, "\n4b\t4b", Some((1, 3))),
            (12..18, "", Some((1, 3))),
            (0..18, "4c\t4d\n4ee\t4f\n4g\t4a\n", Some((1, 4))),
            (0..18, TEXT, Some((1, 3))),
            (11..11, "#", None),
            (9..9, "[", None),
            (10..11, "g", None),
            (8..9, "", None),
            (11..12, "", None),
            (0..18, "", None),
        ] {
            let change =
                TextChange::apply_replacement(&mut TEXT.into(), char_range.clone(), replacement);
            let expected =
                expected_start.map(|(line, column)| Span::from_columns(line, column..column + 2));
            assert_eq!(
                change.shift_span(Span::from_columns(1, 3..5)),
                expected,
                "{char_range:?} {replacement:?}"
            );
        }
    }

    #[test]
    fn shift_diagnostics_shifts_or_removes_related_locations() {
        let create_diagnostic = |line, related_lines: &[usize]| Diagnostic {
            span: Span::from_columns(line, 0..2),
            severity: Severity::Hint,
            code: "surprisal",
            message: String::new(),
            related: Vec::from_iter(related_lines.iter().map(|&line| RelatedLocation {
                span: Span::from_columns(line, 0..2),
                message: String::new(),
            })),
        };
        let mut diagnostics = vec![create_diagnostic(0, &[1, 2]), create_diagnostic(1, &[0])];
        TextChange::apply_replacement(&mut TEXT.into(), 6..12, "")
            .shift_diagnostics(&mut diagnostics);
        assert_eq!(diagnostics, [create_diagnostic(0, &[1])]);
    }
}
