//! A semi-Markov conditional random field (semi-CRF) over all segmentations of the notes into phrases.
//!
//! The network outputs two rows of scores per note, for starting and for ending a phrase of each length class.
//! A segment's score is the sum of the entries for its classes.

use super::second_pass_features::PhraseLengthHistogram;
use super::timing::{STEPS_PER_BAR, TimedNotes};
use crate::nn::{Matrix, compute_segment_marginals, get_row, get_row_mut};

/// The maximum number of candidate boundaries that a segment spans.
const MAX_SEGMENT_CANDIDATES: usize = 20;

// Column offset of each group of scores in a note's row.
const DURATION_OFFSET: usize = 0;
const NOTE_COUNT_OFFSET: usize = 36;
const PARTIAL_COUNT_OFFSET: usize = 49;
const TRUNCATION_OFFSET: usize = 63;
pub const LENGTH_SCORE_COUNT: usize = 64;

/// The number of classes that [`PhraseLengthHistogram::compute_frequencies`] is quantized into.
const FREQUENCY_CLASS_COUNT: usize = 8;
/// Frequency classes by duration and by note count, separately for the final phrase and for the others.
pub const FREQUENCY_SCORE_COUNT: usize = 4 * FREQUENCY_CLASS_COUNT;

/// The log potentials that segment scores are summed from, or their gradients.
pub struct Potentials {
    /// For a boundary before each note.
    pub boundary: Vec<f32>,
    pub start_scores: Matrix,
    pub end_scores: Matrix,
    pub frequency_scores: Vec<f32>,
}

impl Potentials {
    pub fn new_zeroed(note_count: usize) -> Potentials {
        let create_length_scores = || Matrix::zeros((note_count, LENGTH_SCORE_COUNT));
        let (boundary, frequency_scores) =
            (vec![0.0; note_count], vec![0.0; FREQUENCY_SCORE_COUNT]);
        Potentials {
            boundary,
            start_scores: create_length_scores(),
            end_scores: create_length_scores(),
            frequency_scores,
        }
    }
}

/// The candidate phrase `start..end`, in note indices.
#[derive(Clone, Copy)]
pub struct Segment {
    pub start: usize,
    pub end: usize,
    pub kind: SegmentKind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum SegmentKind {
    /// Holds the indices of its length scores and frequency scores.
    Complete { duration_class: u8, frequency_indices: [u8; 2] },
    /// The phrase continues past the end of the window.
    TruncatedEnd,
    /// The phrase starts before the window.
    TruncatedStart,
}

pub struct Lattice {
    /// Sorted by `end`.
    pub segments: Vec<Segment>,
    note_count: usize,
}

impl Lattice {
    /// `candidates` are the candidate boundary indices, ascending from 0 to `timed_notes.len()`.
    /// `get_required_start` maps an end index to the start of a segment that is kept whatever its length.
    pub fn new(
        timed_notes: &TimedNotes<'_>,
        histogram: Option<&PhraseLengthHistogram>,
        candidates: &[usize],
        get_required_start: impl Fn(usize) -> Option<usize>,
    ) -> Lattice {
        let mut segments = Vec::with_capacity(candidates.len() * MAX_SEGMENT_CANDIDATES);
        for (candidate_index, &end) in candidates.iter().enumerate().skip(1) {
            let start_candidates = &candidates
                [candidate_index.saturating_sub(MAX_SEGMENT_CANDIDATES)..candidate_index];
            for start in get_required_start(end)
                .filter(|&start| start < start_candidates[0])
                .iter()
                .chain(start_candidates)
                .copied()
            {
                if start == 0 && !timed_notes.is_voice_start {
                    segments.push(Segment { start, end, kind: SegmentKind::TruncatedStart });
                    continue;
                }
                let frequencies = histogram.map_or([0.0; 2], |histogram| {
                    histogram.compute_frequencies(timed_notes, start, end)
                });
                let [duration_frequency_class, count_frequency_class] =
                    frequencies.map(classify_frequency);
                let duration_class = classify_duration(timed_notes, start, end);
                let final_offset =
                    if end == timed_notes.len() { 2 * FREQUENCY_CLASS_COUNT as u8 } else { 0 };
                let frequency_indices = [
                    final_offset + duration_frequency_class,
                    final_offset + FREQUENCY_CLASS_COUNT as u8 + count_frequency_class,
                ];
                segments.push(Segment {
                    start,
                    end,
                    kind: SegmentKind::Complete { duration_class, frequency_indices },
                });
                if end == timed_notes.len() {
                    segments.push(Segment { start, end, kind: SegmentKind::TruncatedEnd });
                }
            }
        }
        Lattice { segments, note_count: timed_notes.len() }
    }

