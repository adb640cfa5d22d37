use humdrum::{Chunk, Signifier, Token};
use kern_edit::TextEdit;

use super::iter_events;
use crate::checks::check::{Check, CheckScope, Fix, Level, Safety, Violation};

pub const CHECK: Check = Check {
    name: "repeated-signifier",
    level: Level::Information,
    explanation: "\
        The note has a sign twice where that means nothing, or two signs that exclude each \
        other, such as stem up and stem down.",
    example: Some("**kern\n4c/\\\n*-\n"),
    scope: CheckScope::Chunk(check_chunk),
};

/// A note has at most one signifier of each group. Doubling gives most others a new meaning.
fn get_group(byte: u8) -> Option<usize> {
    match byte {
        b'/' | b'\\' => Some(0),
        b'u' | b'v' => Some(1),
        b',' => Some(2),
        b'o' => Some(3),
        b'U' => Some(4),
        _ => None,
    }
}

fn check_chunk(chunk: &Chunk) -> Vec<Violation> {
    let is_candidate =
        |token: &Token| token.get_text().bytes().filter_map(get_group).nth(1).is_some();
    iter_events(chunk).filter(is_candidate).filter_map(check_token).collect()
}

fn check_token(token: Token) -> Option<Violation> {
    let text = token.get_text();
    let (earlier, later) =
        token.iter_notes().filter(|note| note.error.is_none()).find_map(|note| {
            let mut last_by_group: [Option<Signifier>; 5] = Default::default();
            note.iter_signifiers(text).find_map(|signifier| {
                let group = get_group(text.as_bytes()[signifier.core.start])?;
                Some((last_by_group[group].replace(signifier.clone())?, signifier))
            })
        })?;
    let is_duplicate = text[earlier.range.clone()] == text[later.range.clone()];
    let span = token.get_subspan(later.range);
    let safety = if is_duplicate { Safety::Safe } else { Safety::Suggested };
    let fix = Fix { safety, ..Fix::create_suggested("Remove it", [TextEdit::delete_span(span)]) };
    Some(
        Violation::new(span, format!("This note already has {}.", earlier.get_core_text(text)))
            .with_fix(fix),
    )
}
