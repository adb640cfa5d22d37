//! Maps marks from written time to played time.

use std::ops::Range;

use humdrum::{Piece, Record, Segment, Time};

use super::ticks::{Tick, round_to_tick};
use crate::limits::{EventCounter, MAX_QUARTER_COUNT, PerformanceError};

/// A value at a line of the score. Lists of marks are sorted by `line`.
#[derive(Clone, Copy)]
pub struct Mark<T> {
    pub line: usize,
    pub onset: Time,
    pub value: T,
}

pub struct PlayedOrder {
    pub segments: Vec<Segment>,
    /// The played onset of each segment.
    onsets: Vec<Time>,
    /// For each segment, whether it is reached by skipping lines that were already played, as a
    /// second ending or a coda is.
    follows_skip: Vec<bool>,
    pub end: Tick,
}

/// What a mark inside skipped lines, such as a first ending, does to the music after the skip.
#[derive(Clone, Copy, PartialEq)]
pub enum SkippedMarks {
    Apply,
    Ignore,
}

impl<T> Mark<T> {
    pub fn new(record: Record, value: T) -> Mark<T> {
        Mark { line: record.get_line(), onset: record.get_onset(), value }
    }
}

impl PlayedOrder {
    pub fn from_piece(piece: Piece) -> Result<PlayedOrder, PerformanceError> {
        let segments = piece.compute_played_order();
        let (mut onsets, mut follows_skip) = (Vec::new(), Vec::new());
        let (mut elapsed, mut previous_end_line, mut max_end_line) = (Time::ZERO, 0, 0);
        for Segment { lines, times } in &segments {
            onsets.push(elapsed);
            follows_skip.push(previous_end_line < lines.start && lines.start <= max_end_line);
            elapsed += times.end - times.start;
            if elapsed.max(times.end) > Time::from_quarters(MAX_QUARTER_COUNT) {
                return Err(PerformanceError::TooLong);
            }
            (previous_end_line, max_end_line) = (lines.end, max_end_line.max(lines.end));
        }
        Ok(PlayedOrder { segments, onsets, follows_skip, end: round_to_tick(elapsed) })
    }

    /// The played time of the written time `onset`, which is clamped to the segment.
    pub fn to_played_time(&self, segment_index: usize, onset: Time) -> Time {
        let times = &self.segments[segment_index].times;
        self.onsets[segment_index] + (onset.min(times.end).max(times.start) - times.start)
    }

    /// The segments before and after each skip over lines that were already played.
    pub fn iter_skips(&self) -> impl Iterator<Item = &[Segment; 2]> {
        let pairs = self.segments.array_windows().zip(self.follows_skip.iter().skip(1));
        pairs.filter_map(|(pair, &follows_skip)| follows_skip.then_some(pair))
    }

    /// Each mark at each time that it is played.
    pub fn expand_events<T: Copy>(
        &self,
        marks: &[Mark<T>],
        counter: &mut EventCounter,
    ) -> Result<Vec<(Time, T)>, PerformanceError> {
        let mut events = Vec::new();
        for (index, segment) in self.segments.iter().enumerate() {
            let segment_marks = &marks[find_mark_range(marks, &segment.lines)];
            counter.add_events(segment_marks.len())?;
            let to_event = |mark: &Mark<T>| (self.to_played_time(index, mark.onset), mark.value);
            events.extend(segment_marks.iter().map(to_event));
        }
        Ok(events)
    }

    /// The changes of a value that holds until its next mark, at strictly increasing ticks from 0.
    /// A jump restores the value that is written before its target.
    pub fn expand_changes<T: Copy + PartialEq>(
        &self,
        marks: &[Mark<T>],
        default_value: T,
        skipped_marks: SkippedMarks,
        counter: &mut EventCounter,
    ) -> Result<Vec<(Tick, T)>, PerformanceError> {
        let mut changes = vec![(0, default_value)];
        for (index, segment) in self.segments.iter().enumerate() {
            let range = find_mark_range(marks, &segment.lines);
            counter.add_events(range.len())?;
            let mut push_change = |onset: Time, value: T| {
                let tick = round_to_tick(self.to_played_time(index, onset));
                if tick == 0 || tick < self.end {
                    changes.pop_if(|last| last.0 >= tick);
                    if changes.last().is_none_or(|last| last.1 != value) {
                        changes.push((tick, value));
                    }
                }
            };
            let previous_mark = marks[..range.start].last();
            let is_skipped = self.follows_skip[index]
                && previous_mark.is_none_or(|mark| mark.onset < segment.times.start);
            if !is_skipped || skipped_marks == SkippedMarks::Apply {
                let value = previous_mark.map_or(default_value, |mark| mark.value);
                push_change(segment.times.start, value);
            }
            marks[range].iter().for_each(|mark| push_change(mark.onset, mark.value));
        }
        Ok(changes)
    }
}

fn find_mark_range<T>(marks: &[Mark<T>], lines: &Range<usize>) -> Range<usize> {
    let count_marks_before = |line| marks.partition_point(|mark| mark.line < line);
    count_marks_before(lines.start)..count_marks_before(lines.end)
}
