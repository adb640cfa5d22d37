//! The encodings of standard types. Integers are little-endian, `usize` has 64 bits, and a
//! sequence of variable length begins with that length.

use std::ops::Range;

use crate::digest::{ContentHash, ContentHasher};

macro_rules! impl_for_integers {
    ($($integer:ty),+) => {$(
        impl ContentHash for $integer {
            #[inline]
            fn write_content(&self, hasher: &mut ContentHasher) {
                hasher.write_bytes(&self.to_le_bytes());
            }
        }
    )+};
}

impl_for_integers!(u8, u16, u32, u64, u128, i8, i16, i32, i64, i128);

macro_rules! impl_for_tuple {
    ($($index:tt: $element:ident),+) => {
        impl<$($element: ContentHash),+> ContentHash for ($($element,)+) {
            #[inline]
            fn write_content(&self, hasher: &mut ContentHasher) {
                $(hasher.write_value(&self.$index);)+
            }
        }
    };
}

impl_for_tuple!(0: A, 1: B);
impl_for_tuple!(0: A, 1: B, 2: C);
impl_for_tuple!(0: A, 1: B, 2: C, 3: D);

impl ContentHash for usize {
    #[inline]
    fn write_content(&self, hasher: &mut ContentHasher) {
        hasher.write_value(&(*self as u64));
    }
}

impl ContentHash for bool {
    #[inline]
    fn write_content(&self, hasher: &mut ContentHasher) {
        hasher.write_value(&u8::from(*self));
    }
}

impl ContentHash for char {
    fn write_content(&self, hasher: &mut ContentHasher) {
        hasher.write_value(&u32::from(*self));
    }
}

impl ContentHash for str {
    fn write_content(&self, hasher: &mut ContentHasher) {
        hasher.write_value(&self.len()).write_bytes(self.as_bytes());
    }
}

impl ContentHash for String {
    fn write_content(&self, hasher: &mut ContentHasher) {
        hasher.write_value(self.as_str());
    }
}

impl<T: ContentHash + ?Sized> ContentHash for &T {
    #[inline]
    fn write_content(&self, hasher: &mut ContentHasher) {
        hasher.write_value(*self);
    }
}

impl<T: ContentHash> ContentHash for Option<T> {
    #[inline]
    fn write_content(&self, hasher: &mut ContentHasher) {
        hasher.write_value(&self.is_some());
        if let Some(value) = self {
            hasher.write_value(value);
        }
    }
}

impl<T: ContentHash> ContentHash for Range<T> {
    fn write_content(&self, hasher: &mut ContentHasher) {
        hasher.write_value(&self.start).write_value(&self.end);
    }
}

impl<T: ContentHash, const N: usize> ContentHash for [T; N] {
    #[inline]
    fn write_content(&self, hasher: &mut ContentHasher) {
        self.iter().for_each(|element| element.write_content(hasher));
    }
}

impl<T: ContentHash> ContentHash for [T] {
    fn write_content(&self, hasher: &mut ContentHasher) {
        hasher.write_value(&self.len());
        self.iter().for_each(|element| element.write_content(hasher));
    }
}

impl<T: ContentHash> ContentHash for Vec<T> {
    fn write_content(&self, hasher: &mut ContentHasher) {
        hasher.write_value(self.as_slice());
    }
}

#[cfg(test)]
mod tests {
    use crate::digest::compute_digest;

    #[test]
    fn write_content_is_little_endian_with_64_bit_lengths() {
        let value = (vec![0x0102u16, 0x0304], Some(-2i32), 5usize..6, ('é', true, None::<u8>));
        #[rustfmt::skip]
        let expected_bytes: [u8; _] = [
            2, 0, 0, 0, 0, 0, 0, 0, 0x02, 0x01, 0x04, 0x03,
            1, 0xfe, 0xff, 0xff, 0xff,
            5, 0, 0, 0, 0, 0, 0, 0, 6, 0, 0, 0, 0, 0, 0, 0,
            0xe9, 0, 0, 0, 1, 0,
        ];
        assert_eq!(compute_digest(&value), compute_digest(&expected_bytes));
    }

    #[test]
    fn write_content_distinguishes_element_boundaries() {
        assert_ne!(compute_digest(&("ab", "c")), compute_digest(&("a", "bc")));
        assert_ne!(compute_digest(&[vec![1u8], vec![]]), compute_digest(&[vec![], vec![1u8]]));
        assert_ne!(compute_digest(&[Some(0u8), None]), compute_digest(&[None, Some(0u8)]));
    }
}
