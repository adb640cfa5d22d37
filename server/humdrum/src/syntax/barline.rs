//! Barline tokens such as `=12a:|!`.

use std::ops::Range;

/// Strokes, repeat dots, a fermata and its position, system breaks, and editorial signifiers.
const STYLE_SIGNIFIERS: &str = ":|!'`\".-;<>@zyYxX?";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Barline<'a> {
    /// `=`, or `==` on a final barline.
    pub equals: &'a str,
    pub digits: &'a str,
    /// The letter of a bar in a first or second ending.
    pub letter: &'a str,
    pub style: &'a str,
}

impl<'a> Barline<'a> {
    /// `None` unless `token` begins with `=`.
    #[inline]
    pub fn parse_token(token: &'a str) -> Option<Barline<'a>> {
        let split = |text: &'a str, predicate: fn(&u8) -> bool| {
            text.split_at(text.bytes().take_while(predicate).count())
        };
        let (equals, remainder) = split(token, |&byte| byte == b'=');
        let (digits, remainder) = split(remainder, u8::is_ascii_digit);
        let has_letter = !digits.is_empty() && matches!(remainder.as_bytes(), [b'a'..=b'w', ..]);
        let (letter, style) = remainder.split_at(has_letter.into());
        (!equals.is_empty()).then_some(Barline { equals, digits, letter, style })
    }

    pub fn parse_number(self) -> Option<u32> {
        self.digits.parse().ok()
    }

    /// The bytes of the token that hold the number, or where a number belongs.
    pub fn get_number_range(self) -> Range<usize> {
        self.equals.len()..self.equals.len() + self.digits.len()
    }

    pub fn is_final(self) -> bool {
        self.equals.len() > 1
    }

    pub fn is_invisible(self) -> bool {
        self.style.contains(['-', 'y'])
    }

    pub fn has_fermata(self) -> bool {
        self.style.contains(';')
    }

    /// The thin and thick strokes, with the repeat dots around them.
    pub fn get_strokes(self) -> &'a str {
        self.style.trim_matches(|c| !matches!(c, ':' | '|' | '!'))
    }

    pub fn ends_repeat(self) -> bool {
        self.get_strokes().starts_with(':')
    }

    pub fn starts_repeat(self) -> bool {
        self.get_strokes().len() > 1 && self.get_strokes().ends_with(':')
    }

    pub fn has_repeat(self) -> bool {
        self.ends_repeat() || self.starts_repeat()
    }

    /// Whether it is double, final or a repeat.
    pub fn divides_sections(self) -> bool {
        self.is_final() || self.style.bytes().filter(|byte| b"|!:".contains(byte)).count() >= 2
    }

    /// The first character that is not valid at its position in a barline.
    pub fn find_invalid_character(self) -> Option<char> {
        self.style.chars().find(|&c| !STYLE_SIGNIFIERS.contains(c))
    }
}
