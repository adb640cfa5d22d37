use humdrum::{Chunk, KernNote, NoteEditor, SignifierKind, Token};

use super::iter_events;
use crate::checks::check::{Check, CheckScope, Fix, Level, Safety, Violation};

pub const CHECK: Check = Check {
    name: "scattered-note",
    level: Level::Information,
    explanation: "\
        Dots belong directly after the duration, and accidentals directly after the pitch. \
        Elsewhere they are understood here, but not by every program. An `X` that forces an \
        accidental belongs directly after it, or Verovio ignores the `X`.",
    example: Some("**kern\n4c.\n*-\n"),
    scope: CheckScope::Chunk(check_chunk),
};

fn check_chunk(chunk: &Chunk) -> Vec<Violation> {
    let tokens = iter_events(chunk).filter(|token| may_be_scattered(token.get_text()));
    tokens
        .flat_map(|token| token.iter_notes().filter_map(move |note| check_note(token, &note)))
        .collect()
}

fn check_note(token: Token, note: &KernNote) -> Option<Violation> {
    let original = note.error.is_none().then(|| NoteEditor::from_note(token.get_text(), note))?;
    let normalized = original.clone().normalize_order();
    let reattached = normalized.clone().reattach_forced_accidental();
    let (editor, safety, message) = if normalized != original {
        let message = "Put dots directly after the duration and accidentals after the pitch.";
        (normalized, Safety::Safe, message)
    } else if reattached != original {
        let message = "This X is apart from its accidental, so the accidental may not be printed.";
        (reattached, Safety::Suggested, message)
    } else {
        return None;
    };
    let span = token.get_subspan(note.range.clone());
    Some(
        Violation::new(span, message)
            .with_fix(Fix { safety, ..Fix::suggest_replacement(span, &editor.to_string()) }),
    )
}

/// A cheap prefilter that avoids parsing most tokens.
fn may_be_scattered(token: &str) -> bool {
    use SignifierKind::*;
    let mut previous_kind = Separator;
    token.bytes().any(|byte| {
        let kind = SignifierKind::from_byte(byte);
        match (std::mem::replace(&mut previous_kind, kind), kind) {
            (Duration | Dot, Dot) | (Pitch | Accidental, Accidental | Editorial) => false,
            _ => matches!(kind, Dot | Accidental) || byte == b'X',
        }
    })
}
