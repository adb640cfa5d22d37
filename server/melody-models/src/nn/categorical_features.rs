//! Categorical inputs.

/// The embedding row indices of a list of examples. Every example must
/// add the same features, with the same sizes, in the same order.
#[derive(Default)]
pub struct CategoricalFeatures {
    row_indices: Vec<u16>,
    example_count: usize,
    vocabulary_size: usize,
}

impl CategoricalFeatures {
    #[inline]
    pub fn begin_example(&mut self) {
        self.example_count += 1;
        self.vocabulary_size = 0;
    }

    /// Adds a feature with `size` categories. A larger `value` is clamped to the last.
    #[inline]
    pub fn add_category(&mut self, value: usize, size: usize) {
        self.row_indices.push((self.vocabulary_size + value.min(size - 1)) as u16);
        self.vocabulary_size += size;
    }

    /// Adds the cross of two features, each given as `(value, size)`.
    #[inline]
    pub fn add_pair(&mut self, (a, a_size): (usize, usize), (b, b_size): (usize, usize)) {
        self.add_category(a.min(a_size - 1) * b_size + b.min(b_size - 1), a_size * b_size);
    }

    /// Adds an optional integer, clamped to `-limit..=limit`.
    #[inline]
    pub fn add_signed(&mut self, value: Option<i32>, limit: i32) {
        let (value, size) = CategoricalFeatures::encode_signed(value, limit);
        self.add_category(value, size);
    }

    /// Returns the `(value, size)` that [`CategoricalFeatures::add_signed`] would add.
    #[inline]
    pub fn encode_signed(value: Option<i32>, limit: i32) -> (usize, usize) {
        let value = value.map_or(0, |value| value.clamp(-limit, limit) + limit + 1);
        (value as usize, 2 * limit as usize + 2)
    }

    /// How many embedding rows the features need.
    pub fn get_vocabulary_size(&self) -> usize {
        self.vocabulary_size
    }

    pub fn iter_examples(&self) -> impl ExactSizeIterator<Item = &[u16]> {
        self.row_indices.chunks_exact((self.row_indices.len() / self.example_count.max(1)).max(1))
    }
}

/// Maps 0 to 4 to themselves, then uses two buckets per power of two, starting at 6, 8, 12, 16…
#[inline]
pub fn compute_log_bucket(count: usize) -> usize {
    if count < 4 {
        return count;
    }
    let power = count.ilog2() as usize;
    2 * power + (count >> (power - 1) & 1)
}
