//! Content-defined chunking by local minima of a rolling hash, so that an edit moves only nearby cuts.

use std::ops::Range;

/// All lengths are in bytes of the input.
#[derive(Clone, Copy, Debug)]
pub struct ChunkerConfig {
    /// The hash at a cut is at most those of this many preceding indices.
    pub lookbehind: usize,
    /// The same for following indices, all of which must exist. With 0, a cut depends only on the bytes before it.
    pub lookahead: usize,
    /// Whether the hash at a cut may equal a preceding one. If so, periodic input is cut at the minimum
    /// length, and otherwise at the maximum.
    pub allows_ties: bool,
    /// The minimum length of the first chunk, unless it is also the last.
    pub min_first_length: usize,
    /// The minimum length of each other chunk except the last.
    pub min_length: usize,
    /// The number of indices past the minimum length that are searched. If none is a local minimum, the next is the cut.
    pub search_length: usize,
}

/// Returns non-empty ranges that partition `bytes`, in order. To chunk other items, pass one byte for each.
///
/// # Panics
/// If a minimum length is 0.
pub fn split_into_chunks(bytes: &[u8], config: ChunkerConfig) -> Vec<Range<usize>> {
    assert!(
        config.min_first_length > 0 && config.min_length > 0,
        "min_first_length and min_length must be positive: {config:?}"
    );
    let hashes = compute_rolling_hashes(bytes);
    let is_local_minimum = |&index: &usize| {
        let hash = hashes[index];
        let preceding = &hashes[index.saturating_sub(config.lookbehind)..index];
        let following = hashes[index + 1..].get(..config.lookahead);
        preceding.iter().rev().all(|&other| hash < other || config.allows_ties && hash == other)
            && following.is_some_and(|following| following.iter().all(|&other| hash <= other))
    };
    let mut chunks = Vec::new();
    let mut start = 0;
    while start < bytes.len() {
        let min_end = if start == 0 { config.min_first_length } else { start + config.min_length };
        let max_end = bytes.len().min(min_end + config.search_length);
        let end = (min_end..max_end).find(is_local_minimum).unwrap_or(max_end);
        chunks.push(start..end);
        start = end;
    }
    chunks
}

/// For each index, a hash of the four bytes before it. Changing it moves every cut.
fn compute_rolling_hashes(bytes: &[u8]) -> Vec<u64> {
    /// 2^64 divided by the golden ratio, as in Fibonacci hashing.
    const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;
    let mut packed_bytes = 0u32;
    let hashes = bytes.iter().map(|&byte| {
        let mixed = u64::from(packed_bytes).wrapping_mul(MULTIPLIER);
        packed_bytes = packed_bytes << 8 | u32::from(byte);
        (mixed ^ mixed >> 32).wrapping_mul(MULTIPLIER)
    });
    hashes.collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::digest::compute_digest;

    const CAUSAL_CONFIG: ChunkerConfig = ChunkerConfig {
        lookbehind: 16,
        lookahead: 0,
        allows_ties: true,
        min_first_length: 50,
        min_length: 16,
        search_length: 32,
    };
    const SYMMETRIC_CONFIG: ChunkerConfig =
        ChunkerConfig { lookahead: 16, allows_ties: false, search_length: 100, ..CAUSAL_CONFIG };

    fn generate_bytes(length: usize) -> Vec<u8> {
        (0..length).map(|index| compute_digest(&index).get_low_byte()).collect()
    }

    fn find_cuts(bytes: &[u8], config: ChunkerConfig) -> Vec<usize> {
        split_into_chunks(bytes, config).iter().skip(1).map(|chunk| chunk.start).collect()
    }

    #[test]
    fn split_into_chunks_returns_pinned_cuts() {
        assert_eq!(
            find_cuts(&generate_bytes(300), CAUSAL_CONFIG),
            [66, 83, 111, 132, 151, 176, 209, 230, 248, 280]
        );
        assert_eq!(
            find_cuts(&generate_bytes(300), SYMMETRIC_CONFIG),
            [66, 111, 132, 179, 209, 248]
        );
    }

    #[test]
    fn split_into_chunks_partitions_input_within_length_limits() {
        let periodic_bytes = b"abc".repeat(200);
        for bytes in [generate_bytes(5000), generate_bytes(1), vec![], vec![7; 500], periodic_bytes]
        {
            for config in [CAUSAL_CONFIG, SYMMETRIC_CONFIG] {
                let chunks = split_into_chunks(&bytes, config);
                assert!(chunks.iter().cloned().flatten().eq(0..bytes.len()));
                for chunk in chunks {
                    let min_length =
                        if chunk.start == 0 { config.min_first_length } else { config.min_length };
                    assert!((1..=min_length + config.search_length).contains(&chunk.len()));
                    assert!(chunk.len() >= min_length || chunk.end == bytes.len());
                }
            }
        }
    }

    #[test]
    fn allows_ties_selects_chunk_length_of_constant_input() {
        assert_eq!(find_cuts(&[0; 100], CAUSAL_CONFIG), [50, 66, 82, 98]);
        assert_eq!(find_cuts(&[0; 300], SYMMETRIC_CONFIG), [150, 266]);
    }

    #[test]
    fn cuts_without_lookahead_depend_only_on_earlier_bytes() {
        let bytes = generate_bytes(400);
        let cuts = find_cuts(&bytes, CAUSAL_CONFIG);
        assert!(cuts.len() > 5);
        for length in 0..bytes.len() {
            let changed_bytes = [&bytes[..length], &[!bytes[length]]].concat();
            let expected = &cuts[..cuts.partition_point(|&cut| cut <= length)];
            assert_eq!(find_cuts(&changed_bytes, CAUSAL_CONFIG), expected, "length {length}");
        }
    }

    #[test]
    fn insertion_moves_only_nearby_cuts() {
        const MAX_DISTANCE: usize = 150;
        let bytes = generate_bytes(2000);
        for config in [CAUSAL_CONFIG, SYMMETRIC_CONFIG] {
            for index in (0..bytes.len()).step_by(97) {
                let edited_bytes = [&bytes[..index], &[0], &bytes[index..]].concat();
                let is_distant = |cut: &usize| cut.abs_diff(index) > MAX_DISTANCE;
                let expected =
                    Vec::from_iter(find_cuts(&bytes, config).into_iter().filter(is_distant));
                let edited_cuts = find_cuts(&edited_bytes, config).into_iter();
                let unshifted_cuts = edited_cuts.map(|cut| cut - usize::from(cut > index));
                assert_eq!(Vec::from_iter(unshifted_cuts.filter(is_distant)), expected);
            }
        }
    }

    #[test]
    #[should_panic(expected = "must be positive")]
    fn split_into_chunks_rejects_zero_min_length() {
        split_into_chunks(&[], ChunkerConfig { min_length: 0, ..CAUSAL_CONFIG });
    }
}
