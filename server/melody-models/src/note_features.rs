//! Per-note input features of the neural models. They are causal: none depends on a later note.

use humdrum::{MelodyNote, Meter, Pitch, Ticks};

pub const DURATION_CLASS_COUNT: usize = 46;
pub const METER_CLASS_COUNT: usize = 8;
pub const POSITION_BIN_COUNT: usize = 24;
pub const STRENGTH_COUNT: usize = 5;
pub const TONALITY_COUNT: usize = 4;

#[derive(Clone, Copy, Default)]
pub struct NoteFeatures {
    pub midi: i32,
    pub step: i32,
    /// Ticks since the first note's onset.
    pub onset: i64,
    pub end: i64,
    pub duration_class: usize,
    /// The duration class after scaling the beat to a quarter note.
    pub beat_duration_class: usize,
    /// The preceding rest: 0 for none, 1 for less than a beat, 2 for less than a bar, otherwise 3.
    pub rest_class: usize,
    pub meter_class: usize,
    pub bar_length: i64,
    /// The number of downbeats since the first note's onset, inclusive.
    pub bar_index: usize,
    /// The onset's position in the bar, quantised to [`POSITION_BIN_COUNT`] equal bins.
    pub position_bin: usize,
    /// Metric strength: 0 for the downbeat, 1 for the half bar, 2 for a beat, 3 for a beat division, otherwise 4.
    pub strength: usize,
    pub tonality: Tonality,
    /// The pitch class of degree 0.
    pub tonic: i32,
    /// The tonic pitch class of the major scale that best fits the preceding notes.
    pub local_tonic: i32,
    /// The number of sharps (negative for flats), as notated or else estimated.
    pub fifths: i32,
}

/// The mode of a notated key, or else the source of the tonic.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Tonality {
    Major,
    Minor,
    /// There is no key, so the tonic is that of the signature's major scale.
    Signature,
    /// There is no key or signature, so the tonic is `local_tonic`.
    #[default]
    Estimated,
}

impl NoteFeatures {
    pub fn from_notes(notes: &[MelodyNote]) -> Vec<NoteFeatures> {
        let mut features: Vec<NoteFeatures> = Vec::with_capacity(notes.len());
        let mut key_estimator = KeyEstimator::default();
        for (index, note) in notes.iter().enumerate() {
            let previous = features.last();
            let onset = previous.map_or(0, |last| last.end + i64::from(note.rest_before.0));
            let position = i64::from(note.position.0);
            let bar_length = match (note.meter, previous) {
                (Some(meter), _) => meter.get_bar_duration().0.into(),
                (None, Some(last)) if note.downbeat_count == 1 => {
                    i64::from(notes[index - 1].position.0) + onset - last.onset - position
                }
                (None, Some(last)) => last.bar_length,
                (None, None) => 4 * i64::from(Ticks::QUARTER.0),
            }
            .max(1);
            let beat =
                i64::from(note.meter.map_or(Ticks::QUARTER, Meter::get_beat_duration).0).max(1);
            let position = position.rem_euclid(bar_length);
            let rest_duration = i64::from(note.rest_before.0);
            let local_tonic = key_estimator.estimate_tonic();
            let (tonality, tonic, fifths) = compute_tonality(note, local_tonic);
            features.push(NoteFeatures {
                midi: note.pitch.to_midi().into(),
                step: note.pitch.step.into(),
                onset,
                end: onset + i64::from(note.duration.0),
                duration_class: classify_duration(note.duration.to_quarters()),
                beat_duration_class: classify_duration(note.duration.0 as f32 / beat as f32),
                rest_class: [1, beat, bar_length]
                    .iter()
                    .filter(|&&length| rest_duration >= length)
                    .count(),
                meter_class: classify_meter(note.meter),
                bar_length,
                bar_index: previous.map_or(usize::from(position == 0), |last| {
                    last.bar_index + usize::from(note.downbeat_count)
                }),
                position_bin: (position * POSITION_BIN_COUNT as i64 / bar_length) as usize,
                strength: compute_metric_strength(position, beat, bar_length),
                tonality,
                tonic,
                local_tonic,
                fifths,
            });
            key_estimator.observe_pitch(note.pitch);
        }
        features
    }

