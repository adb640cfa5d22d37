//! Preserves repeats: a replacement in a passage is applied to every occurrence of that passage.

use std::ops::Range;

use humdrum::{MelodyNote, Pitch, Voice};
use kern_edit::rewrite::{NoteReplacement, NoteValue};
use melody_search::{SelfMatch, Thresholds, iter_self_matches};
use rustc_hash::FxHashMap;

use super::constraints::get_beat_length;
use super::partition::{Partition, UnionFind};
use crate::analysis::Analysis;
use crate::repetition::VoiceRepeats;

/// Variants also preserve repeats that are too short for a hint, such as a bar that recurs.
const SHORT_REPEAT_THRESHOLDS: Thresholds = Thresholds {
    min_length: 4,
    min_transposed_length: 6,
    min_displaced_length: 8,
    min_duration_percent: 0,
    min_step_count: 1,
    includes_every_bar: true,
    compares_beat_offsets: false,
};

/// Partitions the notes in scope into classes that must change together.
pub(super) struct RepeatClasses<'a> {
    notes: &'a [MelodyNote],
    scope_start: usize,
    /// Links each note of a repeat to its source.
    by_pitch: Partition,
    /// The same, except for a repeat's last note if its duration differs from that of its source.
    by_rhythm: Partition,
}

