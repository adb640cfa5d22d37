//! Long repeats, exact or transposed, within and across the voices of one piece.
//!
//! Each note is assigned to the longest match with earlier music that covers it, and a run of notes
//! assigned to one match is a repeat.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use humdrum::Voice;

use crate::assignments::Assignments;
use crate::match_filter::{Alignment, IMMEDIATE_REPEAT_LENGTHS};
use crate::matches::{BLOCK_SIZE, MatchOffset, Matcher};
use crate::ngram_index::{NGRAM_LENGTH, NgramIndex};
use crate::note_range::NoteRange;
use crate::thresholds::Thresholds;

/// How many occurrences in each voice are considered as the source of a repeat.
const MAX_SOURCE_CANDIDATES: usize = 8;

/// Maximum number of occurrences of one repeat that are listed for each voice.
const MAX_OCCURRENCES: usize = 200;

pub struct Repeats {
    assignments: Assignments,
    /// By voice index and block index, the repeats whose copies overlap the block.
    blocks: Vec<Vec<OnceLock<Vec<Repeat>>>>,
}

/// `copy` and `source` have the same rhythm and contour, but their last notes may differ in duration.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Repeat {
    pub copy: NoteRange,
    /// The earliest occurrence, preferring one with the same pitches, then one in the same voice.
    pub source: NoteRange,
    /// Signed staff steps from the source to the copy.
    pub steps: i32,
    /// Whether every pitch is the same.
    pub is_exact: bool,
}

impl Repeats {
    /// All `voices` must belong to the same piece.
    pub fn from_voices(voices: &[Voice]) -> Repeats {
        Repeats::from_indexes(voices.iter().map(|voice| Arc::new(NgramIndex::new(voice))).collect())
    }

    /// `voices` holds the index of each voice of one piece.
    pub fn from_indexes(voices: Vec<Arc<NgramIndex>>) -> Repeats {
        let matcher = Matcher::new(voices, Thresholds::PERCEPTIBLE);
        Repeats { blocks: matcher.create_blocks(), assignments: Assignments::new(matcher) }
    }

    /// Returns the repeats whose copies overlap `notes`, in order. Copies never overlap each other.
    pub fn find_overlapping(&self, voice_index: usize, notes: Range<usize>) -> Vec<Repeat> {
        let end = notes.end.min(self.get_voices()[voice_index].notes.len());
        let blocks =
            (notes.start / BLOCK_SIZE..end.div_ceil(BLOCK_SIZE)).filter(|_| notes.start < end);
        let mut repeats: Vec<&Repeat> = blocks
            .flat_map(|block_index| self.get_block_repeats(voice_index, block_index))
            .collect();
        repeats
            .retain(|repeat| repeat.copy.notes.start < end && notes.start < repeat.copy.notes.end);
        repeats.dedup();
        repeats.into_iter().cloned().collect()
    }

    /// Returns the repeat whose copy contains `note_index`, or else the shortest one whose source does.
    pub fn find_containing(&self, voice_index: usize, note_index: usize) -> Option<Repeat> {
        let find_copy = |voice_index, note_index| {
            self.find_overlapping(voice_index, note_index..note_index + 1).pop()
        };
        find_copy(voice_index, note_index).or_else(|| {
            let later_notes = self.find_later_candidates(voice_index, note_index).into_iter();
            let repeats = later_notes
                .filter_map(|(voice_index, note_index)| find_copy(voice_index, note_index));
            repeats
                .filter(|repeat| {
                    repeat.source.voice_index == voice_index
                        && repeat.source.notes.contains(&note_index)
                })
                .min_by_key(|repeat| repeat.copy.notes.len())
        })
    }

    /// Returns the non-overlapping occurrences of `repeat`, ordered by voice and start.
    pub fn find_occurrences(&self, repeat: &Repeat) -> Vec<NoteRange> {
        let mut occurrences = vec![repeat.source.clone(), repeat.copy.clone()];
        for voice_index in 0..self.get_voices().len() {
            let voice_start = occurrences.len();
            for candidate in self.iter_occurrences(&repeat.copy, voice_index).take(MAX_OCCURRENCES)
            {
                let overlaps = |existing: &NoteRange| {
                    existing.voice_index == voice_index
                        && existing.notes.start < candidate.notes.end
                        && candidate.notes.start < existing.notes.end
                };
                if !occurrences[..2].iter().chain(occurrences[voice_start..].last()).any(overlaps) {
                    occurrences.push(candidate);
                }
            }
        }
        occurrences.sort_by_key(|occurrence| (occurrence.voice_index, occurrence.notes.start));
        occurrences
    }

    fn get_block_repeats(&self, voice_index: usize, block_index: usize) -> &[Repeat] {
        self.blocks[voice_index][block_index].get_or_init(|| {
            let Range { start: mut note_index, end } =
                self.get_matcher().get_block_notes(voice_index, block_index);
            let mut repeats = Vec::new();
            while note_index < end {
                let Some((offset, run)) = self.assignments.find_run(voice_index, note_index) else {
                    note_index += 1;
                    continue;
                };
                note_index = run.end;
                repeats.extend(self.build_repeat(voice_index, offset, run));
            }
            repeats
        })
    }

