//! Chooses section starts and cadences from the section model's probabilities.

use std::ops::Range;

use humdrum::{Slice, SliceFlags, Texture, Ticks, Time, Voice};
use melody_models::section::FramePrediction;
use melody_models::{CancellationCheck, Cancelled};
use melody_search::{MinRepeat, merge_classes};

use super::boundaries::create_note_positions;
use super::section_predictions::predict_slices;
use super::segmentation::Phrase;
use super::start_selection::{BAR_STEPS, Candidate, Positions, convert_to_bar_steps};
use crate::analysis::Analysis;
use crate::cache::QueryCache;

/// F1 is highest at a threshold of about half its own value.
const MIN_PROBABILITY: f32 = 0.38;
/// An upbeat or an elided cadence spreads the probability of a start over this time on each side.
const TOLERANCE: Time = Time::from_quarters(2);
/// Among the starts that count as one, the most probable is chosen, or one at a double barline.
const EXACT_POSITION_WEIGHT: f32 = 0.3;
const DOUBLE_BARLINE_WEIGHT: f32 = 0.3;
const MIN_SECTION_STEPS: i64 = 3 * BAR_STEPS / 2;
/// Limits the least length that a voice with long phrases imposes on sections.
const MAX_VOCAL_RADIUS: i64 = 6 * BAR_STEPS;
const MIN_REPEAT: MinRepeat = MinRepeat { symbol_count: 8, duration: 4 * BAR_STEPS };
/// A start moves at most this far to that of a phrase.
const MAX_SNAP_STEPS: i64 = BAR_STEPS;
/// A more probable start overrules the phrase model, where that has no start nearby and where it has one.
const MAX_SNAPPED_PROBABILITIES: [f32; 2] = [0.65, 0.9];
/// Discounts a start on which the phrase model disagrees.
const WEAK_SNAP_WEIGHT: f32 = 0.55;
/// A cadence lies at most this far before the next section.
const MAX_CADENCE_STEPS: i64 = 4 * BAR_STEPS;

/// The section model's output for each slice of a piece.
pub(super) struct SlicePredictions<'a> {
    texture: &'a Texture,
    predictions: Vec<FramePrediction>,
    positions: Positions,
    /// For each slice, whether it lies inside a phrase in which no section may start.
    is_excluded: Vec<bool>,
    is_monophonic: bool,
    /// The least length of a section, in `1 / BAR_STEPS` bar.
    min_steps: i64,
}

#[derive(Clone, Copy)]
pub(super) enum Snapping {
    /// No section starts inside the phrase.
    Strict,
    /// One does only if the section model is confident.
    Weak,
}

