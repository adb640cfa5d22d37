//! First-stage input features of each note: rhythm, meter, pitch and self-similarity.

use humdrum::Meter;

use super::self_similarity::{MAX_MATCH_LENGTH, SelfSimilarity};
use super::timing::{STEPS_PER_BAR, TimedNotes};
use crate::nn::SparseFeatures;

pub const TABLE_ROWS: usize = 576;

pub fn extract_features(
    timed_notes: &TimedNotes<'_>,
    similarity: Option<&SelfSimilarity>,
) -> SparseFeatures {
    let tessitura = Tessitura::from_notes(timed_notes);
    let mut features = SparseFeatures::default();
    for index in 0..timed_notes.len() {
        add_rhythm_features(&mut features, timed_notes, index);
        add_meter_features(&mut features, timed_notes, index);
        add_position_features(&mut features, timed_notes, index);
        add_pitch_features(&mut features, timed_notes, &tessitura, index);
        if let Some(similarity) = similarity {
            add_repetition_features(&mut features, timed_notes, similarity, index);
        }
        features.end_example(TABLE_ROWS);
    }
    features
}

fn add_rhythm_features(features: &mut SparseFeatures, timed_notes: &TimedNotes<'_>, index: usize) {
    let log_iois = &timed_notes.log_iois;
    let get_log_rest = |note_index: usize| {
        let ticks = timed_notes.notes.get(note_index).filter(|_| note_index > 0)?.rest_before.0;
        (ticks > 0).then(|| timed_notes.compute_relative_log_duration(ticks.into()))
    };
    features.add_interpolated(Some(log_iois[index] - timed_notes.mean_log_ioi), -2.5, 3.5, 9);
    features.add_interpolated(
        index.checked_sub(1).map(|previous_index| log_iois[index] - log_iois[previous_index]),
        -3.0,
        3.0,
        11,
    );
    features.add_interpolated(get_log_rest(index), -1.5, 3.0, 4);
    features.add_interpolated(get_log_rest(index + 1), -1.5, 3.0, 4);
    let subtract_max = |neighbours: &[f32]| {
        neighbours.iter().copied().reduce(f32::max).map(|max_log_ioi| log_iois[index] - max_log_ioi)
    };
    features.add_interpolated(
        subtract_max(&log_iois[index.saturating_sub(6)..index]),
        -2.0,
        2.0,
        5,
    );
    features.add_interpolated(
        subtract_max(&log_iois[index + 1..log_iois.len().min(index + 7)]),
        -2.0,
        2.0,
        5,
    );
}

fn add_meter_features(features: &mut SparseFeatures, timed_notes: &TimedNotes<'_>, index: usize) {
    const POSITION_COUNT: usize = 24;
    let note = &timed_notes.notes[index];
    let bar_length = timed_notes.bar_lengths[index];
    let position = timed_notes
        .get_bar_position(index)
        .map(|steps| steps as usize * POSITION_COUNT / STEPS_PER_BAR as usize);
    let meter_class = match note.meter.map(Meter::get_count) {
        Some(1 | 2) => 0,
        Some(4 | 8) => 1,
        Some(3 | 9) => 2,
        Some(6 | 12) => 3,
        _ => 4,
    };
    features.add_category(bar_length.map(|_| meter_class), 5);
    features.add_category(
        position.map(|position| meter_class * POSITION_COUNT + position),
        5 * POSITION_COUNT,
    );
    features.add_interpolated(
        position.map(|position| position as f32),
        0.0,
        POSITION_COUNT as f32,
        5,
    );
    features.add_flag(position == Some(0));
    features.add_category(bar_length.map(|_| usize::from(note.downbeat_count)), 3);
    features.add_interpolated(
        bar_length.map(|bar_length| timed_notes.compute_relative_log_duration(bar_length)),
        0.5,
        4.0,
        6,
    );
    let bars_spanned =
        bar_length.map(|bar_length| timed_notes.get_ioi(index) as f32 / bar_length as f32);
    features.add_interpolated(bars_spanned, 0.0, 1.5, 7);
    let beat = note.meter.map(|meter| meter.get_beat_duration().0.max(1));
    let classify_beat_offset = |beat: i32| match note.position.0 % beat {
        0 => 0,
        offset if offset * 2 == beat => 1,
        _ => 2,
    };
    features.add_category(beat.map(classify_beat_offset), 3);
    features.add_flag(index > 0 && note.meter != timed_notes.notes[index - 1].meter);
}

