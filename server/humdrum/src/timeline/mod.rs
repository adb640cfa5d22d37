//! Every note of a piece with its onset, its simultaneous notes, and the order of performance.

mod played_order;

use std::ops::Range;

use rustc_hash::FxHashMap;

pub use self::played_order::Segment;
use crate::position::Position;
use crate::score::{Piece, Record, delimiters};
use crate::syntax::NoteFlags;
use crate::theory::{Pitch, Time};

/// The notes of all chords and splits, by onset and then in written order. Rests and ossias are
/// omitted. Notes are identified by their index in [`Timeline::get_notes`].
pub struct Timeline {
    notes: Vec<TimelineNote>,
    /// A segment tree of the latest end in each range of `notes`. The root is at index 1.
    max_ends: Vec<Time>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TimelineNote {
    pub onset: Time,
    /// Its own written duration, or else that of its chord. Zero for a grace note.
    pub duration: Time,
    /// `None` for an unpitched note.
    pub pitch: Option<Pitch>,
    /// A hidden accidental does not count as explicit.
    pub flags: NoteFlags,
    pub track: usize,
    /// The index of its spine among those of its track.
    pub layer: usize,
    /// Where it starts in the text.
    pub position: Position,
    pub field: usize,
    /// Its index in its chord.
    pub chord_index: usize,
    /// The note whose tie ends on this one.
    pub tied_from: Option<usize>,
}

/// A note as it is performed, with repeats taken and ties merged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PlayedNote {
    /// The written note on which it begins.
    pub index: usize,
    /// Since the start of the performance.
    pub onset: Time,
    pub duration: Time,
}

/// One pass through a written note. A [`PlayedNote`] has one for each of its tied notes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NoteOccurrence {
    /// The written note.
    pub index: usize,
    /// Since the start of the performance.
    pub onset: Time,
    /// The index of its [`PlayedNote`].
    pub played_index: usize,
}

impl<'a> Piece<'a> {
    pub fn build_timeline(self) -> Timeline {
        Timeline::from_records(self.iter_records().collect())
    }
}

impl TimelineNote {
    pub fn get_end(&self) -> Time {
        self.onset + self.duration
    }
}

impl Timeline {
    /// For consecutive records of one piece. Notes that began before them are not included.
    pub fn from_records(records: Vec<Record>) -> Timeline {
        let mut notes = Vec::new();
        let tokens = records.iter().flat_map(|record| record.iter_tokens_with_layers());
        for (token, layer) in tokens.filter(|(token, _)| !token.is_alternative()) {
            let Some((track, token_duration)) = token.get_track().zip(token.get_duration()) else {
                continue;
            };
            for (chord_index, note) in token.iter_notes().enumerate() {
                if note.is_rest() || note.pitch.is_none() && note.error.is_some() {
                    continue;
                }
                let mut flags = note.flags;
                if flags.contains(NoteFlags::EXPLICIT_ACCIDENTAL)
                    && note
                        .get_spelling(token.get_text())
                        .is_some_and(|spelling| spelling.modifiers.contains('y'))
                {
                    flags.remove(NoteFlags::EXPLICIT_ACCIDENTAL);
                }
                notes.push(TimelineNote {
                    onset: token.get_onset(),
                    duration: note
                        .duration
                        .filter(|_| !token_duration.is_zero())
                        .unwrap_or(token_duration),
                    pitch: note.get_sounding_pitch(),
                    flags,
                    track,
                    layer,
                    position: token.get_subspan(note.range).start,
                    field: token.get_field_index(),
                    chord_index,
                    tied_from: None,
                });
            }
        }
        // Only a grace note that is written ahead of its time is out of order.
        notes.sort_by_key(|note| note.onset);
        link_ties(&mut notes, records);

        let leaf_count = notes.len().next_power_of_two();
        let mut max_ends = vec![Time::ZERO; 2 * leaf_count];
        for (leaf, note) in max_ends[leaf_count..].iter_mut().zip(&notes) {
            *leaf = note.get_end();
        }
        for node in (1..leaf_count).rev() {
            max_ends[node] = max_ends[2 * node].max(max_ends[2 * node + 1]);
        }
        Timeline { notes, max_ends }
    }

    pub fn get_notes(&self) -> &[TimelineNote] {
        &self.notes
    }

    /// The notes that begin at or before `time` and end after it, in order.
    pub fn find_sounding_at(&self, time: Time) -> Vec<usize> {
        self.find_ending_after(time, self.notes.partition_point(|note| note.onset <= time))
    }

