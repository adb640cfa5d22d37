//! Spelled pitches and the intervals between them.

use std::fmt;

use content_hash::impl_content_hash;

const LETTERS: [char; 7] = ['c', 'd', 'e', 'f', 'g', 'a', 'b'];
const SEMITONES_ABOVE_C: [i32; 7] = [0, 2, 4, 5, 7, 9, 11];

/// A pitch as it is spelled: `f#` is not `g-`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Pitch {
    /// Staff positions above C0. Middle C is 28.
    pub step: i8,
    /// Sharps, or flats when negative.
    pub alteration: i8,
}

impl_content_hash!(Pitch { step, alteration });

/// A spelled, directed interval. A rising major third is 2 steps and 4 semitones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Interval {
    pub steps: i32,
    pub semitones: i32,
}

impl Interval {
    /// Parses an optional direction, a quality and a size: `+M2`, `-P5`, `AA4`.
    pub fn parse_name(text: &str) -> Option<Interval> {
        let direction = if text.starts_with('-') { -1 } else { 1 };
        let text = text.strip_prefix(['+', '-']).unwrap_or(text);
        let (quality, size) = text.split_at(text.find(|c: char| c.is_ascii_digit())?);
        let steps = i32::from(size.parse::<u8>().ok()?.checked_sub(1)?);
        let is_perfect = matches!(steps % 7, 0 | 3 | 4);
        let alteration = match (quality, is_perfect) {
            ("P", true) | ("M", false) => 0,
            ("A", _) => 1,
            ("AA", _) => 2,
            ("m", false) | ("d", true) => -1,
            ("d", false) | ("dd", true) => -2,
            ("dd", false) => -3,
            _ => return None,
        };
        let semitones = 12 * (steps / 7) + SEMITONES_ABOVE_C[steps as usize % 7] + alteration;
        Some(Interval { steps: direction * steps, semitones: direction * semitones })
    }

    /// The equivalent rising interval within one octave, for transposing pitch classes.
    pub fn to_simple(self) -> Interval {
        let octaves = self.steps.div_euclid(7);
        Interval { steps: self.steps - 7 * octaves, semitones: self.semitones - 12 * octaves }
    }
}

impl Pitch {
    /// The pitch class at an index on the line of fifths, in the octave above middle C.
    #[inline]
    pub fn from_fifths(fifths: i32) -> Pitch {
        let alteration = (fifths + 1).div_euclid(7) as i8;
        Pitch { step: 28 + (fifths * 4).rem_euclid(7) as i8, alteration }
    }

    /// Splits one letter of either case and its sharps or flats off the start of `text`. The
    /// pitch is in the octave above middle C.
    pub fn split_class(text: &str) -> Option<(Pitch, &str)> {
        let letter = text.chars().next()?.to_ascii_lowercase();
        let index = LETTERS.iter().position(|&candidate| candidate == letter)?;
        let after_letter = &text[1..];
        let (sign, direction) = if after_letter.starts_with('#') { ('#', 1) } else { ('-', -1) };
        let remainder = after_letter.trim_start_matches(sign);
        let count =
            i8::try_from(after_letter.len() - remainder.len()).ok().filter(|&count| count <= 3)?;
        Some((Pitch { step: 28 + index as i8, alteration: direction * count }, remainder))
    }

    /// The MIDI note number, clamped to 0..=127. Middle C is 60.
    #[inline]
    pub fn to_midi(self) -> u8 {
        self.get_semitones().clamp(0, 127) as u8
    }

    /// A number that differs for each spelled pitch, for hashing.
    pub fn to_bits(self) -> u16 {
        u16::from_le_bytes([self.step as u8, self.alteration as u8])
    }

    /// 0 for C up to 6 for B.
    #[inline]
    pub fn get_letter_index(self) -> usize {
        self.step.rem_euclid(7) as usize
    }

    /// The lower-case letter.
    pub fn get_letter(self) -> char {
        LETTERS[self.get_letter_index()]
    }

    /// The scientific octave number. Middle C begins octave 4.
    #[inline]
    pub fn get_octave(self) -> i32 {
        i32::from(self.step.div_euclid(7))
    }

    /// The index on the line of fifths: F is -1, C is 0, F sharp is 6.
    #[inline]
    pub fn get_fifths(self) -> i32 {
        (self.get_letter_index() as i32 * 2 + 1) % 7 - 1 + 7 * i32::from(self.alteration)
    }

