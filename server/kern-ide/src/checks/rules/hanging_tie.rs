use humdrum::delimiters::DelimiterKind;

use super::hanging::{self, Messages};
use crate::checks::check::{Check, CheckScope, Level, Violation};
use crate::checks::context::CheckContext;

pub const CHECK: Check = Check {
    name: "hanging-tie",
    level: Level::Warning,
    explanation: "\
        A tie runs from `[` through any `_` to `]`, on notes of one pitch. Write the accidental \
        on every note of it. Ties into and out of repeats and endings draw nothing, nor does one \
        that `!LO:T:lv` lets ring.",
    example: Some("**kern\n[4f#\n4g\n*-\n"),
    scope: CheckScope::Piece(check_piece),
};

fn check_piece(context: &CheckContext) -> Vec<Violation> {
    let messages = Messages {
        unclosed: "This tie reaches no note of the same pitch with _ or ].",
        unopened: "This tie comes from no note of the same pitch with [ or _.",
    };
    hanging::find_unpaired_delimiters(
        context,
        |kind| matches!(kind, DelimiterKind::Tie { .. }),
        messages,
    )
}
