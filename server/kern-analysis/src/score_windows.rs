//! Queries with one result per note of a score, cached per window so that an edit recomputes only related notes.
//!
//! A piece is cut into parts, within which notes are matched with each other, and a part into windows.
//! Linking a part is cheap, and is repeated after each edit in it. Running a model is not.

use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;

use content_hash::{Digest, DigestSequence, compute_digest};
use humdrum::{Chunk, Piece, ScoreNote};
use melody_models::score::{CONTEXT_RADIUS, LinkedScore, ScoreWindow, Side};
use melody_models::{
    CancellationCheck, Cancelled, Window, WindowConfig, split_pitches_into_windows,
};
use rayon::prelude::*;

use crate::analysis::Analysis;
use crate::cache::{Query, QueryCache};

/// A piece of up to this many notes, which is longer than nearly every movement, is one part.
const MAX_UNDIVIDED_LENGTH: usize = 12_288;
/// The typical length of the parts of a longer piece. It bounds the work of linking after an edit.
const PART_STRIDE: usize = 4096;
/// The notes of adjacent parts that a part is linked with.
const PART_OVERLAP: usize = 2 * CONTEXT_RADIUS;
/// Short, since an edit invalidates a window in each passage that matches it.
const WINDOW_CONFIG: WindowConfig =
    WindowConfig { context_before: 0, context_after: 0, stride: 32 };
/// A smaller part is linked again at each use, so that a large collection does not keep them all.
const MIN_KEPT_PART_LENGTH: usize = 256;

/// A model whose result for a note depends only on its [`ScoreWindow`].
pub(crate) trait ScoreQuery: Sync + Sized {
    /// Names the query in the cache. `Self` cannot, since it may borrow a model.
    type Id: 'static;
    type Item: Clone + Send + Sync + 'static;
    const SIDES: &[Side];

    /// Returns one item for each of `window.notes`.
    fn compute_window(&self, window: ScoreWindow) -> Vec<Self::Item>;

    /// Returns one item per note in `note_range`. It runs on the calling thread.
    fn compute_range(
        &self,
        analysis: &Analysis,
        piece: Piece,
        note_range: Range<usize>,
    ) -> Vec<Self::Item> {
        let (notes, mut items) =
            (analysis.get_score_notes(piece), Vec::with_capacity(note_range.len()));
        let overlaps =
            |range: &Range<usize>| range.start < note_range.end && note_range.start < range.end;
        for part in get_parts(analysis, piece, Self::SIDES).iter() {
            if !overlaps(&part.window.output_range) {
                continue;
            }
            let linked = LinkedPart::get_or_link(analysis, notes.get_notes(), part, Self::SIDES);
            for range in linked.window_ranges.iter().filter(|range| overlaps(range)) {
                let window_items = linked.get_window_items(self, analysis.get_cache(), range);
                let [start, end] = [note_range.start, note_range.end]
                    .map(|index| index.clamp(range.start, range.end) - range.start);
                items.extend_from_slice(&window_items[start..end]);
            }
        }
        items
    }
}

/// A range of a piece that is linked as one unit.
pub(crate) struct Part {
    pub window: Window,
    /// Covers the notes of its context range, and the position of its output range in that.
    digest: Digest,
}

type PartSummary<T> = (Window, Arc<Vec<T>>);

pub(crate) struct LinkedPart {
    pub score: LinkedScore,
    /// The index in the piece of the first note of `score`.
    pub offset: usize,
    /// They partition the part's output range.
    window_ranges: Vec<Range<usize>>,
    event_digests: DigestSequence,
}

enum PartsQuery {}

impl Query for PartsQuery {
    /// The piece's index, and the number of sides.
    type Key<'a> = (usize, usize);
    type Output = Vec<Part>;
}

enum LinkedPartQuery {}

impl Query for LinkedPartQuery {
    /// The part's digest and offset, and the number of sides.
    type Key<'a> = (Digest, usize, usize);
    type Output = LinkedPart;
}

struct ItemsQuery<Id, Item>(PhantomData<(Id, Item)>);

impl<Id: 'static, Item: Send + Sync + 'static> Query for ItemsQuery<Id, Item> {
    /// The digests of a window's events and notes, and the offset of its notes in its events.
    type Key<'a> = (Digest, Digest, usize);
    type Output = Vec<Item>;
}

struct PartItemsQuery<Id, Item>(PhantomData<(Id, Item)>);

impl<Id: 'static, Item: Send + Sync + 'static> Query for PartItemsQuery<Id, Item> {
    type Key<'a> = Digest;
    type Output = Vec<Item>;
}

