//! Chooses starts that are far enough apart, and the same in the occurrences of each exact repeat.

use std::ops::Range;

use humdrum::Ticks;
use melody_search::{MinRepeat, find_repeat_classes};

/// The resolution of time in bars.
pub(super) const BAR_STEPS: i64 = 80_640;

/// The notes of a voice, or the slices of a piece.
pub(super) struct Positions {
    /// For each position, the first of those that correspond to it in exact repeats.
    pub classes: Vec<usize>,
    /// The onset of each position, and then the end, in `1 / BAR_STEPS` bar.
    pub times: Vec<i64>,
}

/// A position that is proposed as a start, together with the rest of its class.
pub(super) struct Candidate {
    pub index: usize,
    /// Higher ones are chosen first.
    pub priority: f32,
    /// Whether it is chosen however near other starts are. So is its class, unless that is an ostinato.
    pub is_required: bool,
    /// Once it is chosen, no later candidate is chosen at less than this distance, in `1 / BAR_STEPS` bar.
    pub radius: i64,
}

impl Positions {
    /// `durations` yields each position's duration, and that of its bar.
    pub fn new(
        symbols: &[u64],
        durations: impl Iterator<Item = (Ticks, Ticks)>,
        min_repeat: MinRepeat,
    ) -> Positions {
        let mut times = vec![0];
        times.extend(durations.scan(0, |time, (duration, bar_duration)| {
            *time += convert_to_bar_steps(duration, bar_duration);
            Some(*time)
        }));
        Positions { classes: find_repeat_classes(symbols, &times, min_repeat), times }
    }

    /// For each position, the mean of `values` over its class.
    pub fn average_by_class(&self, values: impl Iterator<Item = f32>) -> Vec<f32> {
        let mut totals = vec![(0.0, 0.0); self.classes.len()];
        for (value, &class) in values.zip(&self.classes) {
            totals[class] = (totals[class].0 + value, totals[class].1 + 1.0);
        }
        self.classes.iter().map(|&class| totals[class].0 / totals[class].1).collect()
    }

    /// Greedy non-maximum suppression, in which a class is chosen whole or not at all.
    /// Returns whether each position is a start.
    pub fn select_starts(&self, mut candidates: Vec<Candidate>) -> Vec<bool> {
        let position_count = self.classes.len();
        let mut next_members = vec![None; position_count];
        for (index, &class) in
            self.classes.iter().enumerate().rev().filter(|&(index, &class)| index != class)
        {
            next_members[index] = next_members[class].replace(index);
        }
        let [mut is_start, mut is_suppressed, mut is_class_visited] =
            std::array::from_fn(|_| vec![false; position_count]);
        for candidate in candidates.iter().filter(|candidate| candidate.is_required) {
            is_suppressed[self.find_neighbours(candidate.index, candidate.radius)].fill(true);
            is_start[candidate.index] = true;
        }
        candidates.sort_by(|a, b| {
            b.is_required.cmp(&a.is_required).then(b.priority.total_cmp(&a.priority))
        });
        for Candidate { index, radius, is_required, .. } in candidates {
            let members =
                std::iter::successors(Some(self.classes[index]), |&member| next_members[member]);
            let is_blocked = |member: usize| {
                is_suppressed[member] && !is_required
                    || next_members[member]
                        .is_some_and(|next| self.times[next] - self.times[member] < radius)
            };
            if std::mem::replace(&mut is_class_visited[self.classes[index]], true)
                || members.clone().any(is_blocked)
            {
                continue;
            }
            for member in members {
                is_suppressed[self.find_neighbours(member, radius)].fill(true);
                is_start[member] = true;
            }
        }
        is_start
    }

    /// The positions at less than `radius` from `index`.
    fn find_neighbours(&self, index: usize, radius: i64) -> Range<usize> {
        let (onsets, time) = (&self.times[..self.classes.len()], self.times[index]);
        let start = onsets.partition_point(|&onset| onset <= time - radius);
        start..onsets.partition_point(|&onset| onset < time + radius).max(start)
    }
}

pub(super) fn convert_to_bar_steps(duration: Ticks, bar_duration: Ticks) -> i64 {
    i64::from(duration.0) * BAR_STEPS / i64::from(bar_duration.0.max(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each letter lasts a bar. `candidates` are indices, in descending priority, the required ones first.
    fn select_starts(text: &str, candidates: &[usize], required_count: usize) -> Vec<usize> {
        let symbols = Vec::from_iter(text.bytes().map(u64::from));
        let durations = symbols.iter().map(|_| (Ticks::QUARTER, Ticks::QUARTER));
        let positions =
            Positions::new(&symbols, durations, MinRepeat { symbol_count: 3, duration: 0 });
        let create_candidate = |(rank, &index): (usize, &usize)| Candidate {
            index,
            priority: -(rank as f32),
            is_required: rank < required_count,
            radius: 2 * BAR_STEPS,
        };
        let is_start =
            positions.select_starts(candidates.iter().enumerate().map(create_candidate).collect());
        (0..text.len()).filter(|&index| is_start[index]).collect()
    }

    #[test]
    fn select_starts_chooses_every_occurrence() {
        assert_eq!(select_starts("abcdxyabcd", &[2], 0), [2, 8]);
    }

    #[test]
    fn select_starts_rejects_class_with_one_suppressed_member() {
        assert_eq!(select_starts("abcdxyabcd", &[4, 9, 7], 0), [1, 4, 7]);
    }

    #[test]
    fn select_starts_does_not_spread_required_start_through_ostinato() {
        assert_eq!(select_starts("xaaaaaaaa", &[4], 1), [4]);
    }
}
