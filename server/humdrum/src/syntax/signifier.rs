//! The lexer for `**kern` data tokens.
//!
//! It follows the Humdrum reference and the Verovio Humdrum Viewer's manual. Signifiers that a
//! file must declare have their conventional role here: `N` links, `<` and `>` position, and
//! `i` and `j` mark an accidental as editorial.

use std::ops::Range;

/// One signifier with its prefix and modifiers: `&(>`, `#X`, `N[`. Ranges are bytes of the token.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signifier {
    pub kind: SignifierKind,
    /// With the prefix and the modifiers.
    pub range: Range<usize>,
    /// Without them.
    pub core: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum SignifierKind {
    /// A number with the dots that directly follow it.
    Duration,
    /// An augmentation dot that is apart from its number.
    Dot,
    /// A run of one letter.
    Pitch,
    /// A run of `#`, `-` and `n`.
    Accidental,
    Rest,
    Unpitched,
    /// `q`, `qq` or `Q`.
    Grace,
    Appoggiatura,
    TieStart,
    TieContinuation,
    TieEnd,
    SlurStart,
    SlurEnd,
    PhraseStart,
    PhraseEnd,
    BeamStart,
    BeamEnd,
    PartialBeam,
    GlissandoStart,
    GlissandoEnd,
    Stem,
    Fermata,
    Breath,
    Articulation,
    Arpeggio,
    /// A trill, mordent, turn or generic ornament, with any closing `R`.
    Ornament,
    /// `@16@` on one note, or `@@32@@` between two.
    Tremolo,
    /// `<` or `>` after a pitch, which moves the note to another staff.
    StaffChange,
    /// A doubled modifier such as `yy`, which applies to the whole note, or one with no signifier.
    Editorial,
    /// A character that kern reserves for `!!!RDF**kern` declarations.
    UserDefined,
    /// A character that has a meaning only if the file declares it.
    Unknown,
    /// The space between two notes of a chord.
    Separator,
}

/// Iterates over the signifiers of a token. Together they cover all of its bytes.
#[derive(Clone)]
pub struct Signifiers<'a> {
    bytes: &'a [u8],
    offset: usize,
}

const KINDS: [SignifierKind; 256] = {
    use SignifierKind::*;
    let classes: [(&[u8], SignifierKind); 30] = [
        (b"0123456789", Duration),
        (b".", Dot),
        (b"abcdefgABCDEFG", Pitch),
        (b"#-n", Accidental),
        (b"r", Rest),
        (b"R", Unpitched),
        (b"qQ", Grace),
        (b"pP", Appoggiatura),
        (b"[", TieStart),
        (b"_", TieContinuation),
        (b"]", TieEnd),
        (b"(", SlurStart),
        (b")", SlurEnd),
        (b"{", PhraseStart),
        (b"}", PhraseEnd),
        (b"L", BeamStart),
        (b"J", BeamEnd),
        (b"Kk", PartialBeam),
        (b"H", GlissandoStart),
        (b"h", GlissandoEnd),
        (b"/\\", Stem),
        (b";", Fermata),
        (b",", Breath),
        (b"'`~^\"zsIuvoU", Articulation),
        (b":", Arpeggio),
        (b"TtMmWwS$O", Ornament),
        (b"<>", StaffChange),
        (b"XxYy?", Editorial),
        (b"%&+@NVZijl|", UserDefined),
        (b" ", Separator),
    ];
    let mut kinds = [Unknown; 256];
    let mut class = 0;
    while class < classes.len() {
        let (bytes, kind) = classes[class];
        let mut index = 0;
        while index < bytes.len() {
            kinds[bytes[index] as usize] = kind;
            index += 1;
        }
        class += 1;
    }
    kinds
};

impl SignifierKind {
    /// The kind of signifier that usually begins with `byte`, for cheap filters before lexing.
    #[inline]
    pub fn from_byte(byte: u8) -> SignifierKind {
        KINDS[usize::from(byte)]
    }

    /// Whether it opens or closes a tie, slur, phrase or beam.
    #[inline]
    pub fn is_delimiter(self) -> bool {
        (SignifierKind::TieStart..=SignifierKind::BeamEnd).contains(&self)
    }

    pub fn is_tie(self) -> bool {
        (SignifierKind::TieStart..=SignifierKind::TieEnd).contains(&self)
    }

    pub fn is_beam(self) -> bool {
        (SignifierKind::BeamStart..=SignifierKind::PartialBeam).contains(&self)
    }
}

impl Signifier {
    /// The `&` that lets slurs overlap, and the `N` that links across staves.
    pub fn get_prefix<'a>(&self, token: &'a str) -> &'a str {
        &token[self.range.start..self.core.start]
    }

    pub fn get_core_text<'a>(&self, token: &'a str) -> &'a str {
        &token[self.core.clone()]
    }

    pub fn get_modifiers<'a>(&self, token: &'a str) -> &'a str {
        &token[self.core.end..self.range.end]
    }
}

