//! Key signatures as they are written: `*k[b-e-X]`, `*k[fncnb-]`.

use crate::theory::{KeySignature, Pitch};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WrittenSignature<'a> {
    /// A letter may occur twice: in two octaves, or after the natural that cancels it.
    pub entries: Vec<SignatureEntry<'a>>,
    /// Editorial signifiers or layout parameters after the closing bracket.
    pub suffix: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SignatureEntry<'a> {
    pub pitch: Pitch,
    /// `X` for an editorial accidental, and the like.
    pub modifiers: &'a str,
}

impl<'a> WrittenSignature<'a> {
    /// Parses the text after `*k`, with its brackets.
    pub fn parse_value(value: &'a str) -> Option<WrittenSignature<'a>> {
        const MODIFIERS: [char; 4] = ['X', 'x', 'Y', 'y'];
        let (mut list, suffix) = value.strip_prefix('[')?.split_once(']')?;
        if !matches!(suffix.trim_start_matches(MODIFIERS).as_bytes(), [] | [b':', ..]) {
            return None;
        }
        let mut entries = Vec::new();
        while !list.is_empty() {
            let (pitch, remainder) = Pitch::split_class(list)?;
            let remainder =
                if pitch.alteration == 0 { remainder.strip_prefix('n')? } else { remainder };
            // A digit gives the octave in which the accidental is printed.
            let remainder =
                remainder.strip_prefix(|c: char| c.is_ascii_digit()).unwrap_or(remainder);
            list = remainder.trim_start_matches(MODIFIERS);
            entries.push(SignatureEntry {
                pitch,
                modifiers: &remainder[..remainder.len() - list.len()],
            });
        }
        Some(WrittenSignature { entries, suffix })
    }

    pub fn to_signature(&self) -> KeySignature {
        let mut signature = KeySignature::default();
        for entry in self.entries.iter().filter(|entry| entry.pitch.alteration != 0) {
            signature.alterations[entry.pitch.get_letter_index()] = entry.pitch.alteration;
        }
        signature
    }

    /// An entry whose sharp or flat a later entry for the same letter contradicts.
    pub fn find_conflict(&self) -> Option<Pitch> {
        let signature = self.to_signature();
        let mut pitches = self.entries.iter().map(|entry| entry.pitch);
        pitches.find(|pitch| pitch.alteration != 0 && signature.get_pitch_on(pitch.step) != *pitch)
    }
}