    /// Returns the semitones from the tonic up to the pitch `midi`, in 0..12.
    #[inline]
    pub fn get_degree(&self, midi: i32) -> usize {
        (midi - self.tonic).rem_euclid(12) as usize
    }

    /// Returns a category that combines the tonality with the degree of `midi`, and the number of categories.
    #[inline]
    pub fn get_tonal_degree(&self, midi: Option<i32>) -> (usize, usize) {
        let degree = midi.map_or(12, |midi| self.get_degree(midi));
        (self.tonality as usize * 13 + degree, TONALITY_COUNT * 13)
    }

    /// Packs the duration class, the position bin and whether a rest precedes the note into one comparable value.
    #[inline]
    pub fn get_rhythm_code(&self) -> u16 {
        ((self.duration_class * POSITION_BIN_COUNT + self.position_bin) * 2
            + self.rest_class.min(1)) as u16
    }
}

/// Quantises a duration to five classes per doubling, from a 64th note up: plain, tied to a quarter
/// of itself, a triplet of the next value, dotted and double-dotted.
fn classify_duration(quarters: f32) -> usize {
    let sixty_fourths = quarters * 16.0 * 1.001;
    if sixty_fourths < 1.0 {
        return 0;
    }
    let power = (sixty_fourths as u32).ilog2();
    let mantissa = sixty_fourths / (1u32 << power) as f32;
    let subclass =
        [1.12, 1.29, 1.42, 1.62].iter().filter(|&&threshold| mantissa > threshold).count();
    (1 + 5 * power as usize + subclass).min(DURATION_CLASS_COUNT - 1)
}

pub fn classify_meter(meter: Option<Meter>) -> usize {
    meter.map_or(METER_CLASS_COUNT - 1, |meter| {
        [2, 3, 4, 6, 9, 12].iter().position(|&count| count == meter.get_count()).unwrap_or(6)
    })
}

pub fn compute_metric_strength(position: i64, beat: i64, bar_length: i64) -> usize {
    match position % beat {
        0 if position == 0 => 0,
        0 if 2 * position == bar_length => 1,
        0 => 2,
        beat_offset if 2 * beat_offset == beat || 3 * beat_offset % beat == 0 => 3,
        _ => 4,
    }
}

fn compute_tonality(note: &MelodyNote, local_tonic: i32) -> (Tonality, i32, i32) {
    let fifths = note.get_signature_fifths();
    match (note.key, note.signature) {
        (Some(key), _) => {
            let is_major = key.mode.has_major_third();
            let tonality = if is_major { Tonality::Major } else { Tonality::Minor };
            (tonality, i32::from(key.tonic.to_midi() % 12), fifths)
        }
        (None, Some(_)) => (Tonality::Signature, (7 * fifths).rem_euclid(12), fifths),
        (None, None) => (Tonality::Estimated, local_tonic, (7 * local_tonic + 5) % 12 - 5),
    }
}

/// For each tonic pitch class, an exponentially decaying score of the notes against its major scale.
#[derive(Default)]
struct KeyEstimator([f32; 12]);

impl KeyEstimator {
    fn observe_pitch(&mut self, pitch: Pitch) {
        const MAJOR_PROFILE: [f32; 12] =
            [1.2, -1.5, 1.0, -1.5, 1.1, 0.7, -1.0, 1.15, -1.0, 0.95, -1.2, 0.6];
        for (tonic, score) in self.0.iter_mut().enumerate() {
            *score =
                0.96 * *score + MAJOR_PROFILE[(usize::from(pitch.to_midi()) + 12 - tonic) % 12];
        }
    }

    fn estimate_tonic(&self) -> i32 {
        (0..12).fold(0, |best, tonic| if self.0[tonic] > self.0[best] { tonic } else { best })
            as i32
    }
}
