//! The destroy phase of a move: removes tiles, and records the gaps to repair.

use super::MAX_CONSTRUCT_LENGTH;
use super::anneal::Annealer;
use super::tiling::Tile;

/// The maximum number of indices with the same symbols to which one move applies the same change.
const MAX_DUPLICATES: usize = 8;

/// A construct's uses are removed only within this distance of the chosen index.
const MAX_REMOVAL_DISTANCE: usize = 128;

const MAX_DESTROY_RADIUS: f32 = 7.5;

impl Annealer<'_> {
    pub(super) fn destroy_tiles(&mut self) {
        self.gaps.clear();
        let index = self.sample_index(self.next_duplicate.len());
        if self.sample_bool(0.3) && self.problem.max_lengths[index] > 1 {
            if self.sample_bool(0.2) {
                self.remove_construct_at(index);
            }
            self.force_tile_at(index);
        } else if self.sample_bool(0.13) && self.tiling.get_tile_at(index).is_some() {
            self.remove_construct_at(index);
        } else {
            self.destroy_around(index);
            while self.sample_bool(0.5) {
                let index = self.sample_index(self.next_duplicate.len());
                self.destroy_around(index);
            }
        }
        for last in 1..self.gaps.len() {
            let other = self.sample_index(last + 1);
            self.gaps.swap(last, other);
        }
    }

    /// Repair alone tends to restore the removed tiles. A forced tile shifts the tile boundaries
    /// of a whole repeated passage.
    fn force_tile_at(&mut self, index: usize) {
        let length =
            if self.sample_bool(0.3) { 2 + self.sample_index(2) } else { MAX_CONSTRUCT_LENGTH };
        let length = length.min(self.problem.max_lengths[index]);
        let radius = self.sample_index(3);
        let mut starts: Vec<usize> = Vec::with_capacity(MAX_DUPLICATES);
        for start in self.iter_duplicates(index) {
            if starts.iter().all(|other_start| other_start.abs_diff(start) >= length) {
                starts.push(start);
                self.open_gap(start.saturating_sub(1), radius);
                self.open_gap((start + length).min(self.next_duplicate.len() - 1), radius);
                self.remove_tiles_in(start, start + length);
            }
        }
        let [cheapest] = self.tiling.find_cheapest_classes(index, starts.len() as f32, [length]);
        let existing_class = cheapest.filter(|_| self.sample_bool(0.65)).map(|(_, class)| class);
        if let Some(class) = existing_class.or_else(|| self.tiling.find_vacant_class()) {
            starts.iter().for_each(|&start| self.insert_tile(Tile { start, length, class }));
        }
        self.work += 2 * starts.len();
    }

    fn remove_construct_at(&mut self, index: usize) {
        let Some(Tile { class, .. }) = self.tiling.get_tile_at(index) else { return };
        let end = self.next_duplicate.len().min(index + MAX_REMOVAL_DISTANCE);
        for index in index.saturating_sub(MAX_REMOVAL_DISTANCE)..end {
            if self.tiling.get_tile_at(index).is_some_and(|tile| tile.class == class) {
                self.open_gap(index, 0);
            }
        }
    }

    fn destroy_around(&mut self, index: usize) {
        let radius = (self.sample_uniform().powi(2) * MAX_DESTROY_RADIUS) as usize;
        if self.sample_bool(0.35) {
            self.iter_duplicates(index).for_each(|duplicate| self.open_gap(duplicate, radius));
        } else {
            self.open_gap(index, radius);
        }
    }

    /// `index` itself, then other indices that begin with the same symbols.
    fn iter_duplicates(&self, index: usize) -> impl Iterator<Item = usize> + use<> {
        let mut next = index;
        let duplicates: [usize; MAX_DUPLICATES] = std::array::from_fn(|_| {
            let successor = self.next_duplicate[next];
            std::mem::replace(&mut next, successor)
        });
        duplicates.into_iter().take(self.duplicate_counts[index] as usize)
    }

    fn open_gap(&mut self, index: usize, radius: usize) {
        self.remove_tiles_in(
            index.saturating_sub(radius),
            self.next_duplicate.len().min(index + radius + 1),
        );
        self.gaps.push(index);
    }

    fn remove_tiles_in(&mut self, start: usize, end: usize) {
        for index in start..end {
            if let Some(tile) = self.tiling.get_tile_at(index) {
                self.remove_tile(tile);
            }
        }
    }
}
