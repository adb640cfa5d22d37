//! Matches the context of the current note against the contexts of earlier notes in the melody.
//!
//! Each match supports two candidates: the earlier note's pitch, and the pitch that its interval gives when
//! applied to the previous note. The network learns the weight of each kind of similarity.

use std::cmp::Ordering;

use crate::nn::{CategoricalFeatures, compute_log_bucket};
use crate::note_features::NoteFeatures;

/// The maximum distance to a matched note, in notes.
pub const MAX_NOTE_LAG: usize = 192;
/// The maximum distance, in bars, at which the note at the same bar position is tracked.
const MAX_BAR_LAG: usize = 16;
/// Diatonic intervals are clamped to this many steps in either direction.
const MAX_STEP_DISTANCE: i32 = 12;
pub const STEP_BIN_COUNT: usize = 2 * MAX_STEP_DISTANCE as usize + 1;

/// The pitch and the diatonic interval that a match supports or a candidate has.
pub struct AttentionValue {
    pub midi: u8,
    /// The interval from the preceding note, encoded by [`to_step_bin`].
    pub step_bin: u8,
}

/// The earlier note whose context best matches the current note's.
#[derive(Clone, Copy)]
pub struct LongestMatch {
    pub index: usize,
    pub length: usize,
}

/// A shift register for one lag: a bit is set where a note matched the note at that lag. Bit 0 is the newest.
type MatchHistory = u16;

pub struct HistoryMatcher<'a> {
    features: &'a [NoteFeatures],
    pitches: Vec<u16>,
    step_intervals: Vec<u16>,
    rhythms: Vec<u16>,
    /// The two pitches that precede each note's, ignoring immediate repetitions.
    preceding_pitches: Vec<[i32; 2]>,
    /// Match histories by lag in notes, largest lag first.
    same_pitch: [MatchHistory; MAX_NOTE_LAG],
    same_interval: [MatchHistory; MAX_NOTE_LAG],
    same_rhythm: [MatchHistory; MAX_NOTE_LAG],
    /// By lag in bars, smallest first. These matches are robust to rhythmic variation.
    bar_lags: [BarLagState; MAX_BAR_LAG],
}

#[derive(Clone, Copy, Default)]
struct BarLagState {
    /// The index of the note that was sounding this state's lag before the current onset.
    aligned_index: Option<usize>,
    step_difference: i32,
    same_pitch: MatchHistory,
    same_transposition: MatchHistory,
}

pub fn to_step_bin(steps: i32) -> u8 {
    (steps.clamp(-MAX_STEP_DISTANCE, MAX_STEP_DISTANCE) + MAX_STEP_DISTANCE) as u8
}

