//! Groups the positions that correspond to each other within exact repeats.

use content_hash::RangeHasher;
use rustc_hash::FxHashMap;

/// The shortest repeat that counts.
#[derive(Clone, Copy)]
pub struct MinRepeat {
    pub symbol_count: usize,
    /// In the unit of `times`.
    pub duration: i64,
}

/// Returns, for each position, the first position of its class. Two positions share a class if they are at the same
/// offset, other than 0, in two occurrences of a repeat. `times` holds each symbol's onset, and then the end.
pub fn find_repeat_classes(symbols: &[u64], times: &[i64], min_repeat: MinRepeat) -> Vec<usize> {
    let hasher = RangeHasher::new(symbols);
    // A union-find forest in which each parent precedes its children.
    let mut parents = Vec::from_iter(0..symbols.len());
    let (mut latest_starts, mut ends_by_lag) = (FxHashMap::default(), FxHashMap::default());
    latest_starts.reserve(symbols.len());
    let mut end = 0;
    for start in 0..symbols.len() {
        end = end.max(start + min_repeat.symbol_count);
        while end <= symbols.len() && times[end] - times[start] < min_repeat.duration {
            end += 1;
        }
        if end > symbols.len() {
            break;
        }
        let Some(source) = latest_starts.insert(hasher.compute_hash(start..end), start) else {
            continue;
        };
        let lag = start - source;
        let run_end = ends_by_lag.entry(lag).or_insert(0);
        *run_end = (*run_end).max(start + 1);
        while *run_end < symbols.len() && symbols[*run_end] == symbols[*run_end - lag] {
            unite_classes(&mut parents, [*run_end, *run_end - lag]);
            *run_end += 1;
        }
    }
    flatten_forest(&mut parents);
    parents
}

/// Merges the classes of each pair of positions. `classes` is a result of [`find_repeat_classes`].
pub fn merge_classes(classes: &mut [usize], pairs: impl Iterator<Item = [usize; 2]>) {
    pairs.for_each(|pair| unite_classes(classes, pair));
    flatten_forest(classes);
}

fn unite_classes(parents: &mut [usize], positions: [usize; 2]) {
    let roots = positions.map(|index| find_root(parents, index));
    parents[roots[0].max(roots[1])] = roots[0].min(roots[1]);
}

fn flatten_forest(parents: &mut [usize]) {
    for index in 0..parents.len() {
        parents[index] = parents[parents[index]];
    }
}

fn find_root(parents: &mut [usize], mut index: usize) -> usize {
    while parents[index] != index {
        parents[index] = parents[parents[index]];
        index = parents[index];
    }
    index
}

#[cfg(test)]
mod tests {
    use super::*;

    fn find_classes(text: &str) -> Vec<usize> {
        let symbols = Vec::from_iter(text.bytes().map(u64::from));
        let times = Vec::from_iter(0..=text.len() as i64);
        find_repeat_classes(&symbols, &times, MinRepeat { symbol_count: 2, duration: 3 })
    }

    #[test]
    fn find_repeat_classes_joins_interior_positions_of_all_occurrences() {
        assert_eq!(find_classes("abcdxabcdyabc"), [0, 1, 2, 3, 4, 5, 1, 2, 3, 9, 10, 1, 2]);
    }

    #[test]
    fn find_repeat_classes_ignores_short_repeat() {
        assert_eq!(find_classes("abxaby"), [0, 1, 2, 3, 4, 5]);
    }
}