    /// Returns the marginal probability of each segment, and the log partition function.
    pub fn compute_marginals(&self, potentials: &Potentials) -> (Vec<f32>, f32) {
        compute_segment_marginals(
            &self.segments,
            self.note_count,
            |segment| segment.start..segment.end,
            |segment| segment.compute_score(potentials),
        )
    }
}

impl Segment {
    pub fn compute_score(&self, potentials: &Potentials) -> f32 {
        let (start_scores, end_scores) = (
            get_row(&potentials.start_scores, self.start),
            get_row(&potentials.end_scores, self.end - 1),
        );
        let count_class = classify_note_count(self.end - self.start);
        potentials.boundary[self.start]
            + match self.kind {
                SegmentKind::Complete { duration_class, frequency_indices } => {
                    let sum_scores = |index: usize| start_scores[index] + end_scores[index];
                    let get_frequency_score =
                        |index: u8| potentials.frequency_scores[usize::from(index)];
                    sum_scores(duration_class.into())
                        + sum_scores(NOTE_COUNT_OFFSET + count_class)
                        + get_frequency_score(frequency_indices[0])
                        + get_frequency_score(frequency_indices[1])
                }
                SegmentKind::TruncatedEnd => {
                    start_scores[PARTIAL_COUNT_OFFSET + count_class] + end_scores[TRUNCATION_OFFSET]
                }
                SegmentKind::TruncatedStart => end_scores[PARTIAL_COUNT_OFFSET + count_class],
            }
    }

    /// Adds `amount` to each potential that [`Segment::compute_score`] sums.
    pub fn add_gradient(&self, potentials: &mut Potentials, amount: f32) {
        let start_scores = get_row_mut(&mut potentials.start_scores, self.start);
        let end_scores = get_row_mut(&mut potentials.end_scores, self.end - 1);
        let count_class = classify_note_count(self.end - self.start);
        potentials.boundary[self.start] += amount;
        match self.kind {
            SegmentKind::Complete { duration_class, frequency_indices } => {
                for index in [duration_class.into(), NOTE_COUNT_OFFSET + count_class] {
                    start_scores[index] += amount;
                    end_scores[index] += amount;
                }
                frequency_indices
                    .into_iter()
                    .for_each(|index| potentials.frequency_scores[usize::from(index)] += amount);
            }
            SegmentKind::TruncatedEnd => {
                start_scores[PARTIAL_COUNT_OFFSET + count_class] += amount;
                end_scores[TRUNCATION_OFFSET] += amount;
            }
            SegmentKind::TruncatedStart => end_scores[PARTIAL_COUNT_OFFSET + count_class] += amount,
        }
    }
}

fn classify_note_count(note_count: usize) -> usize {
    const CLASSES: [u8; 33] = [
        0, 0, 0, 1, 1, 2, 3, 4, 5, 6, 7, 7, 8, 8, 8, 9, 9, 9, 9, 10, 10, 10, 10, 10, 11, 11, 11,
        11, 11, 11, 11, 11, 12,
    ];
    CLASSES[note_count.min(CLASSES.len() - 1)].into()
}

fn classify_frequency(frequency: f32) -> u8 {
    ((frequency.sqrt() * FREQUENCY_CLASS_COUNT as f32) as u8).min(FREQUENCY_CLASS_COUNT as u8 - 1)
}

/// Encodes the nearest whole number of bars, and whether the duration is less than, equal to or greater than it.
fn classify_duration(timed_notes: &TimedNotes<'_>, start: usize, end: usize) -> u8 {
    const MAX_BAR_COUNT: i64 = 9;
    const UNBARRED_OFFSET: u8 = 3 * MAX_BAR_COUNT as u8 + 2;
    if timed_notes.bar_lengths[start].is_none() || timed_notes.bar_lengths[end - 1].is_none() {
        // A quarter note is 315 · 64 ticks. Common lengths are 1, 3, 9, 5 or 7 quarter notes times a power of two.
        let ticks = timed_notes.onsets[end] - timed_notes.onsets[start];
        let odd_part = ticks >> ticks.trailing_zeros();
        let factor_index =
            [315, 3 * 315, 9 * 315, 5 * 315, 7 * 315].iter().position(|&factor| factor == odd_part);
        return UNBARRED_OFFSET + factor_index.unwrap_or(5) as u8;
    }
    let steps = (timed_notes.bar_times[end] - timed_notes.bar_times[start]).max(1);
    let bar_count = (steps + STEPS_PER_BAR / 2 - 1) / STEPS_PER_BAR;
    let class =
        (3 * bar_count + (steps - bar_count * STEPS_PER_BAR).signum()).min(3 * MAX_BAR_COUNT + 1);
    DURATION_OFFSET as u8 + class as u8
}
