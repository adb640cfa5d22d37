//! Bars: the time intervals between barlines.

use std::ops::Range;

use crate::theory::{Meter, Time};

/// A bar of non-zero duration. A bar that is split at a repeat sign yields two `Bar`s.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bar {
    /// The written number. Otherwise the previous number plus 1, or unchanged in a pickup or a continued bar.
    pub number: u32,
    /// From the opening barline, or the header, up to but excluding the closing barline.
    pub lines: Range<usize>,
    pub onset: Time,
    pub duration: Time,
    /// Offset of `onset` from the downbeat. Non-zero in a pickup or the second part of a split bar.
    pub start_offset: Time,
    /// The meter of the first `**kern` spine.
    pub meter: Option<Meter>,
    /// Whether either end has a barline. If false, the piece has no barlines.
    pub has_barline: bool,
    /// Whether a parse error makes `duration` unreliable.
    pub has_errors: bool,
}
