//! Runs of bars in which all voices repeat earlier bars, exactly or nearly, transposed or not.

use std::ops::Range;

use content_hash::mix_hash;
use humdrum::{Slice, SliceFlags};
use rustc_hash::FxHashMap;

/// The least number of bars with equal notes in a repeat, and in a transposed one.
const MIN_EQUAL_BARS: usize = 2;
const MIN_TRANSPOSED_BARS: usize = 3;
/// Fewer attacks match by chance.
const MIN_EQUAL_ATTACKS: usize = 6;
/// A repeat ends at a longer run of bars that differ.
const MAX_CONSECUTIVE_DIFFERENCES: usize = 3;
/// The number of earliest, and of latest, equal bars from which a match is extended.
const MAX_SEEDS: usize = 4;
const ORNAMENT_FLAGS: SliceFlags = SliceFlags::GRACE.union(SliceFlags::TRILL);

/// Bars are indices into the result of [`split_into_bars`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PassageRepeat {
    pub copy: Range<usize>,
    /// Bar `i` repeats bar `i - lag`. If `copy` is longer, the source is repeated several times.
    pub lag: usize,
    /// Signed staff steps from the source to the copy.
    pub steps: i32,
    /// For each bar that differs, the first slice that does so in the copy and in the source.
    pub differences: Vec<[usize; 2]>,
}

impl PassageRepeat {
    /// The bars of the first statement.
    pub fn get_source(&self) -> Range<usize> {
        self.copy.start - self.lag..self.copy.start.min(self.copy.end - self.lag)
    }
}

struct BarSummary<'a> {
    slices: &'a [Slice],
    first_slice: usize,
    /// Equal under transposition.
    shape_hash: u64,
    /// The lowest staff step at the first attack. `None` if the bar has no attack.
    base_step: Option<i32>,
}

/// The slices of each bar. A bar that is split at a repeat sign counts as two.
pub fn split_into_bars(slices: &[Slice]) -> Vec<Range<usize>> {
    let mut end = 0;
    let bars = slices.chunk_by(|_, next| !next.flags.contains(SliceFlags::BAR_START));
    bars.map(|bar| {
        end += bar.len();
        end - bar.len()..end
    })
    .collect()
}

/// Returns repeats whose copies are in order and do not overlap. Each is the longest that starts at its bar.
pub fn find_passage_repeats(slices: &[Slice], bars: &[Range<usize>]) -> Vec<PassageRepeat> {
    let bars = Vec::from_iter(bars.iter().map(|bar| BarSummary::new(slices, bar.clone())));
    let mut bars_by_shape = FxHashMap::<u64, Vec<usize>>::default();
    let mut repeats: Vec<PassageRepeat> = Vec::new();
    for (index, bar) in bars.iter().enumerate().filter(|(_, bar)| bar.base_step.is_some()) {
        let earlier = bars_by_shape.entry(bar.shape_hash).or_default();
        let free_start = repeats.last().map_or(0, |repeat| repeat.copy.end);
        if index >= free_start {
            let (earliest, others) = earlier.split_at(earlier.len().min(MAX_SEEDS));
            let seeds = earliest.iter().chain(&others[others.len().saturating_sub(MAX_SEEDS)..]);
            let matches =
                seeds.filter_map(|&source| extend_match(&bars, index, index - source, free_start));
            let best = matches.min_by_key(|(equal_count, repeat)| {
                (std::cmp::Reverse(*equal_count), repeat.steps != 0)
            });
            repeats.extend(best.map(|(_, repeat)| repeat));
        }
        earlier.push(index);
    }
    repeats
}

