//! Keys (`*G:`, `*d:dor`) and key signatures (`*k[f#]`).

use std::fmt;

use content_hash::{ContentHash, ContentHasher, impl_content_hash};

use super::pitch::{Interval, Pitch};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    /// The tonic in the octave above middle C.
    pub tonic: Pitch,
    pub mode: Mode,
}

impl_content_hash!(Key { tonic, mode });

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    Major,
    Dorian,
    Phrygian,
    Lydian,
    Mixolydian,
    Minor,
    Locrian,
}

impl ContentHash for Mode {
    #[inline]
    fn write_content(&self, hasher: &mut ContentHasher) {
        hasher.write_value(&(*self as u8));
    }
}

/// The alteration that a key signature gives each letter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct KeySignature {
    /// Indexed by [`Pitch::get_letter_index`].
    pub alterations: [i8; 7],
}

impl_content_hash!(KeySignature { alterations });

impl Key {
    /// The scale degree of the letter of `pitch`, from 1 to 7.
    pub fn get_degree(self, pitch: Pitch) -> usize {
        (pitch.get_letter_index() + 7 - self.tonic.get_letter_index()) % 7 + 1
    }

    /// Parses the text after `*`: `e-:` or `d:dor`. A mode that Humdrum does not define, as in
    /// `D:frey`, counts as major or minor by the case of the tonic.
    pub fn parse_value(value: &str) -> Option<Key> {
        let (tonic, remainder) = Pitch::split_class(value)?;
        let name = remainder.strip_prefix(':')?;
        let is_name = name.starts_with(char::is_alphabetic) && !name.contains([':', '*']);
        let mode = match name.get(..3).unwrap_or(name) {
            _ if !is_name && !name.is_empty() => return None,
            "ion" | "maj" => Mode::Major,
            "aeo" | "min" => Mode::Minor,
            "dor" => Mode::Dorian,
            "phr" => Mode::Phrygian,
            "lyd" => Mode::Lydian,
            "mix" => Mode::Mixolydian,
            "loc" => Mode::Locrian,
            _ if value.starts_with(char::is_uppercase) => Mode::Major,
            _ => Mode::Minor,
        };
        Some(Key { tonic, mode })
    }

    /// The number of sharps, or flats when negative, in this key's standard signature.
    pub fn get_fifths(self) -> i32 {
        self.tonic.get_fifths()
            + match self.mode {
                Mode::Lydian => 1,
                Mode::Major => 0,
                Mode::Mixolydian => -1,
                Mode::Dorian => -2,
                Mode::Minor => -3,
                Mode::Phrygian => -4,
                Mode::Locrian => -5,
            }
    }
}

/// The display name: `E♭ minor`.
impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mode = format!("{:?}", self.mode).to_lowercase();
        write!(f, "{} {mode}", self.tonic.format_class_name())
    }
}

impl Mode {
    /// Whether Humdrum defines the text after a key's colon.
    pub fn is_standard_name(name: &str) -> bool {
        matches!(name, "" | "ion" | "dor" | "phr" | "lyd" | "mix" | "aeo" | "loc")
    }

    pub fn has_major_third(self) -> bool {
        matches!(self, Mode::Major | Mode::Lydian | Mode::Mixolydian)
    }
}

impl KeySignature {
    /// The standard signature with `fifths` sharps, or flats when negative.
    pub fn from_fifths(fifths: i32) -> KeySignature {
        let alterations = std::array::from_fn(|letter_index| {
            let natural = Pitch { step: letter_index as i8, alteration: 0 };
            (fifths + 5 - natural.get_fifths()).div_euclid(7) as i8
        });
        KeySignature { alterations }
    }

    /// The number of sharps minus the number of flats.
    pub fn get_fifths(self) -> i32 {
        self.alterations.iter().map(|&alteration| i32::from(alteration)).sum()
    }

    /// The pitch that this signature implies at staff position `step`.
    pub fn get_pitch_on(self, step: i8) -> Pitch {
        Pitch { step, alteration: self.alterations[step.rem_euclid(7) as usize] }
    }

    /// `None` if a letter would need more than three accidentals.
    pub fn transpose_by(self, interval: Interval) -> Option<KeySignature> {
        let mut transposed = KeySignature::default();
        for step in 28..35 {
            let pitch = self.get_pitch_on(step).transpose_by(interval.to_simple())?;
            transposed.alterations[pitch.get_letter_index()] = pitch.alteration;
        }
        Some(transposed)
    }

    /// The altered pitch classes in printed order: flats, then sharps.
    pub fn collect_altered_pitches(self) -> Vec<Pitch> {
        let mut pitches: Vec<Pitch> = (28..35).map(|step| self.get_pitch_on(step)).collect();
        pitches.retain(|pitch| pitch.alteration != 0);
        pitches.sort_by_key(|pitch| {
            let natural = Pitch { alteration: 0, ..*pitch };
            (pitch.alteration > 0, natural.get_fifths() * i32::from(pitch.alteration.signum()))
        });
        pitches
    }
}

/// The interpretation: `*k[f#c#]`.
impl fmt::Display for KeySignature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let entries: String =
            self.collect_altered_pitches().into_iter().map(Pitch::format_kern_class).collect();
        write!(f, "*k[{entries}]")
    }
}
