//! Chooses among suspects that explain each other, and finds the passage that supports each correction.

use humdrum::{Pitch, ScoreNote};

use super::Suspect;
use super::channel::Genre;
use crate::score::{Event, LinkedScore};

/// A wrong note also makes the notes that touch it look wrong. Their log odds fall by this much.
const EXPLAINED_PENALTY: f32 = 4.0;
/// An error often recurs in its bar. A suspect gains this share of the lead of a stronger one with the same error.
const RECURRENCE_WEIGHT: f32 = 0.75;
/// Where many notes look wrong, the style is the likelier cause. Log odds fall by this weight times
/// `ln(1 + n / TOLERATED_ERROR_COUNT)`, where n is the expected number of other errors in the piece.
const ERROR_COUNT_WEIGHT: f32 = 1.5;
const TOLERATED_ERROR_COUNT: f32 = 15.0;
/// The same for the log of the staff count, since doubling parts are not independent evidence.
const STAFF_COUNT_WEIGHT: f32 = 0.6;
/// Sets the rate of findings in scores, to just under 2 in 1,000 notes before proofreading.
const FINDING_OFFSET: f32 = 0.2;
/// In notes, on each side.
const MAX_RIVAL_DISTANCE: usize = 64;
/// A match with a lower score is too loose to cite.
const MIN_EVIDENCE_SCORE: u8 = 85;

/// A note whose pitch may be encoded incorrectly.
#[derive(Clone, Debug, PartialEq)]
pub struct PitchError {
    /// In nats. It ranks notes, but is not calibrated, since the rate of errors varies among editions.
    pub log_odds: f32,
    /// Most probable first, and never empty.
    pub corrections: Vec<Pitch>,
    /// The difference in index to a note of a parallel passage or doubling part that agrees with the first correction.
    pub parallel_offset: Option<isize>,
    genre: Genre,
}

impl PitchError {
    /// Whether the note is suspicious enough to be reported unasked.
    pub fn is_finding(&self) -> bool {
        self.log_odds >= 0.0
    }
}

/// `suspects` has an entry for each note of `score` from `start_index`. Returns each suspect's index in `suspects`.
pub fn select_errors(
    score: &LinkedScore,
    start_index: usize,
    suspects: &[Option<Suspect>],
) -> Vec<(usize, PitchError)> {
    let (events, notes) = (&score.events[start_index..], &score.notes[start_index..]);
    let create_error = |(index, suspect): (usize, &Option<Suspect>)| {
        let Suspect { log_odds, corrections, genre } = (*suspect)?;
        let rivals = index.saturating_sub(MAX_RIVAL_DISTANCE)
            ..suspects.len().min(index + MAX_RIVAL_DISTANCE + 1);
        let stronger_suspects = rivals.filter_map(|other| {
            Some((&events[other], suspects[other].filter(|rival| rival.log_odds > log_odds)?))
        });
        let describe_error = |event: &Event, correction: Option<Pitch>| {
            (
                event.bar_index,
                event.fifths,
                correction.map(|pitch| event.pitch.compute_interval_to(pitch)),
            )
        };
        let own_error = describe_error(&events[index], corrections[0]);
        let lead = (stronger_suspects.clone())
            .filter(|(event, other)| describe_error(event, other.corrections[0]) == own_error)
            .fold(0.0, |lead, (_, other)| f32::max(lead, other.log_odds - log_odds));
        let log_odds = log_odds + RECURRENCE_WEIGHT * lead;
        let is_explained = (stronger_suspects.into_iter())
            .any(|(event, other)| other.log_odds > log_odds && are_rivals(&events[index], event));
        let matches = notes[index].links.iter().flat_map(|links| links.matches.iter().flatten());
        let parallel = matches
            .filter(|found| {
                Some(found.pitch) == corrections[0] && found.score >= MIN_EVIDENCE_SCORE
            })
            .max_by_key(|found| found.score);
        let error = PitchError {
            log_odds: log_odds - if is_explained { EXPLAINED_PENALTY } else { 0.0 },
            corrections: corrections.into_iter().flatten().collect(),
            parallel_offset: parallel
                .map(|found| found.source_index as isize - (start_index + index) as isize),
            genre,
        };
        Some((index, error))
    };
    suspects.iter().enumerate().filter_map(create_error).collect()
}

/// Adds the terms that depend on the whole piece. `errors` are all of those in `notes`, with their indices.
pub fn adjust_for_piece(notes: &[ScoreNote], errors: &mut [(usize, PitchError)]) {
    let compute_probability = |error: &PitchError| (1.0 + (-error.log_odds).exp()).recip();
    let expected_count: f32 = errors.iter().map(|(_, error)| compute_probability(error)).sum();
    for (index, error) in errors.iter_mut().filter(|(_, error)| error.genre != Genre::Song) {
        let other_count = expected_count - compute_probability(error);
        error.log_odds += FINDING_OFFSET
            - ERROR_COUNT_WEIGHT * (other_count / TOLERATED_ERROR_COUNT).ln_1p()
            - STAFF_COUNT_WEIGHT * f32::from(notes[*index].staff_count.max(1)).ln();
    }
}

/// Whether the notes overlap, or are adjacent in one staff. Notes of one pitch class may share an error.
fn are_rivals(event: &Event, other: &Event) -> bool {
    let gap = (event.onset - other.get_end()).max(other.onset - event.get_end());
    event.fifths != other.fifths && (gap < 0 || gap == 0 && event.staff == other.staff)
}
