//! Corpus n-gram tables: the number of melodies in which each interval follows each short context.

use std::sync::OnceLock;

use rayon::slice::ParallelSliceMut;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::note_features::NoteFeatures;

/// For each table, the numbers of intervals and of durations in its context. Contexts with durations also
/// include the metric strength. All include the degree of the previous note.
const CONTEXT_LENGTHS: [(usize, usize); TABLE_COUNT] =
    [(2, 0), (3, 0), (4, 0), (6, 0), (1, 2), (2, 2), (3, 1), (4, 3)];
pub const TABLE_COUNT: usize = 8;

/// Contexts in fewer distinct melodies are dropped, so that no melody can be read back from the counts.
const MIN_MELODY_COUNT: usize = 6;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Ngrams {
    /// Context hashes in ascending order, each with its end index in `continuations`.
    contexts: Vec<(u32, u32)>,
    /// An interval in semitones, and the square root of its relative frequency in the context, scaled to 0..=255.
    continuations: Vec<(i8, u8)>,
    /// The start index in `contexts` of each hash bucket. It avoids the cache misses of a binary search.
    #[serde(skip)]
    buckets: OnceLock<Vec<u32>>,
}

/// The sorted, distinct (context hash, interval, melody index) triples of a corpus.
pub struct NgramOccurrences(Vec<(u32, i8, u32)>);

impl NgramOccurrences {
    pub fn from_melodies(melodies: impl Iterator<Item = Vec<NoteFeatures>>) -> NgramOccurrences {
        let mut occurrences = Vec::new();
        let mut seen_melodies = FxHashSet::default();
        for (melody_index, features) in (0..).zip(melodies) {
            let intervals = features.array_windows().map(|[from, to]| (to.midi - from.midi) as i8);
            // Count duplicate melodies, including transposed ones, only once.
            if !seen_melodies.insert(intervals.collect::<Vec<_>>()) {
                continue;
            }
            for note_index in 1..features.len() {
                let interval = (features[note_index].midi - features[note_index - 1].midi) as i8;
                occurrences.extend(
                    hash_contexts(&features, note_index)
                        .map(|context| (context, interval, melody_index)),
                );
            }
        }
        occurrences.par_sort_unstable();
        occurrences.dedup();
        NgramOccurrences(occurrences)
    }

    /// Counts the melodies whose index satisfies `is_selected`. Contexts that occur in fewer than
    /// [`MIN_MELODY_COUNT`] of them are copied from `fallback`.
    pub fn count_ngrams(&self, is_selected: impl Fn(usize) -> bool, fallback: &Ngrams) -> Ngrams {
        let mut ngrams = Ngrams::default();
        let mut fallback_indices = (0..fallback.contexts.len()).peekable();
        let (mut counts, mut melodies) = (Vec::new(), Vec::new());
        for occurrences in self.0.chunk_by(|a, b| a.0 == b.0) {
            let context = occurrences[0].0;
            counts.clear();
            counts.extend(occurrences.chunk_by(|a, b| a.1 == b.1).map(|group| {
                (
                    group[0].1,
                    group.iter().filter(|occurrence| is_selected(occurrence.2 as usize)).count()
                        as u32,
                )
            }));
            melodies.clear();
            for &(.., melody_index) in
                occurrences.iter().filter(|occurrence| is_selected(occurrence.2 as usize))
            {
                if melodies.len() < MIN_MELODY_COUNT && !melodies.contains(&melody_index) {
                    melodies.push(melody_index);
                }
            }
            if melodies.len() < MIN_MELODY_COUNT {
                continue;
            }
            let total: u32 = counts.iter().map(|count| count.1).sum();
            while let Some(index) = fallback_indices
                .next_if(|&fallback_index| fallback.contexts[fallback_index].0 <= context)
            {
                if fallback.contexts[index].0 < context {
                    ngrams.copy_context(fallback, index);
                }
            }
            let frequencies = counts.iter().map(|&(interval, count)| {
                (interval, (255.0 * (count as f32 / (total + 4) as f32).sqrt()) as u8)
            });
            ngrams.push_context(context, frequencies.filter(|frequency| frequency.1 > 0));
        }
        fallback_indices.for_each(|index| ngrams.copy_context(fallback, index));
        ngrams
    }
}

