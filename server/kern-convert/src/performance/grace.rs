//! Gives grace notes and gruppetti a duration, without moving the beats.

use super::tempo::TempoMap;
use super::ticks::Tick;

const GRACE_MICROSECONDS: i64 = 80_000;

/// One pass through a written note.
pub struct TimedNote {
    /// The track and layer.
    pub voice: (usize, usize),
    pub line: usize,
    pub start: Tick,
    pub end: Tick,
    pub kind: TimingKind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum TimingKind {
    Measured,
    Grace,
    /// `Q`, with its written duration.
    Gruppetto(Tick),
}

/// `notes` are in played order. Each run of grace notes ends at its written onset and shortens the
/// note before it. At the start of the performance it delays the note after it instead.
pub fn schedule_grace_notes(notes: &mut [TimedNote], tempo_map: &TempoMap) {
    let mut sorted_notes: Vec<&mut TimedNote> = notes.iter_mut().collect();
    sorted_notes.sort_by_key(|note| (note.voice, note.start, note.kind == TimingKind::Measured));
    for voice_notes in sorted_notes.chunk_by_mut(|a, b| a.voice == b.voice) {
        let mut previous_chord: &mut [&mut TimedNote] = &mut [];
        let mut previous_start = 0;
        for simultaneous_notes in voice_notes.chunk_by_mut(|a, b| a.start == b.start) {
            let onset = simultaneous_notes[0].start;
            let grace_count =
                simultaneous_notes.partition_point(|note| note.kind != TimingKind::Measured);
            let (grace_notes, chord) = simultaneous_notes.split_at_mut(grace_count);
            if grace_count > 0 && onset == 0 {
                let available = chord.iter().map(|note| note.end).min().unwrap_or(Tick::MAX);
                let end = schedule_run(grace_notes, available, tempo_map);
                chord.iter_mut().for_each(|note| note.start = end.min(note.end - 1));
            } else if grace_count > 0 {
                let duration = schedule_run(grace_notes, onset - previous_start, tempo_map);
                let start = (onset - duration).max(0);
                for note in grace_notes {
                    (note.start, note.end) = (note.start + start, note.end + start);
                }
                for note in previous_chord.iter_mut().filter(|note| note.end <= onset) {
                    note.end = note.end.min(start).max(note.start + 1);
                }
            }
            previous_start = chord.first().map_or(onset, |note| note.start);
            previous_chord = chord;
        }
    }
}

/// Schedules the chords of a run one after another from tick 0, and returns their total duration.
/// The measured note keeps at least an equal share of `available`.
fn schedule_run(run: &mut [&mut TimedNote], available: Tick, tempo_map: &TempoMap) -> Tick {
    let grace_duration = tempo_map.count_ticks(GRACE_MICROSECONDS, run[0].start);
    let chord_count = run.chunk_by(|a, b| a.line == b.line).count() as i64;
    let mut elapsed = 0;
    for chord in run.chunk_by_mut(|a, b| a.line == b.line) {
        let duration = match chord[0].kind {
            TimingKind::Gruppetto(duration) => duration,
            _ => grace_duration,
        };
        let end = elapsed + duration.min(available / (chord_count + 1)).max(1);
        chord.iter_mut().for_each(|note| (note.start, note.end) = (elapsed, end));
        elapsed = end;
    }
    elapsed
}
