use humdrum::delimiters::DelimiterKind;

use super::hanging::{self, Messages};
use crate::checks::check::{Check, CheckScope, Level, Violation};
use crate::checks::context::CheckContext;

pub const CHECK: Check = Check {
    name: "hanging-phrase",
    level: Level::Information,
    explanation: "\
        A phrase runs from `{` to `}`. Phrases may nest, and `&{` with `&}` lets two overlap.",
    example: Some("**kern\n{4c\n4d\n*-\n"),
    scope: CheckScope::Piece(check_piece),
};

fn check_piece(context: &CheckContext) -> Vec<Violation> {
    let messages = Messages {
        unclosed: "This phrase has no } to end it.",
        unopened: "This phrase has no { to begin it.",
    };
    hanging::find_unpaired_delimiters(
        context,
        |kind| matches!(kind, DelimiterKind::Phrase { .. }),
        messages,
    )
}
