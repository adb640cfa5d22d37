//! A voice as a sequence of note-to-note transitions, with an index of its five-note n-grams.

use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::HashTable;
use humdrum::{MelodyNote, Meter, Ticks, Voice};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::thresholds::Thresholds;

/// The number of notes in an indexed n-gram.
pub(crate) const NGRAM_LENGTH: usize = 5;

/// The transitions between `NGRAM_LENGTH` consecutive notes.
#[derive(Clone, Copy)]
pub(crate) struct Ngram<'a> {
    transitions: &'a [u64; NGRAM_LENGTH - 1],
    /// Selects a bucket only, so no result depends on it. One n-gram is looked up in every voice.
    hash: u64,
}

pub struct NgramIndex {
    pub(crate) notes: Vec<MelodyNote>,
    /// In ticks from the start of the piece.
    pub(crate) onsets: Vec<i64>,
    /// For each pair of adjacent notes: staff steps, inter-onset interval and offset in the beat. Accidentals
    /// are ignored, so a passage matches both its diatonic and its chromatic transpositions.
    transitions: Vec<u64>,
    /// The first start, last start and count of each n-gram. The key is the n-gram at `first`.
    entries: HashTable<NgramEntry>,
    /// Doubly linked lists: for each start index, the previous and the next start of the same n-gram.
    previous_starts: Vec<Option<u32>>,
    next_starts: Vec<Option<u32>>,
}

struct NgramEntry {
    first: u32,
    last: u32,
    count: u32,
}

impl<'a> Ngram<'a> {
    fn new(transitions: &'a [u64; NGRAM_LENGTH - 1]) -> Ngram<'a> {
        Ngram { transitions, hash: FxBuildHasher.hash_one(transitions) }
    }
}

impl NgramEntry {
    fn get_key<'a>(&self, transitions: &'a [u64]) -> &'a [u64; NGRAM_LENGTH - 1] {
        transitions[self.first as usize..].first_chunk().expect("an n-gram starts at `first`")
    }
}

impl NgramIndex {
    pub fn new(voice: &Voice) -> NgramIndex {
        NgramIndex::from_range(voice, 0..voice.get_notes().len(), &Thresholds::PERCEPTIBLE)
    }

    /// Indexes the notes in `range`. Note indices are then relative to `range.start`.
    pub(crate) fn from_range(
        voice: &Voice,
        range: Range<usize>,
        thresholds: &Thresholds,
    ) -> NgramIndex {
        let notes = &voice.get_notes()[range.clone()];
        // Summing rounded durations would accumulate error, so one of two doubled parts could seem earlier.
        let onsets = range.map(|note_index| voice.get_onset(note_index).to_tick_count());
        let transitions: Vec<u64> = notes
            .array_windows()
            .map(|[current, next]| pack_transition(current, next, thresholds.compares_beat_offsets))
            .collect();
        let mut entries = HashTable::with_capacity(transitions.len() / 2);
        let (mut previous_starts, mut next_starts) =
            (vec![None; notes.len()], vec![None; notes.len()]);
        for (start, ngram) in (0..).zip(transitions.array_windows().map(Ngram::new)) {
            let new_entry = NgramEntry { first: start, last: start, count: 0 };
            let entry = entries
                .entry(
                    ngram.hash,
                    |entry: &NgramEntry| entry.get_key(&transitions) == ngram.transitions,
                    |entry| Ngram::new(entry.get_key(&transitions)).hash,
                )
                .or_insert(new_entry)
                .into_mut();
            if entry.count > 0 {
                previous_starts[start as usize] = Some(entry.last);
                next_starts[entry.last as usize] = Some(start);
            }
            (entry.last, entry.count) = (start, entry.count + 1);
        }
        NgramIndex {
            notes: notes.to_vec(),
            onsets: onsets.collect(),
            transitions,
            entries,
            previous_starts,
            next_starts,
        }
    }

