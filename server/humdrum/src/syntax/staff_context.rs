//! The key, key signature and meter that interpretations set.

use content_hash::impl_content_hash;

use super::interpretation::{Edition, Interpretation, InterpretationKind};
use crate::theory::{Key, KeySignature, Meter};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct StaffContext {
    pub key: Option<Key>,
    pub signature: Option<KeySignature>,
    pub meter: Option<Meter>,
}

impl_content_hash!(StaffContext { key, signature, meter });

impl StaffContext {
    /// Sharps, or flats when negative: those of the signature, or else of the key.
    pub fn get_signature_fifths(self) -> i32 {
        self.signature.map(KeySignature::get_fifths).or(self.key.map(Key::get_fifths)).unwrap_or(0)
    }

    /// Returns whether `interpretation` sets the key, key signature or meter.
    pub fn apply_interpretation(&mut self, interpretation: Interpretation) -> bool {
        match interpretation.kind {
            _ if interpretation.edition != Edition::Main => return false,
            // `*MX` or an invalid meter clears the meter.
            InterpretationKind::Meter => self.meter = interpretation.parse_meter(),
            InterpretationKind::KeySignature => self.signature = interpretation.parse_signature(),
            InterpretationKind::Key if interpretation.is_well_formed() => {
                self.key = interpretation.parse_key();
            }
            _ => return false,
        }
        true
    }
}
