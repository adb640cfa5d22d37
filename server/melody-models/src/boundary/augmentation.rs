//! Data augmentation: removes or adds ornamental notes while preserving the phrase boundaries.

use humdrum::{MelodyNote, MelodyNoteFlags, Ticks};
use rand::RngExt;

use super::LabeledMelody;
use crate::nn::SeededRng;

/// Randomly removes off-beat notes, and extends the previous note by their duration.
pub fn remove_ornaments(melody: &LabeledMelody, rng: &mut SeededRng) -> LabeledMelody {
    let mut simplified = melody.copy_range(0..1);
    for (note, &starts_phrase) in melody.notes.iter().zip(&melody.starts).skip(1) {
        let is_ornament = !starts_phrase
            && note.rest_before == Ticks::ZERO
            && note.downbeat_count == 0
            && note.position.0 % get_beat_duration(note).0 != 0;
        match simplified.notes.last_mut() {
            Some(previous_note) if is_ornament && rng.random_bool(0.4) => {
                previous_note.duration = previous_note.duration + note.duration;
                previous_note.flags |= note.flags;
            }
            _ => simplified.push_note(*note, starts_phrase),
        }
    }
    LabeledMelody { is_complete: melody.is_complete, ..simplified }
}

/// Randomly splits notes of a beat or half a beat, giving the second half a neighbouring note's pitch.
pub fn add_ornaments(melody: &LabeledMelody, rng: &mut SeededRng) -> LabeledMelody {
    let mut ornamented =
        LabeledMelody { is_complete: melody.is_complete, ..melody.copy_range(0..0) };
    for (index, (note, &starts_phrase)) in melody.notes.iter().zip(&melody.starts).enumerate() {
        let half_duration = Ticks(note.duration.0 / 2);
        let can_split = melody.starts.get(index + 1) == Some(&false)
            && [note.duration, note.duration + note.duration].contains(&get_beat_duration(note));
        if !(can_split && rng.random_bool(0.25)) {
            ornamented.push_note(*note, starts_phrase);
            continue;
        }
        let neighbour_index = if rng.random() { index + 1 } else { index.saturating_sub(1) };
        let ornament = MelodyNote {
            pitch: melody.notes[neighbour_index].pitch,
            duration: note.duration - half_duration,
            rest_before: Ticks::ZERO,
            position: note.position + half_duration,
            downbeat_count: 0,
            flags: MelodyNoteFlags::empty(),
            ..*note
        };
        ornamented.push_note(MelodyNote { duration: half_duration, ..*note }, starts_phrase);
        ornamented.push_note(ornament, false);
    }
    ornamented
}

fn get_beat_duration(note: &MelodyNote) -> Ticks {
    note.meter.map_or(Ticks::QUARTER, |meter| meter.get_beat_duration().max(Ticks(1)))
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;
    use crate::boundary::tests::load_ode_to_joy;
    use crate::boundary::timing::TimedNotes;

    #[test]
    fn augmentation_preserves_phrase_onsets() {
        let get_boundary_onsets = |melody: &LabeledMelody| {
            let onsets = TimedNotes::new(&melody.notes, true).onsets;
            let is_boundary =
                |&(note_index, _): &(usize, i64)| melody.starts.get(note_index) != Some(&false);
            Vec::from_iter(
                onsets.into_iter().enumerate().filter(is_boundary).map(|boundary| boundary.1),
            )
        };
        let original = load_ode_to_joy();
        for seed in 0..20 {
            let rng = &mut SeededRng::seed_from_u64(seed);
            let ornamented = add_ornaments(&original, rng);
            let simplified = remove_ornaments(&ornamented, rng);
            assert!(original.notes.len() < ornamented.notes.len());
            assert!(simplified.notes.len() < ornamented.notes.len());
            assert_eq!(
                [get_boundary_onsets(&ornamented), get_boundary_onsets(&simplified)],
                [get_boundary_onsets(&original), get_boundary_onsets(&original)]
            );
        }
    }
}
