//! A note-off silences its key in the whole channel, so notes of one key must not end each other.

use super::channels::Route;
use crate::performance::Note;

/// Changes only ends. A key sounds until its last note ends: notes that begin together end
/// together, and a later note takes over the remainder of an earlier one.
///
/// Ports are ignored, since many players ignore them.
pub fn resolve_unisons(notes: &mut [Note], routes: &[Route]) {
    let get_key = |note: &Note| (routes[note.part].channel, note.pitch);
    let mut sorted_notes: Vec<&mut Note> = notes.iter_mut().collect();
    sorted_notes.sort_by_key(|note| (get_key(note), note.start));
    for key_notes in sorted_notes.chunk_by_mut(|a, b| get_key(a) == get_key(b)) {
        let mut unisons = key_notes.chunk_by_mut(|a, b| a.start == b.start).peekable();
        let mut latest_end = 0;
        while let Some(unison) = unisons.next() {
            latest_end = unison.iter().map(|note| note.end).fold(latest_end, i64::max);
            let mut end = latest_end;
            if let Some(next_unison) = unisons.peek() {
                // MIDI does not define the order of simultaneous events in different tracks.
                let is_one_track =
                    unison.iter().chain(next_unison.iter()).all(|note| note.part == unison[0].part);
                end = end.min(next_unison[0].start - i64::from(!is_one_track));
            }
            unison.iter_mut().for_each(|note| note.end = end.max(note.start + 1));
        }
    }
}
