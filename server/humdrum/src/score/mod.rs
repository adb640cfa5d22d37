//! A parsed Humdrum file, with incremental reparsing.

mod chunk;
pub mod delimiters;
mod diagnosis;
mod record;
mod staff_contexts;
mod token;
pub(crate) mod track_events;

use std::ops::Range;
use std::sync::Arc;

pub use self::chunk::Chunk;
use self::chunk::SharedChunk;
use self::diagnosis::collect_errors;
pub use self::record::Record;
pub use self::staff_contexts::StaffContexts;
pub use self::token::Token;
use crate::limits::{MAX_BYTES, MAX_LINES, MAX_PIECES};
use crate::parser::{Bar, ParseError, ParseErrorKind, ResumePoint, Track, parse_chunks};
use crate::position::{Position, Span};
use crate::syntax::KernNote;
use crate::theory::Time;

/// Cheap to clone.
#[derive(Clone, Default)]
pub struct Score {
    chunks: Arc<[Chunk]>,
    is_too_large: bool,
}

/// The music from one header to the next.
#[derive(Clone, Copy)]
pub struct Piece<'a> {
    pub chunks: &'a [Chunk],
}

impl Score {
    pub fn parse_text(text: &str) -> Score {
        Score::default().reparse_text(text)
    }

    /// Parses the edited `text`, reusing the chunks that the edit cannot affect.
    pub fn reparse_text(&self, text: &str) -> Score {
        let too_large = Score { chunks: Arc::default(), is_too_large: true };
        if text.len() > MAX_BYTES {
            return too_large;
        }
        let (kept_count, start) = self.find_unchanged_prefix(text);
        let resume_points = self.find_resume_points(text, kept_count, start);
        let entry_state =
            self.chunks.get(kept_count).map(|chunk| chunk.get_data().entry_state.clone());
        let Some((new_chunks, resumed_count)) =
            parse_chunks(text, start, entry_state.unwrap_or_default(), &resume_points)
        else {
            return too_large;
        };
        let share_chunk = |chunk: &Chunk| chunk.shared.clone();
        let new_chunks = new_chunks.into_iter().map(SharedChunk::from_data);
        let prefix_chunks = self.chunks[..kept_count].iter().map(share_chunk);
        let suffix_chunks =
            self.chunks[self.chunks.len() - resumed_count..].iter().map(share_chunk);
        let chunks = build_chunks(prefix_chunks.chain(new_chunks).chain(suffix_chunks));
        let score = Score { chunks, is_too_large: false };
        let piece_count = score.chunks.last().map_or(0, |chunk| chunk.piece_index + 1);
        if score.get_line_count() > MAX_LINES || piece_count > MAX_PIECES {
            too_large
        } else {
            score
        }
    }

    pub fn get_chunks(&self) -> &[Chunk] {
        &self.chunks
    }

