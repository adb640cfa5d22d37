//! A reconstruction that is edited one use at a time, with incrementally updated loss and cost.

use wide::f32x4;

use super::{ConstructUse, MAX_CONSTRUCT_LENGTH, RefinementProblem};

/// The maximum number of constructs that the heuristic search adds per level. A class index fits in a `u8`.
const MAX_CLASS_COUNT: usize = 256;

/// Bounds the memory of `counts` for a sequence with many distinct symbols.
const MAX_COUNT_TABLE_SIZE: usize = 1 << 24;

/// Classes are stored in groups of this size, so that their losses are computed with SIMD.
const LANES: usize = 4;

/// The loss assigned to a class that a tile cannot join.
const INFEASIBLE_LOSS: f32 = 1e30;

/// One candidate use of a construct. Its class is the union of some tiles of equal length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Tile {
    pub start: usize,
    pub length: usize,
    pub class: usize,
}

pub(super) struct Tiling<'a> {
    problem: &'a RefinementProblem,
    cells: Vec<TileCell>,
    /// Grows on demand, up to `max_group_count`.
    groups: Vec<ClassLanes>,
    max_group_count: usize,
    /// Tile counts, indexed by symbol, position and group.
    counts: Vec<[f32; LANES]>,
    log2_table: Vec<f32>,
    loss: f64,
    cost: usize,
}

/// The tile that covers an index. `length` is 0 if there is none.
#[derive(Clone, Copy, Default)]
struct TileCell {
    start: u32,
    length: u8,
    class: u8,
}

#[derive(Clone, Copy, Default)]
struct ClassLanes {
    /// 0 for a vacant class.
    length: [f32; LANES],
    /// Each class's index, stored as the bits of a float.
    tag: [f32; LANES],
    use_counts: [f32; LANES],
    /// The loss per use.
    bits: [f32; LANES],
    /// The number of alternatives at each position, and the increase in `bits` from one more.
    sizes: [[u32; LANES]; MAX_CONSTRUCT_LENGTH],
    growth: [[f32; LANES]; MAX_CONSTRUCT_LENGTH],
}

