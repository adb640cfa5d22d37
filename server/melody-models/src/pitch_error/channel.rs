//! The noisy channel: how likely an encoder is to write one pitch for another.
//!
//! Each value is a log odds, in nats. Those for scores are the rounded frequencies of each kind of error
//! among editors' corrections, relative to a wrong step, plus an offset for the genre.

use humdrum::{NoteFlags, Pitch};

use super::candidates::count_class;
use crate::score::context::{Mask, NoteContext};

/// With it, the log odds of a piece sum to an expected number of errors.
const SCORE_OFFSET: f32 = -3.1;
/// The networks are overconfident in four-part chorales, whose few training pieces they saw many times.
const CHORALE_OFFSET: f32 = SCORE_OFFSET - 1.45;
/// Chorales are harmonised more chromatically than the networks expect.
const CHORALE_ACCIDENTAL: f32 = -1.4;
const THIRD: f32 = -1.2;
const OCTAVE: f32 = -1.3;
const WIDER_INTERVAL: f32 = -2.4;
/// A misplaced note rarely has an accidental of its own.
const CHROMATIC_WRONG_LETTER: f32 = -2.0;
/// The source prints an accidental that the encoder overlooked.
const OVERLOOKED_SIGN: f32 = 3.0;
/// Added if that sign cancels an earlier one in the bar.
const OVERLOOKED_CANCELLATION: f32 = 1.5;
/// Added if the written pitch lacks the accidental of the key signature, which kern does not imply.
const OMITTED_SIGNATURE: f32 = 1.5;
const EXPLICIT_ACCIDENTAL: f32 = -2.0;
/// The same error in every note of a group.
const GROUP: f32 = -0.5;
/// The source prints no accidental where the encoder wrote one.
const SPURIOUS_SIGN: f32 = 0.5;

/// Songs are typed, and so have more octave errors and omitted accidentals than scores from notation programs.
const SONG_OCTAVE: f32 = -3.4;
const SONG_OMITTED_ACCIDENTAL: f32 = -0.7;
const SONG_OFFSET: f32 = -7.5;
/// In semitones, of the central 90% of a song's pitches.
const MAX_SONG_RANGE: usize = 21;

/// Two cadences of four voices.
const MIN_CHORALE_FERMATA_COUNT: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Genre {
    Song,
    Chorale,
    Other,
}

/// Returns the log odds that `correction` was written as the pitch of `context`, or `None` if that cannot be.
pub fn compute_log_prior(
    context: &NoteContext,
    mask: Mask,
    genre: Genre,
    correction: Pitch,
) -> Option<f32> {
    let (note, written) = (&context.note, context.note.pitch);
    let signature = note.context.signature.unwrap_or_default().get_pitch_on(written.step);
    let is_explicit = note.flags.contains(NoteFlags::EXPLICIT_ACCIDENTAL);
    let chromatic_penalty = if written == signature { 0.0 } else { CHROMATIC_WRONG_LETTER };
    let log_odds = match correction.step.abs_diff(written.step) {
        0 if written.alteration == 0 && is_explicit => return None,
        0 if correction != signature && !can_infer_scale(context, correction) => return None,
        0 if written.alteration == 0 && genre == Genre::Song => {
            return Some(SONG_OMITTED_ACCIDENTAL);
        }
        7 | 14 if genre == Genre::Song => return Some(SONG_OCTAVE),
        0 => {
            let earlier =
                context.find_step_occurrence(0, written).filter(|found| found.is_same_bar());
            let implied_alteration = earlier.map_or(signature.alteration, |found| found.alteration);
            let is_implied = written.alteration == implied_alteration;
            let terms = [
                (is_implied, OVERLOOKED_SIGN),
                (!is_implied, SPURIOUS_SIGN),
                (is_implied && written != signature, OVERLOOKED_CANCELLATION),
                (
                    !is_implied && written.alteration == 0 && correction == signature,
                    OMITTED_SIGNATURE,
                ),
                (is_explicit, EXPLICIT_ACCIDENTAL),
                (genre == Genre::Chorale, CHORALE_ACCIDENTAL),
            ];
            terms.iter().filter(|term| term.0).map(|term| term.1).sum()
        }
        1 => chromatic_penalty,
        2 => THIRD + chromatic_penalty,
        7 => OCTAVE,
        _ => WIDER_INTERVAL + chromatic_penalty,
    };
    let offset = match genre {
        Genre::Song => SONG_OFFSET,
        Genre::Chorale => CHORALE_OFFSET,
        Genre::Other => SCORE_OFFSET,
    };
    Some(log_odds + offset + if mask == Mask::Group { GROUP } else { 0.0 })
}

pub fn classify_genre(context: &NoteContext) -> Genre {
    match context.note.staff_count {
        ..=1 if context.is_monophonic() && has_vocal_range(context) => Genre::Song,
        4 if context.count_fermatas() >= MIN_CHORALE_FERMATA_COUNT => Genre::Chorale,
        _ => Genre::Other,
    }
}

/// Whether the context is long enough to imply an accidental, or has `pitch` in some octave.
fn can_infer_scale(context: &NoteContext, pitch: Pitch) -> bool {
    const MIN_NOTE_COUNT: u16 = 12;
    count_class(context, pitch) > 0 || context.staff_counts.iter().sum::<u16>() >= MIN_NOTE_COUNT
}

fn has_vocal_range(context: &NoteContext) -> bool {
    let counts = &context.staff_counts[..128];
    let total: u16 = counts.iter().sum();
    let outlier_count = total.div_ceil(20).min(total.saturating_sub(1) / 2);
    let find_quantile = |rank: u16| {
        let mut sum = 0;
        counts
            .iter()
            .take_while(|&&count| {
                sum += count;
                sum <= rank
            })
            .count()
    };
    total == 0
        || find_quantile(total - 1 - outlier_count) - find_quantile(outlier_count) <= MAX_SONG_RANGE
}
