//! Seeds and random positions.

use humdrum::{Position, Record, Score, Span};
use rand::prelude::*;
use rand::rngs::ChaCha8Rng;

pub fn create_rng(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

/// The seeds from 0, each with its generator. The environment variable `FUZZ_ROUNDS` raises their number
/// above `min_count`.
pub fn iter_seeds(min_count: u64) -> impl Iterator<Item = (u64, ChaCha8Rng)> {
    let requested_count = std::env::var("FUZZ_ROUNDS")
        .map_or(0, |value| value.parse().expect("FUZZ_ROUNDS is not an integer"));
    (0..min_count.max(requested_count)).map(|seed| (seed, create_rng(seed)))
}

/// Half of the selections are empty. They may reach one line past the end of `score`.
pub fn generate_selection(score: &Score, rng: &mut ChaCha8Rng) -> Span {
    let first = generate_position(score, rng);
    let second = if rng.random() { first } else { generate_position(score, rng) };
    Span { start: first.min(second), end: first.max(second) }
}

fn generate_position(score: &Score, rng: &mut ChaCha8Rng) -> Position {
    let line = rng.random_range(0..=score.get_line_count());
    let text = score.get_record(line).map_or("", Record::get_text);
    Position { line, column: text.floor_char_boundary(rng.random_range(0..=text.len())) }
}
