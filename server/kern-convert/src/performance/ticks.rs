//! The time grid of a performance.

use humdrum::{Ticks, Time};

/// A time or duration, in units of 1 / [`TICKS_PER_QUARTER`] of a quarter note.
pub type Tick = i64;

/// Exact for 256th notes, triplets and quintuplets, and the usual resolution of sequencers.
pub const TICKS_PER_QUARTER: Tick = 960;

/// The nearest tick.
pub fn round_to_tick(time: Time) -> Tick {
    const DIVISOR: i64 = Ticks::QUARTER.0 as i64 / TICKS_PER_QUARTER;
    time.to_tick_count().saturating_add(DIVISOR / 2).div_euclid(DIVISOR)
}
