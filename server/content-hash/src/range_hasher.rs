//! Polynomial hashes of any range of a sequence, each in constant time.

use std::ops::Range;

use crate::mix::mix_hash;

const BASE: u64 = 0x9e37_79b9_7f4a_7c15;

pub struct RangeHasher {
    /// For each length, the hash of that prefix and that power of `BASE`.
    prefixes: Vec<(u64, u64)>,
}

impl RangeHasher {
    pub fn new(symbols: &[u64]) -> RangeHasher {
        let mut prefixes = vec![(0u64, 1u64)];
        prefixes.extend(symbols.iter().scan((0u64, 1u64), |(hash, power), &symbol| {
            *hash = hash.wrapping_mul(BASE).wrapping_add(mix_hash(0, symbol));
            *power = power.wrapping_mul(BASE);
            Some((*hash, *power))
        }));
        RangeHasher { prefixes }
    }

    /// Depends only on the symbols in `range`, not on its position.
    #[inline]
    pub fn compute_hash(&self, range: Range<usize>) -> u64 {
        let shifted_prefix =
            self.prefixes[range.start].0.wrapping_mul(self.prefixes[range.len()].1);
        self.prefixes[range.end].0.wrapping_sub(shifted_prefix)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn compute_hash_depends_only_on_symbols_in_range() {
        let hasher = RangeHasher::new(&[1, 2, 3, 1, 2, 4]);
        assert_eq!(hasher.compute_hash(0..2), hasher.compute_hash(3..5));
        assert_ne!(hasher.compute_hash(0..3), hasher.compute_hash(3..6));
    }
}
