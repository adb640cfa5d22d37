//! Features for the second stage: first-stage boundary probabilities aggregated over similar positions.

use rustc_hash::FxHashMap;

use super::self_similarity::{LANES, MatchMatrix, SelfSimilarity};
use super::timing::{STEPS_PER_BAR, TimedNotes};
use crate::nn::SparseFeatures;

pub const TABLE_ROWS: usize = 192;

/// Probabilities below this are skipped, since their effect on an average is negligible.
const MIN_PROBABILITY: f32 = 0.02;

/// Phrase lengths, each weighted by the probability of a boundary at both ends and none between.
pub struct PhraseLengthHistogram {
    by_ticks: FxHashMap<i64, f32>,
    by_note_count: FxHashMap<usize, f32>,
    by_range: FxHashMap<(usize, usize), f32>,
    total_weight: f32,
}

impl PhraseLengthHistogram {
    pub fn new(timed_notes: &TimedNotes<'_>, probabilities: &[f32]) -> PhraseLengthHistogram {
        let (by_ticks, by_note_count, by_range) = Default::default();
        let mut histogram =
            PhraseLengthHistogram { by_ticks, by_note_count, by_range, total_weight: 0.0 };
        for start in 0..probabilities.len() {
            let mut survival_probability = probabilities[start];
            for (end, &end_probability) in probabilities.iter().enumerate().skip(start + 1) {
                if survival_probability < MIN_PROBABILITY {
                    break;
                }
                let weight = survival_probability * end_probability;
                if weight >= MIN_PROBABILITY {
                    let ticks = timed_notes.onsets[end] - timed_notes.onsets[start];
                    *histogram.by_ticks.entry(ticks).or_default() += weight;
                    *histogram.by_note_count.entry(end - start).or_default() += weight;
                    histogram.by_range.insert((start, end), weight);
                    histogram.total_weight += weight;
                }
                survival_probability -= weight;
            }
        }
        histogram
    }

    /// Returns the fractions of the other phrases with the same duration and the same note count as `start..end`.
    pub fn compute_frequencies(
        &self,
        timed_notes: &TimedNotes<'_>,
        start: usize,
        end: usize,
    ) -> [f32; 2] {
        let same_duration_weight =
            self.by_ticks.get(&(timed_notes.onsets[end] - timed_notes.onsets[start]));
        let self_weight =
            same_duration_weight.and_then(|_| self.by_range.get(&(start, end))).unwrap_or(&0.0);
        [same_duration_weight, self.by_note_count.get(&(end - start))].map(|weight| {
            (weight.unwrap_or(&0.0) - self_weight).max(0.0)
                / (self.total_weight - self_weight + 0.5)
        })
    }

    /// Returns the phrase duration with the highest weight, in ticks.
    pub fn find_modal_ticks(&self) -> Option<i64> {
        let lengths = self.by_ticks.iter();
        lengths.max_by(|a, b| a.1.total_cmp(b.1).then(a.0.cmp(b.0))).map(|(&ticks, _)| ticks)
    }
}

/// `probabilities` holds each note's first-stage probability of starting a phrase.
pub fn extract_features(
    timed_notes: &TimedNotes<'_>,
    similarity: Option<&SelfSimilarity>,
    probabilities: &[f32],
) -> SparseFeatures {
    let mut count_columns = count_by_position(timed_notes, probabilities);
    for matches in similarity.iter().flat_map(|similarity| similarity.get_matrices()) {
        count_columns.extend(count_by_match(matches, probabilities));
    }
    let modal_ticks =
        PhraseLengthHistogram::new(timed_notes, probabilities).find_modal_ticks().unwrap_or(0);
    let mut lagged_columns = Vec::new();
    for direction in [-1, 1] {
        lagged_columns.push(compute_lagged_probabilities(
            &timed_notes.onsets,
            probabilities,
            direction * modal_ticks,
        ));
        lagged_columns.extend([1, 2, 3, 4, 8].map(|bar_count| {
            compute_lagged_probabilities(
                &timed_notes.bar_times,
                probabilities,
                direction * bar_count * STEPS_PER_BAR,
            )
        }));
    }
    let forward_distances =
        compute_boundary_distances(timed_notes, probabilities, 0..timed_notes.len());
    let backward_distances =
        compute_boundary_distances(timed_notes, probabilities, (0..timed_notes.len()).rev());
    let phrase_count = probabilities.iter().sum::<f32>().max(0.5);
    let mean_notes = (timed_notes.len() as f32 / phrase_count).log2();
    let mean_ticks = (timed_notes.onsets[timed_notes.len()] as f32 / phrase_count).log2();

    let mut features = SparseFeatures::default();
    for index in 0..timed_notes.len() {
        features.add_linear(probabilities[index]);
        features.add_interpolated(Some(mean_notes), 2.0, 5.0, 4);
        for [notes, ticks] in [forward_distances[index], backward_distances[index]] {
            features.add_interpolated(Some(notes.max(1.0).log2()), 0.0, 5.0, 8);
            features.add_interpolated(Some(ticks.max(1.0).log2() - mean_ticks), -2.0, 1.0, 7);
        }
        for column in &lagged_columns {
            features.add_linear(column[index]);
        }
        for column in &count_columns {
            let WeightedCount { positive_weight, weight } = column[index];
            features.add_linear(2.0 * positive_weight / (weight + 0.5));
            features.add_linear((weight - positive_weight) / (weight + 2.0));
        }
        features.end_example(TABLE_ROWS);
    }
    features
}

/// The total weight of the similar positions, and the part of it that starts a phrase.
#[derive(Clone, Copy, Default)]
struct WeightedCount {
    positive_weight: f32,
    weight: f32,
}

