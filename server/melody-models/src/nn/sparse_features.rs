//! Sparse input features: for each example, weighted rows of an embedding table.

use rand::Rng;

use super::SeededRng;

/// Each `add_` method, such as [`SparseFeatures::add_category`], allocates the next rows of the table,
/// so every example must make the same calls in the same order.
#[derive(Default)]
pub struct SparseFeatures {
    entries: Vec<(u16, f32)>,
    example_ends: Vec<usize>,
    next_row: usize,
}

impl SparseFeatures {
    pub fn new_empty(example_count: usize) -> SparseFeatures {
        SparseFeatures { example_ends: vec![0; example_count], ..SparseFeatures::default() }
    }

    /// One-hot encodes `value` among `class_count` classes. Larger values are clamped to the last.
    #[inline]
    pub fn add_category(&mut self, value: Option<usize>, class_count: usize) {
        if let Some(value) = value {
            self.entries.push(((self.next_row + value.min(class_count - 1)) as u16, 1.0));
        }
        self.next_row += class_count;
    }

    /// Linearly interpolates `value` between the two nearest of `knot_count` evenly spaced knots in `low..=high`.
    #[inline]
    pub fn add_interpolated(&mut self, value: Option<f32>, low: f32, high: f32, knot_count: usize) {
        if let Some(value) = value {
            let position = ((value - low) / (high - low)).clamp(0.0, 1.0) * (knot_count - 1) as f32;
            let lower_knot = (position as usize).min(knot_count - 2);
            let (row, fraction) =
                ((self.next_row + lower_knot) as u16, position - lower_knot as f32);
            self.entries.extend([(row, 1.0 - fraction), (row + 1, fraction)]);
        }
        self.next_row += knot_count;
    }

    /// Adds one row weighted by `value`, whose magnitude should be about 1.
    #[inline]
    pub fn add_linear(&mut self, value: f32) {
        if value != 0.0 {
            self.entries.push((self.next_row as u16, value));
        }
        self.next_row += 1;
    }

    #[inline]
    pub fn add_flag(&mut self, is_set: bool) {
        self.add_linear(f32::from(is_set));
    }

    /// Ends the current example. Panics if it uses more than `table_rows` rows.
    pub fn end_example(&mut self, table_rows: usize) {
        assert!(self.next_row <= table_rows, "{} rows are needed", self.next_row);
        self.example_ends.push(self.entries.len());
        self.next_row = 0;
    }

    /// Zeroes about `dropout_rate` of the entries and rescales the others, to regularize training.
    pub fn apply_dropout(&mut self, dropout_rate: f32, rng: &mut SeededRng) {
        let mut random_bytes = vec![0; self.entries.len()];
        rng.fill_bytes(&mut random_bytes);
        for ((_, weight), random_byte) in self.entries.iter_mut().zip(random_bytes) {
            *weight *=
                f32::from(f32::from(random_byte) >= 256.0 * dropout_rate) / (1.0 - dropout_rate);
        }
    }

    pub fn get_example(&self, example_index: usize) -> &[(u16, f32)] {
        let start = example_index
            .checked_sub(1)
            .map_or(0, |previous_index| self.example_ends[previous_index]);
        &self.entries[start..self.example_ends[example_index]]
    }
}
