use humdrum::{Chunk, NoteFlags, Token};

use super::iter_events;
use crate::checks::check::{Check, CheckScope, Fix, Level, Violation};

pub const CHECK: Check = Check {
    name: "bare-duration",
    level: Level::Hint,
    explanation: "\
        Beside another `**kern` spine, a duration alone takes time and prints nothing, as in \
        Verovio. It is also what is left when a pitch is forgotten, so `4ryy` is clearer.",
    example: Some("**kern\t**kern\n4\t4e\n*-\t*-\n"),
    scope: CheckScope::Chunk(check_chunk),
};

fn check_chunk(chunk: &Chunk) -> Vec<Violation> {
    let is_candidate =
        |token: &Token| token.get_text().bytes().all(|byte| b"0123456789.%".contains(&byte));
    iter_events(chunk).filter(is_candidate).filter_map(check_token).collect()
}

fn check_token(token: Token) -> Option<Violation> {
    // With only one `**kern` spine, `malformed-note` reports it instead.
    token.get_record().iter_tokens().filter(|other| other.is_kern()).nth(1)?;
    token.iter_notes().find(|note| note.flags.contains(NoteFlags::BARE_DURATION))?;
    let message = "This duration has no pitch, so it is read as an invisible rest.";
    Some(
        Violation::new(token.get_span(), message).with_fix(Fix::suggest_replacement(
            token.get_span(),
            &format!("{}ryy", token.get_text()),
        )),
    )
}
