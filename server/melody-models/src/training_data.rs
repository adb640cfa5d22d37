//! Training windows and data augmentation for the neural models.

use std::ops::Range;

use humdrum::{Interval, Key, KeySignature, MelodyNote, Ticks};
use rand::RngExt;

use crate::nn::SeededRng;
use crate::window::{WindowConfig, split_into_windows};

/// One window of a melody, with the same boundaries as at prediction time.
pub struct TrainingWindow<'a> {
    pub melody_index: usize,
    pub notes: &'a [MelodyNote],
    pub output_range: Range<usize>,
}

impl<'a> TrainingWindow<'a> {
    pub fn from_melodies(
        melodies: &'a [Vec<MelodyNote>],
        config: WindowConfig,
    ) -> Vec<TrainingWindow<'a>> {
        let split_melody = |(melody_index, notes): (usize, &'a Vec<MelodyNote>)| {
            split_into_windows(notes, config).into_iter().map(move |window| TrainingWindow {
                melody_index,
                output_range: window.get_output_offset()
                    ..window.get_output_offset() + window.output_range.len(),
                notes: &notes[window.context_range],
            })
        };
        melodies.iter().enumerate().flat_map(split_melody).collect()
    }
}

/// Randomly transposes `notes` and removes their key, key signature, meter or barlines, so that a model
/// generalises to files that lack them.
pub fn augment_notes(notes: &[MelodyNote], rng: &mut SeededRng) -> Vec<MelodyNote> {
    let transposed_notes = rng.random_bool(0.15).then(|| {
        let (fifths, octaves) = (rng.random_range(-2..=2), rng.random_range(-1..=0));
        let octaves = octaves - (fifths - 1) / 2;
        let interval =
            Interval { steps: 4 * fifths + 7 * octaves, semitones: 7 * fifths + 12 * octaves };
        notes.iter().map(|note| transpose_note(note, interval, fifths)).collect::<Option<Vec<_>>>()
    });
    let mut notes = transposed_notes.flatten().unwrap_or_else(|| notes.to_vec());
    let [tonal_sample, metric_sample]: [f32; 2] = rng.random();
    let mut time = Ticks::ZERO;
    for note in &mut notes {
        note.key = note.key.filter(|_| tonal_sample > 0.12);
        note.signature = note.signature.filter(|_| !(0.06..0.14).contains(&tonal_sample));
        note.meter = note.meter.filter(|_| metric_sample > 0.06);
        if metric_sample < 0.03 {
            time = time + note.rest_before;
            (note.position, note.downbeat_count) = (time, 0);
            time = time + note.duration;
        }
    }
    notes
}

fn transpose_note(note: &MelodyNote, interval: Interval, fifths: i32) -> Option<MelodyNote> {
    let key = match note.key {
        Some(key) => Some(Key { tonic: key.tonic.transpose_by(interval)?, ..key }),
        None => None,
    };
    let signature =
        note.signature.map(|signature| KeySignature::from_fifths(signature.get_fifths() + fifths));
    Some(MelodyNote { pitch: note.pitch.transpose_by(interval)?, key, signature, ..*note })
}