    /// The other notes that sound during any part of a note, in order.
    pub fn find_sounding_with(&self, index: usize) -> Vec<usize> {
        let note = &self.notes[index];
        let has_begun =
            |other: &TimelineNote| other.onset <= note.onset || other.onset < note.get_end();
        let mut indices = self.find_ending_after(note.onset, self.notes.partition_point(has_begun));
        indices.retain(|&other| other != index);
        indices
    }

    /// The notes of `segments`, which come from [`Piece::compute_played_order`].
    pub fn play_segments(&self, segments: &[Segment]) -> Vec<PlayedNote> {
        self.play_segments_with(segments, |_| {})
    }

    /// Like [`Timeline::play_segments`], and calls `on_occurrence` in played order.
    pub fn play_segments_with(
        &self,
        segments: &[Segment],
        mut on_occurrence: impl FnMut(NoteOccurrence),
    ) -> Vec<PlayedNote> {
        let mut played_notes: Vec<PlayedNote> = Vec::new();
        // For each written note, the played note that it was last part of.
        let mut played_indices = vec![usize::MAX; self.notes.len()];
        // The ties that leave each segment, since the next played segment need not be the next written one.
        // The key is a MIDI pitch and a track, or `None` for any track.
        let mut open_ties: FxHashMap<(Option<u8>, Option<usize>), usize> = FxHashMap::default();
        let mut elapsed = Time::ZERO;
        for segment in segments {
            let arriving_ties = std::mem::take(&mut open_ties);
            for index in self.find_onset_range(segment.times.clone()) {
                let note = &self.notes[index];
                if !segment.lines.contains(&note.position.line) {
                    continue;
                }
                let onset = elapsed + note.onset - segment.times.start;
                let is_inside =
                    |&source: &usize| segment.lines.contains(&self.notes[source].position.line);
                let tie_keys =
                    [Some(note.track), None].map(|track| (note.pitch.map(Pitch::to_midi), track));
                let source = match note.tied_from.filter(is_inside) {
                    Some(source) => Some(played_indices[source])
                        .filter(|&played_index| played_index < played_notes.len()),
                    None if note.flags.closes_tie() && note.onset == segment.times.start => {
                        tie_keys.iter().find_map(|key| arriving_ties.get(key).copied())
                    }
                    None => None,
                };
                played_indices[index] = source.unwrap_or_else(|| {
                    played_notes.push(PlayedNote { index, onset, duration: Time::ZERO });
                    played_notes.len() - 1
                });
                let merged = &mut played_notes[played_indices[index]];
                merged.duration = onset + note.duration - merged.onset;
                if note.flags.opens_tie() && note.get_end() >= segment.times.end {
                    for key in tie_keys {
                        open_ties.entry(key).or_insert(played_indices[index]);
                    }
                }
                on_occurrence(NoteOccurrence { index, onset, played_index: played_indices[index] });
            }
            if segment.times.is_empty() && open_ties.is_empty() {
                open_ties = arriving_ties;
            }
            elapsed += segment.times.end - segment.times.start;
        }
        played_notes
    }

    /// The indices of the notes that begin in `times` or at `times.end`, which is the onset of a
    /// segment's final grace notes.
    pub fn find_onset_range(&self, times: Range<Time>) -> Range<usize> {
        let start = self.notes.partition_point(|note| note.onset < times.start);
        start..self.notes.partition_point(|note| note.onset <= times.end)
    }

    /// The indices below `count` of the notes that have a nonzero duration and end after `time`.
    fn find_ending_after(&self, time: Time, count: usize) -> Vec<usize> {
        let leaf_count = self.max_ends.len() / 2;
        let (mut indices, mut stack) = (Vec::new(), vec![(1, 0..leaf_count)]);
        while let Some((node, range)) = stack.pop() {
            if range.start >= count || self.max_ends[node] <= time {
                continue;
            }
            if range.len() > 1 {
                let middle = range.start + range.len() / 2;
                stack.extend([(2 * node + 1, middle..range.end), (2 * node, range.start..middle)]);
            } else if !self.notes[range.start].duration.is_zero() {
                indices.push(range.start);
            }
        }
        indices
    }
}

fn link_ties(notes: &mut [TimelineNote], records: Vec<Record>) {
    let tied_indices = (0..notes.len())
        .filter(|&index| notes[index].flags.opens_tie() || notes[index].flags.closes_tie());
    let indices: FxHashMap<Position, usize> =
        tied_indices.map(|index| (notes[index].position, index)).collect();
    let all_delimiters = delimiters::collect_delimiters(records, |token| !token.is_alternative());
    delimiters::for_each_pair(
        all_delimiters.into_iter().filter(|delimiter| delimiter.is_tie()),
        |opening, closing| {
            if let Some(&index) = indices.get(&closing.get_note_start()) {
                notes[index].tied_from = indices.get(&opening.get_note_start()).copied();
            }
        },
    );
}