/// Phrases tend to start a whole number of bars after the first phrase.
fn add_position_features(
    features: &mut SparseFeatures,
    timed_notes: &TimedNotes<'_>,
    index: usize,
) {
    let is_voice_start = timed_notes.is_voice_start;
    features.add_category(is_voice_start.then_some(index), 10);
    features.add_category(Some(timed_notes.len() - 1 - index), 4);
    let has_bars = is_voice_start
        && timed_notes.bar_lengths[index].is_some()
        && timed_notes.bar_lengths[0].is_some();
    let elapsed_steps = has_bars.then(|| timed_notes.bar_times[index] - timed_notes.bar_times[0]);
    features.add_category(
        elapsed_steps.map(|steps| (steps.rem_euclid(STEPS_PER_BAR) * 12 / STEPS_PER_BAR) as usize),
        12,
    );
    features.add_category(
        elapsed_steps
            .map(|steps| (steps.rem_euclid(4 * STEPS_PER_BAR) * 4 / STEPS_PER_BAR) as usize),
        16,
    );
    features.add_flag(elapsed_steps.is_some_and(|steps| steps % STEPS_PER_BAR == 0));

    // Without bars, the factors of two and three in the elapsed ticks approximate the metrical position.
    let ticks =
        Some(timed_notes.onsets[index]).filter(|&ticks| is_voice_start && !has_bars && ticks > 0);
    features.add_interpolated(
        ticks.map(|ticks| ticks.trailing_zeros() as f32 + 8.3 - timed_notes.mean_log_ioi),
        -2.0,
        5.0,
        8,
    );
    features.add_flag(ticks.is_some_and(|ticks| ticks % 27 == 0));
}

struct Tessitura {
    mean_midi_pitch: f32,
    /// The fraction of the total duration in each pitch class.
    pitch_class_fractions: [f32; 12],
}

impl Tessitura {
    fn from_notes(timed_notes: &TimedNotes<'_>) -> Tessitura {
        let total_ticks = timed_notes.onsets[timed_notes.len()] as f32;
        let mut tessitura = Tessitura { mean_midi_pitch: 0.0, pitch_class_fractions: [0.0; 12] };
        for (index, note) in timed_notes.notes.iter().enumerate() {
            tessitura.mean_midi_pitch += f32::from(note.pitch.to_midi()) / timed_notes.len() as f32;
            tessitura.pitch_class_fractions[usize::from(note.pitch.to_midi() % 12)] +=
                timed_notes.get_ioi(index) as f32 / total_ticks;
        }
        tessitura
    }
}

fn add_pitch_features(
    features: &mut SparseFeatures,
    timed_notes: &TimedNotes<'_>,
    tessitura: &Tessitura,
    index: usize,
) {
    let get_midi_pitch =
        |note_index: usize| i32::from(timed_notes.notes[note_index].pitch.to_midi());
    let get_interval = |lag: usize| {
        index
            .checked_sub(lag)
            .map(|previous_index| get_midi_pitch(index) - get_midi_pitch(previous_index))
    };
    features.add_category(
        get_interval(1).map(|semitones| (semitones.clamp(-10, 10) + 10) as usize),
        21,
    );
    features.add_interpolated(get_interval(1).map(|semitones| semitones as f32), -12.0, 12.0, 5);
    features.add_flag(get_interval(2) == Some(0));
    features.add_flag(timed_notes.is_voice_start && get_midi_pitch(index) == get_midi_pitch(0));
    features.add_interpolated(
        Some(get_midi_pitch(index) as f32 - tessitura.mean_midi_pitch),
        -10.0,
        10.0,
        5,
    );
    features.add_interpolated(
        Some(tessitura.pitch_class_fractions[get_midi_pitch(index) as usize % 12]),
        0.0,
        0.4,
        3,
    );
    let key = timed_notes.notes[index].key;
    let degree = key.map(|key| {
        (get_midi_pitch(index) - i32::from(key.tonic.to_midi())).rem_euclid(12) as usize
    });
    features.add_category(degree, 12);
    features.add_category(key.map(|key| usize::from(key.mode.has_major_third())), 2);
    let pitch_class_count =
        tessitura.pitch_class_fractions.iter().filter(|&&fraction| fraction > 0.02).count();
    features.add_interpolated(Some(pitch_class_count as f32), 5.0, 8.0, 2);
}

fn add_repetition_features(
    features: &mut SparseFeatures,
    timed_notes: &TimedNotes<'_>,
    similarity: &SelfSimilarity,
    index: usize,
) {
    let compute_root = |length: u8| (length > 0).then(|| f32::from(length).sqrt());
    for matches in similarity.get_matrices() {
        let match_lengths = matches.find_max_lengths(index);
        let opening_match_length =
            if timed_notes.is_voice_start { matches.get_forward_row(index)[0] } else { 0 };
        for length in [
            match_lengths.forward,
            match_lengths.backward,
            match_lengths.starting,
            match_lengths.ending,
            opening_match_length,
        ] {
            features.add_interpolated(
                compute_root(length),
                1.0,
                f32::from(MAX_MATCH_LENGTH).sqrt(),
                4,
            );
        }
    }
}