impl<'a> RepeatClasses<'a> {
    pub fn new(analysis: &Analysis, voice: &'a Voice, scope: Range<usize>) -> RepeatClasses<'a> {
        let hinted_repeats =
            VoiceRepeats::from_voice(analysis, voice).find_overlapping(scope.clone());
        let hinted_matches = hinted_repeats
            .into_iter()
            .filter(|repeat| repeat.source.voice_index == repeat.copy.voice_index)
            .map(|repeat| SelfMatch {
                lag: repeat.copy.notes.start - repeat.source.notes.start,
                notes: repeat.copy.notes,
            });
        let short_matches = iter_self_matches(voice, scope.clone(), SHORT_REPEAT_THRESHOLDS);
        let notes = voice.get_notes();
        let [mut by_pitch, mut by_rhythm] = [(); 2].map(|_| UnionFind::new(scope.clone()));
        for SelfMatch { notes: copy, lag } in hinted_matches.chain(short_matches) {
            // A note is linked to its source only if both are in scope, so that one occurrence can be varied alone.
            for index in copy.start.max(scope.start + lag)..copy.end.min(scope.end) {
                by_pitch.merge_classes(index, index - lag);
                if index + 1 < copy.end {
                    by_rhythm.merge_classes(index, index - lag);
                }
            }
        }
        let by_pitch = by_pitch.into_partition();
        let mut first_indices = FxHashMap::default();
        for index in scope.clone() {
            let key = (by_pitch.get_class(index)[0], notes[index].duration);
            by_rhythm.merge_classes(index, *first_indices.entry(key).or_insert(index));
        }
        RepeatClasses {
            notes,
            scope_start: scope.start,
            by_pitch,
            by_rhythm: by_rhythm.into_partition(),
        }
    }

    /// Returns the earliest note in the class of `note_index`, at any transposition.
    pub fn get_first_occurrence(&self, note_index: usize) -> usize {
        self.by_pitch.get_class(note_index)[0]
    }

    /// Whether `note_index` has at least `MAX_SEARCHED_OCCURRENCES` earlier occurrences, making a search redundant.
    pub fn exceeds_search_limit(&self, note_index: usize) -> bool {
        const MAX_SEARCHED_OCCURRENCES: usize = 8;
        self.by_pitch
            .get_class(note_index.max(self.scope_start))
            .get(MAX_SEARCHED_OCCURRENCES)
            .is_some_and(|&occurrence| occurrence <= note_index)
    }

    /// Copies `replacements` to every occurrence of their notes, in order. Returns `None` if one crosses the
    /// boundary of a repeat, or two copies conflict.
    pub fn propagate_replacements(
        &self,
        replacements: &[NoteReplacement],
    ) -> Option<Vec<NoteReplacement>> {
        let mut copies = Vec::new();
        for replacement in replacements {
            let occurrences = self.find_occurrences(replacement)?;
            for &start in occurrences {
                let first_start =
                    self.find_first_identical(occurrences, start, replacement.notes.len())?;
                let note_values = self.transpose_replacement(replacement, first_start)?;
                copies.push(self.fit_to_occurrence(replacement, note_values, start)?);
            }
        }
        copies.sort_by_key(|copy| copy.notes.start);
        copies.dedup();
        copies
            .array_windows()
            .all(|[current, next]| current.notes.end <= next.notes.start)
            .then_some(copies)
    }

    /// Returns the start of each passage that must change with `replacement`, or `None` if it crosses the
    /// boundary of a repeat.
    fn find_occurrences(&self, replacement: &NoteReplacement) -> Option<&[usize]> {
        let start = replacement.notes.start;
        let keeps_first_pitch = replacement.note_values.first()?.pitch == self.notes[start].pitch;
        let starts =
            if keeps_first_pitch { &self.by_rhythm } else { &self.by_pitch }.get_class(start);
        let is_parallel = |offset: usize| {
            let occurrences = self.by_pitch.get_class(start + offset).iter().copied();
            occurrences.eq(starts.iter().map(|other_start| other_start + offset))
        };
        (1..replacement.notes.len()).all(is_parallel).then_some(starts)
    }

    /// Returns the first of `starts` with the same `length` pitches as `start`. The others copy its spelling,
    /// so that they stay equal. Returns `None` if an earlier one has only some of those pitches.
    fn find_first_identical(&self, starts: &[usize], start: usize, length: usize) -> Option<usize> {
        let mut first_starts = (0..length).map(|offset| {
            let pitch = self.notes[start + offset].pitch;
            starts.iter().copied().find(|other| self.notes[other + offset].pitch == pitch)
        });
        let first_start = first_starts.next()?;
        first_start.filter(|_| first_starts.all(|other| other == first_start))
    }

    /// Returns the copy of `replacement` at `start`, with `note_values` fitted to the duration there, since
    /// the last note of a repeat may be longer or shorter than its source. Returns `None` if the notes at
    /// `start` differ in any other way than that and a transposition.
    fn fit_to_occurrence(
        &self,
        replacement: &NoteReplacement,
        mut note_values: Vec<NoteValue>,
        start: usize,
    ) -> Option<NoteReplacement> {
        let notes = start..start + replacement.notes.len();
        let (from, to) = (&self.notes[replacement.notes.clone()], &self.notes[notes.clone()]);
        let get_transition =
            |[a, b]: &[MelodyNote; 2]| (a.duration, b.pitch.step.wrapping_sub(a.pitch.step));
        // Each new onset must fall at the same offset in the beat as in the other occurrences.
        let get_beat = |note: &MelodyNote| {
            let beat_length = get_beat_length(note.meter);
            (beat_length, note.position.0 % beat_length.0)
        };
        let is_congruent =
            from.array_windows().map(get_transition).eq(to.array_windows().map(get_transition))
                && (note_values.len() == 1 || get_beat(&from[0]) == get_beat(&to[0]));
        let last = note_values.last_mut()?;
        last.duration = last.duration + to.last()?.duration - from.last()?.duration;
        (is_congruent && last.duration.0 > 0).then_some(NoteReplacement { notes, note_values })
    }

    /// Transposes `replacement` diatonically to the occurrence at `start`.
    fn transpose_replacement(
        &self,
        replacement: &NoteReplacement,
        start: usize,
    ) -> Option<Vec<NoteValue>> {
        let (from, to) = (&self.notes[replacement.notes.start], &self.notes[start]);
        let transpose_note = |&NoteValue { duration, pitch }: &NoteValue| {
            let step = pitch.step.checked_add(to.pitch.step - from.pitch.step)?;
            let (diatonic, new_pitch) = (
                self.find_scale_pitch(replacement.notes.start, pitch.step),
                self.find_scale_pitch(start, step),
            );
            (diatonic == pitch).then_some(NoteValue { duration, pitch: new_pitch })
        };
        match from.pitch == to.pitch {
            true => Some(replacement.note_values.clone()),
            false => replacement.note_values.iter().map(transpose_note).collect(),
        }
    }

    /// Returns the pitch on `step` that the melody uses nearest `note_index`, or else that of the key signature.
    fn find_scale_pitch(&self, note_index: usize, step: i8) -> Pitch {
        const SEARCH_RADIUS: usize = 8;
        let window = note_index.saturating_sub(SEARCH_RADIUS)
            ..self.notes.len().min(note_index + SEARCH_RADIUS);
        let same_step_notes =
            window.filter(|&other_index| self.notes[other_index].pitch.step == step);
        match same_step_notes.min_by_key(|other_index| other_index.abs_diff(note_index)) {
            Some(other_index) => self.notes[other_index].pitch,
            None => self.notes[note_index].signature.unwrap_or_default().get_pitch_on(step),
        }
    }
}
