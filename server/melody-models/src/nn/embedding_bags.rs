//! Rows with a variable number of categorical features, each added to a row of an earlier layer.

use std::ops::Mul;

use super::compute_log_bucket;

/// Further relative features are ignored.
const MAX_RELATIVE_COUNT: usize = 96;

#[derive(Clone, Default)]
pub struct EmbeddingBags {
    /// The embedding rows of all bags, concatenated.
    pub indices: Vec<u16>,
    /// For each bag, the end of its range in `indices`.
    pub ends: Vec<u32>,
    pub parents: Vec<u32>,
    pub vocabulary_size: usize,
}

/// The bag that is being filled. Every bag must add its features in the same order, but may stop early.
pub struct BagRow<'a> {
    indices: &'a mut Vec<u16>,
    offset: usize,
}

/// Features of the difference between a bag's coordinate and fixed references. They are prepared
/// once for many bags.
pub struct RelativeFeatures {
    /// The embedding row for a difference of zero.
    centres: [i16; MAX_RELATIVE_COUNT],
    references: [i16; MAX_RELATIVE_COUNT],
    limits: [i16; MAX_RELATIVE_COUNT],
    count: usize,
    vocabulary_size: usize,
}

/// One of `size` values. The product of two categories is their cross.
#[derive(Clone, Copy)]
pub struct Category {
    pub value: usize,
    pub size: usize,
}

impl EmbeddingBags {
    /// Returns the index of the new bag.
    #[inline]
    pub fn add_row(&mut self, parent: u32, add_features: impl FnOnce(&mut BagRow)) -> u32 {
        let mut row = BagRow { indices: &mut self.indices, offset: 0 };
        add_features(&mut row);
        self.vocabulary_size = self.vocabulary_size.max(row.offset);
        self.ends.push(self.indices.len() as u32);
        self.parents.push(parent);
        self.ends.len() as u32 - 1
    }
}

impl BagRow<'_> {
    #[inline]
    pub fn add(&mut self, category: Category) {
        self.indices.push((self.offset + category.value) as u16);
        self.offset += category.size;
    }

    /// Adds a feature that has any number of `values`, each below `size`.
    #[inline]
    pub fn add_values(&mut self, values: impl IntoIterator<Item = usize>, size: usize) {
        for value in values {
            self.indices.push((self.offset + value) as u16);
        }
        self.offset += size;
    }

    /// Adds each of `features`, for a bag whose coordinate is `value`.
    #[inline]
    pub fn add_relative(&mut self, features: &RelativeFeatures, value: i32) {
        let RelativeFeatures { centres, references, limits, count, vocabulary_size } = features;
        let (offset, value) = (self.offset as i16, value as i16);
        let entries = centres[..*count].iter().zip(references).zip(limits);
        self.indices.extend(entries.map(|((centre, reference), &limit)| {
            (offset + centre + (value - reference).min(limit).max(-limit)) as u16
        }));
        self.offset += vocabulary_size;
    }
}

impl Default for RelativeFeatures {
    fn default() -> RelativeFeatures {
        let [centres, references, limits] = [[0; MAX_RELATIVE_COUNT]; 3];
        RelativeFeatures { centres, references, limits, count: 0, vocabulary_size: 0 }
    }
}

impl RelativeFeatures {
    /// Adds a feature for the difference from each of `references`, clamped to `-limit..=limit`.
    #[inline]
    pub fn add_differences(&mut self, limit: usize, references: impl IntoIterator<Item = i32>) {
        self.add_crossed(limit, 1, references.into_iter().map(|reference| (0, reference)));
    }

    /// The same for pairs of a category below `category_count` and a reference.
    #[inline]
    pub fn add_crossed(
        &mut self,
        limit: usize,
        category_count: usize,
        entries: impl IntoIterator<Item = (usize, i32)>,
    ) {
        let width = 2 * limit + 1;
        for (category, reference) in entries.into_iter().take(MAX_RELATIVE_COUNT - self.count) {
            let start = self.vocabulary_size + category.min(category_count - 1) * width;
            self.centres[self.count] = (start + limit) as i16;
            self.references[self.count] = reference as i16;
            self.limits[self.count] = limit as i16;
            self.count += 1;
        }
        self.vocabulary_size += category_count * width;
    }
}

impl Category {
    /// A larger `value` is clamped to the last.
    #[inline]
    pub fn new(value: usize, size: usize) -> Category {
        Category { value: value.min(size - 1), size }
    }

    /// Has one more value than `size`, for `None`.
    #[inline]
    pub fn from_option(value: Option<usize>, size: usize) -> Category {
        Category::new(value.map_or(0, |value| value + 1), size + 1)
    }

    /// Clamps `value` to `-limit..=limit`.
    #[inline]
    pub fn from_signed(value: Option<i32>, limit: i32) -> Category {
        let (value, size) = super::CategoricalFeatures::encode_signed(value, limit);
        Category { value, size }
    }

    /// The bucket of [`compute_log_bucket`].
    #[inline]
    pub fn from_count(count: usize, size: usize) -> Category {
        Category::new(compute_log_bucket(count), size)
    }
}

impl From<bool> for Category {
    #[inline]
    fn from(value: bool) -> Category {
        Category::new(value.into(), 2)
    }
}

impl Mul for Category {
    type Output = Category;

    #[inline]
    fn mul(self, other: Category) -> Category {
        Category { value: self.value * other.size + other.value, size: self.size * other.size }
    }
}
