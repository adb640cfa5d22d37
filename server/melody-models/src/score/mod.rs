//! What the models of whole scores share. Each rates the candidate pitches of a note, given the notes around it.
//!
//! [`LinkedScore`] resolves each note's line and its matches in the whole piece. `NoteContext` summarises
//! the notes near it, `NoteEncoder` turns that into features for each candidate, and `Network` rates them.

pub(crate) mod batch;
pub(crate) mod context;
mod features;
mod lines;
mod linked_score;
mod match_features;
mod matches;
pub(crate) mod network;
mod pitch_candidates;
mod pitch_model;
pub(crate) mod pitch_sets;
#[cfg(test)]
mod tests;
pub(crate) mod training;

pub use self::lines::Side;
pub use self::linked_score::{CONTEXT_RADIUS, Event, LinkedNote, LinkedScore, ScoreWindow};
pub use self::pitch_model::ScorePitchModel;
