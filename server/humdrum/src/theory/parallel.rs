//! Parallel motion of two voices in a perfect interval.

use super::pitch::Pitch;

/// The step of one voice from a note to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Motion {
    pub from: Pitch,
    pub to: Pitch,
}

/// Each includes its compound intervals, and `Octave` includes the unison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PerfectInterval {
    Fifth,
    Octave,
}

impl Motion {
    /// The interval that the two voices keep while both move in one direction to other pitch classes.
    pub fn find_parallel_interval(self, other: Motion) -> Option<PerfectInterval> {
        let get_shift = |Motion { from, to }| {
            (to.get_fifths() - from.get_fifths(), to.get_semitones().cmp(&from.get_semitones()))
        };
        let (fifths, direction) = get_shift(self);
        if fifths == 0 || direction.is_eq() || get_shift(other) != (fifths, direction) {
            return None;
        }
        PerfectInterval::from_pitches(self.from, other.from)
            .filter(|&interval| PerfectInterval::from_pitches(self.to, other.to) == Some(interval))
    }
}

impl PerfectInterval {
    /// The pitches may be in either order.
    pub fn from_pitches(a: Pitch, b: Pitch) -> Option<PerfectInterval> {
        let (lower, upper) = if a.step < b.step { (a, b) } else { (b, a) };
        match upper.get_fifths() - lower.get_fifths() {
            0 => Some(PerfectInterval::Octave),
            1 => Some(PerfectInterval::Fifth),
            _ => None,
        }
    }
}
