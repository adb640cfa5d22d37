//! Errors of variant generation.

use std::fmt;

use bayes_transform::SequenceTooLongError;
use melody_models::Cancelled;

use super::options::MAX_COUNT;
use crate::repetition::{ConstructError, ConstructName};

/// Displays as a message for the user.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum VariantError {
    #[error("The number of variants must be from 1 to {MAX_COUNT}.")]
    InvalidCount,
    #[error("There are no notes to vary. Write a melody in a **kern spine first.")]
    NoVoice,
    #[error(
        "The selection holds no notes of {voice_name}. Select some notes, starting in the spine that you want to vary."
    )]
    EmptySelection { voice_name: String },
    #[error("A schema is a list of 1 to {max_length} constructs, such as $2 czech27$3 $2.")]
    InvalidSchemaLength { max_length: usize },
    #[error("There is no construct {name}: that tune has {}.", format_construct_range(*construct_count))]
    UnknownConstruct { name: ConstructName, construct_count: usize },
    #[error("The schema names {0}, but none of the files given has that tune.")]
    UnknownTune(ConstructName),
    #[error("There is no other tune there to borrow from. Choose a folder that has several.")]
    NoOtherMelody,
    #[error("The folder has too many notes: {0}. Choose a smaller one.")]
    ChainTooLong(SequenceTooLongError),
    #[error("{0}")]
    NoChoices(NoChoicesError),
    #[error(transparent)]
    Construct(#[from] ConstructError),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

/// A request whose only derivation is the original. The fields select the advice in its message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NoChoicesError {
    pub is_controlled: bool,
    pub is_inter_opus: bool,
    pub is_whole_voice: bool,
    pub is_free: bool,
}

impl fmt::Display for NoChoicesError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let subject = match (self.is_controlled, self.is_whole_voice) {
            (true, _) => "The figure at the cursor",
            (false, true) => "This tune",
            (false, false) => "This passage",
        };
        let reason = match self.is_free {
            true => "offers no choices: its figures never come again in another form",
            false => "offers no choices that keep its meter, repeats and final note",
        };
        let advice = [
            self.is_controlled.then_some("another note"),
            (!self.is_whole_voice).then_some("a longer passage"),
            (!self.is_free).then_some("free variants"),
            Some(match self.is_inter_opus {
                true => "a folder with more tunes like it",
                false => "inter-opus variants, which borrow from a folder of similar tunes",
            }),
        ];
        let advice: Vec<&str> = advice.into_iter().flatten().collect();
        write!(f, "{subject} {reason}. Try {}.", advice.join(", or "))
    }
}

fn format_construct_range(construct_count: usize) -> String {
    construct_count.checked_sub(1).map_or("none".into(), |last| format!("$0 to ${last}"))
}
