//! Helpers for the unit tests.

use humdrum::MelodyNote;
use proptest::test_runner::{Config, RngSeed};

/// Builds a melody of quarter notes from whitespace-separated kern `pitches`.
pub fn parse_melody(pitches: &str) -> Vec<MelodyNote> {
    let tokens: String = pitches.split_whitespace().map(|pitch| format!("4{pitch}\n")).collect();
    test_fixtures::parse_melody(&tokens)
}

pub fn build_proptest_config(case_count: u32) -> Config {
    Config {
        cases: case_count,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