impl Ngrams {
    /// Calls `visit(table, interval, sqrt(frequency))` for each continuation of the contexts at `note_index`.
    pub fn visit_continuations(
        &self,
        features: &[NoteFeatures],
        note_index: usize,
        mut visit: impl FnMut(usize, i32, f32),
    ) {
        let buckets = self.buckets.get_or_init(|| self.compute_bucket_starts());
        let find_context = |context: u32| {
            let mut indices = buckets[get_bucket(context)]..buckets[get_bucket(context) + 1];
            indices.find(|&index| self.contexts[index as usize].0 == context)
        };
        for (table, index) in
            hash_contexts(features, note_index).map(find_context).into_iter().enumerate()
        {
            for &(interval, frequency) in index
                .map_or(&[][..], |context_index| self.get_continuations(context_index as usize))
            {
                visit(table, interval.into(), f32::from(frequency) / 255.0);
            }
        }
    }

    pub fn is_valid(&self) -> bool {
        self.contexts.is_sorted_by(|a, b| a.0 < b.0 && a.1 <= b.1)
            && self.contexts.last().map_or(0, |last| last.1 as usize) == self.continuations.len()
    }

    fn compute_bucket_starts(&self) -> Vec<u32> {
        let mut starts = Vec::new();
        for (index, &(context, _)) in (0..).zip(&self.contexts) {
            starts.resize(get_bucket(context) + 1, index);
        }
        starts.resize(get_bucket(u32::MAX) + 2, self.contexts.len() as u32);
        starts
    }

    fn get_continuations(&self, index: usize) -> &[(i8, u8)] {
        let start = index.checked_sub(1).map_or(0, |previous| self.contexts[previous].1);
        &self.continuations[start as usize..self.contexts[index].1 as usize]
    }

    fn copy_context(&mut self, source: &Ngrams, index: usize) {
        self.push_context(
            source.contexts[index].0,
            source.get_continuations(index).iter().copied(),
        );
    }

    fn push_context(&mut self, context: u32, continuations: impl Iterator<Item = (i8, u8)>) {
        self.continuations.extend(continuations);
        self.contexts.push((context, self.continuations.len() as u32));
    }
}

fn get_bucket(context: u32) -> usize {
    context as usize >> 16
}

fn hash_contexts(features: &[NoteFeatures], note_index: usize) -> [u32; TABLE_COUNT] {
    // Model files hold these hashes, so they must not vary by platform or library version.
    let mix =
        |hash: u64, value: u64| (hash.rotate_left(29) ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let note = &features[note_index];
    let note_at_lag = |lag: usize| note_index.checked_sub(lag).map(|index| &features[index]);
    let degree = note.get_tonal_degree(note_at_lag(1).map(|previous| previous.midi)).0;
    CONTEXT_LENGTHS.map(|(interval_count, duration_count)| {
        let mut hash = mix(1, ((interval_count * 8 + duration_count) * 64 + degree) as u64);
        for lag in 1..=interval_count {
            let pair = note_at_lag(lag).zip(note_at_lag(lag + 1));
            hash = mix(hash, pair.map_or(0, |(to, from)| (to.midi - from.midi + 128) as u64));
        }
        for lag in 0..duration_count {
            hash =
                mix(hash, note_at_lag(lag).map_or(0, |note| note.beat_duration_class as u64 + 1));
        }
        if duration_count > 0 {
            hash = mix(hash, (note.strength * 2 + note.rest_class.min(1)) as u64);
        }
        (hash >> 32) as u32
    })
}

#[cfg(test)]
mod tests {
    use test_fixtures::parse_melody;

    use super::*;

    fn count_contexts(melodies: &[String]) -> usize {
        let extract_features = |melody: &String| NoteFeatures::from_notes(&parse_melody(melody));
        NgramOccurrences::from_melodies(melodies.iter().map(extract_features))
            .count_ngrams(|_| true, &Ngrams::default())
            .contexts
            .len()
    }

    #[test]
    fn count_ngrams_requires_six_distinct_melodies() {
        let endings = ["4f", "4g", "4a", "4b", "4cc", "4dd", "4ee"];
        let phrases = endings.map(|ending| format!("4c 4d 4e {ending}"));
        assert_eq!(count_contexts(&[phrases.join(" ")]), 0);
        assert_eq!(count_contexts(&vec![phrases[0].clone(); 7]), 0);
        assert_eq!(count_contexts(&phrases[..5]), 0);
        assert!(count_contexts(&phrases[..6]) > 0);
    }
}
