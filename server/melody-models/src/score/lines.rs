//! Links each note to the adjacent note of its line, through chords and splits.

use std::ops::Range;

use humdrum::{ScoreNote, Ticks};

/// A side of a note in score order. As an index, it selects from a pair of per-side values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Before = 0,
    After = 1,
}

/// A spine that has been silent for this many bars is continued from another spine of its staff.
const MAX_SILENT_BARS: i64 = 2;
/// Further spines of a staff share the last layer.
const LAYER_COUNT: usize = 4;

/// For each note, the index of the adjacent note of its line on one side.
pub struct LineLinks(Vec<Option<u32>>);

impl Side {
    /// Yields the indices below `count`, so that each follows those on this side of it.
    pub fn iter_indices(self, count: usize) -> impl Iterator<Item = usize> {
        (0..count).map(move |rank| if self == Side::Before { rank } else { count - 1 - rank })
    }

    /// The index at `distance` on this side of `index`. It may exceed the last index.
    pub fn offset_index(self, index: usize, distance: usize) -> Option<usize> {
        if self == Side::Before { index.checked_sub(distance) } else { Some(index + distance) }
    }

    pub fn get_opposite(self) -> Side {
        if self == Side::Before { Side::After } else { Side::Before }
    }
}

impl LineLinks {
    /// A note's link does not depend on its own pitch, or on any note of the opposite side.
    pub fn new(notes: &[ScoreNote], onsets: &[i64], side: Side) -> LineLinks {
        let staff_count = notes.iter().map(|note| usize::from(note.staff) + 1).max().unwrap_or(0);
        // For each staff and layer, the two nearest tokens: the nearest may share the current onset.
        let mut recent_tokens = vec![[const { [const { 0..0 }; 2] }; LAYER_COUNT]; staff_count];
        let mut links = vec![None; notes.len()];
        let token_starts = side.iter_indices(notes.len()).filter(|&i| notes[i].chord_index == 0);
        for start in token_starts {
            let note = &notes[start];
            // A part of a long piece may end within a chord.
            let token = start..notes.len().min(start + usize::from(note.chord_size));
            let layers = &mut recent_tokens[usize::from(note.staff)];
            let layer = usize::from(note.layer).min(LAYER_COUNT - 1);
            let get_distance = |token: &Range<usize>| (onsets[token.start] - onsets[start]).abs();
            let nearest = (layers.iter().flatten())
                .filter(|token| !token.is_empty() && get_distance(token) > 0)
                .min_by_key(|token| get_distance(token));
            let max_distance = nearest.map_or(i64::MAX, |token| {
                get_distance(token) + MAX_SILENT_BARS * i64::from(get_bar_duration(note).0)
            });
            let own = Some(&layers[layer][0])
                .filter(|token| !token.is_empty() && get_distance(token) <= max_distance);
            if let Some(adjacent) = own.or(nearest) {
                for index in token.clone() {
                    links[index] = Some(select_member(notes, &notes[index], adjacent) as u32);
                }
            }
            layers[layer] = [token, layers[layer][0].clone()];
        }
        LineLinks(links)
    }

    pub fn get_link(&self, index: usize) -> Option<usize> {
        self.0[index].map(|link| link as usize)
    }

    /// Yields the notes of the line of `index`, nearest first.
    pub fn iter_line(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.get_link(index), |&index| self.get_link(index))
    }
}

/// Four quarter notes if `note` has no meter.
pub fn get_bar_duration(note: &ScoreNote) -> Ticks {
    note.context.meter.map_or(Ticks(4 * Ticks::QUARTER.0), |meter| meter.get_bar_duration())
}

/// The member of the `adjacent` token with the same relative rank as `note`, or its highest for a single note.
fn select_member(notes: &[ScoreNote], note: &ScoreNote, adjacent: &Range<usize>) -> usize {
    match usize::from(note.chord_size) - 1 {
        _ if adjacent.len() == 1 => adjacent.start,
        0 => {
            adjacent.clone().max_by_key(|&index| notes[index].pitch.step).unwrap_or(adjacent.start)
        }
        last_rank => {
            let scaled_rank = usize::from(note.chord_index) * (adjacent.len() - 1);
            adjacent.start + (scaled_rank + last_rank / 2) / last_rank
        }
    }
}
