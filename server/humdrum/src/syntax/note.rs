//! One note or rest of a `**kern` token.

use std::ops::Range;

use content_hash::{ContentHash, ContentHasher};

use super::note_error::NoteError;
use super::signifier::{Signifier, SignifierKind, Signifiers};
use crate::theory::{Pitch, Spelling, Time};

/// A note or rest as written. The ranges are byte offsets in its token.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct KernNote {
    pub range: Range<usize>,
    /// The written value, of a grace note too. Later notes of a chord may have none.
    pub duration: Option<Time>,
    /// The number and the dots that directly follow it.
    pub duration_range: Range<usize>,
    /// For a rest, its staff position.
    pub pitch: Option<Pitch>,
    /// The letters and the accidentals that directly follow them.
    pub pitch_range: Range<usize>,
    pub flags: NoteFlags,
    /// The first syntax error in the note.
    pub error: Option<NoteError>,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct NoteFlags: u16 {
        const REST = 1;
        /// `q`, `qq` or `Q`: takes no time.
        const GRACE = 1 << 1;
        const TIE_START = 1 << 2;
        const TIE_MIDDLE = 1 << 3;
        const TIE_END = 1 << 4;
        const PHRASE_START = 1 << 5;
        const PHRASE_END = 1 << 6;
        const SLUR_START = 1 << 7;
        const SLUR_END = 1 << 8;
        const FERMATA = 1 << 9;
        const BREATH = 1 << 10;
        /// A natural sign, or an accidental marked as printed or editorial.
        const EXPLICIT_ACCIDENTAL = 1 << 11;
        /// `R`: percussion or speech. Its letters give only a staff position.
        const UNPITCHED = 1 << 12;
        /// A character that means something only if the file declares it.
        const UNKNOWN_SIGNIFIER = 1 << 13;
        /// A doubled or linked tie signifier, whose other end need not be the adjacent note.
        const DISJUNCT_TIE = 1 << 14;
        /// A token that is only a duration, which counts as an invisible rest.
        const BARE_DURATION = 1 << 15;
    }
}

impl ContentHash for NoteFlags {
    #[inline]
    fn write_content(&self, hasher: &mut ContentHasher) {
        hasher.write_value(&self.bits());
    }
}

/// The largest number in a duration.
const MAX_DURATION_NUMBER: i64 = 1_000_000;
const MAX_DOT_COUNT: u32 = 8;

