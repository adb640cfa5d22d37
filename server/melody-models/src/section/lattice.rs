//! The candidate sections of a window, which a semi-CRF weighs by their boundaries and their length in bars.

use super::frames::{Frame, STEPS_PER_BAR, compute_times};
use super::network::{LENGTH_CLASS_COUNT, LENGTH_COLUMNS, OFFSET_COLUMN, START_COLUMN};
use crate::nn::{Matrix, compute_segment_marginals};

/// Frames with a lower logit are pruned.
const MIN_CANDIDATE_LOGIT: f32 = -5.5;
/// The maximum number of candidate boundaries that a segment spans.
const MAX_SEGMENT_CANDIDATES: usize = 32;

/// The candidate section `start..end`, in frame indices.
pub struct Segment {
    pub start: usize,
    pub end: usize,
    length_class: usize,
}

/// Returns each candidate section with its marginal probability. In training, `labels` tells which frames
/// start a section, and their segments are never pruned.
pub fn compute_segment_probabilities(
    frames: &[Frame],
    scores: &Matrix,
    labels: Option<&[bool]>,
) -> Vec<(Segment, f32)> {
    let (frame_count, times) = (frames.len(), compute_times(frames));
    let is_candidate = |&index: &usize| {
        index % frame_count == 0
            || scores[(index, START_COLUMN)] > MIN_CANDIDATE_LOGIT
            || labels.is_some_and(|labels| labels[index])
    };
    let candidates = Vec::from_iter((0..=frame_count).filter(is_candidate));
    let last_frame = &frames[frame_count - 1];
    let is_truncated = |start: usize, end: usize| {
        start == 0 && frames[0].steps_from_start > 0
            || end == frame_count && last_frame.steps_to_end > last_frame.steps
    };
    let (mut segments, mut labeled_start) = (Vec::new(), 0);
    for (index, &end) in candidates.iter().enumerate().skip(1) {
        let starts = &candidates[index.saturating_sub(MAX_SEGMENT_CANDIDATES)..index];
        let distant_start = labels.map(|_| labeled_start).filter(|&start| start < starts[0]);
        segments.extend(distant_start.iter().chain(starts).map(|&start| {
            let length_class = classify_length(times[end] - times[start], is_truncated(start, end));
            Segment { start, end, length_class }
        }));
        if labels.is_some_and(|labels| labels.get(end) == Some(&true)) {
            labeled_start = end;
        }
    }
    let (marginals, _) = compute_segment_marginals(
        &segments,
        frame_count,
        |segment| segment.start..segment.end,
        |segment| segment.iter_score_indices().map(|index| scores[index]).sum(),
    );
    segments.into_iter().zip(marginals).collect()
}

impl Segment {
    /// The row and column of each score that the segment's score sums.
    #[inline]
    pub fn iter_score_indices(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        let Segment { start, end, length_class } = *self;
        let indices = [
            (start, LENGTH_COLUMNS[0] + length_class),
            (end - 1, LENGTH_COLUMNS[1] + length_class),
            (start, START_COLUMN),
            (start, OFFSET_COLUMN),
        ];
        indices.into_iter().take(if start == 0 { 2 } else { 4 })
    }
}

/// Up to 12 bars, encodes the nearest whole number and the side on which the length lies. Other lengths are
/// counted in pairs of bars.
fn classify_length(steps: i64, is_truncated: bool) -> usize {
    const BAR: i64 = STEPS_PER_BAR as i64;
    const MAX_EXACT_BAR_COUNT: i64 = 12;
    const LONG_OFFSET: i64 = 3 * MAX_EXACT_BAR_COUNT + 3;
    const TRUNCATED_OFFSET: i64 = 50;
    let bar_count = (steps + BAR / 2 - 1) / BAR;
    let class = match bar_count {
        _ if is_truncated => TRUNCATED_OFFSET + bar_count / 2,
        ..=MAX_EXACT_BAR_COUNT => 3 * bar_count + (steps - BAR * bar_count).signum(),
        _ => (LONG_OFFSET + (bar_count - MAX_EXACT_BAR_COUNT) / 2).min(TRUNCATED_OFFSET - 1),
    };
    (class as usize).min(LENGTH_CLASS_COUNT - 1)
}
