//! Searches music: an n-gram index, the repeats of a voice and of a whole score, and the similarity of two sections or phrases.

mod assignments;
mod edit_distance;
mod fingerprint;
mod match_filter;
mod matches;
mod ngram_index;
mod note_range;
mod passage_repeats;
mod repeat_classes;
mod repeats;
mod similarity;
mod thresholds;

pub use matches::{SelfMatch, iter_self_matches};
pub use ngram_index::NgramIndex;
pub use note_range::{NoteRange, intersect_ranges};
pub use passage_repeats::{PassageRepeat, find_passage_repeats, split_into_bars};
pub use repeat_classes::{MinRepeat, find_repeat_classes, merge_classes};
pub use repeats::{Repeat, Repeats};
pub use similarity::{FormUnit, Similarity};
pub use thresholds::Thresholds;
