use humdrum::{Chunk, Interpretation, InterpretationKind, Token, WrittenSignature};

use super::iter_kern_interpretations;
use crate::checks::check::{Check, CheckScope, Fix, Level, Violation};

pub const CHECK: Check = Check {
    name: "malformed-key-signature",
    level: Level::Warning,
    explanation: "\
        A key signature lists each altered letter with its sharp (`#`) or flat (`-`): \
        `*k[f#c#]`, `*k[b-e-]`, or `*k[]` for none. Naturals that cancel the previous \
        signature (`*k[fnb-]`) and editorial accidentals (`*k[b-e-X]`) are valid.",
    example: Some("**kern\n*k[bbeb]\n4c\n*-\n"),
    scope: CheckScope::Chunk(check_chunk),
};

fn check_chunk(chunk: &Chunk) -> Vec<Violation> {
    iter_kern_interpretations(chunk)
        .filter_map(|(token, interpretation)| check_interpretation(token, interpretation))
        .collect()
}

fn check_interpretation(token: Token, interpretation: Interpretation) -> Option<Violation> {
    if interpretation.kind != InterpretationKind::KeySignature {
        return None;
    }
    if let Some(signature) = interpretation.parse_written_signature() {
        let letter = signature.find_conflict()?.get_letter();
        let message = format!("This key signature gives {letter} two different accidentals.");
        return Some(Violation::new(token.get_span(), message));
    }
    let message = "This key signature cannot be read. Write it like *k[f#c#] or *k[b-e-].";
    let prefix = &token.get_text()[..token.get_text().len() - interpretation.value.len()];
    let fix = guess_signature(interpretation.value)
        .map(|text| Fix::suggest_replacement(token.get_span(), &text.replacen("*k", prefix, 1)));
    Some(Violation::new(token.get_span(), message).with_fix(fix))
}

/// Suggests a signature token for `list`, accepting other brackets, separators, and `b` or `♭` for a flat.
fn guess_signature(list: &str) -> Option<String> {
    if list == "[cancel]" {
        return Some("*kcancel".to_owned());
    }
    let list = list.to_lowercase().replace(['[', ']', '(', ')', '{', '}', ' ', ','], "");
    let characters = list.chars().enumerate().map(|(index, character)| match character {
        'b' | '♭' if index % 2 == 1 => '-',
        '♯' => '#',
        _ => character,
    });
    let value = format!("[{}]", characters.collect::<String>());
    WrittenSignature::parse_value(&value).map(|_| format!("*k{value}"))
}
