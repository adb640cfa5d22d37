//! The per-chunk cache, and the context that piece-level checks receive.

use std::cell::OnceCell;
use std::sync::{Arc, OnceLock};

use humdrum::delimiters::{self, Delimiter};
use humdrum::{Chunk, ParseError, Piece, Record, RecordKind, Score, Time};
use kern_analysis::cache::{Query, QueryCache};

use super::check::Violation;

/// Lazily computed results for one chunk. Lines and times are relative to the chunk's start.
pub(super) struct ChunkCache {
    /// One entry for each check.
    violations: Box<[OnceLock<Vec<Violation>>]>,
    /// The delimiters that are unpaired within their bar.
    unpaired_delimiters: OnceLock<Vec<Delimiter>>,
    markers: OnceLock<Vec<StructureMarker>>,
}

/// A record that structures the piece: a barline or a section marker.
#[derive(Clone, Copy)]
pub(super) struct StructureMarker {
    pub line: usize,
    pub kind: StructureMarkerKind,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum StructureMarkerKind {
    Barline {
        number: Option<u32>,
    },
    /// A section label or an expansion list.
    Section,
}

pub(super) struct CheckContext<'a> {
    pub score: &'a Score,
    pub piece: Piece<'a>,
    pub errors: &'a [ParseError],
    pub cache: &'a QueryCache,
    chunk_caches: Vec<Arc<ChunkCache>>,
    delimiter_report: OnceCell<DelimiterReport>,
}

/// The pairing errors among the piece's ties, slurs, beams and phrases.
pub(super) struct DelimiterReport {
    /// The delimiters that have no counterpart.
    pub unpaired: Vec<Delimiter>,
    /// The ties whose second note starts later than their first note ends.
    pub interrupted_ties: Vec<[Delimiter; 2]>,
}

enum ChunkCacheQuery {}

impl Query for ChunkCacheQuery {
    /// The chunk's id.
    type Key<'a> = u64;
    type Output = ChunkCache;
}

impl ChunkCache {
    fn new(check_count: usize) -> ChunkCache {
        let violations = std::iter::repeat_with(OnceLock::new).take(check_count).collect();
        ChunkCache { violations, unpaired_delimiters: OnceLock::new(), markers: OnceLock::new() }
    }

    /// The violations of the check at `check_index`, shifted to the current lines of `chunk`.
    pub fn iter_violations(
        &self,
        check_index: usize,
        chunk: &Chunk,
        check_chunk: fn(&Chunk) -> Vec<Violation>,
    ) -> impl Iterator<Item = Violation> {
        let first_line = chunk.get_line_range().start;
        let cached = self.violations[check_index].get_or_init(|| {
            check_chunk(chunk)
                .iter()
                .map(|violation| violation.map_spans(|span| span.shift_up(first_line)))
                .collect()
        });
        cached.iter().map(move |violation| violation.map_spans(|span| span.shift_down(first_line)))
    }
}

impl<'a> CheckContext<'a> {
    pub fn new(
        score: &'a Score,
        piece: Piece<'a>,
        errors: &'a [ParseError],
        cache: &'a QueryCache,
        check_count: usize,
    ) -> Self {
        let count_errors_before =
            |line| errors.partition_point(|error| error.span.start.line < line);
        let errors = &errors[count_errors_before(piece.get_line_range().start)
            ..count_errors_before(piece.get_line_range().end)];
        let chunk_caches = piece
            .chunks
            .iter()
            .map(|chunk| {
                cache.get_or_compute::<ChunkCacheQuery>(chunk.get_id(), |_| {
                    ChunkCache::new(check_count)
                })
            })
            .collect();
        CheckContext {
            score,
            piece,
            errors,
            cache,
            chunk_caches,
            delimiter_report: OnceCell::new(),
        }
    }

    pub fn iter_chunks(&self) -> impl Iterator<Item = (&Chunk, &ChunkCache)> {
        self.piece.chunks.iter().zip(self.chunk_caches.iter().map(Arc::as_ref))
    }

    pub fn iter_markers(&self) -> impl Iterator<Item = StructureMarker> + '_ {
        self.iter_chunks().flat_map(|(chunk, chunk_cache)| {
            let first_line = chunk.get_line_range().start;
            let cached = chunk_cache.markers.get_or_init(|| {
                let create_marker =
                    |(line, record)| Some(StructureMarker { line, kind: get_marker_kind(record)? });
                chunk.iter_records().enumerate().filter_map(create_marker).collect()
            });
            cached
                .iter()
                .map(move |&marker| StructureMarker { line: marker.line + first_line, ..marker })
        })
    }

    pub fn get_delimiter_report(&self) -> &DelimiterReport {
        self.delimiter_report.get_or_init(|| {
            let candidates = self.iter_chunks().flat_map(|(chunk, chunk_cache)| {
                let first_line = chunk.get_line_range().start;
                let onset = chunk.iter_records().next().map_or(Time::ZERO, Record::get_onset);
                let cached = chunk_cache.unpaired_delimiters.get_or_init(|| {
                    let make_relative = |mut delimiter: Delimiter| {
                        (delimiter.span, delimiter.time) =
                            (delimiter.span.shift_up(first_line), delimiter.time - onset);
                        delimiter
                    };
                    collect_unpaired_per_bar(chunk).into_iter().map(make_relative).collect()
                });
                cached.iter().copied().map(move |mut delimiter| {
                    (delimiter.span, delimiter.time) =
                        (delimiter.span.shift_down(first_line), delimiter.time + onset);
                    delimiter
                })
            });
            let mut interrupted_ties = Vec::new();
            let unpaired = delimiters::pair_across_tracks(
                delimiters::pair_within_tracks(candidates, |_, _| {}),
                |&opening, &closing| {
                    if opening.is_tie()
                        && !opening.is_disjunct
                        && !closing.is_disjunct
                        && opening.time < closing.time
                    {
                        interrupted_ties.push([opening, closing]);
                    }
                },
            );
            DelimiterReport { unpaired, interrupted_ties }
        })
    }
}

/// Pairing bar by bar keeps the result independent of chunk boundaries.
fn collect_unpaired_per_bar(chunk: &Chunk) -> Vec<Delimiter> {
    let records: Vec<Record> = chunk.iter_records().collect();
    let bars = records.split(|record| record.get_kind() == RecordKind::Barline);
    bars.flat_map(|bar| {
        delimiters::pair_within_tracks(
            delimiters::collect_delimiters(bar.iter().copied(), |_| true),
            |_, _| {},
        )
    })
    .collect()
}

fn get_marker_kind(record: Record) -> Option<StructureMarkerKind> {
    match record.get_kind() {
        RecordKind::Barline => {
            let number = record.parse_barline()?.parse_number();
            Some(StructureMarkerKind::Barline { number })
        }
        RecordKind::Interpretation => record
            .iter_interpretations()
            .any(|(_, interpretation)| interpretation.kind.is_section_marker())
            .then_some(StructureMarkerKind::Section),
        _ => None,
    }
}