impl<'a> Signifiers<'a> {
    pub fn new(token: &'a str) -> Signifiers<'a> {
        Signifiers::from_offset(token, 0)
    }

    /// `offset` must be the start of a signifier.
    #[inline(always)]
    pub fn from_offset(token: &'a str, offset: usize) -> Signifiers<'a> {
        Signifiers { bytes: token.as_bytes(), offset }
    }

    /// The byte at `offset`, or a space past the end.
    #[inline(always)]
    fn peek_byte(&self, offset: usize) -> u8 {
        self.bytes.get(offset).copied().unwrap_or(b' ')
    }

    #[inline(always)]
    fn scan_while(&self, mut offset: usize, predicate: impl Fn(u8) -> bool) -> usize {
        while self.bytes.get(offset).is_some_and(|&byte| predicate(byte)) {
            offset += 1;
        }
        offset
    }

    #[inline(always)]
    fn skip_duration(&self, start: usize) -> usize {
        let mut end = self.scan_while(start + 1, |byte| byte.is_ascii_digit());
        if matches!(self.peek_byte(end), b'%' | b'.') {
            if self.peek_byte(end + 1).is_ascii_digit() {
                end = self.scan_while(end + 1, |byte| byte.is_ascii_digit());
            }
            end = self.scan_while(end, |byte| byte == b'.');
        }
        end
    }

    /// The kind and core of a signifier that is not a duration, a pitch or an accidental.
    fn scan_other(&self, start: usize) -> (SignifierKind, Range<usize>) {
        let byte = self.bytes[start];
        let run_end = || self.scan_while(start, |next| next == byte);
        let (mut kind, mut core_start) = (KINDS[usize::from(byte)], start);
        let mut end = match byte {
            // Repetition makes each of these another signifier.
            b'\'' | b'^' | b'~' | b'"' | b';' | b':' | b'z' | b'T' | b't' | b'q' | b'r' | b'R'
            | b'[' | b'_' | b']' | b'X' | b'x' | b'Y' | b'y' | b'?' => run_end(),
            // A turn is followed by the sizes of its two steps. After `s` it is not delayed.
            b'S' | b'$' | b's'
                if byte != b's' || matches!(self.peek_byte(start + 1), b'S' | b'$') =>
            {
                kind = SignifierKind::Ornament;
                self.scan_while(start + 1 + usize::from(byte == b's'), |b| b"sS".contains(&b))
            }
            b'&' | b'N' => {
                let prefix_end = self.scan_while(start, |next| matches!(next, b'&' | b'N'));
                let next_kind = KINDS[usize::from(self.peek_byte(prefix_end))];
                if next_kind.is_delimiter() && !next_kind.is_beam() {
                    let (delimiter_kind, core) = self.scan_other(prefix_end);
                    (kind, core_start) = (delimiter_kind, core.start);
                    core.end
                } else {
                    prefix_end
                }
            }
            b'@' => {
                let digits_end = self.scan_while(run_end(), |next| next.is_ascii_digit());
                let end = self.scan_while(digits_end, |next| next == b'@');
                if end > digits_end {
                    kind = SignifierKind::Tremolo;
                }
                if end > digits_end { end } else { run_end() }
            }
            0x80.. => self.scan_while(start + 1, |next| next & 0xc0 == 0x80),
            _ => start + 1,
        };
        if kind == SignifierKind::Ornament && self.peek_byte(end) == b'R' {
            end += 1;
        }
        (kind, core_start..end)
    }

    #[cold]
    fn skip_modifiers(&self, kind: SignifierKind, mut offset: usize) -> usize {
        use SignifierKind::*;
        loop {
            match self.peek_byte(offset) {
                _ if kind == Separator => return offset,
                b'<' | b'>' if !matches!(kind, Pitch | Accidental | Rest) => {}
                b'i' | b'j' if kind == Accidental => {}
                byte @ (b'X' | b'x' | b'Y' | b'y' | b'?') => {
                    // Two in a row apply to the whole note, so only an odd one is a modifier.
                    let run_length = self.scan_while(offset, |next| next == byte) - offset;
                    if run_length != 1 {
                        return offset + run_length % 2;
                    }
                }
                _ => return offset,
            }
            offset += 1;
        }
    }
}

impl Iterator for Signifiers<'_> {
    type Item = Signifier;

    #[inline(always)]
    fn next(&mut self) -> Option<Signifier> {
        use SignifierKind::*;
        let start = self.offset;
        let byte = *self.bytes.get(start)?;
        let (kind, core) = match KINDS[usize::from(byte)] {
            Duration => (Duration, start..self.skip_duration(start)),
            Pitch => (Pitch, start..self.scan_while(start + 1, |next| next == byte)),
            Accidental => {
                let is_accidental = |next: u8| KINDS[usize::from(next)] == Accidental;
                (Accidental, start..self.scan_while(start + 1, is_accidental))
            }
            kind @ (SlurStart | SlurEnd | PhraseStart | PhraseEnd | BeamStart | BeamEnd | Stem
            | Separator) => (kind, start..start + 1),
            _ => self.scan_other(start),
        };
        self.offset = match KINDS[usize::from(self.peek_byte(core.end))] {
            StaffChange | Editorial | UserDefined => self.skip_modifiers(kind, core.end),
            _ => core.end,
        };
        Some(Signifier { kind, range: start..self.offset, core })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split_signifiers(token: &str) -> String {
        Vec::from_iter(Signifiers::new(token).map(|signifier| &token[signifier.range])).join(" ")
    }

    #[test]
    fn lexer_attaches_prefixes_and_modifiers() {
        for (token, expected) in [
            ("&(>4.cc#X'yL<", "&(> 4. cc #X 'y L<"),
            ("N[[8B<\\yy", "N[[ 8 B < \\ yy"),
            ("4b\\ny", "4 b \\ ny"),
            ("4f#i", "4 f #i"),
            ("4c#yyy", "4 c #y yy"),
            ("3%2..r;;", "3%2.. r ;;"),
            ("1b\"\"", "1 b \"\""),
            ("4csSs", "4 c sSs"),
            ("4cs'", "4 c s '"),
            ("4cTR", "4 c TR"),
            ("4RaTT", "4 R a TT"),
            ("4.g@@32@@", "4. g @@32@@"),
            ("@4c", "@ 4 c"),
            ("4B♭", "4 B ♭"),
        ] {
            assert_eq!(split_signifiers(token), expected);
        }
    }
}
