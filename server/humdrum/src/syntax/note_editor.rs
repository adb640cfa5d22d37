//! Edits one note of a token. Each modifier stays with its signifier.

use std::fmt;

use super::field_text::is_space;
use super::note::KernNote;
use super::signifier::{SignifierKind, SignifierKind as Kind, Signifiers};
use crate::theory::Spelling;

/// Displays as the edited text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NoteEditor {
    parts: Vec<SignifierText>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct SignifierText {
    kind: Kind,
    /// The prefix and the core.
    text: String,
    modifiers: String,
}

impl NoteEditor {
    /// `text` is one note. Only [`NoteEditor::retain_kinds`] also accepts a chord.
    pub fn new(text: &str) -> NoteEditor {
        let parts = Signifiers::new(text).map(|signifier| SignifierText {
            kind: signifier.kind,
            text: text[signifier.range.start..signifier.core.end].to_owned(),
            modifiers: signifier.get_modifiers(text).to_owned(),
        });
        NoteEditor { parts: parts.collect() }
    }

    /// For one `note` of `token`.
    pub fn from_note(token: &str, note: &KernNote) -> NoteEditor {
        NoteEditor::new(&token[note.range.clone()])
    }

    /// Replaces the duration and its dots, or inserts one before the pitch.
    pub fn set_duration(mut self, recip: &str) -> NoteEditor {
        self.parts.retain(|part| part.kind != Kind::Dot);
        match self.find_part(&[Kind::Duration]) {
            Some(index) => self.parts[index].text = recip.to_owned(),
            None => {
                let index =
                    self.find_part(&[Kind::Pitch, Kind::Rest, Kind::Unpitched, Kind::Grace]);
                self.parts.insert(
                    index.unwrap_or(self.parts.len()),
                    SignifierText::new(Kind::Duration, recip),
                );
            }
        }
        self
    }

    /// Replaces the letters and the accidental with its modifiers, or inserts them after the
    /// duration.
    pub fn set_pitch(mut self, spelling: &Spelling) -> NoteEditor {
        self.parts.retain(|part| part.kind != Kind::Accidental);
        let index = self.find_part(&[Kind::Pitch]).unwrap_or_else(|| {
            let index =
                self.find_part(&[Kind::Duration]).map_or(self.parts.len(), |index| index + 1);
            self.parts.insert(index, SignifierText::new(Kind::Pitch, ""));
            index
        });
        self.parts[index].text = spelling.format_letters();
        let text = spelling.format_accidental();
        if !text.is_empty() {
            // Nothing may separate the letters from their accidental.
            let modifiers = std::mem::take(&mut self.parts[index].modifiers);
            let modifiers =
                if spelling.modifiers.is_empty() { &modifiers } else { &spelling.modifiers };
            let accidental =
                SignifierText { kind: Kind::Accidental, text, modifiers: modifiers.clone() };
            self.parts.insert(index + 1, accidental);
        }
        self
    }

    /// Keeps the signifiers whose kind satisfies `predicate`.
    pub fn retain_kinds(mut self, predicate: impl Fn(SignifierKind) -> bool) -> NoteEditor {
        self.parts.retain(|part| predicate(part.kind));
        self
    }

    /// Moves dots directly after the duration, and accidentals directly after the pitch.
    pub fn normalize_order(self) -> NoteEditor {
        self.move_after(Kind::Dot, Kind::Duration).move_after(Kind::Accidental, Kind::Pitch)
    }

    /// Moves an `X` from a stem, beam or staff change to the accidental, where it forces printing.
    pub fn reattach_forced_accidental(mut self) -> NoteEditor {
        let is_detached = |part: &SignifierText| {
            let is_layout =
                matches!(part.kind, Kind::Stem | Kind::StaffChange) || part.kind.is_beam();
            is_layout && part.modifiers.contains('X')
        };
        if let Some(accidental) = self.find_part(&[Kind::Accidental])
            && self.parts[accidental].modifiers.is_empty()
            && let Some(index) = self.parts.iter().position(is_detached)
        {
            self.parts[index].modifiers.retain(|modifier| modifier != 'X');
            self.parts[accidental].modifiers.push('X');
        }
        self
    }

    /// Whether both have the same signifiers with the same modifiers, in any order. Control
    /// characters and spaces do not count, nor do repetitions that have no meaning.
    pub fn is_equivalent(&self, other: &NoteEditor) -> bool {
        self.to_canonical_parts() == other.to_canonical_parts()
    }

    fn to_canonical_parts(&self) -> Vec<SignifierText> {
        let mut parts = NoteEditor::new(&self.clone().normalize_order().to_string()).parts;
        parts.retain(|part| {
            !part.text.starts_with(|c: char| c.is_control() || is_space(c))
                || !part.modifiers.is_empty()
        });
        parts.sort();
        parts.dedup_by(|a, b| {
            a == b && matches!(a.kind, Kind::Stem | Kind::Articulation | Kind::Breath)
        });
        for part in parts.iter_mut().filter(|part| part.text.bytes().all(|byte| byte == b'n')) {
            part.text.truncate(1);
        }
        parts
    }

    fn find_part(&self, kinds: &[Kind]) -> Option<usize> {
        self.parts.iter().position(|part| kinds.contains(&part.kind))
    }

    /// Does nothing if the anchor has a modifier, which the move would transfer.
    fn move_after(mut self, kind: Kind, anchor: Kind) -> NoteEditor {
        if self.find_part(&[anchor]).is_some_and(|index| self.parts[index].modifiers.is_empty()) {
            let moved: Vec<SignifierText> =
                self.parts.extract_if(.., |part| part.kind == kind).collect();
            let index = self.find_part(&[anchor]).map_or(0, |index| index + 1);
            self.parts.splice(index..index, moved);
        }
        self
    }
}

impl SignifierText {
    fn new(kind: Kind, text: &str) -> SignifierText {
        SignifierText { kind, text: text.to_owned(), modifiers: String::new() }
    }
}

impl fmt::Display for NoteEditor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.parts.iter().try_for_each(|part| write!(f, "{}{}", part.text, part.modifiers))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn normalize_order_moves_modifiers_with_their_signifiers() {
        for (text, expected) in [
            ("4b\\ny", "4bny\\"),
            ("4cc\\#i", "4cc#i\\"),
            ("8bLny", "8bnyL"),
            ("4c.yy", "4.cyy"),
            ("4by-", "4by-"),
        ] {
            assert_eq!(NoteEditor::new(text).normalize_order().to_string(), expected);
        }
    }

    #[test]
    fn is_equivalent_detects_detached_modifier() {
        let is_equivalent = |a, b| NoteEditor::new(a).is_equivalent(&NoteEditor::new(b));
        assert!(is_equivalent("4b\\ny", "4bny\\") && is_equivalent("4c//", "4c/"));
        for (a, b) in [("4b\\ny", "4bn\\y"), ("1b\"\"", "1b\""), ("16cLL", "16cL"), ("4c..", "4.c")]
        {
            assert!(!is_equivalent(a, b), "{a} {b}");
        }
    }
}
