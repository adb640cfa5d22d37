//! Kern text for tests: a short notation, the example tunes, and seeded generators and mutators.
//!
//! Use it only as a dev-dependency. It depends on `humdrum`, so the unit tests in that crate can use only
//! the functions that return text.

pub mod examples;
mod mutation;
mod notation;
mod random;
mod repeats;
mod scores;
mod tunes;

pub use mutation::{choose_deletion_length, choose_fragment, mutate_text};
pub use notation::{
    build_piece, build_score, build_tune, expand_compact, extract_selection, join_lines,
    parse_last_voice, parse_melody, to_compact,
};
pub use random::{create_rng, generate_selection, iter_seeds};
pub use repeats::is_repeat_preserved;
pub use scores::{generate_score, generate_score_with_unpaired_ties, iter_scores};
pub use tunes::{generate_duet, generate_long_tune, generate_short_tune, generate_song};
