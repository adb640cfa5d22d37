//! Determines the notes and tokens to transpose.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Range, RangeInclusive};

use humdrum::delimiters::{self, Delimiter};
use humdrum::{
    NoteError, ParseErrorKind, Piece, Position, Score, Span, SpineType, Time, Token, Track,
};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::error::TransposeError;
use super::tokens::list_notes;
use crate::line_edits;

/// A `**kern` track, with the lyrics and other spines to its right.
#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct Part {
    /// The index of the track in its piece.
    pub index: usize,
    pub name: String,
}

pub(super) struct Selection<'a> {
    pub pieces: Vec<Piece<'a>>,
    /// The start position of each selected note, and of each selected token without notes.
    start_positions: FxHashSet<Position>,
}

/// One selection within one piece, as a block of lines and tracks.
struct BlockSelection<'a> {
    piece: Piece<'a>,
    lines: Range<usize>,
    tracks: RangeInclusive<usize>,
    /// The selection, if it lies within one line.
    columns: Option<Span>,
}

/// The parts that have a spine in `selections`, from left to right.
pub fn list_selected_parts(score: &Score, selections: &[Span]) -> Vec<Part> {
    let mut names = BTreeMap::new();
    for block in list_blocks(score, selections) {
        for (index, track) in block.piece.get_tracks().iter().enumerate() {
            if track.spine_type == SpineType::Kern && block.tracks.contains(&index) {
                names.entry(index).or_insert_with(|| track.format_label(index));
            }
        }
    }
    let is_duplicate =
        |name: &String| names.values().filter(|other| *other == name).nth(1).is_some();
    let create_part = |(&index, name): (&usize, &String)| Part {
        index,
        name: if is_duplicate(name) {
            format!("{name}, spine {}", index + 1)
        } else {
            name.clone()
        },
    };
    names.iter().map(create_part).collect()
}

impl<'a> Selection<'a> {
    pub fn new(
        score: &'a Score,
        selections: &[Span],
        parts: Option<&[usize]>,
    ) -> Result<Selection<'a>, TransposeError> {
        let blocks = list_blocks(score, selections);
        let mut errors = score.collect_errors();
        errors.retain(|error| may_hide_pitches(&error.kind));
        let (mut start_positions, mut has_notes) = (FxHashSet::default(), false);
        for block in &blocks {
            let next_error = errors
                .get(errors.partition_point(|error| error.span.start.line < block.lines.start));
            if let Some(start) = next_error
                .map(|error| error.span.start)
                .filter(|start| start.line < block.lines.end)
            {
                let text = (score.find_token_at(start).map(Token::get_text))
                    .or_else(|| Some(score.get_record(start.line)?.get_text()));
                let text = text.unwrap_or_default().to_owned();
                return Err(TransposeError::UnparsedNotes { line: start.line, text });
            }
            let is_in_parts = |token: &Token| {
                let part =
                    token.get_track().map(|track| find_part(block.piece.get_tracks(), track));
                parts.is_none_or(|parts| part.is_some_and(|part| parts.contains(&part)))
            };
            for record in score.iter_records_in(block.lines.clone()) {
                line_edits::require_aligned_fields(record)?;
                for token in
                    record.iter_tokens().filter(|token| !token.is_null()).filter(is_in_parts)
                {
                    let mut spans: Vec<Span> =
                        list_notes(token).map(|note| token.get_subspan(note.range)).collect();
                    let token_has_notes = !spans.is_empty();
                    spans.extend((!token_has_notes).then(|| token.get_span()));
                    spans.retain(|&span| block.contains_span(token, span));
                    has_notes |= token_has_notes && !spans.is_empty();
                    start_positions.extend(spans.iter().map(|span| span.start));
                }
            }
        }
        if !has_notes {
            return Err(TransposeError::NoNotes);
        }
        let pieces =
            BTreeMap::from_iter(blocks.iter().map(|block| (block.piece.get_index(), block.piece)));
        let pieces: Vec<Piece> = pieces.into_values().collect();
        pieces.iter().for_each(|&piece| add_tied_notes(piece, &mut start_positions));
        Ok(Selection { pieces, start_positions })
    }

    pub fn contains_position(&self, start: Position) -> bool {
        self.start_positions.contains(&start)
    }
}

