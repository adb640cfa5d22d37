//! A performance in seconds, for a client that synthesizes it and highlights the score.

use kern_edit::NoteLocation;
use serde::Serialize;

use crate::performance::{Performance, Tick};

/// Times are seconds from the start of the performance. Both lists of events are sorted by `start`.
#[derive(Debug, Default, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct Playback {
    /// From the top staff down.
    pub parts: Vec<PlaybackPart>,
    /// Ties are merged and tremolos are expanded.
    pub notes: Vec<PlaybackNote>,
    /// One entry for each time that a written note or rest is played.
    pub highlights: Vec<PlaybackHighlight>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct PlaybackPart {
    pub name: String,
    /// The 0-based General MIDI program.
    pub program: u8,
    /// Whether the pitches of its notes are General MIDI percussion keys.
    pub is_percussion: bool,
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct PlaybackNote {
    pub start: f64,
    pub duration: f64,
    /// The MIDI note number.
    pub pitch: u8,
    /// In 1..=127.
    pub velocity: u8,
    /// A 0-based index in `parts`.
    pub part: usize,
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct PlaybackHighlight {
    pub start: f64,
    pub duration: f64,
    #[serde(flatten)]
    pub location: NoteLocation,
}

pub fn build_playback(performance: &Performance) -> Playback {
    // Whole microseconds keep the JSON numbers short.
    let to_seconds = |start: Tick, end: Tick| {
        let [start, end] = [start, end].map(|tick| performance.tempo_map.to_microseconds(tick));
        (start as f64 / 1e6, (end - start) as f64 / 1e6)
    };
    let parts = performance.parts.iter().map(|part| PlaybackPart {
        name: part.name.clone(),
        program: part.program,
        is_percussion: part.is_percussion,
    });
    let notes = performance.notes.iter().map(|note| {
        let (start, duration) = to_seconds(note.start, note.end);
        PlaybackNote {
            start,
            duration,
            pitch: note.pitch,
            velocity: note.velocity,
            part: note.part,
        }
    });
    let highlights = performance.highlights.iter().map(|highlight| {
        let (start, duration) = to_seconds(highlight.start, highlight.end);
        PlaybackHighlight { start, duration, location: highlight.location }
    });
    Playback { parts: parts.collect(), notes: notes.collect(), highlights: highlights.collect() }
}