    /// Returns the n-gram at `start`, or `None` if fewer than `NGRAM_LENGTH` notes remain.
    pub(crate) fn get_ngram(&self, start: usize) -> Option<Ngram<'_>> {
        self.transitions.get(start..)?.first_chunk().map(Ngram::new)
    }

    /// Iterates over the start indices of an n-gram, in ascending order.
    pub(crate) fn iter_starts(&self, ngram: Ngram) -> impl Iterator<Item = usize> + use<'_> {
        let first = self.find_entry(ngram).map(|entry| entry.first);
        std::iter::successors(first, |&start| self.next_starts[start as usize])
            .map(|start| start as usize)
    }

    /// Iterates over the earlier start indices of the n-gram at `start`, in descending order.
    pub(crate) fn iter_starts_before(&self, start: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.previous_starts[start], |&start| {
            self.previous_starts[start as usize]
        })
        .map(|start| start as usize)
    }

    /// Returns the least frequent n-gram in `notes`, and its offset from `notes.start`.
    pub(crate) fn find_rarest_ngram(&self, notes: Range<usize>) -> Option<(Ngram<'_>, usize)> {
        let offsets = 0..(notes.len() + 1).saturating_sub(NGRAM_LENGTH);
        let ngrams =
            offsets.filter_map(|offset| Some((self.get_ngram(notes.start + offset)?, offset)));
        ngrams.min_by_key(|&(ngram, _)| self.find_entry(ngram).map(|entry| entry.count))
    }

    /// Returns `(start, source start)` for each of `windows` that has the bar position, first staff step and
    /// transitions of an earlier one. Unlike an n-gram, a window may have any number of notes from 1.
    pub(crate) fn find_aligned_seeds(
        &self,
        windows: impl Iterator<Item = Range<usize>>,
    ) -> Vec<(usize, usize)> {
        let mut first_starts = FxHashMap::default();
        let find_seed = |Range { start, end }: Range<usize>| {
            let note = &self.notes[start];
            let key = (note.position, note.pitch.step, &self.transitions[start..end - 1]);
            let source_start = *first_starts.entry(key).or_insert(start);
            (source_start < start).then_some((start, source_start))
        };
        windows.filter_map(find_seed).collect()
    }

    /// Iterates over the note range of each bar that lies within `notes` and has an onset.
    pub(crate) fn iter_bars(&self, notes: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let mut boundaries = (notes.start..=notes.end).filter(|&index| self.is_bar_boundary(index));
        let mut previous_end = boundaries.next();
        boundaries.filter_map(move |end| Some(previous_end.replace(end)?..end))
    }

    /// Whether `note_index` is the first note of a bar, or the end of the voice.
    fn is_bar_boundary(&self, note_index: usize) -> bool {
        self.notes.get(note_index).is_none_or(|note| note.downbeat_count > 0)
    }

    /// Whether `other` has, from `start`, the same transitions as `notes`.
    pub(crate) fn matches_at(&self, notes: Range<usize>, other: &NgramIndex, start: usize) -> bool {
        let transitions = &self.transitions[notes.start..notes.end - 1];
        other
            .transitions
            .get(start..)
            .is_some_and(|other_transitions| other_transitions.starts_with(transitions))
    }

    /// Extends the match of `note_index` with `other_index` in both directions, within `bounds`.
    pub(crate) fn extend_match(
        &self,
        note_index: usize,
        other: &NgramIndex,
        other_index: usize,
        bounds: Range<usize>,
    ) -> Range<usize> {
        let is_equal = |(a, b): &(&u64, &u64)| a == b;
        let before = self.transitions[bounds.start..note_index].iter().rev();
        let after = self.transitions[note_index..self.transitions.len().min(bounds.end - 1)].iter();
        let backward_length =
            before.zip(other.transitions[..other_index].iter().rev()).take_while(is_equal).count();
        let forward_length =
            after.zip(&other.transitions[other_index..]).take_while(is_equal).count();
        note_index - backward_length..note_index + forward_length + 1
    }

    fn find_entry(&self, ngram: Ngram) -> Option<&NgramEntry> {
        self.entries.find(ngram.hash, |entry| entry.get_key(&self.transitions) == ngram.transitions)
    }
}

fn pack_transition(from: &MelodyNote, to: &MelodyNote, includes_beat_offset: bool) -> u64 {
    let steps = to.pitch.step.wrapping_sub(from.pitch.step) as u8;
    let inter_onset_ticks = (from.duration + to.rest_before).0 as u32;
    let beat_offset = from
        .meter
        .filter(|_| includes_beat_offset)
        .map_or(0, |meter| from.position.0 % meter.get_beat_duration().0.max(1));
    u64::from(inter_onset_ticks) << 32
        | u64::from(beat_offset as u32) << 8 & 0xffff_ff00
        | u64::from(steps)
}

/// Returns the length in ticks of the bar at `note`, or three quarter notes if there is no meter.
pub(crate) fn get_bar_length(note: &MelodyNote) -> i64 {
    note.meter.map_or(3 * Ticks::QUARTER.0, |meter| Meter::get_bar_duration(meter).0).max(1).into()
}

#[cfg(test)]
mod tests {
    use test_fixtures::{build_piece, parse_last_voice};

    use super::*;

    #[test]
    fn iter_starts_ignores_other_ngram_with_same_hash() {
        let index =
            NgramIndex::new(&parse_last_voice(&build_piece("4c 4d 4e 4f 4g 4c 4d 4e 4f 4g")));
        let ngram = index.get_ngram(0).unwrap();
        assert_eq!(index.iter_starts(ngram).collect::<Vec<_>>(), [0, 5]);
        let colliding_ngram = Ngram { transitions: &[0; NGRAM_LENGTH - 1], hash: ngram.hash };
        assert_eq!(index.iter_starts(colliding_ngram).next(), None);
    }
}
