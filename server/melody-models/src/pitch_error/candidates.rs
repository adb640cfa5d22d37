//! The pitches that the proofreader compares with a written pitch.

use humdrum::{Interval, Pitch};
use rand::RngExt;

use crate::nn::SeededRng;
use crate::score::context::{Mask, NoteContext};
use crate::score::pitch_sets::to_fifths_index;

/// In training, the probability that a wrong letter has its usual alteration, and that it has each other one.
const USUAL_PROBABILITY: f32 = 0.8;
const UNUSUAL_PROBABILITY: f32 = 0.1;

/// Yields the pitches that the written pitch of `context` may be an error for. Unless `is_exhaustive`,
/// it omits the rare errors: wider than a third, or of both letter and accidental.
pub fn iter_corrections(
    context: &NoteContext,
    mask: Mask,
    is_exhaustive: bool,
) -> impl Iterator<Item = Pitch> {
    let written = context.note.pitch;
    let max_offset = match mask {
        Mask::Group => 1,
        Mask::Note if is_exhaustive => 5,
        Mask::Note => 2,
    };
    let offsets = (1..=max_offset).flat_map(|offset| [-offset, offset]);
    let letters =
        offsets.filter_map(move |offset| offset_step(written, offset)).flat_map(move |natural| {
            let usual = find_usual_pitch(context, natural);
            let is_near = is_exhaustive && natural.step.abs_diff(written.step) <= 2;
            let alternatives = is_near.then(|| iter_alterations(usual)).into_iter().flatten();
            alternatives.filter(|&pitch| count_class(context, pitch) > 0).chain([usual])
        });
    // The networks cannot tell one huge leap from another, so such a note is moved only toward its line.
    let direction = find_direction_to_distant_line(context);
    let two_octaves = direction.filter(|_| mask == Mask::Note).and_then(|direction| {
        written.transpose_by(Interval { steps: 14 * direction, semitones: 24 * direction })
    });
    let octaves = iter_octaves(written, mask).chain(two_octaves).filter(move |pitch| {
        direction.is_none_or(|direction| (pitch.step > written.step) == (direction > 0))
    });
    iter_alterations(written).chain(octaves).chain(letters)
}

/// Returns 1 or -1 if the adjacent notes of the line all lie far above or far below the written pitch.
fn find_direction_to_distant_line(context: &NoteContext) -> Option<i32> {
    const MIN_STEP_COUNT: i32 = 11;
    let neighbors = context.get_sides().iter().filter_map(|side| side.get_neighbor_pitch(0));
    let steps = neighbors.map(|pitch| context.note.pitch.compute_interval_to(pitch).steps);
    let (lowest, highest) = (steps.clone().min()?, steps.max()?);
    (lowest >= MIN_STEP_COUNT || highest <= -MIN_STEP_COUNT).then_some(lowest.signum())
}

/// Samples wrong pitches for the correct pitch of `context`. Each comes with the log ratio of the
/// probability of drawing it for the correct pitch to that of the reverse (noise-contrastive estimation).
pub fn sample_errors(context: &NoteContext, mask: Mask, rng: &mut SeededRng) -> Vec<(Pitch, f32)> {
    let correct = context.note.pitch;
    let wide_offset = rng.random_range(3..=5) * if rng.random() { 1 } else { -1 };
    let offsets = [-1, 1, -2, 2, wide_offset];
    let offsets = if mask == Mask::Note { &offsets[..] } else { &offsets[..2] };
    let get_probability = |pitch: Pitch| match pitch == find_usual_pitch(context, pitch) {
        true => USUAL_PROBABILITY,
        false => UNUSUAL_PROBABILITY,
    };
    let letters = offsets.iter().filter_map(|&offset| {
        let usual = find_usual_pitch(context, offset_step(correct, offset)?);
        let pitch = match rng.random::<f32>() {
            sample if sample < USUAL_PROBABILITY => usual,
            sample => {
                iter_alterations(usual).nth(usize::from(sample > 1.0 - UNUSUAL_PROBABILITY))?
            }
        };
        Some((pitch, (get_probability(pitch) / get_probability(correct)).ln()))
    });
    let symmetric_errors = iter_alterations(correct).chain(iter_octaves(correct, mask));
    symmetric_errors.map(|pitch| (pitch, 0.0)).chain(letters).collect()
}

fn iter_alterations(pitch: Pitch) -> impl Iterator<Item = Pitch> {
    let intervals = [-1, 1].map(|semitones| Interval { steps: 0, semitones });
    intervals.into_iter().filter_map(move |interval| pitch.transpose_by(interval))
}

fn iter_octaves(pitch: Pitch, mask: Mask) -> impl Iterator<Item = Pitch> {
    let intervals = [-1, 1].map(|octaves| Interval { steps: 7 * octaves, semitones: 12 * octaves });
    let intervals = intervals.into_iter().filter(move |_| mask == Mask::Note);
    intervals.filter_map(move |interval| pitch.transpose_by(interval))
}

/// The natural pitch `offset` steps away, if that is well within the MIDI range.
fn offset_step(pitch: Pitch, offset: i32) -> Option<Pitch> {
    let step = i32::from(pitch.step) + offset;
    (0..=65).contains(&step).then_some(Pitch { step: step as i8, alteration: 0 })
}

/// The pitch on the step of `pitch` with the alteration that is commonest nearby, or else that of the signature.
fn find_usual_pitch(context: &NoteContext, pitch: Pitch) -> Pitch {
    let default = context.note.context.signature.unwrap_or_default().get_pitch_on(pitch.step);
    let pitches = iter_alterations(default).chain([default]);
    pitches.max_by_key(|&pitch| count_class(context, pitch)).unwrap_or(default)
}

/// The number of notes with the pitch class of `pitch`, with more weight on those within a bar.
pub fn count_class(context: &NoteContext, pitch: Pitch) -> usize {
    const NEAR_WEIGHT: usize = 8;
    let index = to_fifths_index(pitch.get_fifths());
    let sides = context.get_sides().iter();
    sides
        .map(|side| {
            NEAR_WEIGHT * usize::from(side.near_counts[index]) + usize::from(side.far_counts[index])
        })
        .sum()
}
