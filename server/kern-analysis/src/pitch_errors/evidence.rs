//! Facts of a score that support a correction of a suspect note.

use humdrum::{Chord, ChordQuality, Pitch};

use super::surroundings::NoteSurroundings;

/// In staff steps: a fourth.
const MIN_LEAP_STEPS: u8 = 3;
/// On the line of fifths, the distances of augmented and diminished intervals.
const ALTERED_INTERVAL_FIFTHS: std::ops::RangeInclusive<u32> = 6..=12;

/// Each `usize` is the index of another note, except `line`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Evidence {
    /// The corresponding note of a parallel passage or doubling part, which may be transposed.
    Parallel(usize),
    /// A simultaneous note a semitone from the written pitch, in any octave.
    Clash(usize),
    /// The signature contains the correction, and not the written pitch.
    Signature { line: usize },
    /// A note of the bar, or the previous one of the spine, with the letter and accidental of the correction.
    SameLetter(usize),
    /// The correction forms a common chord, and the written pitch does not.
    Chord { chord: Chord, member: usize, is_completed: bool },
    /// The correction shortens the leap from the previous note, to the next one, or both.
    Leap([Option<usize>; 2]),
    /// The correction removes an augmented or diminished interval with an adjacent note.
    AlteredInterval(usize),
    /// Only the correction moves by step between the previous and the next note.
    StepwiseMotion([usize; 2]),
}

/// Strongest first. `parallel_offset` is that of the note's `PitchError`.
/// The cost does not depend on the length of the piece.
pub fn find_evidence(
    surroundings: &NoteSurroundings,
    correction: Pitch,
    parallel_offset: Option<isize>,
) -> Vec<Evidence> {
    let written = surroundings.get_note().pitch;
    let search = EvidenceSearch { surroundings, written, correction };
    let parallel = parallel_offset
        .and_then(|offset| surroundings.note_index.checked_add_signed(offset))
        .filter(|&index| index < surroundings.notes.get_notes().len());
    let simultaneous = search.find_simultaneous_notes();
    let neighbors = surroundings.find_melodic_neighbors();
    let clash = search.find_clash(&simultaneous);
    let same_letter = search.find_same_letter(neighbors[0]);
    let evidence = [
        parallel.map(Evidence::Parallel),
        clash.filter(|_| clash != parallel).map(Evidence::Clash),
        search.find_signature().filter(|_| correction.alteration != 0),
        same_letter.filter(|_| ![clash, parallel].contains(&same_letter)).map(Evidence::SameLetter),
        search.find_chord(&simultaneous),
        search.find_leap(neighbors),
        search.find_altered_interval(neighbors),
        search.find_stepwise_motion(neighbors),
        search.find_signature().filter(|_| correction.alteration == 0),
    ];
    evidence.into_iter().flatten().collect()
}

struct EvidenceSearch<'a> {
    surroundings: &'a NoteSurroundings<'a>,
    written: Pitch,
    correction: Pitch,
}

