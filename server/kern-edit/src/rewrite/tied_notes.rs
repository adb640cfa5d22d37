//! Splits a note into one or more tied tokens.

use humdrum::Time;

/// The part of a note that one token represents.
pub(super) struct TiedSegment {
    pub onset: Time,
    pub duration: Time,
    pub is_first: bool,
    pub is_last: bool,
}

/// Splits a note at `barlines`, and then into notatable durations.
pub(super) fn split_into_segments(
    onset: Time,
    duration: Time,
    barlines: &[Time],
) -> Vec<TiedSegment> {
    let end = onset + duration;
    let later_barlines = &barlines[barlines.partition_point(|&barline| barline <= onset)..];
    let split_times =
        later_barlines.iter().copied().take_while(|&barline| barline < end).chain([end]);
    let mut segments = Vec::new();
    let mut segment_onset = onset;
    for split_time in split_times {
        for duration in split_duration(split_time - segment_onset) {
            let (is_first, is_last) = (segment_onset == onset, segment_onset + duration == end);
            segments.push(TiedSegment { onset: segment_onset, duration, is_first, is_last });
            segment_onset += duration;
        }
    }
    segments
}

/// Returns notatable durations that sum to `duration`, longest first.
pub(super) fn split_duration(duration: Time) -> Vec<Time> {
    const LONGA_QUARTERS: i64 = 16;
    let (mut remaining, denominator) = duration.to_fraction();
    let is_tuplet = denominator.count_ones() > 1;
    let mut durations = Vec::new();
    while remaining > 0 {
        let undotted = 1 << remaining.min(LONGA_QUARTERS * denominator).ilog2();
        let dotted = undotted + undotted / 2;
        let is_double_dotted = durations.is_empty() && 4 * remaining == 7 * undotted;
        let numerator = match is_tuplet {
            false if is_double_dotted => remaining,
            false if dotted <= remaining => dotted,
            _ => undotted,
        };
        durations.extend(Time::new(numerator, denominator));
        remaining -= numerator;
    }
    durations
}

impl TiedSegment {
    /// Formats the duration, `pitch` and `signifiers`, enclosed in this segment's tie signifiers.
    pub fn format_token(&self, pitch: &str, signifiers: &str) -> String {
        let (tie_prefix, tie_suffix) = match (self.is_first, self.is_last) {
            (true, true) => ("", ""),
            (true, false) => ("[", ""),
            (false, false) => ("", "_"),
            (false, true) => ("", "]"),
        };
        format!("{tie_prefix}{}{pitch}{signifiers}{tie_suffix}", self.duration.to_recip())
    }
}
