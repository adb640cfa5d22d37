//! Splits long voices by content-defined chunking, so that an edit invalidates only nearby windows.

use std::ops::Range;

use content_hash::{ChunkerConfig, impl_content_hash, split_into_chunks};
use humdrum::{MelodyNote, Pitch};

/// A model's window sizes, in notes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct WindowConfig {
    /// The context length before a window's output range.
    pub context_before: usize,
    /// The context length after it.
    pub context_after: usize,
    /// The typical length of the output range. After the first window, the maximum is 1.5 times this.
    pub stride: usize,
}

impl_content_hash!(WindowConfig { context_before, context_after, stride });

/// A range of a voice that is analysed as one unit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Window {
    /// The notes that this window gives results for.
    pub output_range: Range<usize>,
    /// Those notes and their context.
    pub context_range: Range<usize>,
}

impl Window {
    /// Returns `output_range` as a range of the context.
    pub fn get_relative_output_range(&self) -> Range<usize> {
        self.get_output_offset()..self.get_output_offset() + self.output_range.len()
    }

    /// Returns the number of context notes before `output_range`.
    pub fn get_output_offset(&self) -> usize {
        self.output_range.start - self.context_range.start
    }
}

/// Returns windows whose output ranges partition `notes`, in order. Each cut depends only on the notes before it,
/// so later notes change no earlier window. Unless the voice is shorter, the first window has at least
/// `context_before + stride` notes.
pub fn split_into_windows(notes: &[MelodyNote], config: WindowConfig) -> Vec<Window> {
    split_pitches_into_windows(notes.iter().map(|note| note.pitch), config)
}

/// As [`split_into_windows`], for notes of any type.
pub fn split_pitches_into_windows(
    pitches: impl Iterator<Item = Pitch>,
    config: WindowConfig,
) -> Vec<Window> {
    let half_stride = (config.stride / 2).max(1);
    // The bundled models were fitted on these cuts.
    let chunker_config = ChunkerConfig {
        lookbehind: half_stride,
        lookahead: 0,
        allows_ties: true,
        min_first_length: (config.context_before + config.stride).max(half_stride),
        min_length: half_stride,
        search_length: 2 * half_stride,
    };
    let steps: Vec<u8> = pitches.map(|pitch| pitch.step as u8).collect();
    let add_context = |output_range: Range<usize>| Window {
        context_range: output_range.start.saturating_sub(config.context_before)
            ..steps.len().min(output_range.end + config.context_after),
        output_range,
    };
    split_into_chunks(&steps, chunker_config).into_iter().map(add_context).collect()
}

#[cfg(test)]
mod tests {
    use test_fixtures::parse_melody;

    use super::*;

    #[test]
    fn split_into_windows_returns_pinned_ranges() {
        let letters = (0..150).map(|index: usize| char::from(b"cdefgab"[index * index / 11 % 7]));
        let text: String = letters.map(|letter| format!("4{letter}\n")).collect();
        let config = WindowConfig { context_before: 10, context_after: 5, stride: 24 };
        let windows = split_into_windows(&parse_melody(&text), config);
        assert_eq!(
            Vec::from_iter(
                windows.into_iter().map(|window| (window.output_range, window.context_range))
            ),
            [
                (0..45, 0..50),
                (45..65, 35..70),
                (65..97, 55..102),
                (97..122, 87..127),
                (122..142, 112..147),
                (142..150, 132..150)
            ]
        );
    }
}