/// Returns the result of `summarize_part` for each part of `piece`, computing the windows in parallel.
/// `summarize_part` takes one item per note of the part's output range. Its result must not depend on the part's offset.
pub(crate) fn compute_parts<Q: ScoreQuery, T: Send + Sync + 'static>(
    query: &Q,
    (analysis, cache): (&Analysis, &QueryCache),
    piece: Piece,
    summarize_part: impl Fn(&LinkedPart, &Part, Vec<Q::Item>) -> Vec<T> + Sync,
    check_cancellation: CancellationCheck,
) -> Result<Vec<PartSummary<T>>, Cancelled> {
    let (notes, parts) = (analysis.get_score_notes(piece), get_parts(analysis, piece, Q::SIDES));
    let compute_part = |part: &Part| {
        let summary =
            cache.get_or_try_compute::<PartItemsQuery<Q::Id, T>, _>(part.digest, |cache| {
                check_cancellation()?;
                let linked = LinkedPart::get_or_link(analysis, notes.get_notes(), part, Q::SIDES);
                let windows = linked.window_ranges.par_iter().map(|range| {
                    check_cancellation().map(|()| linked.get_window_items(query, cache, range))
                });
                let windows = windows.collect::<Result<Vec<_>, _>>()?;
                let items = windows.iter().flat_map(|items| items.iter().cloned()).collect();
                Ok(summarize_part(&linked, part, items))
            })?;
        Ok((part.window.clone(), summary))
    };
    parts.par_iter().map(compute_part).collect()
}

/// Equal digests imply equal text, at any position in the file.
pub(crate) fn compute_piece_digest(piece: Piece) -> Digest {
    compute_digest(&Vec::from_iter(piece.get_chunks().iter().map(Chunk::get_id)))
}

fn get_parts(analysis: &Analysis, piece: Piece, sides: &[Side]) -> Arc<Vec<Part>> {
    analysis.get_version_cache().get_or_compute::<PartsQuery>(
        (piece.get_index(), sides.len()),
        |_| {
            let score_notes = analysis.get_score_notes(piece);
            let notes = score_notes.get_notes();
            let after_count = if sides.contains(&Side::After) { PART_OVERLAP } else { 0 };
            // A causal model keeps the long first part, so that later notes change no earlier result.
            let has_long_first_part = after_count == 0 || notes.len() <= MAX_UNDIVIDED_LENGTH;
            let context_before =
                if has_long_first_part { MAX_UNDIVIDED_LENGTH - PART_STRIDE } else { 0 };
            let config = WindowConfig { context_before, context_after: 0, stride: PART_STRIDE };
            let create_part = |Window { output_range, .. }| {
                let context_range = output_range.start.saturating_sub(PART_OVERLAP)
                    ..notes.len().min(output_range.end + after_count);
                let window = Window { output_range, context_range };
                let key = (
                    &notes[window.context_range.clone()],
                    window.get_output_offset(),
                    window.output_range.len(),
                );
                Part { digest: compute_digest(&key), window }
            };
            let windows = split_pitches_into_windows(notes.iter().map(|note| note.pitch), config);
            windows.into_iter().map(create_part).collect()
        },
    )
}

impl LinkedPart {
    fn get_or_link(
        analysis: &Analysis,
        notes: &[ScoreNote],
        part: &Part,
        sides: &'static [Side],
    ) -> Arc<LinkedPart> {
        let Window { output_range, context_range } = &part.window;
        let link_part = || {
            let score = LinkedScore::new(&notes[context_range.clone()], sides);
            let pitches = notes[output_range.clone()].iter().map(|note| note.pitch);
            let window_ranges =
                split_pitches_into_windows(pitches, WINDOW_CONFIG).into_iter().map(|window| {
                    output_range.start + window.output_range.start
                        ..output_range.start + window.output_range.end
                });
            LinkedPart {
                event_digests: DigestSequence::from_values(&score.events),
                score,
                offset: context_range.start,
                window_ranges: window_ranges.collect(),
            }
        };
        if context_range.len() < MIN_KEPT_PART_LENGTH {
            return Arc::new(link_part());
        }
        let key = (part.digest, context_range.start, sides.len());
        analysis.get_version_cache().get_or_compute::<LinkedPartQuery>(key, |_| link_part())
    }

    /// `note_range` is one of `window_ranges`.
    fn get_window_items<Q: ScoreQuery>(
        &self,
        query: &Q,
        cache: &QueryCache,
        note_range: &Range<usize>,
    ) -> Arc<Vec<Q::Item>> {
        let note_range = note_range.start - self.offset..note_range.end - self.offset;
        let event_digest =
            self.event_digests.compute_range_digest(self.score.get_event_range(&note_range));
        let window = self.score.get_window(note_range);
        let key = (event_digest, compute_digest(window.notes), window.offset);
        cache.get_or_compute::<ItemsQuery<Q::Id, Q::Item>>(key, |_| query.compute_window(window))
    }
}
