use humdrum::{Chunk, Edition, Interpretation, InterpretationKind, Key, Token};

use super::iter_kern_interpretations;
use crate::checks::check::{Check, CheckScope, Fix, Level, Violation};

pub const CHECK: Check = Check {
    name: "malformed-interpretation",
    level: Level::Warning,
    explanation: "\
        This looks like a clef, a key, a tempo or a list of sections, but is not written as one, \
        so programs pass over it. Interpretations of your own invention draw nothing.",
    example: Some("**kern\n*E-\n4e-\n*-\n"),
    scope: CheckScope::Chunk(check_chunk),
};

fn check_chunk(chunk: &Chunk) -> Vec<Violation> {
    iter_kern_interpretations(chunk)
        .filter_map(|(token, interpretation)| check_interpretation(token, interpretation))
        .collect()
}

fn check_interpretation(token: Token, interpretation: Interpretation) -> Option<Violation> {
    const KEY_MESSAGE: &str = "This key cannot be read. Write it like *G:, *e-: or *d:dor.";
    let value = interpretation.value;
    let (message, suggestions) = match interpretation.kind {
        _ if interpretation.edition != Edition::Main => return None,
        InterpretationKind::Unknown if is_section_list(value) => {
            ("A list of sections begins with *>.", vec![format!("*>{}", value.replace('>', ""))])
        }
        InterpretationKind::Unknown if matches!(value.as_bytes(), [b'A'..=b'G']) => (
            "A key needs a colon, as in *G:, and a section label begins with *>.",
            vec![format!("*{value}:"), format!("*>{value}")],
        ),
        InterpretationKind::Unknown => {
            let key = format!("{value}:");
            (KEY_MESSAGE, vec![Key::parse_value(&key).map(|_| format!("*{key}"))?])
        }
        _ if interpretation.is_well_formed() => return None,
        InterpretationKind::Key => (KEY_MESSAGE, Vec::from_iter(guess_key(value))),
        InterpretationKind::Clef => (
            "This clef cannot be read. Write its sign and staff line, as in *clefG2.",
            Vec::from_iter(guess_clef(value)),
        ),
        InterpretationKind::Tempo => {
            ("This tempo cannot be read. Give quarter notes per minute, as in *MM120.", vec![])
        }
        InterpretationKind::ExpansionList => {
            ("This list of sections cannot be read. Write it like *>[A,A,B].", vec![])
        }
        _ => return None,
    };
    let fixes = suggestions.iter().map(|text| Fix::suggest_replacement(token.get_span(), text));
    Some(Violation::new(token.get_span(), message).with_fixes(fixes))
}

/// Whether `value` is like `[A,A,B]`, and not a bracketed name like `[Organ]`.
fn is_section_list(value: &str) -> bool {
    let list = value.strip_prefix('[').and_then(|remainder| remainder.strip_suffix(']'));
    list.is_some_and(|list| list.contains(',') || !list.contains(char::is_lowercase))
}

/// Suggests a key token for `value`, interpreting `b`, `♭` and `♯` as accidentals.
fn guess_key(value: &str) -> Option<String> {
    let (tonic, mode) = value.split_once(':')?;
    let accidentals = tonic[1..].replace(['b', '♭'], "-").replace('♯', "#");
    let key = format!("{}{accidentals}:{mode}", &tonic[..1]);
    Key::parse_value(&key).map(|_| format!("*{key}"))
}

fn guess_clef(value: &str) -> Option<String> {
    let name = value.trim_start_matches([' ', ':']).to_ascii_lowercase();
    let clef = match name.as_str() {
        "treble" => "G2",
        "bass" => "F4",
        "alto" => "C3",
        "tenor" => "C4",
        _ => &name.to_ascii_uppercase(),
    };
    humdrum::Clef::parse_value(clef).map(|_| format!("*clef{clef}"))
}
