use humdrum::{Chunk, Token};

use super::iter_events;
use crate::checks::check::{Check, CheckScope, Level, Violation};
use crate::descriptions::duration_names::format_duration;

pub const CHECK: Check = Check {
    name: "mixed-chord",
    level: Level::Off,
    explanation: "\
        The notes of a chord have different durations, and the first one decides how long it \
        lasts. The Humdrum Toolkit wants such notes in separate spines. Published piano music is \
        full of them, so the check is off unless you switch it on.",
    example: Some("**kern\n4c 2e\n*-\n"),
    scope: CheckScope::Chunk(check_chunk),
};

fn check_chunk(chunk: &Chunk) -> Vec<Violation> {
    iter_events(chunk).filter_map(check_token).collect()
}

fn check_token(token: Token) -> Option<Violation> {
    let mut durations = token.iter_notes().filter_map(|note| Some((note.duration?, note.range)));
    let (first_duration, _) = durations.next()?;
    let (_, mismatch_range) = durations.find(|&(duration, _)| duration != first_duration)?;
    let message =
        format!("The chord lasts as long as its first note: {}.", format_duration(first_duration));
    Some(Violation::new(token.get_subspan(mismatch_range), message))
}
