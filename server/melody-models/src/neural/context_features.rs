//! A note's context features: the preceding notes, its rhythm, and running statistics of the melody.

use super::history_matches::LongestMatch;
use crate::nn::{CategoricalFeatures, compute_log_bucket};
use crate::note_features::{
    DURATION_CLASS_COUNT, METER_CLASS_COUNT, NoteFeatures, POSITION_BIN_COUNT, STRENGTH_COUNT,
};

/// The pitch range is computed over this many recent notes.
const RANGE_WINDOW_LENGTH: usize = 96;

/// Statistics of the notes so far.
pub struct RunningStatistics {
    last_occurrences: [Option<usize>; 128],
    /// For each pitch class, the diatonic step of its last spelling, in the octave of MIDI pitch 0.
    steps: [Option<i32>; 12],
    /// The pitch class that each letter last had.
    letters: [Option<i32>; 7],
    pitches: DecayingHistogram<128>,
    pitch_classes: DecayingHistogram<12>,
    recent_classes: DecayingHistogram<12>,
    stressed_classes: DecayingHistogram<12>,
    range: Option<(i32, i32)>,
    centre: Option<f32>,
    mean_interval: f32,
    downbeat_midi: Option<i32>,
    /// The index of the last note that preceded a rest or was at least twice as long as both its neighbours.
    last_break_index: Option<usize>,
}

/// A histogram with exponentially decaying weights.
struct DecayingHistogram<const N: usize> {
    weights: [f32; N],
    total: f32,
}

impl<const N: usize> DecayingHistogram<N> {
    fn new() -> DecayingHistogram<N> {
        DecayingHistogram { weights: [0.0; N], total: 1.0 }
    }

    fn add_sample(&mut self, index: i32, weight: f32, decay: f32) {
        // Flush tiny weights to zero, because subnormal arithmetic is slow.
        self.weights
            .iter_mut()
            .for_each(|entry| *entry = if *entry > 1e-9 { *entry * decay } else { 0.0 });
        self.weights[index as usize % N] += weight;
        self.total = self.total * decay + weight;
    }

    fn get_frequency(&self, index: i32) -> f32 {
        self.weights[index as usize % N] / self.total
    }
}

impl RunningStatistics {
    pub fn new() -> RunningStatistics {
        RunningStatistics {
            last_occurrences: [None; 128],
            steps: [None; 12],
            letters: [None; 7],
            pitches: DecayingHistogram::new(),
            pitch_classes: DecayingHistogram::new(),
            recent_classes: DecayingHistogram::new(),
            stressed_classes: DecayingHistogram::new(),
            range: None,
            centre: None,
            mean_interval: 2.0,
            downbeat_midi: None,
            last_break_index: None,
        }
    }

    pub fn observe_note(&mut self, features: &[NoteFeatures], note_index: usize) {
        let note = &features[note_index];
        let midi = note.midi;
        self.last_occurrences[midi as usize] = Some(note_index);
        self.steps[midi as usize % 12] = Some(note.step - 7 * (midi / 12));
        self.letters[note.step.rem_euclid(7) as usize] = Some(midi % 12);
        self.pitches.add_sample(midi, 1.0, 0.98);
        self.pitch_classes.add_sample(midi, 1.0, 0.99);
        self.recent_classes.add_sample(midi, 1.0, 0.85);
        let duration_in_bars = (note.end - note.onset) as f32 / note.bar_length as f32;
        self.stressed_classes.add_sample(midi, (4.0 * duration_in_bars).min(4.0).powi(2), 0.98);
        let (lowest, highest) = self.range.unwrap_or((midi, midi));
        let pitches = lowest.min(midi)..=highest.max(midi);
        let is_recent = |&midi_pitch: &i32| {
            self.count_notes_since(midi_pitch, note_index) <= RANGE_WINDOW_LENGTH
        };
        self.range = pitches.clone().find(is_recent).zip(pitches.rev().find(is_recent));
        let rate = 1.0 / (note_index + 1).min(32) as f32;
        let centre = self.centre.get_or_insert(0.0);
        *centre += rate * (midi as f32 - *centre);
        if note.strength == 0 {
            self.downbeat_midi = Some(midi);
        }
        if let Some(previous_index) = note_index.checked_sub(1) {
            self.mean_interval +=
                rate * ((midi - features[previous_index].midi).abs() as f32 - self.mean_interval);
            let second_previous = &features[previous_index.saturating_sub(1)];
            if note.rest_class > 0
                || features[previous_index].duration_class
                    >= second_previous.duration_class.max(note.duration_class) + 5
            {
                self.last_break_index = Some(previous_index);
            }
        }
    }

    /// Returns the distance in notes from the last occurrence of `midi` to `note_index`, or `usize::MAX` if none.
    #[inline]
    pub fn count_notes_since(&self, midi: i32, note_index: usize) -> usize {
        self.last_occurrences[midi as usize].map_or(usize::MAX, |index| note_index - index)
    }

    /// Returns the diatonic step of `midi`, if its pitch class has occurred.
    pub fn get_step(&self, midi: i32) -> Option<i32> {
        self.steps[midi as usize % 12].map(|step| step + 7 * (midi / 12))
    }

    /// Whether the letter of `step` last occurred with a pitch class other than that of `midi`.
    pub fn has_conflicting_accidental(&self, step: i32, midi: i32) -> bool {
        self.letters[step.rem_euclid(7) as usize].is_some_and(|class| class != midi % 12)
    }

