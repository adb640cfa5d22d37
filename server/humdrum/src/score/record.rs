//! Records: the lines of a score.

use std::ops::Range;

use super::chunk::Chunk;
use super::token::Token;
use crate::parser::{Bar, RecordData};
use crate::position::Span;
use crate::syntax::{Barline, Interpretation, RecordKind, Reference};
use crate::theory::Time;

#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub(crate) chunk: &'a Chunk,
    pub(crate) index: usize,
}

impl<'a> Record<'a> {
    pub(crate) fn new(chunk: &'a Chunk, index: usize) -> Record<'a> {
        Record { chunk, index }
    }

    pub fn get_line(self) -> usize {
        self.chunk.first_line + self.index
    }

    pub fn get_kind(self) -> RecordKind {
        self.get_data().kind
    }

    pub fn get_chunk(self) -> &'a Chunk {
        self.chunk
    }

    /// The whole line without its ending.
    pub fn get_text(self) -> &'a str {
        &self.chunk.get_data().text[self.get_data().start as usize..self.get_data().end as usize]
    }

    /// `\n`, `\r\n` or `\r`; empty on a last line that has none.
    pub fn get_line_ending(self) -> &'a str {
        let chunk_data = self.chunk.get_data();
        let next_record = chunk_data.records.get(self.index + 1);
        &chunk_data.text[self.get_data().end as usize
            ..next_record.map_or(chunk_data.text.len(), |record| record.start as usize)]
    }

    pub fn get_span(self) -> Span {
        Span::from_columns(self.get_line(), 0..self.get_text().len())
    }

    /// Quarter notes since the piece began.
    pub fn get_onset(self) -> Time {
        self.chunk.onset + self.get_data().onset
    }

    /// The expected field count of the next line.
    pub fn get_next_spine_count(self) -> usize {
        self.get_data().next_spine_count.into()
    }

    pub fn find_bar(self) -> Option<Bar> {
        self.chunk.iter_bars().find(|bar| bar.lines.contains(&self.get_line()))
    }

    pub fn parse_reference(self) -> Option<Reference<'a>> {
        Reference::parse_line(self.get_text())
    }

    /// The first barline of a barline record.
    pub fn parse_barline(self) -> Option<Barline<'a>> {
        self.get_token(0)?.parse_barline()
    }

    /// Each interpretation of an interpretation record.
    pub fn iter_interpretations(self) -> impl Iterator<Item = (Token<'a>, Interpretation<'a>)> {
        let max_count = if self.get_kind() == RecordKind::Interpretation { usize::MAX } else { 0 };
        self.iter_tokens()
            .take(max_count)
            .filter_map(|token| Some((token, token.parse_interpretation()?)))
    }

    /// Whether it splits, joins, exchanges, adds or ends a spine.
    pub fn has_spine_path(self) -> bool {
        self.iter_interpretations().any(|(_, interpretation)| interpretation.kind.is_spine_path())
    }

    /// The `A` of its first `*>A`.
    pub fn find_section_label(self) -> Option<&'a str> {
        self.iter_interpretations()
            .find_map(|(_, interpretation)| interpretation.get_section_label())
    }

    /// Whether it has tokens, and each is known to belong to its spine.
    pub fn is_aligned(self) -> bool {
        !self.get_data().has_dropped_spines
            && self.get_token(0).is_some_and(|token| token.get_track().is_some())
    }

    /// Each token with its index among the adjacent spines of its track.
    pub fn iter_tokens_with_layers(self) -> impl Iterator<Item = (Token<'a>, usize)> {
        self.iter_tokens().scan((None, 0), |(track, layer), token| {
            *layer = if token.get_field_index() > 0 && *track == token.get_track() {
                *layer + 1
            } else {
                0
            };
            *track = token.get_track();
            Some((token, *layer))
        })
    }

    pub fn iter_tokens(
        self,
    ) -> impl DoubleEndedIterator<Item = Token<'a>> + ExactSizeIterator + Clone + use<'a> {
        self.get_token_range().map(move |index| Token { record: self, index })
    }

    pub fn get_token(self, field: usize) -> Option<Token<'a>> {
        self.get_token_range().nth(field).map(|index| Token { record: self, index })
    }

    /// The token at `column`, or the preceding token if `column` is between two.
    pub fn find_token_at(self, column: usize) -> Option<Token<'a>> {
        let preceding_token =
            self.iter_tokens().rfind(|token| token.get_span().start.column <= column);
        preceding_token.or_else(|| self.get_token(0))
    }

    pub(crate) fn get_data(self) -> &'a RecordData {
        &self.chunk.get_data().records[self.index]
    }

    fn get_token_range(self) -> Range<usize> {
        let chunk_data = self.chunk.get_data();
        let next_record = chunk_data.records.get(self.index + 1);
        self.get_data().first_token_index as usize
            ..next_record
                .map_or(chunk_data.tokens.len(), |record| record.first_token_index as usize)
    }
}
