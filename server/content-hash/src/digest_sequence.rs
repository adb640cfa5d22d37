//! The digests of a sequence's elements, from which that of any range is computed without encoding it again.

use std::ops::Range;

use crate::digest::{ContentHash, ContentHasher, Digest};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DigestSequence(Vec<[u8; 16]>);

impl DigestSequence {
    pub fn from_values<T: ContentHash>(values: &[T]) -> DigestSequence {
        DigestSequence(iter_digests(values).collect())
    }

    /// Equals `from_values(new_values)`, but reuses the digests of the prefix and suffix that
    /// `new_values` shares with `old_values`, from which `self` must have been computed.
    pub fn apply_edit<T: ContentHash + Eq>(
        &self,
        old_values: &[T],
        new_values: &[T],
    ) -> DigestSequence {
        let is_unchanged = |(old, new): &(&T, &T)| old == new;
        let prefix_length = old_values.iter().zip(new_values).take_while(is_unchanged).count();
        let suffix_pairs =
            old_values[prefix_length..].iter().rev().zip(new_values[prefix_length..].iter().rev());
        let suffix_length = suffix_pairs.take_while(is_unchanged).count();
        let mut digests = Vec::with_capacity(new_values.len());
        digests.extend_from_slice(&self.0[..prefix_length]);
        digests.extend(iter_digests(&new_values[prefix_length..new_values.len() - suffix_length]));
        digests.extend_from_slice(&self.0[old_values.len() - suffix_length..]);
        DigestSequence(digests)
    }

    /// Depends only on the values in `range`, not on its position.
    pub fn compute_range_digest(&self, range: Range<usize>) -> Digest {
        Digest::from_content_bytes(self.0[range].as_flattened())
    }
}

fn iter_digests<T: ContentHash>(values: &[T]) -> impl Iterator<Item = [u8; 16]> {
    let mut hasher = ContentHasher::default();
    values.iter().map(move |value| hasher.write_value(value).take_digest().to_le_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn compute_range_digest_depends_only_on_values_in_range() {
        let sequence = DigestSequence::from_values(b"abcabd");
        assert_eq!(sequence.compute_range_digest(0..2), sequence.compute_range_digest(3..5));
        assert_ne!(sequence.compute_range_digest(0..3), sequence.compute_range_digest(3..6));
    }

    #[test]
    fn apply_edit_equals_from_values() {
        let texts = ["", "a", "aa", "aaa", "ab", "ba", "aba", "abba", "abcba"].map(str::as_bytes);
        for old_values in texts {
            for new_values in texts {
                let edited =
                    DigestSequence::from_values(old_values).apply_edit(old_values, new_values);
                assert_eq!(edited, DigestSequence::from_values(new_values));
            }
        }
    }
}
