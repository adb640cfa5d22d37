//! Sets of pitches and pitch classes, as bit masks.

use super::linked_score::Event;

/// The length of the line of fifths, from F double flat to B double sharp.
pub const FIFTHS_COUNT: usize = 35;
const MIN_FIFTHS: i32 = -15;
/// Sets of up to four pitch classes have a category each, and larger sets one for each size.
pub const CHORD_CATEGORY_COUNT: usize = 794 + 8;
static CHORD_CATEGORIES: [u16; 4096] = build_chord_categories();

#[derive(Clone, Copy, Default)]
pub struct MidiSet(u128);

/// The pitch classes of a set of notes, and its lowest note.
#[derive(Clone, Copy, Default)]
pub struct Sonority {
    fifths_mask: u64,
    semitone_mask: u16,
    /// Its MIDI pitch and its index on the line of fifths.
    pub bass: Option<(u8, i8)>,
}

/// Maps a position on the line of fifths to `0..FIFTHS_COUNT`.
#[inline]
pub fn to_fifths_index(fifths: i32) -> usize {
    (fifths - MIN_FIFTHS).clamp(0, FIFTHS_COUNT as i32 - 1) as usize
}

/// The inverse of [`to_fifths_index`].
pub fn from_fifths_index(index: usize) -> i32 {
    index as i32 + MIN_FIFTHS
}

impl MidiSet {
    #[inline]
    pub fn insert_pitch(&mut self, midi: u8) {
        self.0 |= 1 << (midi & 127);
    }

    pub fn count_pitches(self) -> usize {
        self.0.count_ones() as usize
    }

    pub fn contains_pitch(self, midi: i32) -> bool {
        self.0 >> (midi & 127) & 1 == 1
    }

    /// In ascending order.
    pub fn iter_pitches(self) -> impl Iterator<Item = i32> {
        iter_bits(self.0)
    }

    /// The semitones to the nearest pitch below `midi`, and to the nearest above it.
    pub fn compute_gaps(self, midi: i32) -> [Option<u32>; 2] {
        let (below, above) = (self.0 << (127 - midi) << 1, self.0 >> midi >> 1);
        [
            (below != 0).then(|| below.leading_zeros() + 1),
            (above != 0).then(|| above.trailing_zeros() + 1),
        ]
    }
}

impl Sonority {
    #[inline]
    pub fn insert_class(&mut self, event: &Event) {
        self.fifths_mask |= 1 << event.fifths_index;
    }

    /// Unlike [`Self::insert_class`], this also updates the chord and the bass.
    #[inline]
    pub fn insert_event(&mut self, event: &Event) {
        self.insert_class(event);
        self.semitone_mask |= 1 << (event.midi % 12);
        if self.bass.is_none_or(|(midi, _)| event.midi < midi) {
            self.bass = Some((event.midi, event.fifths));
        }
    }

    /// Yields the position of each pitch class on the line of fifths.
    pub fn iter_fifths(self) -> impl Iterator<Item = i32> {
        iter_bits(self.fifths_mask.into()).map(|index| index + MIN_FIFTHS)
    }

    /// The category of the intervals from the pitch class at `fifths`, below [`CHORD_CATEGORY_COUNT`].
    pub fn classify_chord(self, fifths: i32) -> usize {
        let doubled_mask = u32::from(self.semitone_mask) << 12 | u32::from(self.semitone_mask);
        CHORD_CATEGORIES[(doubled_mask >> (7 * fifths).rem_euclid(12)) as usize & 0xfff].into()
    }
}

fn iter_bits(mut mask: u128) -> impl Iterator<Item = i32> {
    std::iter::from_fn(move || {
        let index = (mask != 0).then(|| mask.trailing_zeros() as i32)?;
        mask &= mask - 1;
        Some(index)
    })
}

const fn build_chord_categories() -> [u16; 4096] {
    let (mut categories, mut mask, mut next_category) = ([0; 4096], 0usize, 8);
    while mask < categories.len() {
        categories[mask] = match mask.count_ones() as u16 {
            size @ 5.. => size - 5,
            _ => {
                next_category += 1;
                next_category - 1
            }
        };
        mask += 1;
    }
    categories
}
