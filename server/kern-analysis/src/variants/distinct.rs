//! Deduplicates sampled candidates.

use std::hash::Hash;

use rustc_hash::FxHashSet;

/// Takes up to `max_count` distinct items other than `original` from a possibly infinite iterator.
pub(super) fn take_distinct<T: Clone + Eq + Hash>(
    items: impl Iterator<Item = T>,
    max_count: usize,
    original: T,
) -> Vec<T> {
    const ATTEMPTS_PER_ITEM: usize = 8;
    let mut seen = FxHashSet::from_iter([original]);
    let unique_items =
        items.take(max_count * ATTEMPTS_PER_ITEM).filter(|item| seen.insert(item.clone()));
    unique_items.take(max_count).collect()
}