impl<'a> BlockSelection<'a> {
    /// Covers the tracks from the one where `selection` starts to the one where it ends.
    fn new(score: &Score, piece: Piece<'a>, selection: Span) -> BlockSelection<'a> {
        let find_track = |position: Position| {
            score
                .find_token_at(position)
                .filter(|_| piece.get_line_range().contains(&position.line))?
                .get_track()
        };
        let columns = Some(selection).filter(|span| span.start.line == span.end.line);
        // Within one line, a selected separator does not add the part beyond it.
        let Span { start, end } =
            columns.and_then(|span| trim_separators(score, span)).unwrap_or(selection);
        let first_track = find_track(start).unwrap_or(0);
        let is_in_line = selection.end.column > 0 || columns.is_some();
        let last_track = find_track(end).filter(|_| is_in_line).unwrap_or(usize::MAX);
        let (selected_lines, piece_lines) = (selection.get_line_range(), piece.get_line_range());
        BlockSelection {
            piece,
            lines: selected_lines.start.max(piece_lines.start)
                ..selected_lines.end.min(piece_lines.end),
            tracks: first_track.min(last_track)..=first_track.max(last_track),
            columns,
        }
    }

    fn contains_span(&self, token: Token, span: Span) -> bool {
        let overlaps = |columns: Span| match columns.is_empty() {
            true => columns.touches_span(span),
            false => columns.overlaps_span(span),
        };
        token.get_track().is_some_and(|track| self.tracks.contains(&track))
            && self.columns.is_none_or(overlaps)
    }
}

/// The span of the tokens that `columns` overlaps, if there are any.
fn trim_separators(score: &Score, columns: Span) -> Option<Span> {
    let spans = score.get_record(columns.start.line)?.iter_tokens().map(Token::get_span);
    spans.filter(|&span| columns.overlaps_span(span)).reduce(Span::extend_to)
}

fn list_blocks<'a>(score: &'a Score, selections: &[Span]) -> Vec<BlockSelection<'a>> {
    if let [cursor] = selections
        && cursor.is_empty()
    {
        let piece =
            score.find_piece_at(cursor.start.line.min(score.get_line_count().saturating_sub(1)));
        let create_block = |piece: Piece<'a>| BlockSelection {
            piece,
            lines: piece.get_line_range(),
            tracks: 0..=usize::MAX,
            columns: None,
        };
        return piece.map(create_block).into_iter().collect();
    }
    let iter_piece_blocks = |&selection: &Span| {
        let first_piece = score.find_piece_at(selection.start.line);
        std::iter::successors(first_piece, |piece| score.find_piece_at(piece.get_line_range().end))
            .take_while(move |piece| piece.get_line_range().start < selection.get_line_range().end)
            .map(move |piece| BlockSelection::new(score, piece, selection))
    };
    selections.iter().flat_map(iter_piece_blocks).collect()
}

/// The nearest `**kern` track at or left of `track`, or else the first.
pub(super) fn find_part(tracks: &[Track], track: usize) -> usize {
    let is_kern = |track: &Track| track.spine_type == SpineType::Kern;
    let left_index = Track::find_staff_index(tracks, track);
    left_index.or_else(|| tracks.iter().position(is_kern)).unwrap_or(track)
}

/// Whether a line with an error of this `kind` may contain notes that were not parsed.
fn may_hide_pitches(kind: &ParseErrorKind) -> bool {
    use ParseErrorKind::*;
    match kind {
        UnsupportedSpine(header) => {
            SpineType::from_name(header.trim_start_matches('*')) == SpineType::Other
        }
        _ => matches!(
            kind,
            MusicBeforeHeader
                | MusicAfterEnd
                | TooManySpines
                | SpacesForTabs { .. }
                | QuotedField
                | MixedRecord { .. }
                | LookalikeCharacter { .. }
                | Token(NoteError::UncommentedText)
        ),
    }
}

/// Adds every note that is tied to a selected note to `start_positions`, including continuations in every ending.
fn add_tied_notes(piece: Piece, start_positions: &mut FxHashSet<Position>) {
    let mut tie_delimiters = delimiters::collect_delimiters(piece.iter_records(), |_| true);
    tie_delimiters.retain(|delimiter| delimiter.is_tie());
    let mut neighbors = FxHashMap::<Position, Vec<Position>>::default();
    let mut add_edge = |opening: &Delimiter, closing: &Delimiter| {
        neighbors.entry(opening.get_note_start()).or_default().push(closing.get_note_start());
        neighbors.entry(closing.get_note_start()).or_default().push(opening.get_note_start());
    };
    delimiters::for_each_pair(tie_delimiters.iter().copied(), &mut add_edge);
    tie_delimiters.sort_by_key(|delimiter| (delimiter.opens, delimiter.time));
    let find_delimiters = |key: (bool, Time)| {
        let remaining = &tie_delimiters
            [tie_delimiters.partition_point(|delimiter| (delimiter.opens, delimiter.time) < key)..];
        remaining.iter().take_while(move |delimiter| (delimiter.opens, delimiter.time) == key)
    };
    let segments = piece.compute_played_order();
    let jumps =
        segments.array_windows().map(|[source, target]| (source.times.end, target.times.start));
    for (source_time, target_time) in BTreeSet::from_iter(jumps) {
        for opening in find_delimiters((true, source_time)) {
            find_delimiters((false, target_time))
                .filter(|closing| (closing.track, closing.kind) == (opening.track, opening.kind))
                .for_each(|closing| add_edge(opening, closing));
        }
    }
    let mut pending = Vec::from_iter(
        neighbors.keys().copied().filter(|position| start_positions.contains(position)),
    );
    while let Some(start) = pending.pop() {
        pending
            .extend(neighbors[&start].iter().filter(|&&neighbor| start_positions.insert(neighbor)));
    }
}
