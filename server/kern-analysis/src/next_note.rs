//! Predicts the pitch of a note that is not yet written, and spells predicted pitches.

use humdrum::{Interval, MelodyNote, MelodyNoteFlags, Pitch, Ticks, Time, Voice};

use crate::analysis::Analysis;

/// Maximum number of previous notes searched for a spelling.
const MAX_SPELLING_LOOKBACK: usize = 32;

impl Analysis {
    /// The `count` most probable pitches, with their probabilities, of a note at `onset` that follows `previous_index`.
    pub fn predict_next_pitches(
        &self,
        voice: &Voice,
        previous_index: usize,
        onset: Time,
        duration: Ticks,
        count: usize,
    ) -> Vec<(Pitch, f32)> {
        let model = &*self.get_models().pitch_model.predictor;
        let previous_notes = &voice.get_notes()[..=previous_index];
        let next_note = build_next_note(voice, previous_index, onset, duration);
        let context_start =
            previous_notes.len().saturating_sub(model.get_window_config().context_before);
        let notes = [&previous_notes[context_start..], &[next_note]].concat();
        let mut candidates: Vec<(u8, f32)> = Vec::new();
        model.visit_distributions(&notes, notes.len() - 1, &mut |_, distribution| {
            candidates =
                (0..).zip(*distribution).filter(|&(_, probability)| probability > 0.0).collect();
        });
        candidates.sort_by(|a, b| b.1.total_cmp(&a.1));
        let spell_candidate = |(midi_pitch, probability)| {
            let pitches = previous_notes.iter().map(|note| note.pitch);
            (spell_pitch(midi_pitch, pitches, next_note.get_signature_fifths()), probability)
        };
        candidates.into_iter().take(count).map(spell_candidate).collect()
    }
}

/// Spells `midi_pitch` like the latest of `previous_pitches` with its pitch class, or else by the key signature.
pub(crate) fn spell_pitch(
    midi_pitch: u8,
    previous_pitches: impl DoubleEndedIterator<Item = Pitch>,
    signature_fifths: i32,
) -> Pitch {
    let mut recent_pitches = previous_pitches.rev().take(MAX_SPELLING_LOOKBACK);
    let previous_spelling = recent_pitches.find_map(|pitch| {
        let semitones = i32::from(midi_pitch) - i32::from(pitch.to_midi());
        let octaves = Interval { steps: semitones / 12 * 7, semitones };
        pitch.transpose_by(octaves).filter(|_| semitones % 12 == 0)
    });
    previous_spelling.unwrap_or_else(|| Pitch::from_midi(midi_pitch, signature_fifths))
}

/// A note at `onset`, with the key and meter of the note at `previous_index`, and its pitch as a placeholder.
fn build_next_note(
    voice: &Voice,
    previous_index: usize,
    onset: Time,
    duration: Ticks,
) -> MelodyNote {
    let previous_note = voice.get_notes()[previous_index];
    let elapsed = (onset - voice.get_onset(previous_index)).to_ticks().max(previous_note.duration);
    let position = previous_note.position + elapsed;
    let bar_ticks = previous_note.meter.map_or(i32::MAX, |meter| meter.get_bar_duration().0.max(1));
    MelodyNote {
        duration,
        rest_before: elapsed - previous_note.duration,
        position: Ticks(position.0 % bar_ticks),
        downbeat_count: u8::try_from(position.0 / bar_ticks).unwrap_or(u8::MAX),
        flags: MelodyNoteFlags::empty(),
        ..previous_note
    }
}
