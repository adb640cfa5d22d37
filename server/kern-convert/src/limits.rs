//! Size limits of a performance. Each is checked before the expansion that it bounds.

/// Notes, rests, tremolo strokes, bars, syllables and marks, with repeats expanded.
pub const MAX_EVENT_COUNT: usize = 1_000_000;
/// Keeps every MIDI delta time within its 28 bits.
pub const MAX_QUARTER_COUNT: i32 = 250_000;
/// Labels in all unnamed expansion lists of a piece.
pub const MAX_LABEL_COUNT: usize = 10_000;

/// `Display` gives the user-facing message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PerformanceError {
    #[error(
        "With repeats and tremolos expanded, this piece exceeds the limit of {MAX_EVENT_COUNT} notes, rests and marks."
    )]
    TooManyEvents,
    #[error(
        "With repeats expanded, this piece exceeds the limit of {MAX_QUARTER_COUNT} quarter notes in duration."
    )]
    TooLong,
    /// `line` is 0-based.
    #[error("The expansion list on line {} exceeds the limit of {MAX_LABEL_COUNT} labels per piece.", .line + 1)]
    TooManyLabels { line: usize },
}

/// Counts events against [`MAX_EVENT_COUNT`].
#[derive(Default)]
pub(crate) struct EventCounter(usize);

impl EventCounter {
    pub fn add_events(&mut self, count: usize) -> Result<(), PerformanceError> {
        self.0 = self.0.saturating_add(count);
        if self.0 > MAX_EVENT_COUNT { Err(PerformanceError::TooManyEvents) } else { Ok(()) }
    }
}
