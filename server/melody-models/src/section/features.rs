//! The input features of each frame: meter, melody, harmony, notation, changes of texture and repetition.

use std::ops::Range;

use humdrum::{Slice, SliceFlags, Ticks};

use super::frames::{Frame, PHRASE_LEVEL_COUNT, STEPS_PER_BAR, convert_to_steps};
use super::recurrence;
use super::spans::{self, PROFILE_LENGTH, Profile, Spans};
use crate::nn::SparseFeatures;

pub const TABLE_ROWS: usize = 640;
const BAR: i64 = STEPS_PER_BAR as i64;
/// The lengths in steps of the spans that are compared across a frame.
const CONTRAST_STEPS: [i64; 3] = [BAR, 2 * BAR, 4 * BAR];
/// The distances in steps at which frames are compared with each other.
const SIMILARITY_LAGS: [i64; 8] =
    [-8 * BAR, -4 * BAR, -2 * BAR, -BAR, BAR, 2 * BAR, 4 * BAR, 8 * BAR];

pub fn extract_features(frames: &[Frame], spans: &Spans) -> SparseFeatures {
    let ranges = CONTRAST_STEPS.map(|steps| spans.find_adjacent_ranges(steps));
    let similarity_sums = SIMILARITY_LAGS.map(|lag| sum_similarities(frames, spans, lag));
    let mut features = SparseFeatures::default();
    for (index, frame) in frames.iter().enumerate() {
        let previous = frames[..index].last();
        let profiles = ranges
            .each_ref()
            .map(|ranges| ranges[index].each_ref().map(|range| spans.compute_mean_profile(range)));
        let [before, after] = &ranges[2][index];
        let surroundings =
            spans.compute_mean_profile(&(before.start..after.end)).unwrap_or([1.0; PROFILE_LENGTH]);
        add_meter_features(&mut features, frame, previous, &surroundings);
        add_melody_features(&mut features, frame, &surroundings);
        add_harmony_features(&mut features, frame, previous, &profiles, &surroundings);
        add_texture_features(&mut features, frame, previous, &surroundings);
        for [before, after] in &profiles {
            add_contrast_features(&mut features, before.as_ref().zip(after.as_ref()));
        }
        for sums in &similarity_sums {
            add_similarity_features(&mut features, sums, &ranges[0][index], &ranges[1][index]);
        }
        for &class in frame.recurrence.classes.as_flattened() {
            features.add_category(usize::from(class).checked_sub(1), recurrence::CLASS_COUNT - 1);
        }
        features.end_example(TABLE_ROWS);
    }
    features
}

fn add_meter_features(
    features: &mut SparseFeatures,
    frame: &Frame,
    previous: Option<&Frame>,
    surroundings: &Profile,
) {
    let Slice { position, bar_duration, beat_duration, .. } = frame.first;
    let steps = convert_to_steps(position, &frame.first);
    features.add_category(Some((steps * 12 / STEPS_PER_BAR) as usize), 12);
    features.add_flag(position.0 == 0);
    features.add_flag(position.0 % beat_duration.0 == 0);
    features.add_category(Some((bar_duration.0 / beat_duration.0) as usize), 5);
    features.add_interpolated(Some(bar_duration.to_quarters().log2()), 0.5, 3.0, 4);
    let onsets_per_step = surroundings[spans::ONSET_RATE].max(1e-3);
    features.add_interpolated(Some((onsets_per_step * BAR as f32).log2()), 0.5, 4.5, 5);
    for frame in [Some(frame), previous] {
        let mean_steps = frame.map(|frame| frame.steps as f32 / f32::from(frame.onset_count));
        features.add_interpolated(
            mean_steps.map(|steps| compute_log2(steps * onsets_per_step)),
            -2.0,
            3.0,
            6,
        );
        let silent_steps = frame.map(|frame| frame.silent_steps).filter(|&steps| steps > 0);
        features.add_interpolated(
            silent_steps.map(|steps| compute_log2(steps as f32)),
            3.0,
            7.0,
            3,
        );
    }
    let to_bars = |steps: i32| steps as f32 / BAR as f32;
    let is_near = |bars: &f32| *bars < 10.0;
    features.add_interpolated(Some(to_bars(frame.steps_from_start)).filter(is_near), 0.0, 10.0, 11);
    features.add_interpolated(Some(to_bars(frame.steps_to_end)).filter(is_near), 0.0, 10.0, 11);
}

