//! Checks that a variant preserves a repeat, without using the repeat finder.

use std::ops::Range;

use humdrum::{MelodyNote, Ticks, Time, Voice};

/// Whether the time spans of the notes `source` and `copy` of `original` repeat each other in `variant`: they
/// have the same onsets and the original transposition, and equal pitches or durations are still equal.
/// If the last notes differ in duration, the spans end at their onsets.
pub fn is_repeat_preserved(
    original: &Voice,
    variant: &Voice,
    source: &Range<usize>,
    copy: &Range<usize>,
) -> bool {
    let [source_duration, copy_duration] =
        [source, copy].map(|notes| original.get_notes()[notes.end - 1].duration);
    let includes_last_duration = source_duration == copy_duration;
    let [old_pairs, new_pairs] = [original, variant].map(|voice| {
        let [a, b] = [source, copy]
            .map(|notes| list_notes_during(voice, original, notes, includes_last_duration));
        let has_same_onsets = a.iter().map(|(onset, _)| onset).eq(b.iter().map(|(onset, _)| onset));
        has_same_onsets
            .then(|| a.into_iter().zip(b).map(|((_, a), (_, b))| (a, b)).collect::<Vec<_>>())
    });
    let old_pairs = old_pairs.expect("`source` and `copy` have the same onsets in `original`");
    let Some(new_pairs) = new_pairs else { return false };
    let steps = old_pairs[0].1.pitch.step - old_pairs[0].0.pitch.step;
    let is_kept = |is_equal: fn(&(MelodyNote, MelodyNote)) -> bool| {
        !old_pairs.iter().all(is_equal) || new_pairs.iter().all(is_equal)
    };
    new_pairs.iter().all(|(a, b)| b.pitch.step - a.pitch.step == steps)
        && is_kept(|(a, b)| a.pitch == b.pitch)
        && is_kept(|(a, b)| a.duration == b.duration)
}

/// Returns the notes of `voice` that start during `notes` of `original`, with onsets relative to that span.
fn list_notes_during(
    voice: &Voice,
    original: &Voice,
    notes: &Range<usize>,
    includes_last_duration: bool,
) -> Vec<(Time, MelodyNote)> {
    let (start, last_index) = (original.get_onset(notes.start), notes.end - 1);
    let last_duration =
        if includes_last_duration { original.get_notes()[last_index].duration } else { Ticks(1) };
    let end = original.get_onset(last_index) + last_duration.to_time();
    let timed_notes =
        voice.get_notes().iter().enumerate().map(|(index, &note)| (voice.get_onset(index), note));
    timed_notes
        .filter(|(onset, _)| (start..end).contains(onset))
        .map(|(onset, note)| (onset - start, note))
        .collect()
}
