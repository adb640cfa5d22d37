//! Incremental transforms: a long sequence is split by content-defined chunking, and each segment
//! is searched independently, with its distinct symbols as its alphabet.
//!
//! A segment's transform thus depends only on its content, which can serve as a cache key.

use std::hash::Hash;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use content_hash::{ChunkerConfig, ContentHash, ContentHasher, split_into_chunks};
use rustc_hash::FxHashMap;

use crate::refine::TransformOptions;
use crate::search::{ConstructUse, MAX_RESTART_LENGTH, SearchMethod};
use crate::transform::{ConstructId, Symbol, Transform};

/// The maximum segment length. A sequence up to this length is a single segment.
pub const MAX_SEGMENT_LENGTH: usize = MAX_RESTART_LENGTH;

/// A cut is at the minimum hash within this many symbols on either side, so segments average about twice this.
const CUT_RADIUS: usize = 40;

const CHUNKER_CONFIG: ChunkerConfig = ChunkerConfig {
    lookbehind: CUT_RADIUS,
    lookahead: CUT_RADIUS,
    // A periodic range compresses best in long segments.
    allows_ties: false,
    min_first_length: CUT_RADIUS + 1,
    min_length: CUT_RADIUS + 1,
    search_length: MAX_SEGMENT_LENGTH - (CUT_RADIUS + 1),
};

/// A sequence as consecutive segments, each of which is searched on first access.
#[derive(Clone, Debug)]
pub struct SegmentedTransform<S> {
    segments: Vec<(Range<usize>, Arc<Segment<S>>)>,
    options: TransformOptions,
}

#[derive(Debug)]
pub struct Segment<S> {
    symbols: Vec<S>,
    options: TransformOptions,
    transform: OnceLock<Transform<S>>,
}

impl<S: Clone + Eq + Hash> Segment<S> {
    pub fn new(symbols: &[S], options: TransformOptions) -> Segment<S> {
        Segment { symbols: symbols.to_vec(), options, transform: OnceLock::new() }
    }

    pub fn get_transform(&self) -> &Transform<S> {
        self.transform.get_or_init(|| Transform::new(&self.symbols, self.options))
    }
}

impl<S: Clone + Eq + Hash + ContentHash> SegmentedTransform<S> {
    pub fn new(symbols: &[S], options: TransformOptions) -> SegmentedTransform<S> {
        SegmentedTransform::with_cache(symbols, options, |symbols| {
            Arc::new(Segment::new(symbols, options))
        })
    }

    /// `get_segment` returns the cached or newly created segment for a slice of `symbols`.
    pub fn with_cache(
        symbols: &[S],
        options: TransformOptions,
        mut get_segment: impl FnMut(&[S]) -> Arc<Segment<S>>,
    ) -> SegmentedTransform<S> {
        let segments = split_into_segments(symbols)
            .into_iter()
            .map(|range| (range.clone(), get_segment(&symbols[range])));
        SegmentedTransform { segments: segments.collect(), options }
    }

    /// The start index and transform of each segment that overlaps `indices`.
    pub fn iter_overlapping(
        &self,
        indices: Range<usize>,
    ) -> impl Iterator<Item = (usize, &Transform<S>)> {
        let first = self.segments.partition_point(|(range, _)| range.end <= indices.start);
        (self.segments[first..].iter())
            .take_while(move |(range, _)| range.start < indices.end && !indices.is_empty())
            .map(|(range, segment)| (range.start, segment.get_transform()))
    }

    /// [`Transform::find_boundaries`] of every segment, and the boundaries between segments, within `indices`.
    pub fn find_boundaries(&self, level: usize, indices: Range<usize>) -> Vec<usize> {
        let boundaries = self.iter_overlapping(indices.clone()).flat_map(|(start, transform)| {
            let inner =
                transform.find_boundaries(level).into_iter().map(move |boundary| start + boundary);
            (start > 0).then_some(start).into_iter().chain(inner)
        });
        boundaries.filter(|boundary| indices.contains(boundary)).collect()
    }

    /// Joins the segments into one transform. Equal constructs are merged, and loss, cost and
    /// information are computed for the whole sequence and its whole alphabet.
    pub fn to_transform(&self) -> Transform<S> {
        let segments: Vec<_> =
            self.segments.iter().map(|(_, segment)| segment.get_transform()).collect();
        match segments[..] {
            [single] => single.clone(),
            _ => Transform::from_segments(&segments, self.options),
        }
    }
}

/// Ranges that cover `symbols` in order. An edit moves only nearby cuts.
fn split_into_segments<S: ContentHash>(symbols: &[S]) -> Vec<Range<usize>> {
    if symbols.len() <= MAX_SEGMENT_LENGTH {
        return std::iter::once(0..symbols.len()).collect();
    }
    let mut hasher = ContentHasher::default();
    let bytes =
        symbols.iter().map(|symbol| hasher.write_value(symbol).take_digest().get_low_byte());
    split_into_chunks(&Vec::from_iter(bytes), CHUNKER_CONFIG)
}

impl<S: Clone + Eq + Hash> Transform<S> {
    fn from_segments(segments: &[&Transform<S>], options: TransformOptions) -> Transform<S> {
        let symbols: Vec<S> =
            segments.iter().flat_map(|segment| segment.iter_data().cloned()).collect();
        let mut transform = Transform::new_unrefined(&symbols, options.alphabet_size);
        let depth = segments.iter().map(|segment| segment.levels.len()).max().unwrap_or(0);
        for level in 1..depth {
            let uses = transform.collect_segment_uses(segments, level);
            if !transform.try_push_level(&uses, SearchMethod::Heuristic, options) {
                break;
            }
        }
        transform
    }

    /// The segments' uses at `level`, with ranges that index this transform's roots.
    fn collect_segment_uses(&self, segments: &[&Transform<S>], level: usize) -> Vec<ConstructUse> {
        let mut classes: FxHashMap<Vec<(usize, Symbol)>, usize> = FxHashMap::default();
        let mut uses = Vec::new();
        let mut offset = 0;
        for segment in segments {
            let first_use = uses.len();
            for (index, construct) in segment.constructs.iter().enumerate() {
                if construct.level != level {
                    continue;
                }
                let iter_starts =
                    || segment.iter_uses(ConstructId(index)).map(|u| offset + u.first_child);
                let length = construct.choices.len();
                let iter_child_symbols =
                    |start| self.get_roots()[start..][..length].iter().map(|n| n.symbol);
                let mut choices: Vec<_> =
                    iter_starts().flat_map(|s| iter_child_symbols(s).enumerate()).collect();
                choices.sort_unstable();
                choices.dedup();
                let next_class = classes.len();
                let class = *classes.entry(choices).or_insert(next_class);
                uses.extend(
                    iter_starts().map(|start| ConstructUse { nodes: start..start + length, class }),
                );
            }
            uses[first_use..].sort_unstable_by_key(|construct_use| construct_use.nodes.start);
            offset += segment.get_nodes_at(level - 1).len();
        }
        uses
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn split_into_segments_returns_pinned_ranges() {
        let symbols = Vec::from_iter((0..600u32).map(|index| (index * index / 11 % 13) as u8));
        assert_eq!(
            split_into_segments(&symbols),
            [0..73, 73..125, 125..216, 216..268, 268..359, 359..411, 411..502, 502..554, 554..600]
        );
        assert_eq!(split_into_segments(&symbols[..MAX_SEGMENT_LENGTH]).len(), 1);
    }
}
