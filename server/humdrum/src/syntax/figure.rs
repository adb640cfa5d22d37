//! Figured bass, as in `**fb` spines: `7- 5`, `#`, `6:n5`.

use std::ops::Range;

/// The largest figure that is read as one number. `76` is a 7 and then a 6.
const MAX_NUMBER: u8 = 13;

/// An accidental that is printed apart from any note: in a figure, or with an ornament.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AccidentalSign {
    pub range: Range<usize>,
    /// Sharps, or flats when negative. Of signs that cancel each other, as in `n#`, the last counts.
    pub alteration: i8,
}

/// A figure with an accidental.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AlteredFigure {
    /// The interval above the bass. An accidental alone applies to the third.
    pub number: u8,
    pub sign: AccidentalSign,
}

impl AccidentalSign {
    /// Each run of `#`, `-` and `n` in `text`.
    pub fn find_all(text: &str) -> impl Iterator<Item = AccidentalSign> {
        let is_sign = |byte: &u8| b"#-n".contains(byte);
        let mut end = 0;
        text.as_bytes().chunk_by(move |a, b| is_sign(a) == is_sign(b)).filter_map(move |run| {
            end += run.len();
            let last = run.last().filter(|byte| is_sign(byte))?;
            let count = run.iter().rev().take(3).take_while(|byte| *byte == last).count() as i8;
            let alteration = match last {
                b'#' => count,
                b'-' => -count,
                _ => 0,
            };
            Some(AccidentalSign { range: end - run.len()..end, alteration })
        })
    }
}

impl AlteredFigure {
    pub fn find_all(token: &str) -> impl Iterator<Item = AlteredFigure> {
        AccidentalSign::find_all(token).map(|sign| {
            // `r` reverses the order of a number and its accidental, and may stand between them.
            let is_modifier = |c: char| "r\\/|_".contains(c);
            let is_digit = |c: char| c.is_ascii_digit();
            let digits_before = token[..sign.range.start].trim_end_matches(is_modifier);
            let digits_before = &digits_before[digits_before.trim_end_matches(is_digit).len()..];
            let digits_after = token[sign.range.end..].trim_start_matches('r');
            let digits_after = &digits_after
                [..digits_after.len() - digits_after.trim_start_matches(is_digit).len()];
            let parse_figure = |digits: &str| {
                digits.parse().ok().filter(|number| (1..=MAX_NUMBER).contains(number))
            };
            let number = (parse_figure(digits_before).or_else(|| {
                parse_figure(digits_before.get(digits_before.len().checked_sub(1)?..)?)
            }))
            .or_else(|| {
                parse_figure(digits_after).or_else(|| parse_figure(digits_after.get(..1)?))
            });
            AlteredFigure { number: number.unwrap_or(3), sign }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn find_all_assigns_each_accidental_to_its_number() {
        let figures = AlteredFigure::find_all("7- 5 # 6:n5r #r4 56n -765 10-_ n# 6\\n ##6 6|");
        assert_eq!(
            Vec::from_iter(figures.map(|figure| (figure.number, figure.sign.alteration))),
            [(7, -1), (3, 1), (5, 0), (4, 1), (6, 0), (7, -1), (10, -1), (3, 1), (6, 0), (6, 2)]
        );
    }
}
