//! The XXH3-128 digest of a value's portable encoding.

use std::fmt;

use xxhash_rust::xxh3::xxh3_128;

/// Wide enough that equal digests of one type can be taken as equal values. It is not cryptographic.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Digest(u128);

/// A type with a portable byte encoding. For a struct, use [`impl_content_hash!`](crate::impl_content_hash).
pub trait ContentHash {
    /// Writes the encoding of `self`. It must differ from, and must not be a prefix of, that of any
    /// unequal value of the same type. An enum therefore writes a tag before its fields.
    fn write_content(&self, hasher: &mut ContentHasher);
}

/// Buffers encodings and hashes them in one call, which is faster than streaming small writes.
pub struct ContentHasher {
    buffer: Vec<u8>,
}

pub fn compute_digest(value: &(impl ContentHash + ?Sized)) -> Digest {
    ContentHasher::default().write_value(value).take_digest()
}

impl ContentHasher {
    #[inline]
    pub fn write_value(&mut self, value: &(impl ContentHash + ?Sized)) -> &mut ContentHasher {
        value.write_content(self);
        self
    }

    /// Returns the digest of the values written so far, and resets the hasher, keeping its allocation.
    pub fn take_digest(&mut self) -> Digest {
        let digest = Digest::from_content_bytes(&self.buffer);
        self.buffer.clear();
        digest
    }

    #[inline]
    pub(crate) fn write_bytes(&mut self, bytes: &[u8]) {
        self.buffer.extend_from_slice(bytes);
    }
}

impl Default for ContentHasher {
    fn default() -> ContentHasher {
        ContentHasher { buffer: Vec::with_capacity(256) }
    }
}

impl Digest {
    /// The lowest 8 bits, as input for [`split_into_chunks`](crate::split_into_chunks).
    pub fn get_low_byte(self) -> u8 {
        self.0 as u8
    }

    pub(crate) fn from_content_bytes(bytes: &[u8]) -> Digest {
        Digest(xxh3_128(bytes))
    }

    #[inline]
    pub(crate) fn to_le_bytes(self) -> [u8; 16] {
        self.0.to_le_bytes()
    }
}

impl ContentHash for Digest {
    #[inline]
    fn write_content(&self, hasher: &mut ContentHasher) {
        hasher.write_value(&self.0);
    }
}

/// 32 hexadecimal digits, as `xxhsum -H2` prints them.
impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Implements [`ContentHash`] for a struct as its fields in the listed order. A list that omits a
/// field does not compile, unless a second list after `excluding` names it.
#[macro_export]
macro_rules! impl_content_hash {
    ($name:ident { $($field:ident),+ $(,)? } $(excluding { $($excluded:ident),+ })?) => {
        impl $crate::ContentHash for $name {
            #[inline]
            fn write_content(&self, hasher: &mut $crate::ContentHasher) {
                let $name { $($field,)+ $($($excluded: _),+)? } = self;
                $(hasher.write_value($field);)+
            }
        }
    };
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The expected values are from the reference C implementation of XXH3-128.
    #[test]
    fn compute_digest_matches_reference_implementation() {
        assert_eq!(compute_digest(&[0u8; 0]).to_string(), "99aa06d3014798d86001c324468d497f");
        assert_eq!(compute_digest("kern").to_string(), "7801ca0865ee8109369c338a0e340a9d");
        // Over 240 bytes, XXH3 uses the platform's vector instructions.
        let numbers = Vec::from_iter(0..1000usize);
        assert_eq!(compute_digest(&numbers).to_string(), "6bb3cbf2b821cab615d1e9232b84cf54");
    }

    #[test]
    fn take_digest_resets_hasher() {
        let mut hasher = ContentHasher::default();
        hasher.write_value("first").take_digest();
        assert_eq!(hasher.write_value("second").take_digest(), compute_digest("second"));
    }

    #[test]
    fn impl_content_hash_writes_fields_in_listed_order() {
        struct Pair {
            first: u8,
            second: i32,
        }
        impl_content_hash!(Pair { second, first });
        assert_eq!(compute_digest(&Pair { first: 1, second: 2 }), compute_digest(&(2i32, 1u8)));
    }
}