    fn build_repeat(
        &self,
        voice_index: usize,
        offset: MatchOffset,
        notes: Range<usize>,
    ) -> Option<Repeat> {
        let match_alignment = self.get_matcher().build_alignment(voice_index, offset);
        if !match_alignment.is_significant_match(&notes) {
            return None;
        }
        let start = notes.start;
        let source_notes =
            match_alignment.to_source_index(start)..match_alignment.to_source_index(notes.end);
        let (copy, matched_source) = (
            NoteRange { voice_index, notes },
            NoteRange { voice_index: offset.voice_index, notes: source_notes },
        );
        let candidates = (0..self.get_voices().len()).flat_map(|other_voice| {
            self.iter_occurrences(&copy, other_voice).take(MAX_SOURCE_CANDIDATES)
        });
        let earlier = candidates.filter(|candidate| {
            self.get_onset(candidate) < self.get_onset(&copy)
                && (candidate.voice_index != voice_index || candidate.notes.end <= start)
        });
        let source = earlier.chain([matched_source]).min_by_key(|source| {
            let is_exact = self.align_ranges(&copy, source).is_exact(copy.notes.clone());
            (!is_exact, source.voice_index != voice_index, self.get_onset(source))
        })?;
        let alignment = self.align_ranges(&copy, &source);
        let (steps, is_exact) =
            (alignment.compute_transposition(start), alignment.is_exact(copy.notes.clone()));
        Some(Repeat { copy, source, steps, is_exact })
    }

    /// Iterates over the occurrences of `range` in the voice `voice_index`, earliest first.
    fn iter_occurrences(
        &self,
        range: &NoteRange,
        voice_index: usize,
    ) -> impl Iterator<Item = NoteRange> {
        let (ngrams, other) =
            (&self.get_voices()[range.voice_index], &self.get_voices()[voice_index]);
        // A prefix is enough to narrow the search.
        let prefix = range.notes.start..range.notes.end.min(range.notes.start + 3 * NGRAM_LENGTH);
        let rarest_ngram = ngrams.find_rarest_ngram(prefix);
        let indexed = rarest_ngram.into_iter().flat_map(move |(ngram, offset)| {
            other.iter_starts(ngram).filter_map(move |start| start.checked_sub(offset))
        });
        let unindexed = (rarest_ngram.is_none() && voice_index == range.voice_index)
            .then_some(0..ngrams.notes.len());
        (indexed.chain(unindexed.into_iter().flatten()))
            .filter(move |&start| ngrams.matches_at(range.notes.clone(), other, start))
            .map(move |start| NoteRange { voice_index, notes: start..start + range.notes.len() })
            .filter(move |candidate| {
                let alignment = self.align_ranges(range, candidate);
                let is_identical = alignment.has_same_bar_position(range.notes.start)
                    && alignment.is_exact(range.notes.clone());
                is_identical || alignment.is_significant_match(&range.notes)
            })
    }

    /// Returns later `(voice index, note index)` pairs that may be copies of the note: those at the same
    /// offset in an equal n-gram, and those an immediate repeat away.
    fn find_later_candidates(&self, voice_index: usize, note_index: usize) -> Vec<(usize, usize)> {
        let ngrams = &self.get_voices()[voice_index];
        let mut candidates = Vec::new();
        for offset in (0..NGRAM_LENGTH.min(note_index + 1)).step_by(2) {
            let Some(ngram) = ngrams.get_ngram(note_index - offset) else { continue };
            for (index, other) in self.get_voices().iter().enumerate() {
                let notes = other.iter_starts(ngram).map(|start| start + offset);
                let later_notes =
                    notes.filter(|&candidate| other.onsets[candidate] > ngrams.onsets[note_index]);
                candidates.extend(
                    later_notes.take(MAX_SOURCE_CANDIDATES / 2).map(|candidate| (index, candidate)),
                );
            }
        }
        candidates.sort_by_key(|&(index, candidate)| {
            (index != voice_index, self.get_voices()[index].onsets[candidate], index)
        });
        candidates.dedup();
        candidates.truncate(MAX_SOURCE_CANDIDATES);
        candidates
            .extend(IMMEDIATE_REPEAT_LENGTHS.map(|length| (voice_index, note_index + length)));
        candidates
    }

    fn get_onset(&self, range: &NoteRange) -> i64 {
        self.get_voices()[range.voice_index].onsets[range.notes.start]
    }

    fn align_ranges(&self, copy: &NoteRange, source: &NoteRange) -> Alignment<'_> {
        let lag = copy.notes.start as isize - source.notes.start as isize;
        self.get_matcher()
            .build_alignment(copy.voice_index, MatchOffset { voice_index: source.voice_index, lag })
    }

    fn get_matcher(&self) -> &Matcher {
        &self.assignments.matcher
    }

    fn get_voices(&self) -> &[Arc<NgramIndex>] {
        &self.get_matcher().voices
    }
}
