//! Seed-and-extend matching for each block of notes.

use std::ops::Range;
use std::sync::Arc;

use humdrum::Voice;
use rustc_hash::FxHashMap;

use crate::match_filter::{Alignment, IMMEDIATE_REPEAT_LENGTHS, MAX_TRIMMED_NOTES};
use crate::ngram_index::{NGRAM_LENGTH, NgramIndex};
use crate::note_range::widen_range;
use crate::thresholds::Thresholds;

pub(crate) const BLOCK_SIZE: usize = 32;

/// Matches are ranked by their length within this many notes of a block.
pub(crate) const RANKING_WINDOW: usize = 128;

/// How many earlier occurrences of each n-gram are used as seeds: the latest and the earliest in the
/// same voice, and the earliest among the other voices.
const MAX_LATEST_SEEDS: usize = 4;
const MAX_EARLIEST_SEEDS: usize = 2;
const MAX_CROSS_VOICE_SEEDS: usize = 3;

/// Maps note `i` of a copy to note `i - lag` of the source voice, `voice_index`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct MatchOffset {
    pub voice_index: usize,
    pub lag: isize,
}

pub(crate) struct Match {
    pub offset: MatchOffset,
    pub notes: Range<usize>,
}

/// A passage with the rhythm and contour of an earlier one in its voice, which it may overlap.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SelfMatch {
    pub notes: Range<usize>,
    /// Note `i` repeats note `i - lag`.
    pub lag: usize,
}

/// Iterates over the matches within the notes `scope` of `voice` that meet `thresholds`.
///
/// Unlike the repeats of [`Repeats`](crate::Repeats), they are not trimmed and may overlap each other.
/// A match that spans several blocks of notes is reported once for each, in overlapping parts.
pub fn iter_self_matches(
    voice: &Voice,
    scope: Range<usize>,
    thresholds: Thresholds,
) -> impl Iterator<Item = SelfMatch> + use<> {
    let matcher = Matcher::new(
        vec![Arc::new(NgramIndex::from_range(voice, scope.clone(), &thresholds))],
        thresholds,
    );
    let blocks = 0..scope.len().div_ceil(BLOCK_SIZE);
    blocks.flat_map(move |block_index| matcher.find_matches(0, block_index)).map(
        move |Match { offset, notes }| SelfMatch {
            notes: scope.start + notes.start..scope.start + notes.end,
            lag: offset.lag.unsigned_abs(),
        },
    )
}

/// Finds the matches within and across the voices of one piece.
pub(crate) struct Matcher {
    pub voices: Vec<Arc<NgramIndex>>,
    thresholds: Thresholds,
    /// For each voice, the sorted seeds of matches that `thresholds` admits but that contain no n-gram.
    short_seeds: Vec<Vec<(usize, usize)>>,
}

impl Matcher {
    pub fn new(voices: Vec<Arc<NgramIndex>>, thresholds: Thresholds) -> Matcher {
        let short_seeds = voices.iter().map(|voice| find_short_seeds(voice, &thresholds)).collect();
        Matcher { voices, thresholds, short_seeds }
    }

    /// Returns a default value for each block of each voice.
    pub fn create_blocks<T: Default>(&self) -> Vec<Vec<T>> {
        let block_counts = self.voices.iter().map(|voice| voice.notes.len().div_ceil(BLOCK_SIZE));
        block_counts.map(|count| (0..count).map(|_| T::default()).collect()).collect()
    }

    pub fn get_block_notes(&self, voice_index: usize, block_index: usize) -> Range<usize> {
        let start = block_index * BLOCK_SIZE;
        start..self.voices[voice_index].notes.len().min(start + BLOCK_SIZE)
    }

