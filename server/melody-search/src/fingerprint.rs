//! Compares sections or phrases beat by beat, which ignores octaves, keys and the ornaments between the beats.
//!
//! A line is stored as one bit plane per letter, with one bit per beat, so all seven transpositions are
//! compared in a few dozen instructions.

use humdrum::{MelodyNote, Pitch, Slice, Ticks};

/// Later beats are not compared.
const MAX_BEAT_COUNT: i64 = u32::BITS as i64;
/// The least agreement of a variant, where chance is 0 and identity is 1 (Cohen's kappa).
const MIN_KAPPA: f32 = 0.58;
/// Scales an agreement in the opening alone.
const OPENING_WEIGHT: f32 = 0.75;
/// The least number of standard deviations by which the agreement exceeds chance.
const MIN_Z_SCORE: f32 = 5.5;
/// For the other lines and offsets, which give chance more attempts.
const MIN_SECONDARY_Z_SCORE: f32 = 6.5;
/// In beats.
const MAX_OFFSET: i32 = 16;
/// Units whose first halves agree are variants, and so are those whose first bars of this number do.
const MAX_OPENING_BARS: u32 = 4;
const MIN_OPENING_BARS: u32 = 2;

/// For each letter, the beats at which it occurs. Bit 0 is the downbeat nearest to the unit's start.
type Planes = [u32; 7];

#[derive(Clone, Default)]
pub struct Fingerprint {
    /// The highest pitch at each beat.
    top: Planes,
    /// Every highest pitch within each beat.
    ornamented_top: Planes,
    /// The lowest pitch and all attacked pitches at each beat. Empty in a melody.
    bass: Planes,
    chords: Planes,
    /// The beats at which `top` has a new letter. The others would agree in any two static lines.
    moves: u32,
    beat_count: u32,
    beats_per_bar: u32,
    /// The beat of the first note, which is negative for an upbeat.
    first_beat: i32,
    /// The mean staff step of `top`.
    mean_step: f32,
}

/// Each includes the comparisons of those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Search {
    TopLines,
    /// The melody may be ornamented, be in another voice, or begin on another beat.
    AllLines,
    /// Either unit may begin a bar early.
    BarOffsets,
}

/// The best alignment of two fingerprints.
#[derive(Clone, Copy, Debug, Default)]
pub struct Agreement {
    pub kappa: f32,
    /// Signed staff steps from the earlier unit to the later.
    pub steps: i32,
    pub is_significant: bool,
}

struct FingerprintBuilder {
    fingerprint: Fingerprint,
    beat_ticks: i64,
    /// Since the downbeat of bit 0.
    time: i64,
    previous_letter: Option<usize>,
    /// The sum and the number of the staff steps at the beats.
    step_totals: (i32, i32),
}

impl Fingerprint {
    /// `notes` must not be empty.
    pub fn from_notes(notes: &[MelodyNote]) -> Fingerprint {
        let mut builder = match notes[0].meter {
            Some(meter) => FingerprintBuilder::new(
                notes[0].position,
                meter.get_bar_duration(),
                meter.get_beat_duration(),
            ),
            None => {
                FingerprintBuilder::new(Ticks::ZERO, Ticks(4 * Ticks::QUARTER.0), Ticks::QUARTER)
            }
        };
        for (index, note) in notes.iter().enumerate() {
            builder.time += if index > 0 { note.rest_before.0.max(0).into() } else { 0 };
            builder.add_top_note(note.pitch, note.duration);
        }
        builder.build_fingerprint()
    }

    /// `slices` must not be empty.
    pub fn from_slices(slices: &[Slice]) -> Fingerprint {
        let Slice { position, bar_duration, beat_duration, .. } = slices[0];
        let mut builder = FingerprintBuilder::new(position, bar_duration, beat_duration);
        for slice in slices {
            let Some((lowest, highest)) = slice.range else {
                builder.time += i64::from(slice.duration.0);
                continue;
            };
            let beats = builder.add_top_note(highest, slice.duration);
            let Fingerprint { bass, chords, .. } = &mut builder.fingerprint;
            if slice.sounding_count > 1 {
                bass[lowest.get_letter_index()] |= beats;
                for (letter, plane) in chords.iter_mut().enumerate() {
                    *plane |= beats * u32::from(slice.attacked_letters >> letter & 1);
                }
            }
            if builder.time >= MAX_BEAT_COUNT * builder.beat_ticks {
                break;
            }
        }
        builder.build_fingerprint()
    }

    pub fn compute_agreement(&self, later: &Fingerprint, search: Search) -> Agreement {
        let mut best = Agreement::default();
        let mut compare_lines = |offset: i32,
                                 earlier_planes: &Planes,
                                 later_planes: &Planes,
                                 min_z_score: f32| {
            if *earlier_planes == [0; 7] || *later_planes == [0; 7] || offset.abs() >= MAX_OFFSET {
                return;
            }
            let skips = [-offset, offset].map(|beats| beats.max(0) as u32);
            let planes = [
                earlier_planes.map(|plane| plane >> skips[0]),
                later_planes.map(|plane| plane >> skips[1]),
            ];
            compare_planes(planes, self.create_masks(later, skips), min_z_score, &mut best);
        };
        compare_lines(0, &self.top, &later.top, MIN_Z_SCORE);
        if search >= Search::AllLines {
            for (earlier_planes, later_planes) in [
                (&self.top, &later.ornamented_top),
                (&self.ornamented_top, &later.top),
                (&self.top, &later.bass),
                (&self.bass, &later.top),
                (&self.top, &later.chords),
            ] {
                compare_lines(0, earlier_planes, later_planes, MIN_SECONDARY_Z_SCORE);
            }
            if later.first_beat != self.first_beat {
                compare_lines(
                    later.first_beat - self.first_beat,
                    &self.top,
                    &later.top,
                    MIN_SECONDARY_Z_SCORE,
                );
            }
        }
        if search == Search::BarOffsets {
            for bar_count in [-1, 1] {
                compare_lines(
                    bar_count * later.beats_per_bar as i32,
                    &self.top,
                    &later.top,
                    MIN_SECONDARY_Z_SCORE,
                );
            }
        }
        let octaves = ((later.mean_step - self.mean_step - best.steps as f32) / 7.0).round() as i32;
        Agreement { steps: best.steps + 7 * octaves, ..best }
    }

