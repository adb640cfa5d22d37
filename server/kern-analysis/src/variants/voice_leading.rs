//! Harmony and voice-leading costs of a new note against the notes that sound with it.

use std::ops::Range;

use humdrum::{Motion, Pitch, Score, Time, Timeline, Token, Voice};
use rustc_hash::FxHashSet;

/// The non-melody notes that sound from each onset in the score.
pub(super) struct Accompaniment {
    chords: Vec<(Time, Vec<ActiveNote>)>,
    track: usize,
}

#[derive(Clone, Copy)]
struct ActiveNote {
    track: usize,
    pitch: Pitch,
    midi_pitch: i32,
}

/// These costs are in bits, so that they can be added to melodic costs.
const DISSONANCE_COST: f32 = 6.0;
const PASSING_DISSONANCE_COST: f32 = 2.0;
const PARALLEL_COST: f32 = 6.0;
const CROSSING_COST: f32 = 3.0;

impl Accompaniment {
    /// Collects all notes except the melody's, in the bars around `notes`.
    pub fn new(score: &Score, voice: &Voice, notes: Range<usize>) -> Accompaniment {
        let get_bar_lines = |note_index: usize| {
            voice.get_token(note_index).get_record().find_bar().map(|bar| bar.lines)
        };
        let start_line =
            get_bar_lines(notes.start.saturating_sub(1)).map_or(0, |lines| lines.start);
        let end_line =
            get_bar_lines(notes.end.min(voice.get_notes().len() - 1)).map_or(0, |lines| lines.end);
        let context_notes = voice.find_notes_in(start_line..end_line);
        let melody_locations: FxHashSet<_> = (context_notes.start.saturating_sub(1)
            ..context_notes.end)
            .flat_map(|note_index| voice.iter_tokens(note_index))
            .map(|(token, member)| (token.get_line(), token.get_field_index(), member))
            .collect();
        let timeline =
            Timeline::from_records(score.iter_records_in(start_line..end_line).collect());
        let to_active_note = |index: usize| {
            let note = &timeline.get_notes()[index];
            let is_melody =
                melody_locations.contains(&(note.position.line, note.field, note.chord_index));
            let pitch = note.pitch.filter(|_| !is_melody)?;
            Some(ActiveNote { track: note.track, pitch, midi_pitch: pitch.to_midi().into() })
        };
        let attacks = score
            .iter_records_in(start_line..end_line)
            .filter(|record| record.iter_tokens().any(Token::has_nonzero_duration));
        let chords = attacks
            .map(|record| {
                let active_indices = timeline.find_sounding_at(record.get_onset());
                (
                    record.get_onset(),
                    active_indices.into_iter().filter_map(to_active_note).collect(),
                )
            })
            .collect();
        Accompaniment { chords, track: voice.get_track() }
    }

    /// Returns the cost of replacing `old_pitch` with `new_pitch` during `time_range`. Returns `None` if
    /// `new_pitch` is not above the other notes of its track, or breaks an octave doubling.
    pub fn compute_harmony_cost(
        &self,
        time_range: Range<Time>,
        new_pitch: Pitch,
        old_pitch: Pitch,
        is_on_beat: bool,
    ) -> Option<f32> {
        let (new_pitch, old_pitch) =
            (i32::from(new_pitch.to_midi()), i32::from(old_pitch.to_midi()));
        let first_index = self.find_chord_index(time_range.start);
        let chords =
            self.chords[first_index..].iter().take_while(|(onset, _)| *onset < time_range.end);
        let mut cost = 0.0f32;
        for (index, (_, chord)) in chords.enumerate().filter(|_| new_pitch != old_pitch) {
            let mut same_track_notes = chord.iter().filter(|other| other.track == self.track);
            if same_track_notes
                .any(|other| other.midi_pitch >= new_pitch || other.midi_pitch + 12 == old_pitch)
            {
                return None;
            }
            let count_dissonances = |midi_pitch: i32| {
                chord.iter().filter(|other| is_dissonant(midi_pitch, other.midi_pitch)).count()
            };
            let is_crossed = |other: &ActiveNote| {
                (other.midi_pitch - new_pitch) * (other.midi_pitch - old_pitch) < 0
            };
            let weight =
                if is_on_beat && index == 0 { DISSONANCE_COST } else { PASSING_DISSONANCE_COST };
            let is_chord_tone = chord.iter().any(|other| (other.midi_pitch - new_pitch) % 12 == 0);
            let is_fourth_over_bass = chord
                .iter()
                .map(|other| other.midi_pitch)
                .min()
                .is_some_and(|bass| (new_pitch - bass) % 12 == 5);
            let is_dissonance =
                !is_chord_tone && (count_dissonances(new_pitch) > 0 || is_fourth_over_bass);
            cost = cost.max(
                weight * f32::from(is_dissonance)
                    + CROSSING_COST * f32::from(chord.iter().any(is_crossed)),
            );
        }
        Some(cost)
    }

    /// Returns `PARALLEL_COST` if moving `from` to `to` at `arrival` makes parallel fifths or octaves, or else 0.
    pub fn compute_parallel_cost(&self, arrival: Time, from: Pitch, to: Pitch) -> f32 {
        let index = self.find_chord_index(arrival);
        let Some([(_, previous_chord), (onset, next_chord)]) =
            self.chords.get(index.wrapping_sub(1)..index + 1)
        else {
            return 0.0;
        };
        let is_parallel = |a: &ActiveNote| {
            next_chord.iter().filter(|b| b.track == a.track).any(|b| {
                let other = Motion { from: a.pitch, to: b.pitch };
                Motion { from, to }.find_parallel_interval(other).is_some()
            })
        };
        PARALLEL_COST * f32::from(*onset == arrival && previous_chord.iter().any(is_parallel))
    }

    fn find_chord_index(&self, time: Time) -> usize {
        self.chords.partition_point(|(onset, _)| *onset <= time).saturating_sub(1)
    }
}

fn is_dissonant(a: i32, b: i32) -> bool {
    matches!((a - b).abs() % 12, 1 | 2 | 6 | 10 | 11)
}
