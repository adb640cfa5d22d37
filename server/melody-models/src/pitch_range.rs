//! The pitch and interval ranges of Abdallah and Gold's models, and the handling of out-of-range notes.

use std::ops::RangeInclusive;

use humdrum::MelodyNote;

use crate::prediction::Distribution;

pub(crate) const PITCHES: RangeInclusive<i32> = 40..=100;
pub(crate) const INTERVALS: RangeInclusive<i32> = -20..=20;

/// Added to the probability of every MIDI pitch, which limits surprisal to 24 bits.
const MIN_PROBABILITY: f64 = 1.0 / (1 << 24) as f64;

/// Returns the cost in nats of `outlier_count` out-of-range notes, so that model comparisons penalise them.
pub(crate) fn compute_outlier_cost(outlier_count: usize) -> f64 {
    -MIN_PROBABILITY.ln() * outlier_count as f64
}

pub(crate) fn to_midi_pitches(notes: &[MelodyNote]) -> Vec<i32> {
    notes.iter().map(|note| note.pitch.to_midi().into()).collect()
}

pub(crate) fn to_midi_melodies(melodies: &[Vec<MelodyNote>]) -> Vec<Vec<i32>> {
    melodies.iter().map(|notes| to_midi_pitches(notes)).collect()
}

/// Splits `pitches` at each interval outside [`INTERVALS`].
pub(crate) fn split_at_wide_intervals(pitches: &[i32]) -> impl Iterator<Item = &[i32]> {
    pitches.chunk_by(|from, to| INTERVALS.contains(&(to - from)))
}

/// Assigns `probabilities` to consecutive MIDI pitches, starting at `lowest_pitch`.
pub(crate) fn build_distribution(
    lowest_pitch: i32,
    probabilities: impl Iterator<Item = f64>,
) -> Distribution {
    let mut distribution = [MIN_PROBABILITY as f32; 128];
    for (midi_pitch, probability) in
        (lowest_pitch..).zip(probabilities).filter(|&(midi_pitch, _)| midi_pitch >= 0)
    {
        if let Some(entry) = distribution.get_mut(midi_pitch as usize) {
            *entry = (MIN_PROBABILITY + probability * (1.0 - 128.0 * MIN_PROBABILITY)) as f32;
        }
    }
    distribution
}

/// Returns the uniform distribution over [`PITCHES`]. Interval models use it for the first note.
pub(crate) fn build_first_note_distribution() -> Distribution {
    let probability = 1.0 / PITCHES.count() as f64;
    build_distribution(*PITCHES.start(), PITCHES.map(|_| probability))
}
