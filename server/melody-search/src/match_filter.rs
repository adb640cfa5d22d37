//! Heuristics that decide which matches are perceptible as repeats, and trim their ends.

use std::ops::Range;

use humdrum::{MelodyNoteFlags, Meter, Ticks};

use crate::ngram_index::{NgramIndex, get_bar_length};
use crate::thresholds::Thresholds;

/// Minimum number of notes in a match between two voices.
const MIN_CROSS_VOICE_LENGTH: usize = 8;

/// Minimum number of distinct staff steps in a bar that is repeated immediately.
const MIN_IMMEDIATE_STEP_COUNT: u32 = 2;

/// Lengths, in notes, at which a bar that is repeated immediately still counts as a repeat.
pub(crate) const IMMEDIATE_REPEAT_LENGTHS: [usize; 3] = [3, 4, 5];

/// Maximum number of notes trimmed from each end of a match.
pub(crate) const MAX_TRIMMED_NOTES: usize = 4;

/// The cost of each trimmed note, in the units of [`compute_boundary_strength`].
const TRIM_COST: f32 = 0.3;

/// Two voices, or a voice and itself, aligned at a fixed index offset.
#[derive(Clone, Copy)]
pub(crate) struct Alignment<'a> {
    pub copy: &'a NgramIndex,
    pub source: &'a NgramIndex,
    /// A note's index in the copy minus its index in the source.
    pub lag: isize,
    pub is_same_voice: bool,
    pub thresholds: &'a Thresholds,
}

