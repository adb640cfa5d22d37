//! The conditions under which a match counts as a repeat.

/// Lengths are in notes. "Aligned" means at the same position in the bar.
#[derive(Clone, Copy, Debug)]
pub struct Thresholds {
    /// For an aligned match on the same staff steps. At least 3.
    pub min_length: usize,
    /// For an aligned match on other staff steps.
    pub min_transposed_length: usize,
    /// For a match that is not aligned.
    pub min_displaced_length: usize,
    /// As a percentage of a bar.
    pub min_duration_percent: i64,
    /// The number of distinct staff steps.
    pub min_step_count: u32,
    /// Whether a whole bar on the same staff steps counts regardless of the other thresholds.
    pub includes_every_bar: bool,
    /// Whether matching notes must have the same offset in the beat, which a change of meter can shift.
    pub compares_beat_offsets: bool,
}

impl Thresholds {
    /// The thresholds of [`Repeats`](crate::Repeats). Shorter matches occur by chance.
    pub const PERCEPTIBLE: Thresholds = Thresholds {
        min_length: 6,
        min_transposed_length: 7,
        min_displaced_length: 10,
        min_duration_percent: 75,
        min_step_count: 3,
        includes_every_bar: false,
        compares_beat_offsets: true,
    };
}
