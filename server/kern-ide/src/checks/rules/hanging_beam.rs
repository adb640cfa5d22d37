use humdrum::delimiters::DelimiterKind;

use super::hanging::{self, Messages};
use crate::checks::check::{Check, CheckScope, Level, Violation};
use crate::checks::context::CheckContext;

pub const CHECK: Check = Check {
    name: "hanging-beam",
    level: Level::Information,
    explanation: "\
        Each `L` begins a beam that a `J` ends.",
    example: Some("**kern\n8cL\n8d\n*-\n"),
    scope: CheckScope::Piece(check_piece),
};

fn check_piece(context: &CheckContext) -> Vec<Violation> {
    let messages = Messages {
        unclosed: "This beam has no J to end it.",
        unopened: "This beam has no L to begin it.",
    };
    hanging::find_unpaired_delimiters(context, |kind| matches!(kind, DelimiterKind::Beam), messages)
}
