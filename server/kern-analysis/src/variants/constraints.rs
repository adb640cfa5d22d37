//! Hard constraints: a variant preserves bars, rests, phrase boundaries and the final note, and uses the
//! voice's rhythm patterns.

use std::ops::Range;

use humdrum::{MelodyNote, MelodyNoteFlags, Meter, Score, Ticks, Time, Voice};
use kern_edit::rewrite::{NoteEditability, NoteReplacement, NoteValue, compute_editability};
use rustc_hash::FxHashSet;

pub(super) struct Constraints<'a> {
    pub notes: &'a [MelodyNote],
    /// The notes that may change.
    pub scope: Range<usize>,
    /// The onset of each note and the end of the last, in ticks, excluding rests.
    onsets: Vec<i64>,
    editability: Vec<NoteEditability>,
    /// For each note in `scope`, whether the variant must have an onset at the same time.
    anchors: Vec<bool>,
    allowed_rhythms: FxHashSet<RhythmPattern>,
}

/// A duration at an `offset` in the bar, or in the beat if it ends within that beat.
#[derive(PartialEq, Eq, Hash)]
struct RhythmPattern {
    meter: Option<Meter>,
    offset: i32,
    duration: Ticks,
}

/// A time in ticks, with the index of the original note that sounds at that time.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct TimePosition {
    pub time: i64,
    pub note_index: usize,
}

const READ_ONLY: NoteEditability =
    NoteEditability { can_change_pitch: false, can_change_rhythm: false, syllable_count: 0 };

impl<'a> Constraints<'a> {
    pub fn new(score: &Score, voice: &'a Voice, scope: Range<usize>) -> Constraints<'a> {
        let notes = voice.get_notes();
        let mut onsets = vec![0];
        for note in notes {
            onsets.push(onsets[onsets.len() - 1] + i64::from(note.duration.0));
        }
        let mut editability = compute_editability(score, voice, scope.clone());
        for (index, note_editability) in scope.clone().zip(&mut editability) {
            if index + 1 == notes.len() || notes[index].flags.contains(MelodyNoteFlags::FERMATA) {
                *note_editability = READ_ONLY;
            }
        }
        for index in iter_overlapping_notes(voice, scope.clone()) {
            editability[index - scope.start] = READ_ONLY;
        }
        let is_anchor = |index: usize| {
            let note = &notes[index];
            note.rest_before > Ticks::ZERO
                || note.position == Ticks::ZERO
                || note.flags.contains(MelodyNoteFlags::SECTION_START)
                || voice.get_marked_starts().binary_search(&index).is_ok()
                || index > 0 && voice.get_marked_ends().binary_search(&(index - 1)).is_ok()
        };
        let anchors = scope.clone().map(is_anchor).collect();
        let allowed_rhythms = notes
            .iter()
            .map(|note| RhythmPattern::new(note.meter, note.position, note.duration))
            .collect();
        Constraints { notes, scope, onsets, editability, anchors, allowed_rhythms }
    }

    pub fn get_note_start(&self, note_index: usize) -> TimePosition {
        TimePosition { time: self.onsets[note_index], note_index }
    }

    /// Whether `note_value` at `position` has the onset and duration of the original note.
    pub fn has_original_rhythm(&self, position: TimePosition, note_value: NoteValue) -> bool {
        position == self.get_note_start(position.note_index)
            && note_value.duration == self.notes[position.note_index].duration
    }

    /// Returns the end of `note_value` placed at `position`, or `None` if it violates a constraint or ends
    /// after the onset of note `end_index`.
    pub fn advance_position(
        &self,
        position: TimePosition,
        note_value: NoteValue,
        end_index: usize,
    ) -> Option<TimePosition> {
        let time = position.time + i64::from(note_value.duration.0);
        if time > self.onsets[end_index] {
            return None;
        }
        let original_note = &self.notes[position.note_index];
        if self.has_original_rhythm(position, note_value) {
            let is_allowed = note_value.pitch == original_note.pitch
                || self.get_editability(position.note_index).can_change_pitch;
            return is_allowed.then(|| self.get_note_start(position.note_index + 1));
        }
        let mut covered_notes = (position.note_index..end_index)
            .take_while(|&note_index| self.onsets[note_index] < time);
        let last_index = covered_notes.try_fold(position.note_index, |_, note_index| {
            let is_replaceable = self.get_editability(note_index).can_change_rhythm
                && (note_index == position.note_index
                    || !self.anchors[note_index - self.scope.start]);
            is_replaceable.then_some(note_index)
        })?;
        let rhythm = RhythmPattern::new(
            original_note.meter,
            self.get_bar_offset(position),
            note_value.duration,
        );
        let is_one_beat =
            rhythm.offset == 0 && note_value.duration == get_beat_length(original_note.meter);
        let note_index = last_index + usize::from(time == self.onsets[last_index + 1]);
        (is_one_beat || self.allowed_rhythms.contains(&rhythm))
            .then_some(TimePosition { time, note_index })
    }

    /// Returns the time from the downbeat before the original note to `position`.
    pub fn get_bar_offset(&self, position: TimePosition) -> Ticks {
        self.notes[position.note_index].position
            + Ticks((position.time - self.onsets[position.note_index]) as i32)
    }

    /// Whether `replacement` has at least one note for each syllable.
    pub fn fits_syllables(&self, replacement: &NoteReplacement) -> bool {
        let syllables = replacement
            .notes
            .clone()
            .map(|note_index| self.get_editability(note_index).syllable_count);
        syllables.sum::<usize>() <= replacement.note_values.len()
    }

    fn get_editability(&self, note_index: usize) -> NoteEditability {
        let index = note_index.checked_sub(self.scope.start);
        index.and_then(|index| self.editability.get(index)).copied().unwrap_or(READ_ONLY)
    }
}

impl RhythmPattern {
    fn new(meter: Option<Meter>, position: Ticks, duration: Ticks) -> RhythmPattern {
        let beat_offset = position.0 % get_beat_length(meter).0;
        let offset = match meter {
            Some(meter) if beat_offset + duration.0 > get_beat_length(Some(meter)).0 => {
                position.0 % meter.get_bar_duration().0
            }
            _ => beat_offset,
        };
        RhythmPattern { meter, offset, duration }
    }
}

/// Iterates over the notes in `scope` that sound together with another melody note, in a split spine. A new
/// pitch could put the later note below the sustained one, which would remove it from the melody.
fn iter_overlapping_notes(voice: &Voice, scope: Range<usize>) -> impl Iterator<Item = usize> {
    /// How many notes before `scope` may be sustained into it.
    const CONTEXT_LENGTH: usize = 32;
    let mut latest_end = Time::ZERO;
    (scope.start.saturating_sub(CONTEXT_LENGTH)..scope.end).filter(move |&index| {
        let onset = voice.get_onset(index);
        let durations = voice.iter_tokens(index).filter_map(|(token, _)| token.get_duration());
        let end = durations.fold(onset, |end, duration| end + duration);
        let overlaps_previous = onset < latest_end;
        let overlaps_next = index + 1 < voice.get_notes().len() && voice.get_onset(index + 1) < end;
        latest_end = latest_end.max(end);
        index >= scope.start && (overlaps_previous || overlaps_next)
    })
}

pub(super) fn get_beat_length(meter: Option<Meter>) -> Ticks {
    meter.map_or(Ticks::QUARTER, Meter::get_beat_duration)
}