impl Alignment<'_> {
    pub fn to_source_index(self, note_index: usize) -> usize {
        note_index.wrapping_add_signed(-self.lag)
    }

    /// Returns the signed staff steps from the source to the copy.
    pub fn compute_transposition(&self, note_index: usize) -> i32 {
        let source = self.source.notes[self.to_source_index(note_index)];
        source.pitch.compute_interval_to(self.copy.notes[note_index].pitch).steps
    }

    pub fn is_exact(&self, mut notes: Range<usize>) -> bool {
        notes.all(|note_index| {
            self.copy.notes[note_index].pitch
                == self.source.notes[self.to_source_index(note_index)].pitch
        })
    }

    pub fn has_same_bar_position(&self, note_index: usize) -> bool {
        let (copy, source) =
            (&self.copy.notes[note_index], &self.source.notes[self.to_source_index(note_index)]);
        copy.position == source.position || copy.meter.is_none()
    }

    /// Returns the period, in notes, of a match that adjoins or overlaps its source.
    pub fn get_period(&self, notes: &Range<usize>) -> Option<usize> {
        usize::try_from(self.lag)
            .ok()
            .filter(|&lag| self.is_same_voice && (1..=notes.len()).contains(&lag))
    }

    /// Whether the match `notes` counts as a repeat under `self.thresholds`.
    pub fn is_significant_match(&self, notes: &Range<usize>) -> bool {
        self.has_significant_size(notes)
            || self.thresholds.includes_every_bar && self.contains_repeated_bar(notes)
    }

    fn contains_repeated_bar(&self, notes: &Range<usize>) -> bool {
        let is_repeated = |bar: Range<usize>| {
            let source_bar = self.to_source_index(bar.start)..self.to_source_index(bar.end);
            self.has_same_bar_position(bar.start)
                && self.source.iter_bars(source_bar.clone()).next() == Some(source_bar)
        };
        self.compute_transposition(notes.start) == 0
            && self.copy.iter_bars(notes.clone()).any(is_repeated)
    }

    /// Whether the match `notes`, or its first period, is long and varied enough.
    fn has_significant_size(&self, notes: &Range<usize>) -> bool {
        let thresholds = self.thresholds;
        let period = self.get_period(notes);
        let length = period.unwrap_or(notes.len());
        if length < IMMEDIATE_REPEAT_LENGTHS[0] {
            return false;
        }
        let (first, last) = (notes.start, notes.start + length - 1);
        let (copy_notes, onsets) = (&self.copy.notes, &self.copy.onsets);
        let is_transposed = self.compute_transposition(first) != 0;
        let is_aligned = self.has_same_bar_position(first);
        let is_immediate = period.is_some() && is_aligned && copy_notes[first].meter.is_some();
        let min_length = match (self.is_same_voice, is_aligned, is_transposed) {
            _ if is_immediate => IMMEDIATE_REPEAT_LENGTHS[usize::from(is_transposed)],
            (false, ..) => MIN_CROSS_VOICE_LENGTH,
            (true, false, _) => thresholds.min_displaced_length,
            (true, true, true) => thresholds.min_transposed_length,
            (true, true, false) => thresholds.min_length,
        };
        let duration = onsets[last] + i64::from(copy_notes[last].duration.0) - onsets[first];
        let count_steps = || {
            let steps = copy_notes[first..=last].iter().map(|note| note.pitch.step.rem_euclid(32));
            steps.fold(0u32, |step_mask, step| step_mask | 1 << step).count_ones()
        };
        let min_step_count = match is_immediate {
            true => thresholds.min_step_count.min(MIN_IMMEDIATE_STEP_COUNT),
            false => thresholds.min_step_count,
        };
        length >= min_length
            && 100 * duration
                >= thresholds.min_duration_percent * get_bar_length(&copy_notes[first])
            && count_steps() >= min_step_count
    }

    /// Moves each end of a match inward to the strongest nearby boundary, because a match often includes
    /// one or two notes of the adjacent phrases.
    pub fn trim_match(&self, notes: Range<usize>) -> Range<usize> {
        let period = self.get_period(&notes);
        let max_trim = MAX_TRIMMED_NOTES.min(notes.len() / 3);
        let max_start_trim = period.map_or(max_trim, |period| max_trim.min(notes.len() - period));
        let start = self.find_best_boundary(notes.start..=notes.start + max_start_trim);
        let end = match period.map(|period| (notes.end - start) % period) {
            Some(remainder) if remainder < self.thresholds.min_length => notes.end - remainder,
            _ => self.find_best_boundary((notes.end - max_trim..=notes.end).rev()),
        };
        start..end
    }

    fn find_best_boundary(&self, candidates: impl Iterator<Item = usize>) -> usize {
        let costs = candidates.enumerate().map(|(trimmed_count, note_index)| {
            let strength = compute_boundary_strength(self.copy, note_index)
                + compute_boundary_strength(self.source, self.to_source_index(note_index));
            (TRIM_COST * trimmed_count as f32 - strength, note_index)
        });
        costs.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, note_index)| note_index)
    }
}

/// Returns the strength of the boundary before `note_index`: about 1 for a rest or a two-beat note.
fn compute_boundary_strength(voice: &NgramIndex, note_index: usize) -> f32 {
    const MAX_STRENGTH: f32 = 3.0;
    let (Some(previous), Some(next)) =
        (voice.notes[..note_index].last(), voice.notes.get(note_index))
    else {
        return MAX_STRENGTH;
    };
    if previous.flags.contains(MelodyNoteFlags::FERMATA)
        || next.flags.contains(MelodyNoteFlags::SECTION_START)
    {
        return MAX_STRENGTH;
    }
    let beat = next.meter.map_or(Ticks::QUARTER, Meter::get_beat_duration).to_quarters();
    let beats = (previous.duration + next.rest_before).to_quarters() / beat;
    // Phrases tend to start on a downbeat, or at the bar position of the voice's first note.
    let is_downbeat = next.position == Ticks::ZERO;
    let has_opening_position = next.position == voice.notes[0].position;
    let is_after_rest = next.rest_before > Ticks::ZERO;
    let position_bonus = 0.3 * f32::from(is_downbeat) + 0.4 * f32::from(has_opening_position);
    0.5 * beats.min(3.0) + f32::from(is_after_rest) + position_bonus
}
