//! Which voices of a piece carry its melody.

use std::cmp::Reverse;

use super::Voice;
use crate::slice::{Slice, Texture};

/// A voice carries the melody if it is on top for at least this share of the leading voice's time there.
const MIN_TOP_TIME_PERCENT: i64 = 50;

/// Returns the indices of the voices that carry a melody, the leading one first. `voices` are those of the
/// piece of `texture`. If any voice has lyrics, only such voices count, and the rightmost that sounds is on top.
pub fn find_melodic_voices(voices: &[Voice], texture: &Texture) -> Vec<usize> {
    let [first_voice, _, ..] = voices else { return Vec::from_iter(0..voices.len()) };
    let staff_indices = first_voice.get_piece().list_staff_indices();
    let get_staff_bit = |voice: &Voice| Slice::get_staff_bit(staff_indices[voice.get_track()]);
    let sung_staves =
        voices.iter().filter(|voice| voice.has_lyrics()).map(get_staff_bit).fold(0, |a, b| a | b);
    let mut top_ticks = [0i64; u64::BITS as usize];
    for slice in texture.slices.iter().filter(|slice| slice.range.is_some()) {
        let staves = match sung_staves {
            0 => Slice::get_staff_bit(slice.highest_staff.into()),
            _ => slice.sounding_staves & sung_staves,
        };
        if let Some(staff) = staves.checked_ilog2() {
            top_ticks[staff as usize] += i64::from(slice.duration.0);
        }
    }
    let get_top_ticks = |index: usize| top_ticks[get_staff_bit(&voices[index]).ilog2() as usize];
    let mut indices = Vec::from_iter((0..voices.len()).rev());
    indices.sort_by_key(|&index| Reverse(get_top_ticks(index)));
    let min_ticks = MIN_TOP_TIME_PERCENT * get_top_ticks(indices[0]);
    // An instrumental soloist is printed above the accompaniment, but may sound below it.
    let soloist_index = (sung_staves == 0).then_some(voices.len() - 1);
    indices
        .retain(|&index| 100 * get_top_ticks(index) >= min_ticks || Some(index) == soloist_index);
    indices
}