impl EvidenceSearch<'_> {
    /// The notes that sound at the onset. A grace note has none.
    fn find_simultaneous_notes(&self) -> Vec<usize> {
        let &NoteSurroundings { notes, note_index, .. } = self.surroundings;
        let note = notes.get_written_note(note_index);
        let mut indices = notes.find_sounding_with(note_index);
        indices.retain(|&index| {
            !note.duration.is_zero() && self.surroundings.get_onset(index) <= note.onset
        });
        indices
    }

    /// Prefers a false relation, and then the nearest pitch.
    fn find_clash(&self, simultaneous: &[usize]) -> Option<usize> {
        let iter_clashes = |pitch: Pitch| {
            simultaneous.iter().copied().filter(move |&index| {
                let interval = pitch.compute_interval_to(self.surroundings.get_pitch(index));
                matches!(interval.semitones.rem_euclid(12), 1 | 11)
            })
        };
        if iter_clashes(self.correction).next().is_some() {
            return None;
        }
        iter_clashes(self.written).min_by_key(|&index| {
            let steps = self.count_steps(self.written, index);
            (!steps.is_multiple_of(7), steps)
        })
    }

    fn find_signature(&self) -> Option<Evidence> {
        let signature = self.surroundings.get_note().context.signature?;
        if signature.get_pitch_on(self.written.step) != self.correction {
            return None;
        }
        let line = self.surroundings.notes.find_signature_line(self.surroundings.note_index)?;
        Some(Evidence::Signature { line })
    }

    /// Only the nearest note with the letter on each side counts, since an accidental may change within a bar.
    fn find_same_letter(&self, previous: Option<usize>) -> Option<usize> {
        let surroundings = self.surroundings;
        if self.written.step != self.correction.step {
            return None;
        }
        let find_nearest = |indices: &mut dyn Iterator<Item = usize>| {
            indices.take_while(|&index| surroundings.is_in_bar(index)).find(|&index| {
                self.count_steps(self.written, index).is_multiple_of(7)
                    && !surroundings.has_same_onset(index)
            })
        };
        let candidates = [
            find_nearest(&mut surroundings.iter_preceding()),
            previous,
            find_nearest(&mut surroundings.iter_following()),
        ];
        (candidates.into_iter().flatten())
            .filter(|&index| {
                surroundings.get_pitch(index).get_fifths() == self.correction.get_fifths()
            })
            .min_by_key(|&index| !surroundings.is_in_staff(index))
    }

    fn find_chord(&self, simultaneous: &[usize]) -> Option<Evidence> {
        use ChordQuality::*;
        let others =
            Vec::from_iter(simultaneous.iter().map(|&index| self.surroundings.get_pitch(index)));
        let find_chord_with = |pitch| Chord::from_pitches(&[&others[..], &[pitch]].concat());
        let is_common = |chord: &Chord| {
            matches!(
                chord.quality,
                Major
                    | Minor
                    | Diminished
                    | DominantSeventh
                    | MinorSeventh
                    | HalfDiminishedSeventh
                    | DiminishedSeventh
            )
        };
        if self.written.get_fifths() == self.correction.get_fifths()
            || find_chord_with(self.written).is_some_and(|chord| is_common(&chord))
        {
            return None;
        }
        let chord = find_chord_with(self.correction).filter(is_common)?;
        let member =
            *simultaneous.iter().min_by_key(|&&index| self.surroundings.get_pitch(index).step)?;
        let is_completed = chord.omitted_member.is_none()
            && others.iter().all(|pitch| pitch.get_fifths() != self.correction.get_fifths());
        Some(Evidence::Chord { chord, member, is_completed })
    }

    fn find_leap(&self, neighbors: [Option<usize>; 2]) -> Option<Evidence> {
        let find_max_steps =
            |pitch| neighbors.iter().flatten().map(|&index| self.count_steps(pitch, index)).max();
        let max_corrected_steps = find_max_steps(self.correction).filter(|&steps| steps <= 7)?;
        // A leap that becomes only one step shorter is not removed.
        let min_steps = MIN_LEAP_STEPS.max(max_corrected_steps.saturating_add(2));
        let leaps = neighbors.map(|neighbor| {
            neighbor.filter(|&index| self.count_steps(self.written, index) >= min_steps)
        });
        (leaps != [None; 2]).then_some(Evidence::Leap(leaps))
    }

    fn find_altered_interval(&self, neighbors: [Option<usize>; 2]) -> Option<Evidence> {
        let find_altered_neighbor = |pitch: Pitch| {
            neighbors.into_iter().flatten().find(|&index| {
                let fifths =
                    pitch.get_fifths().abs_diff(self.surroundings.get_pitch(index).get_fifths());
                ALTERED_INTERVAL_FIFTHS.contains(&fifths)
                    && (1..=7).contains(&self.count_steps(pitch, index))
            })
        };
        let neighbor = find_altered_neighbor(self.written)?;
        find_altered_neighbor(self.correction)
            .is_none()
            .then_some(Evidence::AlteredInterval(neighbor))
    }

    fn find_stepwise_motion(&self, [previous, next]: [Option<usize>; 2]) -> Option<Evidence> {
        let neighbors = [previous?, next?];
        let is_stepwise =
            |pitch| neighbors.iter().all(|&index| self.count_steps(pitch, index) == 1);
        (is_stepwise(self.correction) && !is_stepwise(self.written))
            .then_some(Evidence::StepwiseMotion(neighbors))
    }

    fn count_steps(&self, pitch: Pitch, index: usize) -> u8 {
        pitch.step.abs_diff(self.surroundings.get_pitch(index).step)
    }
}
