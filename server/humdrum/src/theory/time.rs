//! Musical time: exact for parsing and editing, and on a fixed grid for models.

use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, AddAssign, Sub};

use content_hash::{ContentHash, ContentHasher, impl_content_hash};
use num_rational::Ratio;

/// Divides a quarter note into 256ths, and by 3, 5, 7 and 9.
const TICKS_PER_QUARTER: i64 = 20_160;

/// Keeps the product of any two times inside an `i128`.
const MAX_DENOMINATOR: i128 = 1 << 40;

/// An exact time point or duration, in quarter notes.
///
/// The denominator is the smallest multiple of [`TICKS_PER_QUARTER`] that represents the value, so
/// nearly all arithmetic is one integer operation and equal times have equal fields.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Time {
    numerator: i64,
    denominator: i64,
}

impl_content_hash!(Time { numerator, denominator });

impl Time {
    pub const ZERO: Time = Time::from_quarters(0);

    pub const fn from_quarters(count: i32) -> Time {
        Time::from_tick_count(count as i64 * TICKS_PER_QUARTER)
    }

    /// `numerator / denominator` quarter notes. `None` if that is undefined or not representable.
    #[inline]
    pub fn new(numerator: i64, denominator: i64) -> Option<Time> {
        if denominator == 0 {
            return None;
        }
        match numerator.checked_mul(TICKS_PER_QUARTER) {
            Some(scaled) if denominator > 0 && scaled % denominator == 0 => {
                Some(Time::from_tick_count(scaled / denominator))
            }
            _ => Time::from_ratio(Ratio::new(numerator.into(), denominator.into())),
        }
    }

    /// The numerator and denominator in lowest terms.
    pub fn to_fraction(self) -> (i64, i64) {
        Ratio::new(self.numerator, self.denominator).into_raw()
    }

    pub fn is_zero(self) -> bool {
        self.numerator == 0
    }

    pub fn to_f64(self) -> f64 {
        self.numerator as f64 / self.denominator as f64
    }

    /// The nearest point on the models' grid.
    #[inline]
    pub fn to_ticks(self) -> Ticks {
        let ticks = self.to_tick_count();
        Ticks(ticks.clamp(-Ticks::MAX_MAGNITUDE, Ticks::MAX_MAGNITUDE) as i32)
    }

    /// The exact sum. `None` if the numerator overflows or the denominator exceeds its limit.
    #[inline]
    pub fn checked_add(self, other: Time) -> Option<Time> {
        if self.denominator == TICKS_PER_QUARTER && other.denominator == TICKS_PER_QUARTER {
            return self.numerator.checked_add(other.numerator).map(Time::from_tick_count);
        }
        Time::from_ratio(self.to_ratio() + other.to_ratio())
    }

    /// This time multiplied by `numerator / denominator`.
    pub fn scale_by(self, numerator: i64, denominator: i64) -> Option<Time> {
        if denominator == 0 {
            return None;
        }
        Time::from_ratio(self.to_ratio() * Ratio::new(numerator.into(), denominator.into()))
    }

    /// This value with `dot_count` augmentation dots.
    pub(crate) fn with_dots(self, dot_count: u32) -> Option<Time> {
        if self.denominator == TICKS_PER_QUARTER && self.numerator.trailing_zeros() >= dot_count {
            return Some(Time::from_tick_count(2 * self.numerator - (self.numerator >> dot_count)));
        }
        self.scale_by((2 << dot_count) - 1, 1 << dot_count)
    }

    const fn from_tick_count(numerator: i64) -> Time {
        Time { numerator, denominator: TICKS_PER_QUARTER }
    }

    /// The nearest number of [`Ticks`], without clamping to their maximum magnitude.
    #[inline]
    pub fn to_tick_count(self) -> i64 {
        if self.denominator == TICKS_PER_QUARTER {
            self.numerator
        } else {
            (self.to_f64() * TICKS_PER_QUARTER as f64).round() as i64
        }
    }