    /// The beats that are compared in the whole and in the opening, after `skips` beats of each unit.
    fn create_masks(&self, later: &Fingerprint, skips: [u32; 2]) -> [u32; 2] {
        let beat_count =
            self.beat_count.saturating_sub(skips[0]).min(later.beat_count.saturating_sub(skips[1]));
        let opening_count = (beat_count / 2).min(MAX_OPENING_BARS * later.beats_per_bar);
        let has_opening = opening_count >= MIN_OPENING_BARS * later.beats_per_bar;
        let moves = self.moves >> skips[0] | later.moves >> skips[1];
        [beat_count, opening_count * u32::from(has_opening)]
            .map(|count| moves & create_mask(0, count.into()))
    }
}

/// Replaces `best` if the planes agree better at the beats of either mask. Its `steps` are in `0..7`.
#[inline]
fn compare_planes(
    [earlier, later]: [Planes; 2],
    masks: [u32; 2],
    min_z_score: f32,
    best: &mut Agreement,
) {
    let doubled: [u32; 15] = std::array::from_fn(|index| later[index % 7]);
    // The eighth lane only fills the vector.
    let mut matches = [0u32; 8];
    for (letter, plane) in earlier.into_iter().enumerate() {
        matches
            .iter_mut()
            .zip(&doubled[letter..])
            .for_each(|(beats, later)| *beats |= plane & later);
    }
    for (mask, weight) in
        masks.into_iter().zip([1.0, OPENING_WEIGHT]).filter(|&(mask, _)| mask != 0)
    {
        let counts = matches.map(|beats| (beats & mask).count_ones());
        let (match_count, beat_count) = (counts.into_iter().fold(0, u32::max), mask.count_ones());
        if 2 * match_count <= beat_count {
            continue;
        }
        let count_letters =
            |planes: Planes| planes.iter().map(|plane| (plane & mask).count_ones()).sum::<u32>();
        let letter_count = count_letters(earlier).max(count_letters(later)).max(beat_count);
        let chance = (letter_count as f32 / (7 * beat_count) as f32).min(0.99);
        let kappa = (match_count as f32 / beat_count as f32 - chance) / (1.0 - chance);
        let z_score = kappa * (beat_count as f32 * (1.0 - chance) / chance).sqrt();
        let is_significant = weight * kappa >= MIN_KAPPA && z_score >= min_z_score;
        if (is_significant, weight * kappa) > (best.is_significant, best.kappa) {
            let steps = counts.iter().take_while(|&&count| count < match_count).count() as i32;
            *best = Agreement { kappa: weight * kappa, steps, is_significant };
        }
    }
}

impl FingerprintBuilder {
    fn new(position: Ticks, bar_duration: Ticks, beat_duration: Ticks) -> FingerprintBuilder {
        let [position, bar_ticks] = [position, bar_duration].map(|ticks| i64::from(ticks.0));
        let beat_ticks = i64::from(Slice::compute_pulse(bar_duration, beat_duration).0);
        let time = if 2 * position >= bar_ticks { position - bar_ticks } else { position };
        let fingerprint = Fingerprint {
            beats_per_bar: (bar_ticks / beat_ticks).max(1) as u32,
            first_beat: time.div_euclid(beat_ticks) as i32,
            ..Fingerprint::default()
        };
        FingerprintBuilder {
            fingerprint,
            beat_ticks,
            time,
            previous_letter: None,
            step_totals: (0, 0),
        }
    }

    /// Advances the time by `duration`, and returns the beats at which the note sounds.
    fn add_top_note(&mut self, pitch: Pitch, duration: Ticks) -> u32 {
        let (start, letter) = (self.time, pitch.get_letter_index());
        self.time += i64::from(duration.0);
        let count_beats_before =
            |time: i64| (time + self.beat_ticks - 1).div_euclid(self.beat_ticks);
        let end_beat = count_beats_before(self.time);
        let beats = create_mask(count_beats_before(start), end_beat);
        let fingerprint = &mut self.fingerprint;
        fingerprint.ornamented_top[letter] |=
            create_mask(start.div_euclid(self.beat_ticks), end_beat);
        fingerprint.beat_count = end_beat.clamp(0, MAX_BEAT_COUNT) as u32;
        if beats != 0 {
            fingerprint.top[letter] |= beats;
            if self.previous_letter.replace(letter) != Some(letter) {
                fingerprint.moves |= 1 << beats.trailing_zeros();
            }
            self.step_totals = (self.step_totals.0 + i32::from(pitch.step), self.step_totals.1 + 1);
        }
        beats
    }

    fn build_fingerprint(self) -> Fingerprint {
        let (step_sum, step_count) = self.step_totals;
        Fingerprint { mean_step: step_sum as f32 / step_count.max(1) as f32, ..self.fingerprint }
    }
}

/// The bits `start..end`, clamped to the beats that are stored.
fn create_mask(start: i64, end: i64) -> u32 {
    let [start, end] = [start, end].map(|beat| (1u64 << beat.clamp(0, MAX_BEAT_COUNT)) - 1);
    (end & !start) as u32
}
