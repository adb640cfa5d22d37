//! Tests performances through both of their outputs.

mod dynamics;
mod fuzz;
mod limits;
mod midi_file;
mod midi_reader;
mod parts;
mod timing;

use humdrum::Score;
use kern_convert::{
    Performance, PerformanceError, Playback, build_playback, encode_midi, perform_piece,
};
use test_fixtures::{build_piece, expand_compact};

use self::midi_reader::{MidiFile, read_midi};

fn try_perform_text(text: &str) -> Result<Performance, PerformanceError> {
    let score = Score::parse_text(text);
    perform_piece(&score, score.iter_pieces().next().unwrap())
}

fn play_text(text: &str) -> Playback {
    build_playback(&try_perform_text(text).unwrap())
}

/// Plays one spine, at one second per quarter note.
fn play_tokens(tokens: &str) -> Playback {
    play_text(&build_piece(&format!("*MM60 {tokens}")))
}

fn play_compact(compact: &str) -> Playback {
    play_text(&expand_compact(compact))
}

fn convert_text(text: &str) -> MidiFile {
    read_midi(&encode_midi(&try_perform_text(text).unwrap()))
}

/// `pitch@start+duration` for each note.
fn format_notes(playback: &Playback) -> String {
    let notes = playback.notes.iter().map(|note| {
        let [start, duration] =
            [note.start, note.duration].map(|time| (time * 100.0).round() / 100.0);
        format!("{}@{start}+{duration}", note.pitch)
    });
    Vec::from_iter(notes).join(" ")
}

fn list_pitches(playback: &Playback) -> Vec<u8> {
    playback.notes.iter().map(|note| note.pitch).collect()
}