    pub fn build_alignment(&self, voice_index: usize, offset: MatchOffset) -> Alignment<'_> {
        Alignment {
            copy: &self.voices[voice_index],
            source: &self.voices[offset.voice_index],
            lag: offset.lag,
            is_same_voice: offset.voice_index == voice_index,
            thresholds: &self.thresholds,
        }
    }

    /// Extends the seeds of each note in a block, and returns the significant matches.
    pub fn find_matches(&self, voice_index: usize, block_index: usize) -> Vec<Match> {
        let notes = self.get_block_notes(voice_index, block_index);
        let bounds = widen_range(&notes, RANKING_WINDOW + BLOCK_SIZE + MAX_TRIMMED_NOTES);
        let mut match_ends: FxHashMap<MatchOffset, usize> = FxHashMap::default();
        let (mut matches, mut seeds) = (Vec::new(), Vec::new());
        for note_index in notes {
            self.collect_seeds(voice_index, note_index, &mut seeds);
            for (source_voice, start) in seeds.drain(..) {
                let offset = MatchOffset {
                    voice_index: source_voice,
                    lag: note_index as isize - start as isize,
                };
                let end = match_ends.entry(offset).or_default();
                if note_index < *end {
                    continue;
                }
                let matched_notes =
                    self.extend_seed(voice_index, offset, note_index, bounds.clone());
                *end = matched_notes.end;
                let alignment = self.build_alignment(voice_index, offset);
                if alignment.is_significant_match(&matched_notes) {
                    matches.push(Match { offset, notes: matched_notes });
                }
            }
        }
        matches
    }

    /// Adds to `seeds` the earlier `(voice index, note index)` pairs that may match from `note_index` on.
    fn collect_seeds(
        &self,
        voice_index: usize,
        note_index: usize,
        seeds: &mut Vec<(usize, usize)>,
    ) {
        let ngrams = &self.voices[voice_index];
        if let Some(ngram) = ngrams.get_ngram(note_index) {
            let others = self.voices.iter().enumerate().filter(|&(index, _)| index != voice_index);
            seeds.extend(others.filter_map(|(index, other)| {
                let first = other.iter_starts(ngram).next()?;
                (other.onsets[first] < ngrams.onsets[note_index]).then_some((index, first))
            }));
            seeds.sort_by_key(|&(index, first)| self.voices[index].onsets[first]);
            seeds.truncate(MAX_CROSS_VOICE_SEEDS);
            let mut latest =
                ngrams.iter_starts_before(note_index).take(MAX_LATEST_SEEDS).peekable();
            if latest.peek().is_some() {
                let earliest = ngrams
                    .iter_starts(ngram)
                    .take(MAX_EARLIEST_SEEDS)
                    .filter(|&start| start < note_index);
                seeds.extend(earliest.chain(latest).map(|start| (voice_index, start)));
            }
        }
        seeds.extend(
            IMMEDIATE_REPEAT_LENGTHS
                .iter()
                .filter_map(|&lag| Some((voice_index, note_index.checked_sub(lag)?))),
        );
        let short_seeds = &self.short_seeds[voice_index];
        let first = short_seeds.partition_point(|&(start, _)| start < note_index);
        let note_seeds = short_seeds[first..].iter().take_while(|&&(start, _)| start == note_index);
        seeds.extend(note_seeds.map(|&(_, source_start)| (voice_index, source_start)));
    }

    pub fn extend_seed(
        &self,
        voice_index: usize,
        offset: MatchOffset,
        note_index: usize,
        bounds: Range<usize>,
    ) -> Range<usize> {
        let alignment = self.build_alignment(voice_index, offset);
        alignment.copy.extend_match(
            note_index,
            alignment.source,
            alignment.to_source_index(note_index),
            bounds,
        )
    }
}

fn find_short_seeds(voice: &NgramIndex, thresholds: &Thresholds) -> Vec<(usize, usize)> {
    let (note_count, length) = (voice.notes.len(), thresholds.min_length);
    let mut seeds = Vec::new();
    if length < NGRAM_LENGTH {
        seeds = voice.find_aligned_seeds((length..=note_count).map(|end| end - length..end));
    }
    if thresholds.includes_every_bar {
        seeds.extend(voice.find_aligned_seeds(voice.iter_bars(0..note_count)));
    }
    seeds.sort_unstable();
    seeds
}
