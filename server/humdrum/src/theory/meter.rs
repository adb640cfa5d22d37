//! Time signatures.

use std::fmt;

use content_hash::impl_content_hash;

use super::time::{Ticks, Time};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Meter {
    count: u16,
    /// In an additive meter, bit `n` is set if a group ends after `n + 1` units. Otherwise 0.
    group_ends: u16,
    unit: Ticks,
}

impl_content_hash!(Meter { count, group_ends, unit });

/// One perceived beat of a bar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Beat {
    /// Counts from 0 at the downbeat, and continues past the end of an overfull bar.
    pub index: i32,
    /// Relative to the downbeat.
    pub start: Ticks,
    pub duration: Ticks,
}

impl Meter {
    /// The maximum number of units in a bar, and the denominator of the shortest unit.
    pub const MAX_NUMBER: u16 = 256;

    /// Parses the text after `*M`: `6/8`, `3+2/8`, `2/4+3/8`, `2/4.`, `3/0` or `3/3%2`, with
    /// any editorial signifiers after it.
    pub fn parse_value(value: &str) -> Option<Meter> {
        let mut groups: Vec<(u16, Ticks)> = Vec::new();
        // A count without a unit takes the next unit to its right.
        for term in value.trim_end_matches(['x', 'X', 'y', 'Y']).rsplit('+') {
            let (count, unit) = match term.split_once('/') {
                Some((count, unit)) => (count, parse_unit(unit)?),
                None => (term, groups.last()?.1),
            };
            groups.push((parse_number(count)?, unit));
        }
        let unit = groups.iter().map(|&(_, unit)| unit).min()?;
        let (mut count, mut group_ends) = (0u16, Some(0u16));
        for &(group_count, group_unit) in groups.iter().rev() {
            let ratio = u16::try_from(group_unit.0 / unit.0).ok();
            let ratio = ratio.filter(|_| group_unit.0 % unit.0 == 0)?;
            count = count.checked_add(group_count.checked_mul(ratio)?)?;
            let bit = 1u16.checked_shl(u32::from(count) - 1);
            group_ends = group_ends.zip(bit).map(|(ends, bit)| ends | bit);
        }
        let group_ends = group_ends.filter(|_| groups.len() > 1).unwrap_or(0);
        (count <= Meter::MAX_NUMBER).then_some(Meter { count, group_ends, unit })
    }

    /// The upper number, or the sum of the upper numbers.
    pub fn get_count(self) -> u16 {
        self.count
    }

    /// The note value of the lower number.
    pub fn get_unit(self) -> Ticks {
        self.unit
    }

    pub fn get_bar_duration(self) -> Ticks {
        Ticks(self.unit.0 * i32::from(self.count))
    }

    /// Whether beats divide in three, as in 6/8.
    pub fn is_compound(self) -> bool {
        self.count > 3 && self.count.is_multiple_of(3) && self.iter_groups().all(|size| size == 3)
    }

    /// The perceived beat: a dotted quarter in 6/8, and the unit where beats are unequal.
    pub fn get_beat_duration(self) -> Ticks {
        if self.is_compound() { Ticks(self.unit.0 * 3) } else { self.unit }
    }

    /// The number of units in each group of an additive meter. Empty for any other meter.
    pub fn iter_groups(self) -> impl Iterator<Item = u16> {
        let mut ends = u32::from(self.group_ends);
        std::iter::from_fn(move || {
            let size = (ends != 0).then(|| ends.trailing_zeros() + 1)?;
            ends >>= size;
            Some(size as u16)
        })
    }

    /// The beat that contains `position`, which is relative to the downbeat.
    pub fn find_beat(self, position: Ticks) -> Beat {
        if self.group_ends == 0 {
            let (duration, index) =
                (self.get_beat_duration(), position.0.div_euclid(self.get_beat_duration().0));
            return Beat { index, start: Ticks(index * duration.0), duration };
        }
        let bar_count = position.0.div_euclid(self.get_bar_duration().0);
        let mut beat = Beat {
            index: bar_count * self.group_ends.count_ones() as i32,
            start: Ticks(bar_count * self.get_bar_duration().0),
            duration: Ticks::ZERO,
        };
        for size in self.iter_groups() {
            beat.duration = Ticks(self.unit.0 * i32::from(size));
            if position < beat.start + beat.duration {
                break;
            }
            (beat.index, beat.start) = (beat.index + 1, beat.start + beat.duration);
        }
        beat
    }
}

impl fmt::Display for Meter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let groups: Vec<String> = self.iter_groups().map(|size| size.to_string()).collect();
        let count = if groups.is_empty() { self.count.to_string() } else { groups.join("+") };
        write!(f, "{count}/{}", self.unit.to_time().to_recip())
    }
}

fn parse_number(text: &str) -> Option<u16> {
    text.parse().ok().filter(|number| (1..=Meter::MAX_NUMBER).contains(number))
}

fn parse_unit(text: &str) -> Option<Ticks> {
    let (number, dot_count) = text.strip_suffix('.').map_or((text, 0), |number| (number, 1));
    let undotted = match number.split_once('%') {
        Some((denominator, numerator)) => {
            Time::new(4 * i64::from(parse_number(numerator)?), parse_number(denominator)?.into())?
        }
        None if number == "0" => Time::from_quarters(8),
        None if number == "00" => Time::from_quarters(16),
        None => Time::new(4, parse_number(number)?.into())?,
    };
    undotted
        .with_dots(dot_count)
        .filter(|_| undotted <= Time::from_quarters(16))
        .map(Time::to_ticks)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parse_value_accepts_additive_dotted_and_hidden_meters() {
        for (value, expected, bar_duration) in [
            ("2+2+2+3/8", "2+2+2+3/8", "9/2"),
            ("2/4+3/8", "4+3/8", "7/2"),
            ("2/4.", "2/4.", "3"),
            ("3/4yy", "3/4", "3"),
            ("12+12/8", "24/8", "12"),
        ] {
            let meter = Meter::parse_value(value).unwrap();
            assert_eq!(meter.to_string(), expected);
            assert_eq!(meter.get_bar_duration().to_time().to_string(), bar_duration);
        }
        assert_eq!(["3", "3/4+2", "2/4+1/3", "/4"].map(Meter::parse_value), [None; 4]);
    }

    #[test]
    fn find_beat_follows_additive_groups() {
        let list_beats = |value| {
            let meter = Meter::parse_value(value).unwrap();
            Vec::from_iter((0..11).map(|n| meter.find_beat(Ticks(n * meter.get_unit().0)).index))
        };
        assert_eq!(list_beats("2+2+2+3/8"), [0, 0, 1, 1, 2, 2, 3, 3, 3, 4, 4]);
        assert_eq!(list_beats("9/8"), [0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3]);
    }
}