impl<'a> SlicePredictions<'a> {
    /// `melody` is the leading voice of the piece of `texture`.
    pub fn new(
        context: (&Analysis, &QueryCache),
        texture: &'a Texture,
        melody: &Voice,
        check_cancellation: CancellationCheck,
    ) -> Result<SlicePredictions<'a>, Cancelled> {
        let predictions = predict_slices(context, texture, melody, check_cancellation)?;
        Ok(SlicePredictions {
            texture,
            is_excluded: vec![false; texture.slices.len()],
            predictions,
            positions: create_slice_positions(texture, melody),
            is_monophonic: texture.is_monophonic(),
            min_steps: MIN_SECTION_STEPS,
        })
    }

    /// Moves the probability of a start inside `phrases` of `melody` to the phrase's start or end, if that is near.
    pub fn snap_to_phrases<'b>(
        &mut self,
        melody: &Voice,
        phrases: impl Iterator<Item = (&'b Phrase, Snapping)>,
    ) {
        let (locations, times) = (&self.texture.locations, &self.positions.times);
        let find_slice = |note_index: usize| find_slice(self.texture, melody, note_index);
        for (Phrase { notes, .. }, snapping) in phrases {
            let (start, last) = (find_slice(notes.start), find_slice(notes.end - 1));
            let next_start = (notes.end < melody.get_notes().len()).then(|| find_slice(notes.end));
            let is_target =
                |&index: &usize| self.texture.slices.get(index).is_some_and(Slice::has_attack);
            for index in start + 1..next_start.unwrap_or(locations.len()) {
                let get_distance = |target: &usize| (times[*target] - times[index]).abs();
                let nearest = next_start
                    .into_iter()
                    .chain([start])
                    .filter(is_target)
                    .min_by_key(get_distance);
                let target = nearest.filter(|target| get_distance(target) <= MAX_SNAP_STEPS);
                let probability = std::mem::take(&mut self.predictions[index].start);
                let (target, weight) = match snapping {
                    Snapping::Weak
                        if probability
                            > MAX_SNAPPED_PROBABILITIES[usize::from(target.is_some())] =>
                    {
                        (index, 1.0)
                    }
                    Snapping::Weak => (target.unwrap_or(index), WEAK_SNAP_WEIGHT),
                    // An interlude may begin with the phrase's last note, or after it.
                    Snapping::Strict
                        if target.is_none() && index >= last && !self.is_monophonic =>
                    {
                        (index, 1.0)
                    }
                    Snapping::Strict => {
                        self.is_excluded[index] = true;
                        (target.unwrap_or(index), f32::from(target.is_some()))
                    }
                };
                self.predictions[target].start += weight * probability;
            }
        }
    }

    /// Makes each section longer than the median of `phrases`, since in a hymn each has a cadence.
    /// `phrase_times` holds the onsets of the notes that they index.
    pub fn require_several_phrases(&mut self, phrase_times: &[i64], phrases: &[Phrase]) {
        let mut lengths = Vec::from_iter(
            phrases
                .iter()
                .map(|phrase| phrase_times[phrase.notes.end] - phrase_times[phrase.notes.start]),
        );
        let median_length = *lengths.select_nth_unstable(phrases.len() / 2).1;
        self.min_steps = (3 * median_length / 2).clamp(MIN_SECTION_STEPS, MAX_VOCAL_RADIUS);
    }

    /// The first slice of each section, with the probability of a start there.
    pub fn select_starts(&self) -> Vec<(usize, f32)> {
        let Texture { slices, locations, .. } = self.texture;
        let Some(first_index) = slices.iter().position(Slice::has_attack) else {
            return Vec::new();
        };
        let own_probabilities = self
            .positions
            .average_by_class(self.predictions.iter().map(|prediction| prediction.start));
        let (mut window, mut sum) = (0..0, 0.0f64);
        let sum_window = |index: usize| {
            let onset = locations[index].onset;
            while window.end < slices.len() && locations[window.end].onset <= onset + TOLERANCE {
                (sum, window.end) =
                    (sum + f64::from(own_probabilities[window.end]), window.end + 1);
            }
            while window.start < index && locations[window.start].onset + TOLERANCE < onset {
                (sum, window.start) =
                    (sum - f64::from(own_probabilities[window.start]), window.start + 1);
            }
            sum.min(1.0) as f32
        };
        let mut probabilities = self.positions.average_by_class((0..slices.len()).map(sum_window));
        probabilities[first_index] = 1.0;
        let create_candidate = |index: usize| {
            let tolerance_steps = convert_to_bar_steps(
                (TOLERANCE + TOLERANCE).to_ticks(),
                slices[index].bar_duration,
            );
            Candidate {
                index,
                priority: probabilities[index]
                    + EXACT_POSITION_WEIGHT * own_probabilities[index]
                    + DOUBLE_BARLINE_WEIGHT
                        * f32::from(slices[index].flags.contains(SliceFlags::DOUBLE_BARLINE)),
                is_required: index == first_index,
                radius: self.min_steps.max(tolerance_steps + 1),
            }
        };
        let is_candidate = |&index: &usize| {
            let remaining_steps = self.positions.times[slices.len()] - self.positions.times[index];
            index == first_index
                || probabilities[index] > MIN_PROBABILITY
                    && own_probabilities[index] > 0.0
                    && remaining_steps >= self.min_steps
        };
        let is_start = self.positions.select_starts(
            (first_index..slices.len()).filter(is_candidate).map(create_candidate).collect(),
        );
        (0..slices.len())
            .filter(|&index| is_start[index] && (index == first_index || !self.is_excluded[index]))
            .map(|index| (index, probabilities[index]))
            .collect()
    }

    /// The onset of the cadence of the section `slices`. In a score, it may be the first of the next section.
    pub fn find_cadence(&self, slices: Range<usize>) -> Time {
        if self.is_monophonic {
            return self.texture.locations[slices.end - 1].onset;
        }
        let (times, last_index) =
            (&self.positions.times, slices.end.min(self.predictions.len() - 1));
        let indices = (slices.start..=last_index)
            .rev()
            .take_while(|&index| times[slices.end] - times[index] <= MAX_CADENCE_STEPS);
        let best = indices
            .max_by(|&a, &b| self.predictions[a].cadence.total_cmp(&self.predictions[b].cadence));
        self.texture.locations[best.unwrap_or(last_index)].onset
    }
}

fn create_slice_positions(texture: &Texture, melody: &Voice) -> Positions {
    let symbols = Vec::from_iter(texture.slices.iter().map(|slice| {
        // A repeat may begin on another beat of the bar.
        Slice { position: Ticks(slice.position.0 % slice.beat_duration.0), ..*slice }.hash_attacks()
    }));
    let durations = texture.slices.iter().map(|slice| (slice.duration, slice.bar_duration));
    let mut positions = Positions::new(&symbols, durations, MIN_REPEAT);
    // A melody is divided in the same way whatever accompanies it.
    let note_classes = create_note_positions(melody.get_notes(), MIN_REPEAT).classes;
    let note_pairs = note_classes.into_iter().enumerate().filter(|(index, class)| index != class);
    let slice_pairs = note_pairs
        .map(|pair| <[usize; 2]>::from(pair).map(|index| find_slice(texture, melody, index)));
    merge_classes(
        &mut positions.classes,
        slice_pairs.filter(|pair| pair.iter().all(|&index| index < texture.slices.len())),
    );
    positions
}

/// The index of the first slice at or after a note of `melody`.
fn find_slice(texture: &Texture, melody: &Voice, note_index: usize) -> usize {
    let onset = melody.get_onset(note_index);
    texture.locations.partition_point(|location| location.onset < onset)
}
