//! A fast heuristic cost, in bits, of a new note relative to the note that it replaces.
//!
//! It guides the search. The surprisal model ranks the results.

use humdrum::{Key, MelodyNote, Pitch, Ticks, Voice};
use kern_edit::rewrite::{NoteReplacement, NoteValue};
use melody_models::{Bits, split_into_windows};
use rustc_hash::FxHashMap;

use super::constraints::{Constraints, TimePosition, get_beat_length};
use super::repeat_classes::RepeatClasses;
use super::voice_leading::Accompaniment;
use crate::analysis::Analysis;

/// Cost of each note with a changed rhythm.
const RHYTHM_CHANGE_COST: f32 = 0.4;
/// Cost of a repeated pitch that the original lacks, which has low surprisal but is monotonous.
const REPEATED_PITCH_COST: f32 = 1.2;
/// Cost of changing the last note of a phrase.
const CADENCE_CHANGE_COST: f32 = 3.5;
/// Cost of changing the first note of the tune to a pitch outside the tonic triad.
const NON_TRIAD_OPENING_COST: f32 = 4.0;
/// Cost of a leap from the leading note that does not occur in the original.
const UNRESOLVED_LEADING_NOTE_COST: f32 = 2.5;
/// Cost of a seventh, a leap larger than an octave, or an augmented or diminished interval.
const DISSONANT_LEAP_COST: f32 = 6.0;
/// Weight of negative costs, in 0..1. Below 1, so that the search keeps high-surprisal notes.
const NEGATIVE_COST_WEIGHT: f32 = 0.2;

pub(super) struct CostModel<'a> {
    pub constraints: Constraints<'a>,
    pub repeat_classes: RepeatClasses<'a>,
    voice: &'a Voice,
    accompaniment: Accompaniment,
    /// For each note in scope, the model's surprisal of each MIDI pitch at that index.
    surprisals: Vec<[f32; 128]>,
    /// How often each pair of MIDI pitches occurs consecutively in the voice.
    transition_counts: FxHashMap<(u8, u8), f32>,
}

