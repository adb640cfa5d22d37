//! Assigns letters to sections or phrases: A, A′, B.

use melody_search::{FormUnit, Similarity};
use rustc_hash::FxHashMap;

/// A unit is compared with this many of the first distinct units, and as many of the latest.
const MAX_COMPARED_UNITS: usize = 128;
/// The number of latest distinct units that get the slower comparison.
const NEAR_UNIT_COUNT: usize = 10;

#[derive(Clone, Copy)]
pub(super) struct FormLabel {
    letter_index: usize,
    prime_count: usize,
    /// The index of the most similar earlier unit.
    pub source: Option<(usize, Similarity)>,
}

/// A label depends only on the units before it.
pub(super) fn assign_labels(units: &[FormUnit]) -> Vec<FormLabel> {
    let mut labels: Vec<FormLabel> = Vec::with_capacity(units.len());
    let mut first_indices = FxHashMap::default();
    let mut distinct_indices: Vec<usize> = Vec::new();
    let mut variant_counts: Vec<usize> = Vec::new();
    for (index, unit) in units.iter().enumerate() {
        let first_index = *first_indices.entry(unit.identity).or_insert(index);
        if first_index != index {
            labels.push(FormLabel {
                source: Some((first_index, Similarity::Identical)),
                ..labels[first_index]
            });
            continue;
        }
        let count = distinct_indices.len();
        let first_end = count.min(MAX_COMPARED_UNITS);
        let ranks =
            (0..first_end).chain(count.saturating_sub(MAX_COMPARED_UNITS).max(first_end)..count);
        let compare_unit = |rank: usize| {
            let (earlier_index, is_near) =
                (distinct_indices[rank], count - rank <= NEAR_UNIT_COUNT);
            Some((earlier_index, units[earlier_index].compute_similarity(unit, is_near)?))
        };
        let source = ranks.filter_map(compare_unit).min_by_key(|&(_, similarity)| similarity);
        let letter_index = source
            .map_or(variant_counts.len(), |(source_index, _)| labels[source_index].letter_index);
        if source.is_none() {
            variant_counts.push(0);
        }
        labels.push(FormLabel { letter_index, prime_count: variant_counts[letter_index], source });
        variant_counts[letter_index] += 1;
        distinct_indices.push(index);
    }
    labels
}

impl FormLabel {
    /// In capitals.
    pub fn format_label(self) -> String {
        let primes = match ["", "′", "″", "‴"].get(self.prime_count) {
            Some(&primes) => primes.to_owned(),
            None => format_superscript(self.prime_count),
        };
        format_letters(self.letter_index) + &primes
    }
}

/// A to Z, then AA, AB and so on.
fn format_letters(index: usize) -> String {
    let prefix = (index / 26).checked_sub(1).map(format_letters).unwrap_or_default();
    format!("{prefix}{}", char::from(b'A' + (index % 26) as u8))
}

fn format_superscript(number: usize) -> String {
    let map_digit = |digit: u8| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(usize::from(digit - b'0'));
    number.to_string().bytes().filter_map(map_digit).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn format_label_supports_large_indices() {
        let labels = [(0, 0), (25, 2), (26, 4), (27, 12)].map(|(letter_index, prime_count)| {
            FormLabel { letter_index, prime_count, source: None }.format_label()
        });
        assert_eq!(labels, ["A", "Z″", "AA⁴", "AB¹²"]);
    }
}
