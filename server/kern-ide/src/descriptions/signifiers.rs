//! Descriptions of a note's signifiers, other than its duration and pitch.

use humdrum::{KernNote, RecordKind, Score, Signifier, SignifierKind};

use super::duration_names::format_note_value;

/// Matched by prefix, so each signifier precedes any signifier that is a prefix of it.
const SIGNIFIERS: &[(&str, &str)] = &[
    ("[[", "tie to a later note"),
    ("]]", "tie from an earlier note"),
    ("[", "tie begins"),
    ("_", "tie goes on"),
    ("]", "tie ends"),
    ("&", "the next slur or phrase overlaps another"),
    ("(", "slur begins"),
    (")", "slur ends"),
    ("{", "phrase begins"),
    ("}", "phrase ends"),
    ("L", "beam begins"),
    ("J", "beam ends"),
    ("K", "partial beam to the right"),
    ("k", "partial beam to the left"),
    ("/", "stem up"),
    ("\\", "stem down"),
    ("qq", "grace note without a slash"),
    ("q", "grace note"),
    ("Q", "note of a gruppetto"),
    ("P", "appoggiatura"),
    ("p", "note after an appoggiatura"),
    (";;", "fermata above and below"),
    (";", "fermata"),
    (",", "breath"),
    ("''", "staccatissimo"),
    ("'", "staccato"),
    ("`", "staccatissimo"),
    ("~~", "tenuto, printed as ten."),
    ("~", "tenuto"),
    ("^^", "heavy accent"),
    ("^", "accent"),
    ("zz", "sforzando, printed as sfz"),
    ("z", "sforzando"),
    ("s", "spiccato"),
    ("\"\"", "snap pizzicato"),
    ("\"", "pizzicato"),
    ("I", "articulation of no stated kind"),
    ("::", "arpeggio across both staves"),
    (":", "arpeggio"),
    ("u", "down-bow"),
    ("v", "up-bow"),
    ("o", "harmonic"),
    ("U", "muted"),
    ("H", "glissando begins"),
    ("h", "glissando ends"),
    ("TR", "whole-tone trill that ends with a turn"),
    ("tR", "semitone trill that ends with a turn"),
    ("TTT", "trill goes on"),
    ("ttt", "trill goes on"),
    ("TT", "whole-tone trill with a wavy line"),
    ("tt", "semitone trill with a wavy line"),
    ("T", "whole-tone trill"),
    ("t", "semitone trill"),
    ("M", "whole-tone mordent"),
    ("m", "semitone mordent"),
    ("W", "inverted whole-tone mordent"),
    ("w", "inverted semitone mordent"),
    ("O", "ornament of no stated kind"),
    ("RR", "of indefinite pitch"),
    ("R", "unpitched"),
    ("XX", "added by the editor"),
    ("X", "the sign before is shown, or added by the editor"),
    ("xx", "the editor's reading"),
    ("x", "the sign before is the editor's reading"),
    ("yy", "invisible"),
    ("y", "the sign before is invisible"),
    ("YY", "as in the source, but doubtful"),
    ("Y", "the sign before is as in the source, but doubtful"),
    ("??", "has a footnote"),
    ("?", "the sign before has a footnote"),
];

/// Each distinct signifier and modifier of `note` with its description, in source order.
pub fn describe_signifiers<'a>(
    score: &'a Score,
    token: &'a str,
    note: &KernNote,
) -> Vec<(&'a str, String)> {
    const MAX_SIGNIFIERS: usize = 24;
    let mut descriptions: Vec<(&str, String)> = Vec::new();
    for signifier in note.iter_signifiers(token).take(MAX_SIGNIFIERS) {
        let text = &token[signifier.range.start..signifier.core.end];
        let core_entry =
            describe_signifier(score, token, &signifier).map(|description| (text, description));
        let modifiers =
            signifier.get_modifiers(token).split_inclusive(|_| true).take(MAX_SIGNIFIERS);
        let modifiers = modifiers.map(|modifier| (modifier, find_description(score, modifier)));
        for entry in core_entry.into_iter().chain(modifiers) {
            if !descriptions.contains(&entry) {
                descriptions.push(entry);
            }
        }
    }
    descriptions
}

/// `None` for duration and pitch signifiers, which the hover describes separately.
fn describe_signifier(score: &Score, token: &str, signifier: &Signifier) -> Option<String> {
    use SignifierKind::*;
    let (prefix, core) = (signifier.get_prefix(token), signifier.get_core_text(token));
    let description = match signifier.kind {
        Duration | Dot | Pitch | Accidental | Rest => return None,
        Ornament if core.starts_with(['s', 'S', '$']) => describe_turn(core),
        Tremolo => {
            let value =
                format_note_value(core.trim_matches('@')).unwrap_or_else(|| "short".to_owned());
            let neighbor_suffix =
                if core.starts_with("@@") { " with the neighbouring note" } else { "" };
            format!("tremolo{neighbor_suffix}, in {value} notes")
        }
        _ => find_description(score, core),
    };
    let overlap_prefix = if prefix.contains('&') { "overlapping " } else { "" };
    let link_prefix = if prefix.contains('N') { "linked " } else { "" };
    Some(format!("{overlap_prefix}{link_prefix}{description}"))
}

/// After the turn's letter, `s` and `S` give its upper and then its lower step.
fn describe_turn(core: &str) -> String {
    let turn = core.strip_prefix('s').unwrap_or(core);
    let name = if turn.starts_with('$') { "inverted turn" } else { "turn" };
    let steps = turn[1..].trim_end_matches('R').chars().zip(["above", "below"]);
    let steps: String = steps
        .map(|(size, side)| format!(", a {} {side}", if size == 's' { "semitone" } else { "tone" }))
        .collect();
    let timing = match (turn.len() < core.len(), steps.is_empty()) {
        (true, _) => " on the note",
        (false, false) => " after the note",
        (false, true) => "",
    };
    format!("{name}{timing}{steps}")
}

fn find_description(score: &Score, text: &str) -> String {
    let known = SIGNIFIERS.iter().find(|(known, _)| text.starts_with(known));
    let description =
        known.map(|&(_, description)| description).or_else(|| find_declaration(score, text));
    description.unwrap_or("no !!!RDF**kern record gives its meaning").to_owned()
}

/// The description of `text` in a declaration such as `!!!RDF**kern: i = editorial accidental`.
fn find_declaration<'a>(score: &'a Score, text: &str) -> Option<&'a str> {
    let first_char = text
        .chars()
        .next()
        .filter(|&first_char| score.collect_declared_signifiers().contains(first_char))?;
    let comments =
        score.iter_records().rev().filter(|record| record.get_kind() == RecordKind::GlobalComment);
    let mut declarations =
        comments.filter_map(|record| record.parse_reference()?.parse_declaration());
    declarations
        .find(|(signifier, _)| signifier.starts_with(first_char))
        .map(|(_, description)| description)
}
