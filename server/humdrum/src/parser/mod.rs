//! Parses lines into chunks, tracking the spine layout and the time.

mod bar;
mod bar_tracking;
mod chunk_data;
mod data_record;
mod durationless;
mod error;
mod lines;
mod repair;
mod repair_cost;
mod spines;
mod strophes;
mod timing_recovery;
mod track;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

pub use self::bar::Bar;
use self::bar_tracking::{BarNumberingState, OpenBar};
pub(crate) use self::chunk_data::{ChunkData, RecordData, TokenData};
use self::data_record::EventLink;
pub use self::error::{ParseError, ParseErrorKind};
use self::lines::{Line, iter_lines};
pub use self::repair::{LineRepair, RepairKind};
use self::spines::Spine;
pub use self::track::Track;
use crate::limits::{MAX_LINES, MAX_PIECES};
use crate::position::Span;
use crate::syntax::{RecordKind, Reference};
use crate::theory::Time;

/// A chunk ends at the first barline past both sizes across which no note or bar number carries over.
const MIN_CHUNK_BYTES: usize = 2048;
const MIN_CHUNK_LINES: usize = 64;

/// The only input to parsing a chunk besides its text.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct ParserState {
    pub tracks: Arc<Vec<Track>>,
    spines: Vec<Spine>,
    /// The spines before consecutive lines with too few fields made the parser drop some.
    saved_spines: Vec<Spine>,
    /// The field count of the previous line, if it differed from the spine count.
    mismatched_field_count: Option<usize>,
    bar_numbering: BarNumberingState,
}

/// A point from which the previous parse is reusable: from `offset` to the end, if the state is `entry_state`.
pub(crate) struct ResumePoint<'a> {
    pub offset: usize,
    pub entry_state: &'a ParserState,
}

/// Parses from `start` until it reaches one of `resume_points`, which are in descending order. Returns the new
/// chunks and the number of old chunks that follow them, or `None` past `MAX_LINES` or `MAX_PIECES`.
pub(crate) fn parse_chunks(
    text: &str,
    start: usize,
    entry_state: ParserState,
    mut resume_points: &[ResumePoint],
) -> Option<(Vec<ChunkData>, usize)> {
    let (mut chunks, mut line_count, mut piece_count) = (Vec::new(), 0, 0);
    let mut parser = Parser::new(text, start, entry_state);
    for line in iter_lines(text, start) {
        line_count += 1;
        let is_header = parser.is_header(&line);
        piece_count += usize::from(is_header);
        if line_count > MAX_LINES || piece_count > MAX_PIECES {
            return None;
        }
        let can_split = if is_header {
            parser.close_piece()
        } else {
            line.first_byte == Some(b'=') && parser.close_bar(Some(&line))
        };
        if can_split && !parser.records.is_empty() {
            while resume_points.last().is_some_and(|resume_point| resume_point.offset < line.start)
            {
                resume_points = &resume_points[..resume_points.len() - 1];
            }
            let resume_point =
                resume_points.last().filter(|resume_point| resume_point.offset == line.start);
            // Hysteresis: an edit should not move old chunk boundaries, which would invalidate caches.
            let size_factor = if resume_points.is_empty() { 1 } else { 2 };
            let is_full = line.start - parser.start >= size_factor * MIN_CHUNK_BYTES
                && parser.records.len() >= size_factor * MIN_CHUNK_LINES;
            if is_header || is_full || resume_point.is_some() {
                let chunk_data = parser.into_chunk_data(line.start);
                let entry_state =
                    if is_header { ParserState::default() } else { chunk_data.exit_state.clone() };
                chunks.push(chunk_data);
                if resume_point.is_some_and(|resume_point| *resume_point.entry_state == entry_state)
                {
                    return Some((chunks, resume_points.len()));
                }
                parser = Parser::new(text, line.start, entry_state);
            }
        }
        parser.parse_line(&line, is_header);
    }
    if !parser.records.is_empty() {
        parser.close_piece();
        chunks.push(parser.into_chunk_data(text.len()));
    }
    Some((chunks, 0))
}

/// Parses one chunk. Offsets in its records and tokens are relative to `start`.
struct Parser<'t> {
    text: &'t str,
    start: usize,
    entry_state: ParserState,
    state: ParserState,
    records: Vec<RecordData>,
    tokens: Vec<TokenData>,
    event_links: Vec<EventLink>,
    early_grace_notes: Vec<(usize, Time)>,
    bars: Vec<Bar>,
    errors: Vec<ParseError>,
    declared_signifiers: String,
    starts_piece: bool,
    /// Indices of the tokens in the open bar that have no written duration.
    durationless_tokens: Vec<usize>,
    /// Whether this parser only validates a repair, and so does not search for repairs recursively.
    is_trial: bool,
    /// The onset of the line being parsed.
    current_time: Time,
    bar: OpenBar,
}