/// Extends the match at bar `seed` forward, and back to at most `min_start`. Also returns its number of equal bars.
fn extend_match(
    bars: &[BarSummary],
    seed: usize,
    lag: usize,
    min_start: usize,
) -> Option<(usize, PassageRepeat)> {
    let steps = bars[seed].base_step? - bars[seed - lag].base_step?;
    let find_difference = |index: usize| bars[index].find_difference(&bars[index - lag], steps);
    let is_similar = |index: usize| bars[index].is_similar(&bars[index - lag], steps);
    let (mut end, mut equal_count, mut attack_count) = (seed, 0, 0);
    for (index, bar) in bars.iter().enumerate().skip(seed) {
        let is_different = find_difference(index).is_some();
        // Past `lag` bars the source is itself a copy, so any change would accumulate.
        if index >= seed + lag && (is_different || steps != 0 || equal_count < lag) {
            break;
        }
        if is_different {
            if index - end >= MAX_CONSECUTIVE_DIFFERENCES || !is_similar(index) {
                break;
            }
        } else if bar.base_step.is_some() {
            (end, equal_count) = (index + 1, equal_count + 1);
            attack_count += bar.iter_attacks().count();
        }
    }
    let min_equal_count = if steps == 0 { MIN_EQUAL_BARS } else { MIN_TRANSPOSED_BARS };
    if equal_count < min_equal_count || attack_count < MIN_EQUAL_ATTACKS {
        return None;
    }
    // The first bar often differs in the chord that ends the music before it, and the last in what leads on.
    let is_edge_similar = |index: usize| bars[index].base_step.is_some() && is_similar(index);
    let start = seed
        - usize::from(end - seed < lag && seed > min_start.max(lag) && is_edge_similar(seed - 1));
    end += usize::from(end - start < lag && end < bars.len() && is_edge_similar(end));
    let differences = (start..end).filter_map(find_difference).collect();
    Some((equal_count, PassageRepeat { copy: start..end, lag, steps, differences }))
}

impl<'a> BarSummary<'a> {
    fn new(slices: &'a [Slice], range: Range<usize>) -> BarSummary<'a> {
        let mut bar = BarSummary {
            first_slice: range.start,
            slices: &slices[range],
            shape_hash: 0,
            base_step: None,
        };
        for slice in bar.iter_attacks() {
            let [lowest, _] = get_steps(slice);
            let interval = lowest - *bar.base_step.get_or_insert(lowest);
            bar.shape_hash =
                mix_hash(mix_hash(bar.shape_hash, slice.hash_shape()), interval as u64);
        }
        bar
    }

    fn iter_attacks(&self) -> impl Iterator<Item = &'a Slice> + use<'a> {
        self.slices.iter().filter(|slice| slice.has_attack())
    }

    /// The first slices of `self` and of `source` that differ after a transposition by `steps`.
    fn find_difference(&self, source: &BarSummary, steps: i32) -> Option<[usize; 2]> {
        let summarize_slice = |slice: &Slice, shift: i32| {
            let lowest_step = slice.range.map(|(lowest, _)| i32::from(lowest.step) + shift);
            let classes = (steps % 7 == 0).then_some(slice.attacked_classes);
            (
                slice.hash_shape(),
                slice.sounding_staves,
                slice.flags & ORNAMENT_FLAGS,
                lowest_step,
                classes,
            )
        };
        let pairs = self.slices.iter().zip(source.slices);
        let equal_count = pairs
            .take_while(|(slice, original)| {
                summarize_slice(slice, 0) == summarize_slice(original, steps)
            })
            .count();
        let position = [self, source]
            .iter()
            .filter_map(|bar| Some(bar.slices.get(equal_count)?.position))
            .min()?;
        Some([self, source].map(|bar| {
            bar.first_slice
                + bar.slices.iter().rposition(|slice| slice.position <= position).unwrap_or(0)
        }))
    }

    /// Whether both begin on the same beat, and at least half of the highest and lowest pitches at the attacks agree in their letter.
    fn is_similar(&self, source: &BarSummary, steps: i32) -> bool {
        let mut source_attacks = source.iter_attacks().peekable();
        let mut agreement_count = 0;
        for slice in self.iter_attacks() {
            while source_attacks.next_if(|original| original.position < slice.position).is_some() {}
            if let Some(original) =
                source_attacks.next_if(|original| original.position == slice.position)
            {
                let pairs = get_steps(slice).into_iter().zip(get_steps(original));
                agreement_count +=
                    pairs.filter(|(step, original)| (step - original - steps) % 7 == 0).count();
            }
        }
        self.slices[0].position == source.slices[0].position
            && agreement_count >= self.iter_attacks().count().max(source.iter_attacks().count())
    }
}

/// The staff steps of the lowest and the highest pitch.
fn get_steps(slice: &Slice) -> [i32; 2] {
    slice.range.map_or([0; 2], |(lowest, highest)| [lowest.step.into(), highest.step.into()])
}
