//! PPM smoothing: selects the starting order and interpolates with the lower orders.

use super::suffix_automaton::{Context, SuccessorCount, SuffixAutomaton, Symbol};

/// An automaton, with the longest suffix of the history that occurs in it.
pub(super) type CountSource<'a> = (&'a SuffixAutomaton, Context);

/// IDyOM's two default smoothing methods. Both interpolate, with exclusion.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Smoothing {
    /// Escape method C, on full counts.
    LongTerm,
    /// Escape method AX, with update exclusion.
    ShortTerm,
}

impl Smoothing {
    /// Returns the probability of each symbol of the sorted `alphabet`, from the summed counts of `sources`.
    pub fn compute_probabilities(
        self,
        sources: &[CountSource],
        order_bound: Option<u32>,
        alphabet: &[Symbol],
    ) -> Vec<f64> {
        let max_order = sources.iter().map(|(_, context)| context.length).max().unwrap_or(0);
        let start_order = match order_bound {
            Some(bound) => bound.min(max_order),
            None => find_shortest_deterministic_order(sources).unwrap_or(max_order),
        };
        let mut probabilities = vec![0.0; alphabet.len()];
        let (mut counts, mut longer_counts) = (vec![0; alphabet.len()], vec![0; alphabet.len()]);
        let mut escape_probability = 1.0;
        for (length, successors) in iter_orders(sources, start_order) {
            let uses_full_counts =
                self == Smoothing::LongTerm || (length == start_order && start_order < max_order);
            counts.fill(0);
            for SuccessorCount { symbol, count, novel_count } in successors {
                if let Ok(index) = alphabet.binary_search(&symbol) {
                    counts[index] += if uses_full_counts { count } else { novel_count };
                }
            }
            let unexcluded = counts.iter().zip(&longer_counts).filter(|&(_, &longer)| longer == 0);
            let total: u32 = unexcluded.map(|(count, _)| count).sum();
            if total > 0 {
                let escape_count = self.count_escapes(&counts) as f64;
                let probability_per_count = escape_probability / (f64::from(total) + escape_count);
                for (probability, &count) in probabilities.iter_mut().zip(&counts) {
                    *probability += probability_per_count * f64::from(count);
                }
                escape_probability = probability_per_count * escape_count;
            }
            std::mem::swap(&mut counts, &mut longer_counts);
        }
        let unseen_count = longer_counts.iter().filter(|&&count| count == 0).count();
        let floor = escape_probability / (unseen_count + 1) as f64;
        normalize_weights(
            probabilities.into_iter().map(|probability| probability + floor).collect(),
        )
    }

    fn count_escapes(self, counts: &[u32]) -> usize {
        match self {
            Smoothing::LongTerm => counts.iter().filter(|&&count| count > 0).count(),
            Smoothing::ShortTerm => 1 + counts.iter().filter(|&&count| count == 1).count(),
        }
    }
}

/// Like IDyOM, skips normalisation if the sum is just under 1. This is required to reproduce its output.
pub(super) fn normalize_weights(mut weights: Vec<f64>) -> Vec<f64> {
    let sum: f64 = weights.iter().sum();
    if sum <= 0.999 || sum >= 1.0 {
        weights.iter_mut().for_each(|weight| *weight /= sum);
    }
    weights
}

/// Returns the length of the shortest non-empty context that has only one distinct successor.
fn find_shortest_deterministic_order(sources: &[CountSource]) -> Option<u32> {
    let max_order = sources.iter().map(|(_, context)| context.length).max()?;
    let mut orders = iter_orders(sources, max_order).enumerate();
    // A successor of a context is also a successor of its suffixes, so the deterministic contexts come first.
    let (deterministic_count, length) = orders.find_map(|(index, (length, successors))| {
        let is_nondeterministic =
            successors.iter().any(|other| other.symbol != successors[0].symbol);
        (is_nondeterministic || length == 0).then_some((index, length))
    })?;
    (deterministic_count > 0).then_some(length + 1)
}

/// Yields the successors of the context of length `start_order`, and of each shorter one where the full counts
/// change. The skipped contexts have no new symbol, so under exclusion they contribute nothing.
fn iter_orders<'a>(
    sources: &[CountSource<'a>],
    start_order: u32,
) -> impl Iterator<Item = (u32, Vec<SuccessorCount>)> {
    let mut sources = sources.to_vec();
    let mut next_length = Some(start_order);
    std::iter::from_fn(move || {
        let length = next_length?;
        let mut successors = Vec::new();
        for (automaton, context) in &mut sources {
            if let Some(truncated) = automaton.truncate_context(*context, length) {
                *context = truncated;
                successors.extend(automaton.iter_successors(truncated));
            }
        }
        let shorter_lengths = sources.iter().filter_map(|(automaton, context)| {
            automaton
                .iter_suffixes(*context)
                .map(|suffix| suffix.length)
                .find(|&shorter| shorter < length)
        });
        next_length = shorter_lengths.max();
        Some((length, successors))
    })
}