fn count_by_position(
    timed_notes: &TimedNotes<'_>,
    probabilities: &[f32],
) -> Vec<Vec<WeightedCount>> {
    let get_cycle_position =
        |index: usize, bars: i64| timed_notes.bar_times[index].rem_euclid(bars * STEPS_PER_BAR);
    let get_previous_index = |index: usize| index.saturating_sub(1);
    let get_previous_ioi = |index: usize| timed_notes.get_ioi(get_previous_index(index));
    let get_rest_flag = |index: usize| i64::from(timed_notes.notes[index].rest_before.0 > 0);
    let get_step = |index: usize| i64::from(timed_notes.notes[index].pitch.step);
    let key_functions: [&dyn Fn(usize) -> (i64, i64); 7] = [
        &|index| (get_cycle_position(index, 1), 0),
        &|index| (get_cycle_position(index, 2), 0),
        &|index| (get_cycle_position(index, 3), 0),
        &|index| (get_cycle_position(index, 4), 0),
        &|index| (get_previous_ioi(index), get_rest_flag(index)),
        &|index| (get_previous_ioi(index), get_step(get_previous_index(index))),
        &|index| (get_previous_ioi(index), get_cycle_position(index, 1)),
    ];
    let mut groups: FxHashMap<(i64, i64), WeightedCount> = FxHashMap::default();
    let count_by_key = |key_function: &dyn Fn(usize) -> (i64, i64)| {
        groups.clear();
        let keys: Vec<(i64, i64)> = (0..probabilities.len()).map(key_function).collect();
        for (&key, &probability) in keys.iter().zip(probabilities) {
            let group = groups.entry(key).or_default();
            group.positive_weight += probability;
            group.weight += 1.0;
        }
        let exclude_self = |(key, self_probability): (&(i64, i64), &f32)| {
            let group = groups[key];
            WeightedCount {
                positive_weight: group.positive_weight - self_probability,
                weight: group.weight - 1.0,
            }
        };
        keys.iter().zip(probabilities).map(exclude_self).collect()
    };
    key_functions.into_iter().map(count_by_key).collect()
}

/// Weights the other positions by forward match length, by backward match length, and by their product.
fn count_by_match(matches: &MatchMatrix, probabilities: &[f32]) -> [Vec<WeightedCount>; 3] {
    // Single notes match by chance, so lengths are reduced by 1. A five-note match, (5 - 1)², has weight 1.
    const WEIGHT_SCALE: f32 = 16.0;
    let mut positive_weight = [(); 3].map(|()| vec![0.0f32; probabilities.len()]);
    let mut totals = Vec::with_capacity(probabilities.len());
    let mut weights = vec![0; matches.get_forward_row(0).len()];
    for (note_index, &probability) in probabilities.iter().enumerate() {
        let (forward, backward) =
            (matches.get_forward_row(note_index), matches.get_backward_row(note_index));
        let factors = [(forward, forward, 1), (backward, backward, 1), (forward, backward, 0)];
        let mut total = [0u32; 3];
        for (kind, (a, b, chance_length)) in factors.into_iter().enumerate() {
            for ((weight, a), b) in weights.iter_mut().zip(a).zip(b) {
                *weight =
                    a.saturating_sub(chance_length).wrapping_mul(b.saturating_sub(chance_length));
            }
            let sum =
                |chunk: &[u8; LANES]| chunk.iter().map(|&weight| u32::from(weight)).sum::<u32>();
            total[kind] = weights.as_chunks().0.iter().map(sum).sum();
            if probability >= MIN_PROBABILITY {
                for (positive_sum, &weight) in positive_weight[kind].iter_mut().zip(&weights) {
                    *positive_sum += probability * f32::from(weight);
                }
            }
        }
        totals.push(total);
    }
    std::array::from_fn(|kind| {
        let to_weighted_count = |(positive_sum, total): (&f32, &[u32; 3])| WeightedCount {
            positive_weight: positive_sum / WEIGHT_SCALE,
            weight: total[kind] as f32 / WEIGHT_SCALE,
        };
        positive_weight[kind].iter().zip(&totals).map(to_weighted_count).collect()
    })
}

/// For each note, the boundary probability of the note exactly `lag` later in `times`, or 0 if there is none.
fn compute_lagged_probabilities(times: &[i64], probabilities: &[f32], lag: i64) -> Vec<f32> {
    let mut lagged_index = 0;
    let find_lagged_probability = |&time: &i64| {
        while lagged_index + 1 < probabilities.len() && times[lagged_index] < time + lag {
            lagged_index += 1;
        }
        if times[lagged_index] == time + lag && probabilities[lagged_index] >= MIN_PROBABILITY {
            probabilities[lagged_index]
        } else {
            0.0
        }
    };
    times[..probabilities.len()].iter().map(find_lagged_probability).collect()
}

/// For each note, the expected distance in notes and in ticks to the nearest boundary that precedes it in `order`.
fn compute_boundary_distances(
    timed_notes: &TimedNotes<'_>,
    probabilities: &[f32],
    order: impl Iterator<Item = usize>,
) -> Vec<[f32; 2]> {
    let mut distances = vec![[0.0; 2]; probabilities.len()];
    let mut previous: Option<usize> = None;
    for index in order {
        if let Some(previous) = previous {
            let [notes, ticks] =
                distances[previous].map(|distance| distance * (1.0 - probabilities[previous]));
            distances[index] =
                [notes + 1.0, ticks + timed_notes.get_ioi(index.min(previous)) as f32];
        }
        previous = Some(index);
    }
    distances
}
