//! Note timing in ticks and in fractions of a bar, which do not depend on the notated note values.

use humdrum::MelodyNote;

/// The resolution of [`TimedNotes::bar_times`].
pub const STEPS_PER_BAR: i64 = 96;

pub struct TimedNotes<'a> {
    pub notes: &'a [MelodyNote],
    /// Whether the first note is the first of its voice.
    pub is_voice_start: bool,
    /// Ticks since the first onset, with the end of the last note as a last entry.
    pub onsets: Vec<i64>,
    /// The length of each note's bar in ticks. `None` where there is neither a meter nor a barline.
    pub bar_lengths: Vec<Option<i64>>,
    /// Like `onsets`, in units of 1 / `STEPS_PER_BAR` bar since the first note's downbeat.
    pub bar_times: Vec<i64>,
    /// The base 2 logarithm of each inter-onset interval (IOI) in ticks.
    pub log_iois: Vec<f32>,
    /// The mean of `log_iois`.
    pub mean_log_ioi: f32,
}

impl<'a> TimedNotes<'a> {
    /// `notes` must not be empty.
    pub fn new(notes: &'a [MelodyNote], is_voice_start: bool) -> TimedNotes<'a> {
        let mut onsets = vec![0];
        for (index, note) in notes.iter().enumerate() {
            let rest_ticks = notes.get(index + 1).map_or(0, |next| next.rest_before.0.max(0));
            onsets.push(onsets[index] + i64::from(note.duration.0.max(1)) + i64::from(rest_ticks));
        }
        let log_iois: Vec<f32> = onsets
            .array_windows()
            .map(|&[onset, next_onset]| compute_log2(next_onset - onset))
            .collect();
        let mean_log_ioi = log_iois.iter().sum::<f32>() / notes.len() as f32;
        let bar_lengths = compute_bar_lengths(notes, &onsets);
        let bar_times = compute_bar_times(notes, &bar_lengths);
        TimedNotes { notes, is_voice_start, onsets, bar_lengths, bar_times, log_iois, mean_log_ioi }
    }

    pub fn len(&self) -> usize {
        self.notes.len()
    }

    /// Returns the inter-onset interval from note `index` to the next, in ticks.
    pub fn get_ioi(&self, index: usize) -> i64 {
        self.onsets[index + 1] - self.onsets[index]
    }

    /// Returns the steps since the downbeat, in `0..STEPS_PER_BAR`.
    pub fn get_bar_position(&self, index: usize) -> Option<i64> {
        self.bar_lengths[index].map(|_| self.bar_times[index].rem_euclid(STEPS_PER_BAR))
    }

    /// Returns the base 2 logarithm of `ticks` divided by the geometric mean IOI.
    pub fn compute_relative_log_duration(&self, ticks: i64) -> f32 {
        compute_log2(ticks) - self.mean_log_ioi
    }
}

fn compute_log2(ticks: i64) -> f32 {
    (ticks.max(1) as f32).log2()
}

/// Without a meter, the length comes from the barlines, and an unclosed final bar takes the previous bar's length.
fn compute_bar_lengths(notes: &[MelodyNote], onsets: &[i64]) -> Vec<Option<i64>> {
    let mut barline_lengths = vec![None; notes.len()];
    let mut bar_start = 0;
    for index in (1..notes.len()).filter(|&index| notes[index].downbeat_count > 0) {
        let get_downbeat_onset =
            |note_index: usize| onsets[note_index] - i64::from(notes[note_index].position.0);
        let length = (get_downbeat_onset(index) - get_downbeat_onset(index - 1))
            / i64::from(notes[index].downbeat_count);
        barline_lengths[bar_start..index].fill(Some(length).filter(|&length| length > 0));
        bar_start = index;
    }
    let last_length = barline_lengths[bar_start.saturating_sub(1)];
    barline_lengths[bar_start..].fill(last_length);
    let meter_lengths = notes
        .iter()
        .map(|note| note.meter.map(|meter| i64::from(meter.get_bar_duration().0.max(1))));
    meter_lengths
        .zip(barline_lengths)
        .map(|(meter_length, barline_length)| meter_length.or(barline_length))
        .collect()
}

fn compute_bar_times(notes: &[MelodyNote], bar_lengths: &[Option<i64>]) -> Vec<i64> {
    let to_steps = |ticks: i32, bar_length: Option<i64>| {
        bar_length.map_or(0, |bar_length| i64::from(ticks) * STEPS_PER_BAR / bar_length)
    };
    let mut times = Vec::with_capacity(notes.len() + 1);
    let mut downbeat = 0;
    for (index, (note, &bar_length)) in notes.iter().zip(bar_lengths).enumerate() {
        if index > 0 {
            downbeat += STEPS_PER_BAR * i64::from(note.downbeat_count);
        }
        times.push(downbeat + to_steps(note.position.0, bar_length).clamp(0, STEPS_PER_BAR - 1));
    }
    let last_index = notes.len() - 1;
    times.push(times[last_index] + to_steps(notes[last_index].duration.0, bar_lengths[last_index]));
    times
}