    #[inline]
    pub fn compute_interval_to(self, other: Pitch) -> Interval {
        Interval {
            steps: i32::from(other.step) - i32::from(self.step),
            semitones: other.get_semitones() - self.get_semitones(),
        }
    }

    /// `None` when the result leaves the MIDI range or needs more than three accidentals.
    #[inline]
    pub fn transpose_by(self, interval: Interval) -> Option<Pitch> {
        let step = i32::from(self.step).checked_add(interval.steps)?;
        Pitch::from_step(step, self.get_semitones().checked_add(interval.semitones)?)
    }

    /// Spells `midi_pitch` for a key signature of `signature_fifths` sharps (flats when negative): as one of
    /// its seven scale notes, or of the next two flatward or the next three sharpward on the line of fifths.
    pub fn from_midi(midi_pitch: u8, signature_fifths: i32) -> Pitch {
        let midi_pitch = i32::from(midi_pitch.min(127));
        let min_fifths = signature_fifths.clamp(-7, 7) - 3;
        let fifths = min_fifths + (midi_pitch * 7 - min_fifths).rem_euclid(12);
        let alteration = (fifths + 1).div_euclid(7);
        let octave = (midi_pitch - alteration).div_euclid(12) - 1;
        Pitch {
            step: (octave * 7 + (fifths * 4).rem_euclid(7)) as i8,
            alteration: alteration as i8,
        }
    }

    /// The display name without the octave: `F♯`.
    pub fn format_class_name(self) -> String {
        format!("{}{}", self.get_letter().to_ascii_uppercase(), self.format_accidentals("♯", "♭"))
    }

    /// The kern letter and accidentals without the octave: `f#`.
    pub fn format_kern_class(self) -> String {
        format!("{}{}", self.get_letter(), self.format_accidentals("#", "-"))
    }

    /// The accidental alone, with `n` for a natural.
    pub fn format_kern_accidental(self) -> String {
        if self.alteration == 0 { "n".to_owned() } else { self.format_accidentals("#", "-") }
    }

    #[inline]
    pub(crate) fn get_semitones(self) -> i32 {
        12 * (self.get_octave() + 1)
            + SEMITONES_ABOVE_C[self.get_letter_index()]
            + i32::from(self.alteration)
    }

    #[inline]
    fn from_step(step: i32, semitones: i32) -> Option<Pitch> {
        let step = i8::try_from(step).ok().filter(|_| (0..=127).contains(&semitones))?;
        let alteration = semitones - Pitch { step, alteration: 0 }.get_semitones();
        (alteration.abs() <= 3).then_some(Pitch { step, alteration: alteration as i8 })
    }

    pub(crate) fn format_accidentals(self, sharp: &str, flat: &str) -> String {
        let sign = if self.alteration > 0 { sharp } else { flat };
        sign.repeat(self.alteration.unsigned_abs().into())
    }
}

/// The kern spelling: `ff#`.
impl fmt::Display for Pitch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (letter, count) = match self.get_octave() {
            octave @ 4.. => (self.get_letter(), octave - 3),
            octave => (self.get_letter().to_ascii_uppercase(), 4 - octave),
        };
        (0..count).try_for_each(|_| write!(f, "{letter}"))?;
        f.write_str(&self.format_accidentals("#", "-"))
    }
}

impl fmt::Debug for Pitch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn from_midi_preserves_midi_pitch_and_follows_signature() {
        for fifths in -7..=7 {
            for midi_pitch in 0..=127 {
                assert_eq!(Pitch::from_midi(midi_pitch, fifths).to_midi(), midi_pitch);
            }
        }
        let scale = |fifths| {
            (60..72).map(|m| format!("{} ", Pitch::from_midi(m, fifths))).collect::<String>()
        };
        assert_eq!(scale(0), "c c# d e- e f f# g g# a b- b ");
        assert_eq!(scale(-4), "c d- d e- e f g- g a- a b- cc- ");
    }

    #[test]
    fn transpose_by_preserves_spelled_interval() {
        let minor_third_down = Interval { steps: -2, semitones: -3 };
        let transpose = |midi_pitch| Pitch::from_midi(midi_pitch, 0).transpose_by(minor_third_down);
        assert_eq!(transpose(61).unwrap().to_string(), "A#");
        assert_eq!(transpose(1), None);
    }
}
