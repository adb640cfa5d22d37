//! Chooses the accidental that is written with a pitch.
//!
//! Kern always writes sharps and flats, and a renderer decides which to print. `n` and a
//! following `X` force an accidental to be printed, and a following `y` hides it.

use std::fmt;

use super::key::KeySignature;
use super::pitch::Pitch;

/// A pitch with its written accidental and that accidental's modifiers: `f#X`, `en`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Spelling {
    pub pitch: Pitch,
    /// Whether `n` is written. Only a pitch without alteration has one.
    pub has_natural_sign: bool,
    pub modifiers: String,
}

/// The alterations that one staff has printed in the current bar.
#[derive(Clone, Debug, Default)]
pub struct AccidentalState {
    printed: Vec<Pitch>,
}

impl Spelling {
    /// With a natural sign where `pitch` contradicts `signature`.
    pub fn new(pitch: Pitch, signature: Option<KeySignature>) -> Spelling {
        let is_altered =
            signature.is_some_and(|signature| signature.get_pitch_on(pitch.step) != pitch);
        let has_natural_sign = pitch.alteration == 0 && is_altered;
        Spelling { pitch, has_natural_sign, modifiers: String::new() }
    }

    /// Another pitch whose accidental is forced, hidden or editorial as this one's is.
    ///
    /// `was_required` and `is_required` say whether the signature and the bar call for a printed
    /// accidental on the old and on the new pitch.
    pub fn with_pitch(&self, pitch: Pitch, was_required: bool, is_required: bool) -> Spelling {
        if (pitch.alteration, is_required) == (self.pitch.alteration, was_required) {
            return Spelling { pitch, ..self.clone() };
        }
        let is_forced = self.has_natural_sign && self.modifiers.is_empty() && !was_required;
        let mut modifiers = if is_forced { "X" } else { &self.modifiers };
        let has_sign = self.has_natural_sign || self.pitch.alteration != 0;
        let has_natural_sign =
            pitch.alteration == 0 && (!modifiers.is_empty() || is_required && has_sign);
        // A natural sign is printed without `X`.
        if has_natural_sign && modifiers == "X" && !is_required {
            modifiers = "";
        }
        Spelling { pitch, has_natural_sign, modifiers: modifiers.to_owned() }
    }

    /// The letters without the accidental.
    pub(crate) fn format_letters(&self) -> String {
        Pitch { alteration: 0, ..self.pitch }.to_string()
    }

    /// The accidental without its modifiers. Empty if none is written.
    pub(crate) fn format_accidental(&self) -> String {
        if self.has_natural_sign { "n".to_owned() } else { self.pitch.format_accidentals("#", "-") }
    }
}

impl fmt::Display for Spelling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}{}", self.format_letters(), self.format_accidental(), self.modifiers)
    }
}

impl AccidentalState {
    /// Records `pitch`, and returns the pitch that its staff position implied before it.
    pub fn record_pitch(&mut self, pitch: Pitch, signature: Option<KeySignature>) -> Pitch {
        match self.printed.iter_mut().find(|printed| printed.step == pitch.step) {
            Some(printed) => std::mem::replace(printed, pitch),
            None => {
                self.printed.push(pitch);
                signature.unwrap_or_default().get_pitch_on(pitch.step)
            }
        }
    }

    /// Call at each barline.
    pub fn clear_printed(&mut self) {
        self.printed.clear();
    }
}
