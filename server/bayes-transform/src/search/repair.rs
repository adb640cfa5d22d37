//! The repair phase of a move: fills each gap with the lowest-cost tiles.

use std::ops::Range;

use super::MAX_CONSTRUCT_LENGTH;
use super::anneal::Annealer;
use super::tiling::Tile;

/// The maximum distance from a gap's recorded index that is repaired.
const MAX_REPAIR_DISTANCE: usize = 64;

/// The assumptions of one repair, randomized for each move.
struct RepairParameters {
    /// Bits per symbol of cost (equation 5).
    symbol_cost: f32,
    /// The share of a tile's duplicates that are expected to join its construct.
    expected_duplicate_share: f32,
    /// The expected number of further uses of the next new construct.
    expected_reuse_count: f32,
}

impl Annealer<'_> {
    pub(super) fn repair_gaps(&mut self, symbol_cost: f32) {
        let expected_duplicate_share = 0.6 * self.sample_uniform();
        let expected_reuse_count =
            if self.sample_bool(0.5) { 3.3 * self.sample_uniform() } else { 0.0 };
        let mut parameters =
            RepairParameters { symbol_cost, expected_duplicate_share, expected_reuse_count };
        for gap_index in 0..self.gaps.len() {
            let index = self.gaps[gap_index];
            let is_free = |&index: &usize| self.tiling.get_tile_at(index).is_none();
            let free_after = (index..self.next_duplicate.len())
                .take(MAX_REPAIR_DISTANCE)
                .take_while(is_free)
                .count();
            if free_after > 0 {
                let free_before =
                    (0..index).rev().take(MAX_REPAIR_DISTANCE).take_while(is_free).count();
                let gap = index - free_before..index + free_after;
                self.plan_tiles(gap.clone(), &parameters);
                self.insert_planned_tiles(gap, &mut parameters);
            }
        }
    }

    /// Finds the lowest-cost segmentation of `gap` by dynamic programming, with the constructs held fixed.
    fn plan_tiles(&mut self, gap: Range<usize>, parameters: &RepairParameters) {
        self.work += gap.len();
        self.plan.clear();
        self.plan.resize(gap.len() + 1, (0.0, 1));
        if gap.len() <= MAX_CONSTRUCT_LENGTH {
            self.plan[0].1 = self.problem.max_lengths[gap.start].min(gap.len());
            return;
        }
        let new_length =
            if self.sample_bool(0.15) { 2 + self.sample_index(2) } else { MAX_CONSTRUCT_LENGTH };
        let new_length = self.tiling.find_vacant_class().map(|_| new_length);
        for (offset, start) in gap.clone().enumerate().rev() {
            let mut best = (self.plan[offset + 1].0, 1);
            let max_length = self.problem.max_lengths[start].min(gap.end - start);
            if max_length > 1 {
                let copy_count = self.estimate_copy_count(start, parameters);
                let cheapest_by_length = self.tiling.find_cheapest_classes(
                    start,
                    copy_count,
                    [2, 3, MAX_CONSTRUCT_LENGTH],
                );
                for (length, cheapest) in (2..max_length + 1).zip(cheapest_by_length) {
                    let mut bits = cheapest.map_or(f32::INFINITY, |(bits, _)| bits);
                    if new_length == Some(length) {
                        bits = bits.min(parameters.amortize_construct_cost(length, copy_count));
                    }
                    bits += self.plan[offset + length].0;
                    if bits < best.0 {
                        best = (bits, length);
                    }
                }
            }
            self.plan[offset] = (best.0 + parameters.symbol_cost, best.1);
        }
    }

    fn insert_planned_tiles(&mut self, gap: Range<usize>, parameters: &mut RepairParameters) {
        let mut start = gap.start;
        while start < gap.end {
            let length = self.plan[start - gap.start].1;
            if length > 1 {
                let copy_count = self.estimate_copy_count(start, parameters);
                let [cheapest] = self.tiling.find_cheapest_classes(start, copy_count, [length]);
                let (mut bits, mut class) = cheapest.unwrap_or((f32::INFINITY, 0));
                let new_construct_bits = parameters.amortize_construct_cost(length, copy_count);
                if new_construct_bits < bits
                    && let Some(vacant_class) = self.tiling.find_vacant_class()
                {
                    (bits, class, parameters.expected_reuse_count) =
                        (new_construct_bits, vacant_class, 0.0);
                }
                // A tile saves `length - 1` symbols. The extra half symbol admits tiles that may gain later.
                if bits < parameters.symbol_cost * (length as f32 - 0.5) {
                    self.insert_tile(Tile { start, length, class });
                }
            }
            start += length;
        }
    }

    fn estimate_copy_count(&self, start: usize, parameters: &RepairParameters) -> f32 {
        1.0 + (self.duplicate_counts[start] - 1.0) * parameters.expected_duplicate_share
    }
}

impl RepairParameters {
    fn amortize_construct_cost(&self, length: usize, copy_count: f32) -> f32 {
        self.symbol_cost * length as f32 / (copy_count + self.expected_reuse_count)
    }
}