// Parsing is inlined throughout, so that the compiler drops the fields that a caller does not use.
impl KernNote {
    /// The notes of a data token, in written order.
    #[inline]
    pub fn parse_all(token: &str) -> impl Iterator<Item = KernNote> + '_ {
        let mut offset = 0;
        std::iter::from_fn(
            #[inline(always)]
            move || {
                offset += token.as_bytes()[offset..].iter().position(|&byte| byte != b' ')?;
                let note = KernNote::parse_note(token, offset);
                offset = note.range.end;
                Some(note)
            },
        )
    }

    /// Whether a field that should be text, such as a lyric, holds a valid note or rest.
    pub fn is_in_text(field: &str) -> bool {
        KernNote::parse_all(field).any(|note| {
            let is_nonstandard =
                note.flags.intersects(NoteFlags::BARE_DURATION | NoteFlags::UNKNOWN_SIGNIFIER);
            let is_ordered = note.duration_range.end <= note.pitch_range.start || note.is_rest();
            note.error.is_none() && note.duration.is_some() && is_ordered && !is_nonstandard
        })
    }

    /// The note's signifiers. `token` is the token that contains the note.
    pub fn iter_signifiers<'a>(&self, token: &'a str) -> Signifiers<'a> {
        Signifiers::from_offset(&token[..self.range.end], self.range.start)
    }

    /// The pitch or staff position with the written accidental. `token` is the token that contains the note.
    pub fn get_spelling(&self, token: &str) -> Option<Spelling> {
        let pitch = self.pitch?;
        let accidental = self
            .iter_signifiers(token)
            .find(|signifier| signifier.kind == SignifierKind::Accidental);
        let has_natural_sign = accidental.is_some() && pitch.alteration == 0;
        let modifiers =
            accidental.map_or("", |signifier| signifier.get_modifiers(token)).to_owned();
        Some(Spelling { pitch, has_natural_sign, modifiers })
    }

    /// Whether the alteration is ambiguous. `token` is the token that contains the note.
    pub fn has_sharp_and_flat(&self, token: &str) -> bool {
        ['#', '-'].iter().all(|&sign| token[self.range.clone()].contains(sign))
    }

    pub fn is_rest(&self) -> bool {
        self.flags.contains(NoteFlags::REST)
    }

    /// The pitch, unless this is a rest or an unpitched note.
    #[inline]
    pub fn get_sounding_pitch(&self) -> Option<Pitch> {
        self.pitch.filter(|_| !self.flags.intersects(NoteFlags::REST | NoteFlags::UNPITCHED))
    }

    /// Parses from `start` to the next space.
    #[inline(always)]
    fn parse_note(token: &str, start: usize) -> KernNote {
        let bytes = token.as_bytes();
        let mut note = KernNote { range: start..token.len(), ..KernNote::default() };
        let (mut dot_count, mut sharp_count, mut flat_count, mut has_natural) =
            (0u32, 0i32, 0i32, false);
        for signifier in Signifiers::from_offset(token, start) {
            let core = signifier.core.clone();
            match signifier.kind {
                SignifierKind::Separator => {
                    note.range.end = core.start;
                    break;
                }
                SignifierKind::Duration => dot_count += note.parse_duration(bytes, core),
                SignifierKind::Pitch => note.parse_letters(bytes[core.start], core),
                SignifierKind::Dot => dot_count += 1,
                SignifierKind::Accidental => {
                    for &byte in &bytes[core.clone()] {
                        sharp_count += i32::from(byte == b'#');
                        flat_count += i32::from(byte == b'-');
                        has_natural |= byte == b'n';
                    }
                    if note.pitch_range.end == core.start && !note.pitch_range.is_empty() {
                        note.pitch_range.end = core.end;
                    }
                    if has_natural || matches!(bytes.get(core.end), Some(b'X' | b'x' | b'i' | b'j'))
                    {
                        note.flags |= NoteFlags::EXPLICIT_ACCIDENTAL;
                    }
                }
                _ => note.flags |= NoteFlags::from_signifier(&signifier),
            }
        }
        if dot_count > 0 {
            note.apply_dots(dot_count);
        }
        if sharp_count + flat_count > 0 {
            note.apply_accidentals(sharp_count, flat_count, has_natural);
        }
        if note.pitch.is_none() && !note.flags.intersects(NoteFlags::REST | NoteFlags::UNPITCHED) {
            note.classify_without_pitch(token);
        }
        if note.duration_range.is_empty() && start == 0 && is_prose(&token[note.range.clone()]) {
            note.error = Some(NoteError::UncommentedText);
        }
        note
    }

    /// Returns the number of dots.
    #[inline(always)]
    fn parse_duration(&mut self, token: &[u8], core: Range<usize>) -> u32 {
        let (reciprocal, mut end) = parse_number(token, core.start);
        let mut value = if reciprocal == 0 {
            (end - core.start <= 3).then(|| Time::from_quarters(4 << (end - core.start)))
        } else {
            Time::new(4, reciprocal)
        };
        if let [sign @ (b'%' | b'.'), b'0'..=b'9', ..] = token[end..] {
            let (second_number, second_end) = parse_number(token, end + 1);
            value = if sign == b'%' {
                Time::new(4 * second_number, reciprocal)
                    .filter(|_| (1..=MAX_DURATION_NUMBER).contains(&second_number))
            } else {
                let scale = 10i64.pow((second_end - end - 1).min(6) as u32);
                let value = Time::new(4 * scale, reciprocal * scale + second_number);
                // Only halves and quarters are plausible as tuplets.
                let suggested = value.filter(|_| 4 * second_number % scale == 0);
                self.record_error(NoteError::DecimalDuration { suggested });
                value
            };
            end = second_end;
        }
        if !self.duration_range.is_empty() {
            self.record_error(NoteError::MultipleDurations);
            return 0;
        }
        self.duration_range = core.clone();
        self.duration = value.filter(|_| reciprocal <= MAX_DURATION_NUMBER);
        if self.duration.is_none() {
            self.error = Some(NoteError::InvalidDuration);
        }
        (core.end - end) as u32
    }

    #[inline(always)]
    fn parse_letters(&mut self, letter: u8, core: Range<usize>) {
        if self.pitch.is_some() {
            return self.record_error(NoteError::MultiplePitches);
        }
        let index = [5, 6, 0, 1, 2, 3, 4][usize::from(letter.to_ascii_lowercase() - b'a')];
        let octaves = core.len().min(7) as i8;
        let octave = if letter.is_ascii_lowercase() { 3 + octaves } else { 4 - octaves };
        let pitch = Pitch { step: octave * 7 + index, alteration: 0 };
        if core.len() > 4 && !(0..=127).contains(&pitch.get_semitones()) {
            self.record_error(NoteError::PitchOutOfRange);
        }
        self.pitch = Some(pitch);
        self.pitch_range = core;
    }

    #[cold]
    fn classify_without_pitch(&mut self, token: &str) {
        let is_bare = Signifiers::new(token).take(3).enumerate().all(|(index, signifier)| {
            (index, signifier.kind) == (0, SignifierKind::Duration)
                || (index, signifier.kind) == (1, SignifierKind::Editorial)
        });
        match self.error {
            None if is_bare => self.flags |= NoteFlags::REST | NoteFlags::BARE_DURATION,
            _ if &token[self.range.clone()] == "." => self.error = Some(NoteError::NullInChord),
            // In `4.3-`, the digit is a mistyped letter.
            None | Some(NoteError::DecimalDuration { .. }) => {
                self.error = Some(NoteError::MissingPitch)
            }
            Some(_) => {}
        }
    }

    #[inline(always)]
    fn apply_dots(&mut self, dot_count: u32) {
        let Some(undotted) = self.duration else { return };
        self.duration =
            (dot_count <= MAX_DOT_COUNT).then(|| undotted.with_dots(dot_count)).flatten();
        if self.duration.is_none() {
            self.record_error(NoteError::InvalidDuration);
        }
    }

    #[inline(always)]
    fn apply_accidentals(&mut self, sharp_count: i32, flat_count: i32, has_natural: bool) {
        if has_natural || (sharp_count > 0 && flat_count > 0) || sharp_count + flat_count > 3 {
            self.record_error(NoteError::ConflictingAccidentals);
        }
        if let Some(pitch) = &mut self.pitch {
            pitch.alteration = (sharp_count - flat_count).clamp(-3, 3) as i8;
        }
    }

    #[inline(always)]
    fn record_error(&mut self, error: NoteError) {
        self.error.get_or_insert(error);
    }
}

