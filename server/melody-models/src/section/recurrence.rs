//! Whether the music before and after each frame occurs elsewhere in the piece, transposed or not.

use content_hash::{RangeHasher, impl_content_hash};
use rustc_hash::FxHashMap;

use super::frames::{Frame, FrameSymbols, STEPS_PER_BAR};

type SymbolSelector = fn(&FrameSymbols) -> u64;

/// The symbol and the length in bars of each span that is compared.
const SPANS: [(SymbolSelector, i32); SPAN_COUNT] =
    [(|symbols| symbols.melody, 2), (|symbols| symbols.melody, 4), (|symbols| symbols.rhythm, 2)];
const SPAN_COUNT: usize = 3;
/// The number of distinct values in a [`Recurrence`].
pub const CLASS_COUNT: usize = 7;

/// For each of `SPANS`, the class of the span that starts at the frame, and of the one that ends at it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Recurrence {
    pub classes: [[u8; 2]; SPAN_COUNT],
}

impl_content_hash!(Recurrence { classes });

/// The occurrences of one span.
struct Occurrences {
    first_index: usize,
    count: usize,
    /// Whether they differ in the symbol next to the frame, so that the repeat is maximal on that side.
    is_maximal: bool,
}

/// `times` is the result of `compute_times`.
pub fn annotate_recurrences(frames: &mut [Frame], symbols: &[FrameSymbols], times: &[i64]) {
    let mut groups = FxHashMap::default();
    for (span_index, (select_symbol, bar_count)) in SPANS.into_iter().enumerate() {
        let mut symbols = Vec::from_iter(symbols.iter().map(select_symbol));
        let mut times = times.to_vec();
        for direction in 0..2 {
            let classes = classify_spans(&symbols, &times, bar_count * STEPS_PER_BAR, &mut groups);
            let frame_count = frames.len();
            for (index, frame) in frames.iter_mut().enumerate() {
                let class_index = if direction == 0 { index } else { frame_count - index };
                frame.recurrence.classes[span_index][direction] =
                    classes.get(class_index).copied().unwrap_or(0);
            }
            symbols.reverse();
            times.reverse();
        }
    }
}

/// The class of the span of `steps` that starts at each symbol: 0 if it is unique, 1 if it occurs at the edge of
/// the piece, 2 if it is frequent, and otherwise by whether it is maximal and the first occurrence.
fn classify_spans(
    symbols: &[u64],
    times: &[i64],
    steps: i32,
    groups: &mut FxHashMap<u64, usize>,
) -> Vec<u8> {
    let hasher = RangeHasher::new(symbols);
    groups.clear();
    let (mut occurrences, mut end) = (Vec::<Occurrences>::new(), 0);
    let mut add_span = |index: usize| {
        while end < symbols.len() && times[end].abs_diff(times[index]) < steps as u64 {
            end += 1;
        }
        let hash = hasher.compute_hash(index..end);
        let group_index = *groups.entry(hash).or_insert(occurrences.len());
        if group_index == occurrences.len() {
            occurrences.push(Occurrences { first_index: index, count: 0, is_maximal: false });
        }
        let group = &mut occurrences[group_index];
        group.count += 1;
        group.is_maximal |= symbols[..index].last() != symbols[..group.first_index].last();
        group_index
    };
    let group_indices = Vec::from_iter((0..symbols.len()).map(&mut add_span));
    let classify_span = |(index, group_index): (usize, usize)| {
        let Occurrences { first_index, count, is_maximal } = occurrences[group_index];
        match (count, is_maximal, first_index == index) {
            (1, ..) => 0,
            _ if first_index == 0 => 1,
            (8.., ..) => 2,
            (_, is_maximal, is_first) => 3 + 2 * u8::from(is_maximal) + u8::from(is_first),
        }
    };
    group_indices.into_iter().enumerate().map(classify_span).collect()
}