    /// Returns the relative frequency of `midi`, then of its pitch class: long-term, recent and duration-weighted.
    pub fn get_frequencies(&self, midi: i32) -> [f32; 4] {
        [
            self.pitches.get_frequency(midi),
            self.pitch_classes.get_frequency(midi),
            self.recent_classes.get_frequency(midi),
            self.stressed_classes.get_frequency(midi),
        ]
    }

    pub fn get_range(&self) -> Option<(i32, i32)> {
        self.range
    }

    pub fn get_centre(&self) -> Option<f32> {
        self.centre
    }
}

/// Appends one example to `inputs`. It uses the rhythm but not the pitch of the note at `note_index`.
pub fn extract_context_features(
    features: &[NoteFeatures],
    note_index: usize,
    statistics: &RunningStatistics,
    longest_match: Option<LongestMatch>,
    inputs: &mut CategoricalFeatures,
) {
    inputs.begin_example();
    extract_pitch_features(features, note_index, statistics, inputs);
    extract_rhythm_features(features, note_index, statistics, inputs);

    let note = &features[note_index];
    let matched = longest_match.map(|longest_match| &features[longest_match.index]);
    inputs.add_pair(
        (longest_match.map_or(0, |longest_match| compute_log_bucket(longest_match.length)), 9),
        (
            usize::from(
                matched.is_some_and(|matched| matched.get_rhythm_code() == note.get_rhythm_code()),
            ),
            2,
        ),
    );
    inputs.add_signed(matched.map(|matched| matched.midi - features[note_index - 1].midi), 9);
    inputs.add_category(matched.map_or(0, |matched| note.bar_index - matched.bar_index), 18);
    // A rest after the matched note suggests that this note ends a phrase.
    let successor = longest_match.map(|longest_match| &features[longest_match.index + 1]);
    inputs.add_category(successor.map_or(0, |successor| successor.rest_class), 3);
}

fn extract_pitch_features(
    features: &[NoteFeatures],
    note_index: usize,
    statistics: &RunningStatistics,
    inputs: &mut CategoricalFeatures,
) {
    let note = &features[note_index];
    let midi_at_lag = |lag: usize| note_index.checked_sub(lag).map(|index| features[index].midi);
    let interval_at_lag = |lag: usize| Some(midi_at_lag(lag)? - midi_at_lag(lag + 1)?);
    let interval_from_previous = |other: Option<i32>| Some(other? - midi_at_lag(1)?);
    let height = |midi: Option<i32>| Some(midi? - 66 - note.tonic);
    let (lowest, highest) = statistics.range.unzip();

    for lag in 1..=4 {
        let (degree, degree_count) = note.get_tonal_degree(midi_at_lag(lag));
        inputs.add_category(degree, degree_count);
        inputs.add_signed(interval_at_lag(lag), 13);
    }
    inputs.add_signed(height(midi_at_lag(1)), 20);
    inputs.add_category(midi_at_lag(1).map_or(0, |midi| (midi - 30).max(0) as usize / 3), 22);
    for range_limit in [lowest, highest] {
        inputs.add_signed(interval_from_previous(range_limit), 17);
        inputs.add_category(range_limit.map_or(12, |midi| note.get_degree(midi)), 13);
    }
    inputs.add_signed(
        interval_from_previous(statistics.centre.map(|centre| centre.round() as i32)),
        10,
    );
    inputs.add_signed(interval_from_previous(statistics.downbeat_midi), 9);
    inputs.add_category(
        statistics.last_break_index.map_or(12, |index| note.get_degree(features[index].midi)),
        13,
    );
    inputs.add_pair((note.get_degree(note.local_tonic), 12), (note.tonality as usize, 4));
    inputs.add_category(compute_log_bucket((statistics.mean_interval * 3.0) as usize), 11);
}

fn extract_rhythm_features(
    features: &[NoteFeatures],
    note_index: usize,
    statistics: &RunningStatistics,
    inputs: &mut CategoricalFeatures,
) {
    let note = &features[note_index];
    let note_at_lag = |lag: usize| note_index.checked_sub(lag).map(|index| &features[index]);
    let phrase_start = statistics.last_break_index.map_or(0, |index| features[index + 1].onset);

    inputs.add_category(note.duration_class, DURATION_CLASS_COUNT);
    inputs.add_category(note.beat_duration_class, DURATION_CLASS_COUNT);
    for lag in 1..=2 {
        inputs.add_category(
            note_at_lag(lag).map_or(0, |earlier| earlier.beat_duration_class),
            DURATION_CLASS_COUNT,
        );
    }
    inputs.add_signed(
        note_at_lag(1).map(|previous| note.duration_class as i32 - previous.duration_class as i32),
        11,
    );
    inputs.add_pair(
        (note.rest_class, 4),
        (note_at_lag(1).map_or(0, |previous| previous.rest_class), 2),
    );
    inputs.add_pair((note.meter_class, METER_CLASS_COUNT), (note.position_bin, POSITION_BIN_COUNT));
    inputs.add_pair(
        (note.strength, STRENGTH_COUNT),
        (note_at_lag(1).map_or(STRENGTH_COUNT, |previous| previous.strength), STRENGTH_COUNT + 1),
    );
    inputs.add_category(note.bar_index, 34);
    inputs.add_pair((note.bar_index % 4, 4), (note.position_bin / 6, 4));
    inputs.add_category(compute_log_bucket(note_index), 15);
    inputs.add_category((2 * (note.onset - phrase_start).max(0) / note.bar_length) as usize, 18);
}