    pub fn iter_pieces(&self) -> impl Iterator<Item = Piece<'_>> {
        self.chunks.chunk_by(|a, b| a.piece_index == b.piece_index).map(|chunks| Piece { chunks })
    }

    pub fn find_piece_at(&self, line: usize) -> Option<Piece<'_>> {
        let piece_index = self.get_record(line)?.chunk.piece_index;
        let start = self.chunks.partition_point(|chunk| chunk.piece_index < piece_index);
        let end = self.chunks.partition_point(|chunk| chunk.piece_index <= piece_index);
        Some(Piece { chunks: &self.chunks[start..end] })
    }

    /// The lines of `piece`, including its title records above the header and excluding the next piece's.
    pub fn find_piece_lines_with_title(&self, piece: Piece) -> Range<usize> {
        let find_end_line = |piece: Piece| {
            let starts_title = |record: &Record| {
                let key = record.parse_reference().map_or("", |reference| reference.key);
                ["SEGMENT", "COM", "OTL"].iter().any(|prefix| key.starts_with(prefix))
            };
            let trailing_records =
                piece.iter_records().rev().take_while(|record| record.iter_tokens().len() == 0);
            let next_title = trailing_records.filter(starts_title).last();
            let is_last = piece.get_line_range().end == self.get_line_count();
            next_title.filter(|_| !is_last).map_or(piece.get_line_range().end, Record::get_line)
        };
        let previous_piece =
            piece.get_line_range().start.checked_sub(1).and_then(|line| self.find_piece_at(line));
        previous_piece.map_or(0, find_end_line)..find_end_line(piece)
    }

    /// The number of records. A final line ending does not begin another.
    pub fn get_line_count(&self) -> usize {
        self.chunks.last().map_or(0, |chunk| chunk.get_line_range().end)
    }

    pub fn get_record(&self, line: usize) -> Option<Record<'_>> {
        let chunk = self.chunks.get(self.find_chunk_index(line))?;
        Some(Record::new(chunk, line - chunk.first_line))
    }

    pub fn iter_records(&self) -> impl DoubleEndedIterator<Item = Record<'_>> {
        self.chunks.iter().flat_map(Chunk::iter_records)
    }

    /// The records on `lines`. Lines past the end of the file are skipped.
    pub fn iter_records_in(
        &self,
        lines: Range<usize>,
    ) -> impl DoubleEndedIterator<Item = Record<'_>> {
        self.get_chunks_in(lines.clone()).iter().flat_map(move |chunk| {
            let chunk_lines = chunk.get_line_range();
            (lines.start.max(chunk_lines.start)..lines.end.min(chunk_lines.end))
                .map(move |line| Record::new(chunk, line - chunk_lines.start))
        })
    }

    pub fn get_chunks_in(&self, lines: Range<usize>) -> &[Chunk] {
        let end = self.chunks.partition_point(|chunk| chunk.first_line < lines.end);
        &self.chunks[self.find_chunk_index(lines.start).min(end)..end]
    }

    /// The token at `position`, or the preceding token if `position` is between two.
    pub fn find_token_at(&self, position: Position) -> Option<Token<'_>> {
        self.get_record(position.line)?.find_token_at(position.column)
    }

    /// The written note or rest that begins at `position`, with its token.
    pub fn find_note_starting_at(&self, position: Position) -> Option<(Token<'_>, KernNote)> {
        let token = self.find_token_at(position)?;
        let note = token
            .iter_notes()
            .find(|note| token.get_subspan(note.range.clone()).start == position)?;
        Some((token, note))
    }

    /// The note, chord or rest that is still sounding at `null_token`.
    pub fn find_held_event(&self, null_token: Token) -> Option<Token<'_>> {
        const MAX_DISTANCE_IN_LINES: usize = 256;
        let line = null_token.get_line();
        let records_above = self.iter_records_in(line.saturating_sub(MAX_DISTANCE_IN_LINES)..line);
        let same_layout_records = records_above.rev().take_while(|record| !record.has_spine_path());
        let mut spine_tokens =
            same_layout_records.filter_map(|record| record.get_token(null_token.get_field_index()));
        let event = spine_tokens
            .find(|token| token.is_event() && token.get_track() == null_token.get_track())?;
        (event.get_onset() + event.get_duration()? > null_token.get_onset()).then_some(event)
    }

    pub fn iter_bars(&self) -> impl DoubleEndedIterator<Item = Bar> + '_ {
        self.chunks.iter().flat_map(Chunk::iter_bars)
    }

    pub fn to_text(&self) -> String {
        self.chunks.iter().map(Chunk::get_text).collect()
    }

    /// The line ending that new lines should have: that of the first line.
    pub fn get_line_ending(&self) -> &str {
        self.get_record(0)
            .map(Record::get_line_ending)
            .filter(|ending| !ending.is_empty())
            .unwrap_or("\n")
    }

    /// The characters that the file's `!!!RDF**kern` records declare.
    pub fn collect_declared_signifiers(&self) -> String {
        self.chunks.iter().map(|chunk| chunk.get_data().declared_signifiers.as_str()).collect()
    }

    /// Returns all parse errors in file order.
    pub fn collect_errors(&self) -> Vec<ParseError> {
        if self.is_too_large {
            return vec![ParseError { span: Span::default(), kind: ParseErrorKind::TooLarge }];
        }
        collect_errors(self)
    }

    fn find_chunk_index(&self, line: usize) -> usize {
        self.chunks.partition_point(|chunk| chunk.get_line_range().end <= line)
    }

    /// Returns the chunk count and byte length of the prefix that is unchanged in `text`.
    fn find_unchanged_prefix(&self, text: &str) -> (usize, usize) {
        let mut start = 0;
        for (kept_count, [chunk, next_chunk]) in self.chunks.array_windows().enumerate() {
            // The line after a chunk closes its last bar, so that line must be unchanged too.
            let closing_record = Record::new(next_chunk, 0);
            let remainder = text[start..].strip_prefix(chunk.get_text());
            let remainder =
                remainder.and_then(|suffix| suffix.strip_prefix(closing_record.get_text()));
            if !remainder.is_some_and(|suffix| suffix.starts_with(['\n', '\r'])) {
                return (kept_count, start);
            }
            start += chunk.get_text().len();
        }
        (self.chunks.len().saturating_sub(1), start)
    }

    /// The resume points of the later chunks whose text is unchanged to the end of the file, in descending order.
    fn find_resume_points(
        &self,
        text: &str,
        kept_count: usize,
        start: usize,
    ) -> Vec<ResumePoint<'_>> {
        let mut remainder = &text[start..];
        let candidates = self.chunks.iter().skip(kept_count + 1).rev();
        candidates
            .map_while(|chunk| {
                remainder = remainder.strip_suffix(chunk.get_text())?;
                Some(ResumePoint {
                    offset: start + remainder.len(),
                    entry_state: &chunk.get_data().entry_state,
                })
            })
            .collect()
    }
}

impl<'a> Piece<'a> {
    pub fn get_index(self) -> usize {
        self.chunks[0].piece_index
    }

    /// From its header, or the top of the file, to the next header.
    pub fn get_line_range(self) -> Range<usize> {
        self.chunks[0].first_line..self.get_last_chunk().get_line_range().end
    }

    pub fn get_chunks(self) -> &'a [Chunk] {
        self.chunks
    }

    pub fn get_tracks(self) -> &'a [Track] {
        self.get_last_chunk().get_tracks()
    }

    pub fn iter_records(self) -> impl DoubleEndedIterator<Item = Record<'a>> {
        self.chunks.iter().flat_map(Chunk::iter_records)
    }

    pub fn iter_bars(self) -> impl DoubleEndedIterator<Item = Bar> + 'a {
        self.chunks.iter().flat_map(Chunk::iter_bars)
    }

    fn get_last_chunk(self) -> &'a Chunk {
        &self.chunks[self.chunks.len() - 1]
    }
}

fn build_chunks(shared_chunks: impl Iterator<Item = Arc<SharedChunk>>) -> Arc<[Chunk]> {
    let (mut first_line, mut onset, mut piece_index) = (0, Time::ZERO, 0);
    shared_chunks
        .map(|shared| {
            if shared.data.starts_piece && first_line > 0 {
                (onset, piece_index) = (Time::ZERO, piece_index + 1);
            }
            let chunk = Chunk { shared, first_line, onset, piece_index };
            first_line += chunk.get_data().records.len();
            onset += chunk.get_data().duration;
            chunk
        })
        .collect()
}
