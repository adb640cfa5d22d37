//! Labels for the repeats of one voice.

use std::ops::Range;

use humdrum::{Score, Voice};
use melody_search::{NoteRange, Repeat};

use super::labels::{self, BarRangeLabel};

/// `repeats bars 1–4`, or `Alto, bars 1–2, a third higher`. `voices` are those of the piece.
pub fn format_label(score: &Score, voices: &[Voice], repeat: &Repeat) -> String {
    let source_location = format_location(score, voices, repeat.copy.voice_index, &repeat.source);
    match repeat.steps {
        _ if repeat.is_exact => format!("repeats {source_location}"),
        0 => format!("{source_location}, with other accidentals"),
        steps => format!("{source_location}, {}", labels::format_transposition(steps)),
    }
}

pub fn format_figure_label(score: &Score, voice: &Voice, notes: &Range<usize>) -> String {
    format!("repeated figure, {}", BarRangeLabel::from_notes(score, voice, notes))
}

/// The bars of `range`, after the name of its voice unless that is `own_voice_index`.
pub fn format_location(
    score: &Score,
    voices: &[Voice],
    own_voice_index: usize,
    range: &NoteRange,
) -> String {
    let voice = &voices[range.voice_index];
    let bar_range = BarRangeLabel::from_notes(score, voice, &range.notes);
    match range.voice_index == own_voice_index {
        true => bar_range.to_string(),
        false => format!("{}, {bar_range}", labels::format_voice_name(voice)),
    }
}