fn add_melody_features(features: &mut SparseFeatures, frame: &Frame, surroundings: &Profile) {
    let melody = frame.melody.filter(|melody| melody.is_at_onset);
    let previous = melody.and_then(|melody| melody.previous);
    let compute_relative_duration = |ticks: Ticks| {
        let steps = ticks.0 as f32 * BAR as f32 / frame.first.bar_duration.0 as f32;
        compute_log2(steps * surroundings[spans::MELODY_RATE])
    };
    features.add_category(
        Some(frame.melody.map_or(0, |melody| 1 + usize::from(melody.is_at_onset))),
        3,
    );
    let phrase_level = melody.map(|melody| f32::from(melody.phrase_level));
    features.add_interpolated(phrase_level, 0.0, f32::from(PHRASE_LEVEL_COUNT - 1), 6);
    let rest = melody.map(|melody| melody.rest_before).filter(|rest| rest.0 > 0);
    for duration in
        [melody.map(|melody| melody.duration), previous.map(|previous| previous.1), rest]
    {
        features.add_interpolated(duration.map(compute_relative_duration), -2.0, 3.0, 6);
    }
    let pitch = melody.map(|melody| i32::from(melody.pitch.to_midi()));
    let previous_pitch = previous.map(|previous| i32::from(previous.0.to_midi()));
    add_interval(features, pitch.zip(previous_pitch).map(|(pitch, previous)| pitch - previous));
    for pitch in [pitch, previous_pitch] {
        let degree = pitch.zip(frame.tonic_class).map(|(pitch, tonic)| pitch - i32::from(tonic));
        features.add_category(degree.map(to_class), 12);
    }
}

/// Pitch classes are counted from the bass, so that cadences look alike in every key.
fn add_harmony_features(
    features: &mut SparseFeatures,
    frame: &Frame,
    previous: Option<&Frame>,
    profiles: &[[Option<Profile>; 2]; 3],
    surroundings: &Profile,
) {
    let (bass, top) = get_midi_range(&frame.first);
    let previous_range = previous.map(|previous| get_midi_range(&previous.last));
    for classes in
        [frame.first.sounding_classes, previous.map_or(0, |frame| frame.last.sounding_classes)]
    {
        for interval in 0..12 {
            features.add_flag(classes & 1 << to_class(bass + interval) != 0);
        }
    }
    features.add_category(Some(to_class(top - bass)), 12);
    features.add_category(previous_range.map(|range| to_class(bass - range.0)), 12);
    features
        .add_category(previous.map(|frame| to_class(bass - get_midi_range(&frame.first).0)), 12);
    add_interval(features, previous_range.map(|range| top - range.1));
    features.add_interpolated(previous_range.map(|range| (bass - range.0) as f32), -24.0, 24.0, 5);
    features.add_category(frame.tonic_class.map(|tonic| to_class(bass - i32::from(tonic))), 12);
    for profile in [profiles[0][0], profiles[0][1], profiles[1][0]] {
        for interval in 0..12 {
            features.add_linear(profile.map_or(0.0, |profile| profile[to_class(bass + interval)]));
        }
    }
    for profile in [profiles[1][0].unwrap_or(*surroundings), *surroundings] {
        let (tonic, is_minor) = estimate_key(&profile);
        features.add_category(Some(to_class(bass - tonic)), 12);
        features.add_category(Some(to_class(top - tonic)), 12);
        features.add_flag(is_minor);
    }
}

fn add_texture_features(
    features: &mut SparseFeatures,
    frame: &Frame,
    previous: Option<&Frame>,
    surroundings: &Profile,
) {
    let slice = &frame.first;
    for flags in [slice.flags, previous.map_or(SliceFlags::empty(), |frame| frame.last.flags)] {
        for bit in 0..SliceFlags::all().bits().count_ones() {
            features.add_flag(flags.bits() & 1 << bit != 0);
        }
    }
    features.add_flag(previous.is_some_and(|frame| frame.flags.contains(SliceFlags::FERMATA)));
    let staves_before = previous.map_or(0, |frame| frame.final_staves);
    let staff_count = (slice.sounding_staves | staves_before).count_ones() as f32;
    for staves in [
        slice.attacked_staves,
        slice.sounding_staves & !staves_before,
        staves_before & !slice.sounding_staves,
        slice.sounding_staves & !frame.final_staves,
    ] {
        let fraction = (staves != 0).then(|| staves.count_ones() as f32 / staff_count);
        features.add_interpolated(fraction, 0.25, 1.0, 3);
    }
    let attacked_fraction = f32::from(slice.attacked_count) / f32::from(slice.sounding_count);
    features.add_interpolated(Some(attacked_fraction), 0.25, 1.0, 3);
    features.add_category(Some(slice.sounding_classes.count_ones() as usize), 5);
    let thickness =
        compute_log2(f32::from(slice.sounding_count) / surroundings[spans::SOUNDING_COUNT]);
    features.add_interpolated(Some(thickness), -1.5, 1.5, 4);
    let (bass, top) = get_midi_range(slice);
    features.add_interpolated(
        Some(bass as f32 - surroundings[spans::LOWEST_PITCH]),
        -15.0,
        15.0,
        4,
    );
    features.add_interpolated(
        Some(top as f32 - surroundings[spans::HIGHEST_PITCH]),
        -15.0,
        15.0,
        4,
    );
}