impl<'t> Parser<'t> {
    fn new(text: &'t str, start: usize, entry_state: ParserState) -> Parser<'t> {
        let byte_count = (text.len() - start).min(MIN_CHUNK_BYTES);
        Parser {
            text,
            start,
            state: entry_state.clone(),
            entry_state,
            records: Vec::with_capacity(byte_count / 8),
            tokens: Vec::with_capacity(byte_count / 4),
            event_links: Vec::with_capacity(byte_count / 8),
            early_grace_notes: Vec::new(),
            bars: Vec::with_capacity(byte_count / 64),
            errors: Vec::new(),
            declared_signifiers: String::new(),
            starts_piece: false,
            durationless_tokens: Vec::new(),
            is_trial: false,
            current_time: Time::ZERO,
            bar: OpenBar::default(),
        }
    }

    #[inline]
    fn parse_line(&mut self, line: &Line, is_header: bool) {
        let kind = match line.first_byte {
            None => RecordKind::Blank,
            Some(b'!') if line.get_content(self.text).starts_with("!!") => {
                RecordKind::GlobalComment
            }
            Some(_) if self.state.spines.is_empty() && !is_header => RecordKind::Stray,
            Some(first_byte) => RecordKind::from_first_byte(first_byte),
        };
        let first_token_index = self.tokens.len();
        let record_index = self.records.len();
        self.records.push(RecordData {
            start: (line.start - self.start) as u32,
            end: (line.end - self.start) as u32,
            first_token_index: first_token_index as u32,
            kind,
            next_spine_count: 0,
            has_dropped_spines: false,
            onset: self.current_time,
        });
        match kind {
            RecordKind::Blank => {}
            RecordKind::GlobalComment => self.parse_declaration(line.get_content(self.text)),
            RecordKind::Stray => self.parse_stray_line(),
            _ => {
                line.split_fields(self.text, self.start, &mut self.tokens);
                self.parse_fields(kind, first_token_index, is_header);
            }
        }
        self.records[record_index].onset = self.current_time;
        self.records[record_index].next_spine_count = self.state.spines.len() as u16;
    }

    #[inline]
    fn parse_fields(&mut self, kind: RecordKind, first_token_index: usize, is_header: bool) {
        if is_header {
            return self.open_piece(first_token_index);
        }
        if kind == RecordKind::Barline {
            self.open_bar(self.get_token_text(first_token_index));
        } else if kind != RecordKind::Data {
            self.current_time = self.get_earliest_end();
        }
        if !self.assign_spines(kind, first_token_index) {
            return;
        }
        if !self.state.saved_spines.is_empty() {
            let record_index = self.records.len() - 1;
            self.records[record_index].has_dropped_spines = true;
        }
        match kind {
            RecordKind::Data => self.parse_data_record(first_token_index),
            RecordKind::Interpretation => self.parse_interpretations(first_token_index),
            _ => {}
        }
    }

    fn parse_declaration(&mut self, comment: &str) {
        if comment.starts_with("!!!RDF")
            && let Some((signifier, _)) =
                Reference::parse_line(comment).and_then(Reference::parse_declaration)
        {
            self.declared_signifiers += signifier;
        }
    }

    fn parse_stray_line(&mut self) {
        let mut previous_kinds = self.records.iter().rev().skip(1).map(|record| record.kind);
        let follows_stray_line =
            previous_kinds.find(|&kind| kind != RecordKind::Blank) == Some(RecordKind::Stray);
        let exceeded_spine_limit =
            self.errors.last().is_some_and(|error| error.kind == ParseErrorKind::TooManySpines);
        if !follows_stray_line && !exceeded_spine_limit {
            let is_before_header = self.state.tracks.is_empty();
            let kind = if is_before_header {
                ParseErrorKind::TextBeforeHeader
            } else {
                ParseErrorKind::TextAfterEnd
            };
            self.report_line_error(self.records.len() - 1, kind);
        }
    }

    fn into_chunk_data(mut self, end: usize) -> ChunkData {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        self.state.spines.iter_mut().for_each(Spine::reset_timing);
        self.errors.sort_by_key(|error| error.span);
        // Release spare capacity, since a file may contain many very small pieces.
        if end - self.start < MIN_CHUNK_BYTES / 2 && end < self.text.len() {
            self.records.shrink_to_fit();
            self.tokens.shrink_to_fit();
            self.bars.shrink_to_fit();
        }
        ChunkData {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            text: self.text[self.start..end].into(),
            records: self.records,
            tokens: self.tokens,
            early_grace_notes: self.early_grace_notes,
            bars: self.bars,
            errors: self.errors,
            declared_signifiers: self.declared_signifiers,
            duration: self.current_time,
            starts_piece: self.starts_piece,
            entry_state: self.entry_state,
            exit_state: self.state,
        }
    }

    #[inline]
    fn get_token_text(&self, token_index: usize) -> &'t str {
        let TokenData { start, end, .. } = self.tokens[token_index];
        &self.text[self.start + start as usize..self.start + end as usize]
    }

    fn find_token_line(&self, token_index: usize) -> usize {
        self.records.partition_point(|record| record.first_token_index as usize <= token_index) - 1
    }

    fn report_token_error(&mut self, token_index: usize, kind: ParseErrorKind) {
        self.report_token_range_error(token_index, 0..self.get_token_text(token_index).len(), kind);
    }

    fn report_token_range_error(
        &mut self,
        token_index: usize,
        byte_range: std::ops::Range<usize>,
        kind: ParseErrorKind,
    ) {
        let line = self.find_token_line(token_index);
        let column = (self.tokens[token_index].start - self.records[line].start) as usize;
        let span = Span::from_columns(line, column + byte_range.start..column + byte_range.end);
        self.errors.push(ParseError { span, kind });
    }

    fn report_line_error(&mut self, line: usize, kind: ParseErrorKind) {
        let length = (self.records[line].end - self.records[line].start) as usize;
        self.errors.push(ParseError { span: Span::from_columns(line, 0..length), kind });
    }
}
