//! The representation of a texture that the analysis of form takes as input.

use content_hash::{ContentHash, ContentHasher, impl_content_hash, mix_hash};

use crate::theory::{Pitch, Ticks, Time};

/// What all staves sound from one change to the next, within one bar.
///
/// It has no text position, no absolute time and no phrase braces, so it compares equal after edits
/// elsewhere, and holds no label. "Attacked" excludes grace notes and the ends of ties.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Slice {
    pub duration: Ticks,
    /// Time since the downbeat, below `bar_duration`.
    pub position: Ticks,
    /// Positive. Without a meter, it is that of the written bar, or a whole note if that is much longer.
    pub bar_duration: Ticks,
    /// Positive.
    pub beat_duration: Ticks,
    /// Bit `n` is the pitch class `n` semitones above C.
    pub attacked_classes: u16,
    pub sounding_classes: u16,
    /// Bit `n` is the letter `n` steps above C.
    pub attacked_letters: u8,
    /// Bit `n` is staff `n`, as [`Slice::get_staff_bit`] gives it.
    pub attacked_staves: u64,
    pub sounding_staves: u64,
    /// The lowest and the highest sounding pitch. `None` during a rest in all staves.
    pub range: Option<(Pitch, Pitch)>,
    /// The staff of the highest sounding pitch.
    pub highest_staff: u16,
    pub attacked_count: u8,
    pub sounding_count: u8,
    /// A hash of each attacked note's staff, duration and steps above the lowest sounding pitch.
    pub shape_hash: u32,
    pub flags: SliceFlags,
}

impl_content_hash!(Slice {
    duration,
    position,
    bar_duration,
    beat_duration,
    attacked_classes,
    sounding_classes,
    attacked_letters,
    attacked_staves,
    sounding_staves,
    range,
    highest_staff,
    attacked_count,
    sounding_count,
    shape_hash,
    flags
});

bitflags::bitflags! {
    /// Notation at the onset of a slice, or between it and the previous slice.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct SliceFlags: u16 {
        const LOWEST_ATTACKED = 1;
        const HIGHEST_ATTACKED = 1 << 1;
        const SLUR_START = 1 << 2;
        const SLUR_END = 1 << 3;
        const FERMATA = 1 << 4;
        const STACCATO = 1 << 5;
        const TRILL = 1 << 6;
        const GRACE = 1 << 7;
        /// The dynamics `p`, `pp` and `mp`.
        const PIANO = 1 << 8;
        const FORTE = 1 << 9;
        /// `sf`, `fp` and the like.
        const SFORZANDO = 1 << 10;
        /// A double, final or repeat barline.
        const DOUBLE_BARLINE = 1 << 11;
        /// A label such as `*>B`.
        const LABEL = 1 << 12;
        /// A meter or a key signature.
        const SIGNATURE = 1 << 13;
        /// The slice begins a bar, or the part of a bar that follows a barline.
        const BAR_START = 1 << 14;
    }
}

impl ContentHash for SliceFlags {
    #[inline]
    fn write_content(&self, hasher: &mut ContentHasher) {
        hasher.write_value(&self.bits());
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SliceLocation {
    pub line: usize,
    pub onset: Time,
}

/// Consecutive slices, with one location for each.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Texture {
    pub slices: Vec<Slice>,
    pub locations: Vec<SliceLocation>,
    /// The notation after the last slice.
    pub(crate) trailing_flags: SliceFlags,
}

impl Slice {
    /// The bit of the `**kern` track number `staff`. The staves past 63 share one.
    pub fn get_staff_bit(staff: usize) -> u64 {
        1 << staff.min(63)
    }

    /// A hash of the attacked pitches, their durations and the position in the bar.
    pub fn hash_attacks(&self) -> u64 {
        let lowest_step = self.range.map_or(0, |(lowest, _)| lowest.step as u8);
        let pitches = u64::from(self.attacked_classes) << 8 | u64::from(lowest_step);
        mix_hash(self.hash_shape(), pitches)
    }

    /// As [`Slice::hash_attacks`], but equal under transposition.
    pub fn hash_shape(&self) -> u64 {
        (self.position.0 as u64) << 32 | u64::from(self.shape_hash)
    }

    /// The beat, or half of it if a bar has only two simple beats. It is positive.
    pub fn compute_pulse(bar_duration: Ticks, beat_duration: Ticks) -> Ticks {
        // Only a dotted value has three factors of 3 in its ticks.
        let is_simple_duple = bar_duration.0 / 2 <= beat_duration.0 && beat_duration.0 % 27 != 0;
        Ticks((beat_duration.0 >> u8::from(is_simple_duple)).max(1))
    }

    pub fn has_attack(&self) -> bool {
        self.attacked_count > 0
    }
}