impl<'a> HistoryMatcher<'a> {
    pub fn new(features: &'a [NoteFeatures]) -> HistoryMatcher<'a> {
        let get_previous = |index: usize| &features[index.saturating_sub(1)];
        let mut last_two_pitches = [-1; 2];
        let preceding_pitches = features.iter().enumerate().map(|(index, note)| {
            if note.midi != get_previous(index).midi {
                last_two_pitches = [get_previous(index).midi, last_two_pitches[0]];
            }
            last_two_pitches
        });
        HistoryMatcher {
            features,
            pitches: features.iter().map(|note| note.midi as u16).collect(),
            step_intervals: (0..features.len())
                .map(|note_offset| {
                    (features[note_offset].step - get_previous(note_offset).step) as u16
                })
                .collect(),
            rhythms: features.iter().map(NoteFeatures::get_rhythm_code).collect(),
            preceding_pitches: preceding_pitches.collect(),
            same_pitch: [0; MAX_NOTE_LAG],
            same_interval: [0; MAX_NOTE_LAG],
            same_rhythm: [0; MAX_NOTE_LAG],
            bar_lags: [BarLagState::default(); MAX_BAR_LAG],
        }
    }

    /// Records the rhythm of the note at `note_index`. Call it before predicting that note's pitch.
    pub fn update_rhythm(&mut self, note_index: usize) {
        update_histories(&mut self.same_rhythm, &self.rhythms, note_index);
        let note = &self.features[note_index];
        for (bar_lag, lag_state) in (1..).zip(&mut self.bar_lags) {
            let aligned_onset = note.onset - bar_lag * note.bar_length;
            let min_index =
                lag_state.aligned_index.unwrap_or(0).max(note_index.saturating_sub(MAX_NOTE_LAG));
            let started_indices = (min_index..note_index)
                .take_while(|&index| self.features[index].onset <= aligned_onset);
            lag_state.aligned_index = started_indices.last();
        }
    }

    pub fn update_pitch(&mut self, note_index: usize) {
        update_histories(&mut self.same_pitch, &self.pitches, note_index);
        update_histories(&mut self.same_interval, &self.step_intervals, note_index);
        let note = &self.features[note_index];
        for lag_state in &mut self.bar_lags {
            let Some(earlier) = lag_state.aligned_index.map(|index| &self.features[index]) else {
                continue;
            };
            let step_difference = note.step - earlier.step;
            lag_state.same_pitch =
                lag_state.same_pitch << 1 | MatchHistory::from(earlier.midi == note.midi);
            lag_state.same_transposition = lag_state.same_transposition << 1
                | MatchHistory::from(step_difference == lag_state.step_difference);
            lag_state.step_difference = step_difference;
        }
    }

    /// Returns the earlier note with the longest context match in pitch and rhythm combined. Ties go to the latest.
    pub fn find_longest_match(&self, note_index: usize) -> Option<LongestMatch> {
        // `count_ones`, and packing the length above the slot in one integer, let the search vectorise.
        let count_trailing_ones =
            |history: MatchHistory| (history & !history.wrapping_add(1)).count_ones() as i16;
        let sort_keys: [i16; MAX_NOTE_LAG] = std::array::from_fn(|slot| {
            (2 * count_trailing_ones(self.same_pitch[slot])
                + count_trailing_ones(self.same_rhythm[slot]))
                << 8
                | slot as i16
        });
        let slot = usize::from(
            sort_keys[MAX_NOTE_LAG.saturating_sub(note_index)..].iter().copied().max()? as u8,
        );
        Some(LongestMatch {
            index: note_index + slot - MAX_NOTE_LAG,
            length: count_trailing_ones(self.same_pitch[slot]) as usize,
        })
    }

    /// Appends to `matches` the earlier notes that resemble the one at `note_index`, and their features to `inputs`.
    pub fn extract_features(
        &self,
        note_index: usize,
        matches: &mut Vec<AttentionValue>,
        inputs: &mut CategoricalFeatures,
    ) {
        let mut bar_lag_by_slot = [0u8; MAX_NOTE_LAG];
        for (bar_lag, lag_state) in self.bar_lags.iter().enumerate().rev() {
            if let Some(index) = lag_state.aligned_index {
                bar_lag_by_slot[MAX_NOTE_LAG + index - note_index] = bar_lag as u8 + 1;
            }
        }
        for index in note_index.saturating_sub(MAX_NOTE_LAG)..note_index {
            let slot = MAX_NOTE_LAG + index - note_index;
            let (pitch, interval) = (self.same_pitch[slot], self.same_interval[slot]);
            let is_similar = match note_index - index {
                ..=8 => true,
                9..=64 => (pitch | interval) & 1 == 1 || self.same_rhythm[slot] & 1 == 1,
                _ => pitch & 3 == 3 || interval & 3 == 3,
            };
            if is_similar || bar_lag_by_slot[slot] > 0 || index == 0 {
                let step_bin = to_step_bin((self.step_intervals[index] as i16).into());
                matches.push(AttentionValue { midi: self.pitches[index] as u8, step_bin });
                self.extract_pair_features(note_index, index, bar_lag_by_slot[slot].into(), inputs);
            }
        }
    }

    #[inline]
    fn extract_pair_features(
        &self,
        note_index: usize,
        index: usize,
        bar_lag: usize,
        inputs: &mut CategoricalFeatures,
    ) {
        let slot = MAX_NOTE_LAG + index - note_index;
        let (note, earlier) = (&self.features[note_index], &self.features[index]);
        let (previous, earlier_previous) =
            (&self.features[note_index - 1], &self.features[index.saturating_sub(1)]);
        let (pitch, interval, rhythm) =
            (self.same_pitch[slot], self.same_interval[slot], self.same_rhythm[slot]);
        let lag_state = bar_lag
            .checked_sub(1)
            .map_or(BarLagState::default(), |lag_index| self.bar_lags[lag_index]);
        let encode_recent =
            |history: MatchHistory, bits: u32| (usize::from(history) % (1 << bits), 1 << bits);
        let encode_older = |history: MatchHistory| ((history >> 4).count_ones() as usize / 2, 7);
        let same_position = usize::from(note.position_bin == earlier.position_bin);
        let duration_order = match note.duration_class.cmp(&earlier.duration_class) {
            Ordering::Less => 0,
            Ordering::Equal => 1,
            Ordering::Greater => 2,
        };
        let [current_pitches, earlier_pitches] = [note_index - 1, index.saturating_sub(1)]
            .map(|note_offset| self.preceding_pitches[note_offset]);
        let preceding_match_count = match index > 0 && previous.midi == earlier_previous.midi {
            true => {
                1 + usize::from(current_pitches[0] == earlier_pitches[0])
                    + usize::from(current_pitches == earlier_pitches)
            }
            false => 0,
        };
        let phrase_start_class = if index == 0 { 2 } else { earlier.rest_class.min(1) };
        let break_class =
            note.rest_class.min(1) * 2 + usize::from(previous.duration_class > note.duration_class);

        inputs.begin_example();
        inputs.add_pair(encode_recent(pitch, 4), encode_older(pitch));
        inputs.add_pair(encode_recent(interval, 4), encode_older(interval));
        inputs.add_pair(encode_recent(rhythm, 4), encode_older(rhythm));
        inputs.add_pair(encode_recent(lag_state.same_pitch, 4), encode_older(lag_state.same_pitch));
        inputs.add_pair(
            encode_recent(lag_state.same_transposition, 4),
            (bar_lag.min(1) + 2 * same_position, 4),
        );
        inputs.add_pair((bar_lag, MAX_BAR_LAG + 1), (note.bar_index, 20));
        inputs.add_pair(
            (compute_log_bucket(note_index - index), 16),
            (duration_order * 2 + same_position, 6),
        );
        inputs.add_pair(
            (preceding_match_count * 3 + phrase_start_class, 12),
            (break_class * 2 + same_position, 8),
        );
        inputs.add_pair(
            CategoricalFeatures::encode_signed(Some(previous.step - earlier_previous.step), 8),
            (interval.trailing_ones() as usize, 4),
        );
        inputs.add_pair(
            CategoricalFeatures::encode_signed(Some(earlier.step - earlier_previous.step), 4),
            (note.strength, 5),
        );
    }
}

fn update_histories(
    histories: &mut [MatchHistory; MAX_NOTE_LAG],
    values: &[u16],
    note_index: usize,
) {
    let earlier = &values[note_index.saturating_sub(MAX_NOTE_LAG)..note_index];
    let value = values[note_index];
    for (history, &other) in histories[MAX_NOTE_LAG - earlier.len()..].iter_mut().zip(earlier) {
        *history = *history << 1 | MatchHistory::from(other == value);
    }
}