impl<'a> CostModel<'a> {
    pub fn new(
        analysis: &Analysis,
        voice: &'a Voice,
        constraints: Constraints<'a>,
    ) -> CostModel<'a> {
        let (notes, scope) = (voice.get_notes(), constraints.scope.clone());
        let model = analysis.get_models().get_search_model();
        let mut surprisals = Vec::with_capacity(scope.len());
        for window in split_into_windows(notes, model.get_window_config()) {
            let output_range =
                window.output_range.start.max(scope.start)..window.output_range.end.min(scope.end);
            if !output_range.is_empty() {
                let (context_notes, output_start) = (
                    &notes[window.context_range.start..output_range.end],
                    output_range.start - window.context_range.start,
                );
                model.visit_distributions(context_notes, output_start, &mut |_, distribution| {
                    surprisals.push(
                        distribution
                            .map(|probability| Bits::from_probability(probability).0.min(16.0)),
                    );
                });
            }
        }
        let mut transition_counts = FxHashMap::default();
        for [from, to] in notes.array_windows() {
            *transition_counts.entry((from.pitch.to_midi(), to.pitch.to_midi())).or_default() +=
                1.0;
        }
        let accompaniment = Accompaniment::new(analysis.get_score(), voice, scope.clone());
        CostModel {
            repeat_classes: RepeatClasses::new(analysis, voice, scope),
            constraints,
            voice,
            accompaniment,
            surprisals,
            transition_counts,
        }
    }

    /// Returns the end and cost of `note_value` at `position`, or `None` if it violates a constraint.
    pub fn compute_step_cost(
        &self,
        position: TimePosition,
        previous_pitch: Option<Pitch>,
        note_value: NoteValue,
        end_index: usize,
    ) -> Option<(TimePosition, f32)> {
        let end = self.constraints.advance_position(position, note_value, end_index)?;
        let original_note = &self.constraints.notes[position.note_index];
        let has_original_rhythm = self.constraints.has_original_rhythm(position, note_value);
        let mut cost = self.compute_approach_cost(position, previous_pitch, note_value.pitch);
        if has_original_rhythm && note_value.pitch == original_note.pitch {
            return Some((end, cost));
        }
        // A repeat is predictable only while its source is unchanged, so use the source's distribution.
        let source_index = Some(self.repeat_classes.get_first_occurrence(position.note_index))
            .filter(|&index| self.constraints.notes[index].pitch == original_note.pitch);
        let surprisals = &self.surprisals
            [source_index.unwrap_or(position.note_index) - self.constraints.scope.start];
        let get_surprisal = |pitch: Pitch| surprisals[usize::from(pitch.to_midi())];
        cost += 0.6
            * scale_negative_cost(
                get_surprisal(note_value.pitch) - get_surprisal(original_note.pitch),
            );
        cost += RHYTHM_CHANGE_COST * f32::from(!has_original_rhythm);
        let is_in_tonic_triad =
            |key: Key| matches!((note_value.pitch.step - key.tonic.step).rem_euclid(7), 0 | 2 | 4);
        if previous_pitch.is_none()
            && note_value.pitch != original_note.pitch
            && !original_note.key.is_none_or(is_in_tonic_triad)
        {
            cost += NON_TRIAD_OPENING_COST;
        }
        let is_phrase_end = end == self.constraints.get_note_start(end.note_index)
            && self.is_phrase_end(end.note_index - 1);
        if is_phrase_end
            && note_value != NoteValue::from_note(&self.constraints.notes[end.note_index - 1])
        {
            cost += CADENCE_CHANGE_COST;
        }
        let (onset, bar_offset) =
            (self.get_onset(position), self.constraints.get_bar_offset(position));
        let is_on_beat = bar_offset.0 % get_beat_length(original_note.meter).0 == 0;
        let time_range = onset..onset + note_value.duration.to_time();
        // A sustained pitch may be dissonant with the next chord.
        let replaced_notes = self.constraints.notes
            [position.note_index..end.note_index.max(position.note_index + 1)]
            .iter();
        let replaced_pitch =
            replaced_notes.map(|note| note.pitch).find(|&pitch| pitch != note_value.pitch);
        cost += self.accompaniment.compute_harmony_cost(
            time_range,
            note_value.pitch,
            replaced_pitch.unwrap_or(original_note.pitch),
            is_on_beat,
        )?;
        Some((end, cost))
    }

    /// Returns the cost of the interval from `previous_pitch` to the original note at `note_index`.
    pub fn compute_exit_cost(&self, previous_pitch: Option<Pitch>, note_index: usize) -> f32 {
        let next = self.constraints.notes.get(note_index);
        next.map_or(0.0, |next| {
            self.compute_approach_cost(
                self.constraints.get_note_start(note_index),
                previous_pitch,
                next.pitch,
            )
        })
    }

    /// Returns the total cost of sorted `replacements`, or `None` if one violates a constraint.
    pub fn compute_total_cost(&self, replacements: &[NoteReplacement]) -> Option<f32> {
        let mut total = 0.0;
        for run in replacements.chunk_by(|a, b| a.notes.end == b.notes.start) {
            let mut previous_pitch = self.get_previous_pitch(run[0].notes.start);
            for replacement in run {
                let mut position = self.constraints.get_note_start(replacement.notes.start);
                for &note_value in &replacement.note_values {
                    let (end, cost) = self.compute_step_cost(
                        position,
                        previous_pitch,
                        note_value,
                        replacement.notes.end,
                    )?;
                    (position, previous_pitch, total) = (end, Some(note_value.pitch), total + cost);
                }
            }
            total += self.compute_exit_cost(previous_pitch, run[run.len() - 1].notes.end);
        }
        replacements
            .iter()
            .all(|replacement| self.constraints.fits_syllables(replacement))
            .then_some(total)
    }

    pub fn get_previous_pitch(&self, note_index: usize) -> Option<Pitch> {
        note_index.checked_sub(1).map(|previous_index| self.constraints.notes[previous_index].pitch)
    }

    /// Returns the cost of the interval that arrives at `position`, relative to the original interval there.
    pub fn compute_approach_cost(
        &self,
        position: TimePosition,
        from: Option<Pitch>,
        to: Pitch,
    ) -> f32 {
        let note: &MelodyNote = &self.constraints.notes[position.note_index];
        let is_attack = position == self.constraints.get_note_start(position.note_index);
        let original_from =
            if is_attack { self.get_previous_pitch(position.note_index) } else { Some(note.pitch) };
        let (Some(from), Some(original_from)) = (from, original_from) else { return 0.0 };
        if is_attack && (from, to) == (original_from, note.pitch) {
            return 0.0;
        }
        let adds_repeated_pitch = from == to && (!is_attack || original_from != note.pitch);
        let interval_cost = scale_negative_cost(
            self.compute_interval_cost(from, to, note.key)
                - self.compute_interval_cost(original_from, note.pitch, note.key),
        );
        let is_phrase_start = is_attack && self.is_phrase_end(position.note_index - 1);
        (interval_cost + REPEATED_PITCH_COST * f32::from(adds_repeated_pitch))
            * if is_phrase_start { 0.5 } else { 1.0 }
            + self.accompaniment.compute_parallel_cost(self.get_onset(position), from, to)
    }

    fn compute_interval_cost(&self, from: Pitch, to: Pitch, key: Option<Key>) -> f32 {
        let get_count =
            |a: Pitch, b: Pitch| self.transition_counts.get(&(a.to_midi(), b.to_midi())).copied();
        let weighted_count =
            get_count(from, to).unwrap_or(0.0) + 0.3 * get_count(to, from).unwrap_or(0.0);
        let size_cost = match from.compute_interval_to(to).steps.abs() {
            0 | 1 => 0.0,
            2 => 1.0,
            3 => 2.2,
            4 => 3.2,
            _ => 4.5,
        };
        let is_leading_note =
            key.is_some_and(|key| from.get_fifths() == key.tonic.get_fifths() + 5);
        let penalty = DISSONANT_LEAP_COST * f32::from(is_dissonant_leap(from, to))
            + UNRESOLVED_LEADING_NOTE_COST * f32::from(is_leading_note && size_cost > 1.0);
        size_cost
            + 1.5 / (1.0 + 2.0 * weighted_count)
            + if get_count(from, to).is_none() { penalty } else { 0.0 }
    }

    fn is_phrase_end(&self, note_index: usize) -> bool {
        self.voice.get_marked_ends().binary_search(&note_index).is_ok()
            || self
                .constraints
                .notes
                .get(note_index + 1)
                .is_some_and(|next| next.rest_before > Ticks::ZERO)
    }

    fn get_onset(&self, position: TimePosition) -> humdrum::Time {
        let note_offset = self.constraints.get_bar_offset(position)
            - self.constraints.notes[position.note_index].position;
        self.voice.get_onset(position.note_index) + note_offset.to_time()
    }
}

fn scale_negative_cost(difference: f32) -> f32 {
    difference.max(NEGATIVE_COST_WEIGHT * difference)
}

pub(super) fn is_dissonant_leap(from: Pitch, to: Pitch) -> bool {
    let steps = from.compute_interval_to(to).steps.abs();
    steps == 6 || steps > 7 || (from.get_fifths() - to.get_fifths()).abs() > 5
}
