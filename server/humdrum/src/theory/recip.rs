//! Writes durations in kern's reciprocal notation, and in quarter notes.

use std::cmp::Ordering;

use super::time::Time;

impl Time {
    /// The kern spelling of a positive duration: `4`, `8.`, `0`, or `3%2` if it has no plain spelling.
    pub fn to_recip(self) -> String {
        self.to_plain_recip().unwrap_or_else(|| {
            let (numerator, denominator) = self.scale_by(1, 4).unwrap_or(self).to_fraction();
            format!("{denominator}%{numerator}")
        })
    }

    /// The spelling as one number and at most three dots, where there is one.
    pub fn to_plain_recip(self) -> Option<String> {
        (0..=3).find_map(|dot_count| {
            let undotted = self.scale_by(1 << dot_count, 4 * ((2 << dot_count) - 1))?;
            let number = match undotted.to_fraction() {
                // `6...` equals five sixteenths, but a multiply dotted tuplet value is hard to read.
                (1, denominator) if dot_count < 2 || denominator.count_ones() == 1 => {
                    denominator.to_string()
                }
                (numerator @ (2 | 4 | 8), 1) => "0".repeat(numerator.ilog2() as usize),
                _ => return None,
            };
            Some(number + &".".repeat(dot_count as usize))
        })
    }

    /// `1 quarter note`, `3/4 of a quarter note`, `2 1/2 quarter notes`.
    pub fn format_quarters(self) -> String {
        let unit = match self.cmp(&Time::from_quarters(1)) {
            Ordering::Less if !self.is_zero() => "of a quarter note",
            Ordering::Equal => "quarter note",
            _ => "quarter notes",
        };
        format!("{} {unit}", self.format_mixed_number())
    }

    /// `2`, `1/3` or `2 1/3`.
    pub fn format_mixed_number(self) -> String {
        let (numerator, denominator) = self.to_fraction();
        match (numerator / denominator, numerator % denominator) {
            (whole, 0) => whole.to_string(),
            (0, _) => self.to_string(),
            (whole, remainder) => format!("{whole} {remainder}/{denominator}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn to_recip_returns_simplest_spelling() {
        let recips = [(1, 1), (3, 4), (7, 2), (1, 3), (12, 1), (16, 1), (8, 3), (5, 4)]
            .map(|(n, d)| Time::new(n, d).unwrap().to_recip());
        assert_eq!(recips, ["4", "8.", "2..", "12", "0.", "00", "3%2", "16%5"]);
    }
}