impl NoteFlags {
    #[inline(always)]
    fn from_signifier(signifier: &Signifier) -> NoteFlags {
        let tie_flags = |flag: NoteFlags| {
            let is_plain = signifier.core.end == signifier.range.start + 1;
            if is_plain { flag } else { flag | NoteFlags::DISJUNCT_TIE }
        };
        match signifier.kind {
            SignifierKind::Rest => NoteFlags::REST,
            SignifierKind::Unpitched => NoteFlags::UNPITCHED,
            SignifierKind::Grace => NoteFlags::GRACE,
            SignifierKind::TieStart => tie_flags(NoteFlags::TIE_START),
            SignifierKind::TieContinuation => tie_flags(NoteFlags::TIE_MIDDLE),
            SignifierKind::TieEnd => tie_flags(NoteFlags::TIE_END),
            SignifierKind::PhraseStart => NoteFlags::PHRASE_START,
            SignifierKind::PhraseEnd => NoteFlags::PHRASE_END,
            SignifierKind::SlurStart => NoteFlags::SLUR_START,
            SignifierKind::SlurEnd => NoteFlags::SLUR_END,
            SignifierKind::Fermata => NoteFlags::FERMATA,
            SignifierKind::Breath => NoteFlags::BREATH,
            SignifierKind::Unknown => NoteFlags::UNKNOWN_SIGNIFIER,
            _ => NoteFlags::empty(),
        }
    }

    /// Whether a tie leaves the note.
    pub fn opens_tie(self) -> bool {
        self.intersects(NoteFlags::TIE_START | NoteFlags::TIE_MIDDLE)
    }

    /// Whether a tie arrives at the note.
    pub fn closes_tie(self) -> bool {
        self.intersects(NoteFlags::TIE_MIDDLE | NoteFlags::TIE_END)
    }
}

/// Whether text without a duration is a word, such as `verse` or `Coda:`, and not a note.
#[cold]
fn is_prose(text: &str) -> bool {
    let word = text.trim_matches(|c: char| c.is_ascii_punctuation());
    if word.len() < 3 || !word.chars().all(char::is_alphabetic) {
        return false;
    }
    let (mut pitch_count, mut other_count, mut is_grace) = (0, 0, false);
    for signifier in Signifiers::new(word) {
        match signifier.kind {
            SignifierKind::Pitch => pitch_count += 1,
            SignifierKind::Grace => is_grace = true,
            SignifierKind::Accidental | SignifierKind::Editorial => {}
            kind => other_count += usize::from(!kind.is_beam()),
        }
    }
    match pitch_count {
        0 => other_count >= 2,
        1 => other_count >= 3 && !is_grace,
        _ => other_count >= 1,
    }
}

/// The number that begins at `start`, saturated at `MAX_DURATION_NUMBER + 1`, and its end offset.
#[inline]
fn parse_number(token: &[u8], start: usize) -> (i64, usize) {
    let digits = token[start..].iter().take_while(|byte| byte.is_ascii_digit());
    digits.fold((0, start), |(value, end), digit| {
        ((value * 10 + i64::from(digit - b'0')).min(MAX_DURATION_NUMBER + 1), end + 1)
    })
}
