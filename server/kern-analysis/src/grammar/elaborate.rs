//! Samples ornaments from the grammar. Each takes its duration from the end of the preceding note.

use std::ops::Range;

use humdrum::{MelodyNote, MelodyNoteFlags, Pitch, Score, Ticks, Voice};
use kern_edit::rewrite::{NoteReplacement, NoteValue, compute_editability};
use melody_models::grammar::find_metric_pulse;
use melody_models::registry;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use serde::{Deserialize, Serialize};

use super::error::GrammarError;

/// The maximum number of sampling attempts to obtain at least one ornament.
const MAX_ATTEMPTS: usize = 200;

/// The maximum distance, in notes, of a note whose accidental an ornament copies.
const MAX_ACCIDENTAL_DISTANCE: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Density {
    /// Elaborates each interval with the grammar's probability, recursively.
    Natural,
    /// Elaborates every divisible interval once.
    Full,
}

/// A note that can be split, with the pitches and minimum duration allowed for its ornaments.
struct OrnamentSlot<'a> {
    note_index: usize,
    note: &'a MelodyNote,
    next_pitch: Pitch,
    pitches: Vec<Pitch>,
    min_duration: Ticks,
}

/// `range` must not be empty.
pub fn elaborate_notes(
    score: &Score,
    voice: &Voice,
    range: Range<usize>,
    density: Density,
    seed: u64,
) -> Result<Vec<NoteReplacement>, GrammarError> {
    let editabilities = compute_editability(score, voice, range.clone());
    let min_duration = compute_min_duration(&voice.get_notes()[range.clone()]);
    let slots =
        (range.start..range.end - 1).zip(editabilities).filter_map(|(note_index, editability)| {
            let (note, next_note) =
                (&voice.get_notes()[note_index], &voice.get_notes()[note_index + 1]);
            let connects_to_next = next_note.rest_before == Ticks::ZERO
                && !note.flags.contains(MelodyNoteFlags::FERMATA)
                && voice.get_marked_ends().binary_search(&note_index).is_err();
            (connects_to_next
                && editability.can_change_rhythm
                && voice.iter_tokens(note_index).count() == 1)
                .then(|| OrnamentSlot {
                    note_index,
                    note,
                    next_pitch: next_note.pitch,
                    pitches: compute_local_scale(voice.get_notes(), note_index),
                    min_duration,
                })
        });
    let slots: Vec<OrnamentSlot> = slots.collect();

    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let attempts = (0..MAX_ATTEMPTS).map(|_| {
        let replacements = slots.iter().filter_map(|slot| {
            let values = slot.sample_notes(
                NoteValue::from_note(slot.note),
                Ticks::ZERO,
                slot.next_pitch,
                density,
                &mut rng,
            );
            (values.len() > 1).then(|| NoteReplacement {
                notes: slot.note_index..slot.note_index + 1,
                note_values: values,
            })
        });
        replacements.collect::<Vec<_>>()
    });
    attempts
        .into_iter()
        .find(|replacements| !replacements.is_empty())
        .ok_or(GrammarError::NoDivisibleNote)
}