    fn to_ratio(self) -> Ratio<i128> {
        Ratio::new_raw(self.numerator.into(), self.denominator.into())
    }

    fn from_ratio(quarters: Ratio<i128>) -> Option<Time> {
        let (numerator, denominator) = quarters.into_raw();
        let (grid_steps, subdivisions) =
            Ratio::new(TICKS_PER_QUARTER.into(), denominator).into_raw();
        let denominator = subdivisions.checked_mul(TICKS_PER_QUARTER.into())?;
        if denominator > MAX_DENOMINATOR {
            return None;
        }
        Some(Time {
            numerator: numerator.checked_mul(grid_steps)?.try_into().ok()?,
            denominator: denominator as i64,
        })
    }
}

impl Default for Time {
    fn default() -> Time {
        Time::ZERO
    }
}

impl Add for Time {
    type Output = Time;

    /// Rounds where [`Time::checked_add`] fails; the parser reports such input.
    #[inline]
    fn add(self, other: Time) -> Time {
        self.checked_add(other).unwrap_or_else(|| {
            Time::from_tick_count(self.to_tick_count().saturating_add(other.to_tick_count()))
        })
    }
}

impl AddAssign for Time {
    fn add_assign(&mut self, other: Time) {
        *self = *self + other;
    }
}

impl Sub for Time {
    type Output = Time;

    #[inline]
    fn sub(self, other: Time) -> Time {
        self.add(Time { numerator: other.numerator.saturating_neg(), ..other })
    }
}

impl Ord for Time {
    #[inline]
    fn cmp(&self, other: &Time) -> Ordering {
        if self.denominator == other.denominator {
            return self.numerator.cmp(&other.numerator);
        }
        let cross_multiply =
            |a: &Time, b: &Time| i128::from(a.numerator) * i128::from(b.denominator);
        cross_multiply(self, other).cmp(&cross_multiply(other, self))
    }
}

impl PartialOrd for Time {
    #[inline]
    fn partial_cmp(&self, other: &Time) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Ratio::new(self.numerator, self.denominator).fmt(f)
    }
}

impl fmt::Debug for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A duration rounded to the grid that models count in. Only rare tuplets need rounding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ticks(pub i32);

impl ContentHash for Ticks {
    #[inline]
    fn write_content(&self, hasher: &mut ContentHasher) {
        hasher.write_value(&self.0);
    }
}

impl Ticks {
    pub const ZERO: Ticks = Ticks(0);
    pub const QUARTER: Ticks = Ticks(TICKS_PER_QUARTER as i32);

    /// About 6,600 quarter notes, so that a sum of several values fits in an `i32`.
    const MAX_MAGNITUDE: i64 = 1 << 27;

    pub fn to_quarters(self) -> f32 {
        self.0 as f32 / TICKS_PER_QUARTER as f32
    }

    pub fn to_time(self) -> Time {
        Time::from_tick_count(self.0.into())
    }
}

impl Add for Ticks {
    type Output = Ticks;

    fn add(self, other: Ticks) -> Ticks {
        Ticks(self.0.saturating_add(other.0))
    }
}

impl Sub for Ticks {
    type Output = Ticks;

    fn sub(self, other: Ticks) -> Ticks {
        Ticks(self.0.saturating_sub(other.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn add_is_exact_for_off_grid_tuplets() {
        let eleventh = Time::new(1, 11).unwrap();
        let sum = (0..11).fold(Time::ZERO, |sum, _| sum + eleventh);
        assert_eq!(sum, Time::from_quarters(1));
        assert_eq!((sum - eleventh).to_string(), "10/11");
        assert!(eleventh < Time::new(1, 10).unwrap());
    }

    #[test]
    fn checked_add_rejects_denominator_over_limit() {
        let [a, b] = [99_991, 99_989].map(|prime| Time::new(1, prime).unwrap());
        assert_eq!(a.checked_add(b), None);
    }
}
