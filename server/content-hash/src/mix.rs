//! A 64-bit hash of integers, for symbols that are too many to digest one by one.

/// Extends the hash `state` with `value`. It is the finalizer of SplitMix64.
#[inline]
pub fn mix_hash(state: u64, value: u64) -> u64 {
    let mut hash = (state.rotate_left(32) ^ value).wrapping_add(0x9e37_79b9_7f4a_7c15);
    hash = (hash ^ (hash >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    hash = (hash ^ (hash >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    hash ^ (hash >> 31)
}

#[cfg(test)]
mod tests {
    #[test]
    fn mix_hash_equals_first_output_of_splitmix64() {
        assert_eq!(super::mix_hash(0, 0), 0xe220_a839_7b1d_cdaf);
    }
}