impl OrnamentSlot<'_> {
    /// Elaborates `value`, which starts `offset` ticks into the note and is followed by `next_pitch`.
    fn sample_notes(
        &self,
        value: NoteValue,
        offset: Ticks,
        next_pitch: Pitch,
        density: Density,
        rng: &mut impl RngExt,
    ) -> Vec<NoteValue> {
        let Some((first, second)) = self.sample_split(value, offset, next_pitch, density, rng)
        else {
            return vec![value];
        };
        if density == Density::Full {
            return vec![first, second];
        }
        let first_values = self.sample_notes(first, offset, second.pitch, density, rng);
        [first_values, self.sample_notes(second, offset + first.duration, next_pitch, density, rng)]
            .concat()
    }

    fn sample_split(
        &self,
        value: NoteValue,
        offset: Ticks,
        next_pitch: Pitch,
        density: Density,
        rng: &mut impl RngExt,
    ) -> Option<(NoteValue, NoteValue)> {
        let kept_duration = self.find_split_point(value.duration, offset)?;
        let (grammar, interval) = (
            registry::get_bundled_grammar(),
            value.pitch.compute_interval_to(next_pitch).semitones,
        );
        if density == Density::Natural
            && rng.random::<f64>() >= grammar.get_elaboration_probability(interval)
        {
            return None;
        }
        let find_pitch = |semitones: i32| {
            let mut pitches = [value.pitch].into_iter().chain(self.pitches.iter().copied());
            pitches.find(|&pitch| value.pitch.compute_interval_to(pitch).semitones == semitones)
        };
        // A repeated note is the grammar's most frequent elaboration, and adds no new pitch.
        let is_allowed = |semitones| {
            find_pitch(semitones).is_some() && (semitones != 0 || density == Density::Natural)
        };
        let semitones = grammar
            .sample_elaboration(interval, is_allowed, rng)
            .filter(|&semitones| semitones != 0)?;
        let ornament =
            NoteValue { duration: value.duration - kept_duration, pitch: find_pitch(semitones)? };
        Some((NoteValue { duration: kept_duration, ..value }, ornament))
    }

    /// Returns how much of `duration` to keep, such that the ornament starts on the strongest pulse.
    fn find_split_point(&self, duration: Ticks, offset: Ticks) -> Option<Ticks> {
        let min_duration = self.min_duration.0;
        let is_notatable = |ticks: i32| {
            let count = ticks / min_duration;
            ticks % min_duration == 0
                && count > 0
                && matches!(count >> count.trailing_zeros(), 1 | 3)
        };
        let split_points =
            [duration.0 / 3, duration.0 / 2, duration.0 - duration.0 / 3].into_iter();
        split_points
            .filter(|&kept_duration| {
                is_notatable(kept_duration) && is_notatable(duration.0 - kept_duration)
            })
            .map(Ticks)
            .max_by_key(|&kept_duration| find_metric_pulse(self.note, offset + kept_duration))
    }
}

/// The minimum duration to write: one note value below the median of `notes`, and at least a sixteenth.
fn compute_min_duration(notes: &[MelodyNote]) -> Ticks {
    let mut durations: Vec<Ticks> = notes.iter().map(|note| note.duration).collect();
    let median = *durations.select_nth_unstable(notes.len() / 2).1;
    let sixteenth = Ticks::QUARTER.0 / 4;
    Ticks(sixteenth << (median.0 / 2 / sixteenth).max(1).ilog2())
}

/// The pitches within 5 staff steps of `notes[note_index]`. Each has the alteration of the nearest
/// note with the same letter, or else that of the key signature.
fn compute_local_scale(notes: &[MelodyNote], note_index: usize) -> Vec<Pitch> {
    let note = &notes[note_index];
    let nearest_first = (0..=MAX_ACCIDENTAL_DISTANCE)
        .flat_map(|distance| [note_index.checked_sub(distance), Some(note_index + distance)])
        .filter_map(|nearby_index| notes.get(nearby_index?))
        .filter(|nearby_note| nearby_note.signature == note.signature);
    let steps = note.pitch.step.saturating_sub(5)..=note.pitch.step.saturating_add(5);
    let pitches = steps.map(|step| {
        let natural = Pitch { step, alteration: 0 };
        let nearby_note = nearest_first
            .clone()
            .find(|nearby_note| nearby_note.pitch.get_letter_index() == natural.get_letter_index());
        let key_alteration = match note.signature {
            Some(signature) => signature.get_pitch_on(step).alteration,
            None => (note.get_signature_fifths() + 5 - natural.get_fifths()).div_euclid(7) as i8,
        };
        Pitch {
            step,
            alteration: nearby_note
                .map_or(key_alteration, |nearby_note| nearby_note.pitch.alteration),
        }
    });
    pitches.collect()
}
