//! The features that a note's matches give to the candidates that they support.

use humdrum::Pitch;

use super::context::NoteContext;
use super::matches::{MATCH_COUNT, Match};
use crate::nn::{BagRow, Category};

const FEATURE_COUNT: usize = 5;
const RELATION_COUNT: usize = 4;
/// The sum of the sizes of the categories of [`encode_match`].
const VOCABULARY_SIZE: usize = MATCH_COUNT * 24 + 9 * 6 + 16 * 5 + 3 * 8 * 2 + 6 * 5 * 2;

pub struct MatchFeatures {
    side_count: usize,
    entries: Vec<Entry>,
}

struct Entry {
    pitch: Pitch,
    midi: i32,
    source_pitch: Pitch,
    /// For the first relation.
    values: [usize; FEATURE_COUNT],
}

impl MatchFeatures {
    pub fn from_context(context: &NoteContext) -> MatchFeatures {
        let mut entries = Vec::with_capacity(2 * MATCH_COUNT);
        for (side_index, side) in context.get_sides().iter().enumerate() {
            for (rank, found) in side.links.matches.iter().flatten().enumerate() {
                let mut offset = side_index * RELATION_COUNT * VOCABULARY_SIZE;
                let values = encode_match(rank, found).map(|category| {
                    offset += category.size;
                    offset - category.size + category.value
                });
                debug_assert_eq!(offset % VOCABULARY_SIZE, 0);
                let Match { pitch, source_pitch, .. } = *found;
                entries.push(Entry { pitch, midi: pitch.to_midi().into(), source_pitch, values });
            }
        }
        MatchFeatures { side_count: context.side_count, entries }
    }

    /// `midi` is that of `pitch`.
    #[inline]
    pub fn encode_pitch(&self, pitch: Pitch, midi: i32, row: &mut BagRow) {
        for entry in &self.entries {
            let relation = match midi - entry.midi {
                0 => 0,
                _ if pitch.step == entry.pitch.step => 1,
                _ if pitch == entry.source_pitch => 2,
                -24 | -12 | 12 | 24 => 3,
                _ => continue,
            };
            row.add_values(entry.values.map(|value| value + relation * VOCABULARY_SIZE), 0);
        }
        row.add_values(None, self.side_count * RELATION_COUNT * VOCABULARY_SIZE);
    }
}

fn encode_match(rank: usize, found: &Match) -> [Category; FEATURE_COUNT] {
    let steps = i32::from(found.pitch.step) - i32::from(found.source_pitch.step);
    let opposite_run = found.opposite_line.map(|line| line.trailing_ones().div_ceil(2) as usize);
    [
        Category::new(rank, MATCH_COUNT) * Category::new(usize::from(found.score) / 6, 24),
        Category::new(found.agreement.line.trailing_ones() as usize, 9)
            * Category::new(usize::from(found.agreement.texture) / 3, 6),
        Category::new(usize::from(found.agreement.rhythm & 15), 16)
            * Category::from_count(usize::from(found.vote_count / 2), 5),
        Category::new(usize::from(steps != 0) + usize::from(steps % 7 != 0), 3)
            * Category::new(found.distance_class.into(), 8)
            * Category::from(found.is_same_staff),
        Category::from_option(opposite_run, 5)
            * Category::from_option(found.opposite_texture.map(|count| usize::from(count) / 5), 4)
            * Category::from(found.is_consistent),
    ]
}
