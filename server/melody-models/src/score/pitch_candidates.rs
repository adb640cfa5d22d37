//! The pitches among which the surprisal model chooses.

use humdrum::Pitch;

use super::context::NoteContext;
use super::features::estimate_centre;
use super::pitch_sets::{MidiSet, to_fifths_index};

pub const CANDIDATE_COUNT: usize = 31;
/// All pitches within this many semitones of the reference pitch are candidates.
const MIN_RADIUS: i32 = 7;

pub struct PitchCandidates {
    pub reference_midi: i32,
    /// With distinct MIDI numbers.
    pub pitches: [Pitch; CANDIDATE_COUNT],
}

impl PitchCandidates {
    pub fn from_context(context: &NoteContext) -> PitchCandidates {
        let side = &context.sides[0];
        let previous = side.get_neighbor_pitch(0).map(|pitch| i32::from(pitch.to_midi()));
        let reference_midi = previous.unwrap_or_else(|| estimate_first_pitch(context));
        let centre = estimate_centre(context);
        // For each pitch class, the spelling that the context prefers.
        let spellings: [i32; 12] = std::array::from_fn(|pitch_class| {
            let flat = centre - 11 + (7 * pitch_class as i32 - centre + 11).rem_euclid(12);
            let rate_spelling = |fifths: i32| {
                let index = to_fifths_index(fifths);
                (
                    side.near_counts[index],
                    side.far_counts[index] > 0,
                    -(2 * (fifths - centre) - 1).abs(),
                )
            };
            if rate_spelling(flat) > rate_spelling(flat + 12) { flat } else { flat + 12 }
        });
        let is_recent_class = |&midi: &i32| {
            let fifths = spellings[midi.rem_euclid(12) as usize];
            side.near_counts[to_fifths_index(fifths)] > 0 || (fifths - centre).abs() <= 3
        };
        let iter_outward = |radius: i32| {
            (1..=radius)
                .flat_map(move |distance| [reference_midi - distance, reference_midi + distance])
        };
        let matched_pitches = side.links.matches.iter().flatten().map(|found| found.pitch);
        let line_pitches = side.links.line.iter().chain([&side.links.bar_neighbor]).flatten();
        let midis = std::iter::once(reference_midi)
            .chain(iter_outward(MIN_RADIUS))
            .chain(matched_pitches.chain(line_pitches.map(|n| n.pitch)).map(|p| p.to_midi().into()))
            .chain(iter_outward(12).filter(is_recent_class))
            .chain(iter_outward(36).filter(|&midi| {
                is_recent_class(&midi) && context.staff_counts.get(midi as usize) > Some(&0)
            }))
            .chain(iter_outward(10))
            .chain(iter_outward(24).filter(is_recent_class))
            .chain(iter_outward(127));
        let mut selected = MidiSet::default();
        let mut midis = midis.filter(|midi| (0..128).contains(midi)).filter(|&midi| {
            let is_new = !selected.contains_pitch(midi);
            selected.insert_pitch(midi as u8);
            is_new
        });
        let pitches = std::array::from_fn(|_| {
            let midi = midis.next().expect("there are 128 MIDI pitches");
            spell_pitch(midi, spellings[midi as usize % 12])
        });
        PitchCandidates { reference_midi, pitches }
    }

    /// Yields each candidate, and then `None` for all other pitches.
    pub fn iter_rows(&self) -> impl Iterator<Item = Option<Pitch>> {
        self.pitches.into_iter().map(Some).chain([None])
    }

    /// The index of `pitch` in [`Self::iter_rows`].
    pub fn find_row(&self, pitch: Pitch) -> usize {
        let is_equal = |candidate: &Pitch| candidate.to_midi() == pitch.to_midi();
        self.pitches.iter().position(is_equal).unwrap_or(CANDIDATE_COUNT)
    }
}

/// For the first note of a staff: staves usually ascend from left to right.
fn estimate_first_pitch(context: &NoteContext) -> i32 {
    match (i32::from(context.note.staff), i32::from(context.note.staff_count)) {
        (_, ..=1) => 67,
        (staff, count) => 50 + 20 * staff.min(count - 1) / (count - 1),
    }
}

fn spell_pitch(midi: i32, fifths: i32) -> Pitch {
    let class = Pitch::from_fifths(fifths);
    let octaves = (midi - i32::from(class.to_midi())) / 12;
    Pitch { step: class.step + 7 * octaves as i8, ..class }
}
