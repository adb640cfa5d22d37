//! Sums of frame properties over spans of time.

use std::ops::Range;

use humdrum::SliceFlags;

use super::frames::{Frame, compute_times};

/// The 12 pitch classes, and then the entries named below.
pub type Profile = [f32; PROFILE_LENGTH];

pub const ONSET_RATE: usize = 12;
pub const ATTACK_RATE: usize = 13;
pub const MELODY_RATE: usize = 14;
pub const SOUNDING_COUNT: usize = 15;
pub const LOWEST_PITCH: usize = 16;
pub const HIGHEST_PITCH: usize = 17;
pub const SILENCE: usize = 18;
pub const STACCATO: usize = 19;
pub const SLURS: usize = 20;
pub const PROFILE_LENGTH: usize = 21;

pub struct Spans {
    /// As `compute_times` returns them.
    pub times: Vec<i64>,
    /// For each entry of `times`, the sum of the profiles of the frames before it.
    prefix_sums: Vec<Profile>,
}

impl Spans {
    pub fn new(frames: &[Frame]) -> Spans {
        let mut prefix_sums = vec![[0.0; PROFILE_LENGTH]];
        for frame in frames {
            let (sum, profile) = (prefix_sums[prefix_sums.len() - 1], compute_profile(frame));
            prefix_sums.push(std::array::from_fn(|index| sum[index] + profile[index]));
        }
        Spans { times: compute_times(frames), prefix_sums }
    }

    /// For each frame, the frame that sounds `lag` steps later, or `None` beyond either end.
    pub fn find_lagged_frames(&self, lag: i64) -> Vec<Option<usize>> {
        let (frame_count, mut lagged_index) = (self.times.len() - 1, 0);
        let find_frame = |&time: &i64| {
            while lagged_index < frame_count && self.times[lagged_index + 1] <= time + lag {
                lagged_index += 1;
            }
            (time + lag >= 0 && lagged_index < frame_count).then_some(lagged_index)
        };
        self.times[..frame_count].iter().map(find_frame).collect()
    }

    /// For each frame, the frames in the `steps` before it and in the `steps` from its onset.
    pub fn find_adjacent_ranges(&self, steps: i64) -> Vec<[Range<usize>; 2]> {
        let frame_count = self.times.len() - 1;
        let edges =
            self.find_lagged_frames(-steps).into_iter().zip(self.find_lagged_frames(steps - 1));
        let create_ranges = |(index, (first, last)): (usize, (Option<usize>, Option<usize>))| {
            [first.unwrap_or(0)..index, index..last.map_or(frame_count, |last| last + 1)]
        };
        edges.enumerate().map(create_ranges).collect()
    }

    /// The profile of `frames`, per step. `None` if they take no time.
    pub fn compute_mean_profile(&self, frames: &Range<usize>) -> Option<Profile> {
        let steps = self.times[frames.end] - self.times[frames.start];
        let (start, end) = (&self.prefix_sums[frames.start], &self.prefix_sums[frames.end]);
        let scale = (steps as f32).recip();
        (steps > 0).then(|| std::array::from_fn(|index| (end[index] - start[index]) * scale))
    }
}

/// The entries are integers, so that their sums are exact.
fn compute_profile(frame: &Frame) -> Profile {
    let (lowest, highest) =
        frame.first.range.map_or((0, 0), |(lowest, highest)| (lowest.to_midi(), highest.to_midi()));
    let steps = frame.steps as f32;
    let weigh_flag = |flag| steps * f32::from(frame.flags.intersects(flag));
    let properties: [f32; PROFILE_LENGTH - ONSET_RATE] = [
        frame.onset_count.into(),
        frame.attacked_count.into(),
        frame.melody.map_or(0, |melody| melody.note_count).into(),
        steps * f32::from(frame.first.sounding_count),
        steps * f32::from(lowest),
        steps * f32::from(highest),
        frame.silent_steps as f32,
        weigh_flag(SliceFlags::STACCATO),
        weigh_flag(SliceFlags::SLUR_START | SliceFlags::SLUR_END),
    ];
    std::array::from_fn(|index| match frame.class_steps.get(index) {
        Some(&steps) => steps.into(),
        None => properties[index - ONSET_RATE],
    })
}
