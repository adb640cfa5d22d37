//! Clefs.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Clef {
    /// `G`, `F` or `C`; `X` for percussion; `-` for no clef.
    pub sign: char,
    /// Octaves above the plain clef.
    pub octave_shift: i32,
    /// The staff line, from 1 at the bottom. Without a written one, the sign's standard line.
    pub line: u8,
}

impl Clef {
    /// Parses the text after `*clef`: `G2`, `Gv2`, `F`, `X`, with any editorial signifiers.
    pub fn parse_value(value: &str) -> Option<Clef> {
        let sign = value.chars().next().filter(|sign| "GFCX-".contains(*sign))?;
        let remainder = value[1..].trim_end_matches(['y', 'Y', 'x', 'X', '?']);
        let line = remainder.trim_start_matches(['v', '^']);
        let shifts = remainder[..remainder.len() - line.len()].bytes();
        let octave_shift = shifts.map(|shift| if shift == b'^' { 1 } else { -1 }).sum();
        let line = match (line.as_bytes(), sign) {
            (&[digit @ b'1'..=b'5'], _) => digit - b'0',
            ([], 'G') => 2,
            ([], 'F') => 4,
            ([], _) => 3,
            _ => return None,
        };
        Some(Clef { sign, octave_shift, line })
    }
}