impl<'a> Tiling<'a> {
    pub fn new(problem: &'a RefinementProblem) -> Tiling<'a> {
        let (length, row_count) =
            (problem.symbols.len(), problem.distinct_count * MAX_CONSTRUCT_LENGTH);
        let max_class_count =
            (length / 4).min(MAX_CLASS_COUNT).min(MAX_COUNT_TABLE_SIZE / row_count).max(1);
        let max_group_count = max_class_count.div_ceil(LANES);
        Tiling {
            problem,
            cells: vec![TileCell::default(); length],
            groups: Vec::new(),
            max_group_count,
            counts: vec![[0.0; LANES]; row_count * max_group_count],
            log2_table: (0..problem.distinct_count + 2)
                .map(|size| (size.max(1) as f32).log2())
                .collect(),
            loss: 0.0,
            cost: length,
        }
    }

    /// Equation 6.
    pub fn compute_mean_information(&self) -> f64 {
        (self.problem.information - self.loss) / self.cost as f64
    }

    pub fn get_cost(&self) -> usize {
        self.cost
    }

    #[inline]
    pub fn get_tile_at(&self, index: usize) -> Option<Tile> {
        let TileCell { start, length, class } = self.cells[index];
        (length > 0).then_some(Tile {
            start: start as usize,
            length: length.into(),
            class: class.into(),
        })
    }

    pub fn find_vacant_class(&self) -> Option<usize> {
        let next = (self.groups.len() < self.max_group_count).then_some(self.groups.len() * LANES);
        self.groups.iter().flat_map(|group| group.length).position(|length| length == 0.0).or(next)
    }

    /// For each of `lengths`, the minimum loss that a tile at `start` adds to a class, and that class.
    /// The added loss of the class's other uses is divided by `copy_count`.
    #[inline]
    pub fn find_cheapest_classes<const N: usize>(
        &self,
        start: usize,
        copy_count: f32,
        lengths: [usize; N],
    ) -> [Option<(f32, usize)>; N] {
        let mut rows = [&self.counts[..0]; MAX_CONSTRUCT_LENGTH];
        for (position, row) in rows.iter_mut().enumerate() {
            let index = (start + position).min(self.cells.len() - 1);
            *row = &self.counts[self.get_row_offset(index, position)..][..self.groups.len()];
        }
        let (share, infeasible) = (copy_count.recip(), f32x4::splat(INFEASIBLE_LOSS));
        let mut cheapest = [infeasible; N];
        for (group_index, group) in self.groups.iter().enumerate() {
            let mut growth = f32x4::ZERO;
            for (row, &increment) in rows.iter().zip(&group.growth) {
                growth +=
                    f32x4::from_array(row[group_index]).simd_eq(0.0) & f32x4::from_array(increment);
            }
            let loss = f32x4::from_array(group.bits)
                + growth * (f32x4::from_array(group.use_counts) * share + 1.0);
            // The class index is packed into the lowest byte of its loss, so that one minimum yields both.
            // Adding 1.0 keeps that value out of the slow subnormal range.
            let tagged =
                (loss + 1.0) & f32x4::splat(f32::from_bits(!0xff)) | f32x4::from_array(group.tag);
            for (min_loss, length) in cheapest.iter_mut().zip(lengths) {
                let length_mask = f32x4::from_array(group.length).simd_eq(length as f32);
                *min_loss = min_loss.fast_min(length_mask.select(tagged, infeasible));
            }
        }
        let mut results = [None; N];
        for (result, lanes) in results.iter_mut().zip(cheapest) {
            let [a, b, c, d] = lanes.to_array();
            let min_loss = fast_min(fast_min(a, b), fast_min(c, d));
            *result = (min_loss < INFEASIBLE_LOSS)
                .then_some((min_loss - 1.0, min_loss.to_bits() as usize & 0xff));
        }
        results
    }

    pub fn insert_tile(&mut self, tile: Tile) {
        if tile.class == self.groups.len() * LANES {
            let tag = std::array::from_fn(|lane| f32::from_bits((tile.class + lane) as u32));
            self.groups.push(ClassLanes { tag, ..ClassLanes::default() });
        }
        let length = &mut self.groups[tile.class / LANES].length[tile.class % LANES];
        self.cost += if *length == 0.0 { tile.length } else { 0 };
        self.cost -= tile.length - 1;
        *length = tile.length as f32;
        let (start, length, class) = (tile.start as u32, tile.length as u8, tile.class as u8);
        self.update_counts(tile, 1.0, TileCell { start, length, class });
    }

    pub fn remove_tile(&mut self, tile: Tile) {
        self.update_counts(tile, -1.0, TileCell::default());
        self.cost += tile.length - 1;
        let (group, lane) = (&mut self.groups[tile.class / LANES], tile.class % LANES);
        if group.use_counts[lane] == 0.0 {
            group.length[lane] = 0.0;
            self.cost -= tile.length;
        }
    }

    pub fn collect_tiles(&self) -> Vec<Tile> {
        let tile_starting_at = |index| self.get_tile_at(index).filter(|tile| tile.start == index);
        (0..self.cells.len()).filter_map(tile_starting_at).collect()
    }

    fn get_row_offset(&self, index: usize, position: usize) -> usize {
        (self.problem.symbols[index] * MAX_CONSTRUCT_LENGTH + position) * self.max_group_count
    }

    #[inline]
    fn update_counts(&mut self, tile: Tile, delta: f32, cell: TileCell) {
        let (group_index, lane) = (tile.class / LANES, tile.class % LANES);
        let mut bits = 0.0;
        for position in 0..tile.length.min(MAX_CONSTRUCT_LENGTH) {
            self.cells[tile.start + position] = cell;
            let row = self.get_row_offset(tile.start + position, position);
            let (group, count) =
                (&mut self.groups[group_index], &mut self.counts[row + group_index][lane]);
            let other_count = group.sizes[position][lane] - u32::from(*count > 0.0);
            *count += delta;
            let size = other_count + u32::from(*count > 0.0);
            let log_sizes = &self.log2_table[size as usize..][..2];
            group.sizes[position][lane] = size;
            group.growth[position][lane] = log_sizes[1] - log_sizes[0];
            bits += log_sizes[0];
        }
        let group = &mut self.groups[group_index];
        self.loss -= f64::from(group.use_counts[lane]) * f64::from(group.bits[lane]);
        group.use_counts[lane] += delta;
        group.bits[lane] = bits;
        self.loss += f64::from(group.use_counts[lane]) * f64::from(bits);
    }
}

impl From<Tile> for ConstructUse {
    fn from(tile: Tile) -> ConstructUse {
        ConstructUse { nodes: tile.start..tile.start + tile.length, class: tile.class }
    }
}

/// Unlike `f32::min`, this is a single instruction.
fn fast_min(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}