/// How the music after a frame differs from that before it.
fn add_contrast_features(features: &mut SparseFeatures, profiles: Option<(&Profile, &Profile)>) {
    let differences = profiles.map(|(before, after)| {
        let compute_ratio = |index: usize, floor: f32| {
            compute_log2((after[index] + floor) / (before[index] + floor))
        };
        let subtract = |index: usize| after[index] - before[index];
        let class_distance = (0..12).map(|index| subtract(index).abs()).sum::<f32>()
            / (0..12).map(|index| after[index] + before[index]).sum::<f32>().max(1e-3);
        [
            compute_ratio(spans::ONSET_RATE, 0.005),
            compute_ratio(spans::ATTACK_RATE, 0.005),
            compute_ratio(spans::MELODY_RATE, 0.005),
            2.0 * compute_ratio(spans::SOUNDING_COUNT, 0.1),
            subtract(spans::LOWEST_PITCH) / 8.0,
            subtract(spans::HIGHEST_PITCH) / 8.0,
            4.0 * subtract(spans::SILENCE),
            2.0 * subtract(spans::STACCATO),
            2.0 * subtract(spans::SLURS),
            2.0 * class_distance,
        ]
    });
    for difference in differences.unwrap_or_default() {
        features.add_linear(difference.clamp(0.0, 2.0));
        features.add_linear((-difference).clamp(0.0, 2.0));
    }
}

/// Prefix sums of each frame's agreement in rhythm, contour and harmony with the frame `lag` steps later.
fn sum_similarities(frames: &[Frame], spans: &Spans, lag: i64) -> Vec<[f32; 3]> {
    let get_interval = |frame: &Frame| {
        frame
            .melody
            .and_then(|melody| Some(melody.pitch.step.wrapping_sub(melody.previous?.0.step)))
    };
    let mut sums = vec![[0.0; 3]];
    for (index, other_index) in spans.find_lagged_frames(lag).into_iter().enumerate() {
        let mut sum = sums[index];
        if let Some(other_index) =
            other_index.filter(|&other| spans.times[other] == spans.times[index] + lag)
        {
            let (frame, other) = (&frames[index], &frames[other_index]);
            let get_rhythm =
                |frame: &Frame| (frame.steps, frame.onset_count, frame.first.attacked_staves);
            let get_harmony =
                |frame: &Frame| (frame.first.sounding_classes, get_midi_range(&frame.first).1 % 12);
            sum[0] += f32::from(get_rhythm(frame) == get_rhythm(other));
            sum[1] += f32::from(get_interval(frame) == get_interval(other));
            sum[2] += f32::from(get_harmony(frame) == get_harmony(other));
        }
        sums.push(sum);
    }
    sums
}

fn add_similarity_features(
    features: &mut SparseFeatures,
    sums: &[[f32; 3]],
    [before, _]: &[Range<usize>; 2],
    [_, after]: &[Range<usize>; 2],
) {
    for range in [before, after] {
        for (end, start) in sums[range.end].iter().zip(sums[range.start]) {
            let mean = (end - start) / range.len().max(1) as f32;
            // Lower agreement occurs by chance.
            features.add_linear((1.5 * mean - 0.5).max(0.0));
        }
    }
}

fn add_interval(features: &mut SparseFeatures, semitones: Option<i32>) {
    const UPPER_BOUNDS: [i32; 10] = [-8, -5, -3, -2, -1, 0, 1, 2, 4, 7];
    let classify_interval = |semitones| UPPER_BOUNDS.partition_point(|&bound| bound < semitones);
    features.add_category(semitones.map(classify_interval), UPPER_BOUNDS.len() + 1);
}

/// The tonic's pitch class and whether the mode is minor, by correlation with a template of scale and triad.
fn estimate_key(profile: &Profile) -> (i32, bool) {
    const TEMPLATES: [[f32; 12]; 2] = [
        [2.0, -1.5, 1.0, -1.5, 1.5, 1.0, -1.5, 1.7, -1.5, 0.8, -1.5, 1.0],
        [2.0, -1.5, 1.0, 1.5, -1.5, 1.0, -1.5, 1.7, 0.7, -1.2, -0.9, 0.2],
    ];
    let doubled: [f32; 24] = std::array::from_fn(|index| profile[index % 12]);
    let mut best = (f32::MIN, (0, false));
    for (mode, template) in TEMPLATES.iter().enumerate() {
        let mut scores = [0.0; 12];
        for (interval, weight) in template.iter().enumerate() {
            scores
                .iter_mut()
                .zip(&doubled[interval..])
                .for_each(|(score, share)| *score += weight * share);
        }
        for (tonic, score) in (0..).zip(scores) {
            if score > best.0 {
                best = (score, (tonic, mode == 1));
            }
        }
    }
    best.1
}

fn get_midi_range(slice: &Slice) -> (i32, i32) {
    slice
        .range
        .map_or((0, 0), |(lowest, highest)| (lowest.to_midi().into(), highest.to_midi().into()))
}

fn to_class(semitones: i32) -> usize {
    semitones.rem_euclid(12) as usize
}

fn compute_log2(value: f32) -> f32 {
    value.max(1e-3).log2()
}
