//! Assigns each note to its best match. The result depends only on nearby notes, so blocks are computed lazily.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::OnceLock;

use crate::matches::{BLOCK_SIZE, Match, MatchOffset, Matcher, RANKING_WINDOW};
use crate::note_range::{intersect_ranges, widen_range};

pub(crate) struct Assignments {
    pub matcher: Matcher,
    /// By voice index and block index.
    blocks: Vec<Vec<Block>>,
}

#[derive(Default)]
struct Block {
    matches: OnceLock<Vec<Match>>,
    assignments: OnceLock<Vec<Option<MatchOffset>>>,
}

impl Assignments {
    pub fn new(matcher: Matcher) -> Assignments {
        Assignments { blocks: matcher.create_blocks(), matcher }
    }

    /// Returns the run of notes around `note_index` that are assigned to its match, limited to one period.
    pub fn find_run(
        &self,
        voice_index: usize,
        note_index: usize,
    ) -> Option<(MatchOffset, Range<usize>)> {
        let offset = self.get_assignment(voice_index, note_index)?;
        let alignment = self.matcher.build_alignment(voice_index, offset);
        let mut match_range =
            self.matcher.extend_seed(voice_index, offset, note_index, 0..usize::MAX);
        match_range = alignment.trim_match(match_range);
        if !match_range.contains(&note_index) {
            return None;
        }
        if let Some(period) = alignment.get_period(&match_range) {
            let start = note_index - (note_index - match_range.start) % period;
            match_range = start..match_range.end.min(start + period);
        }
        let is_assigned =
            |&other_index: &usize| self.get_assignment(voice_index, other_index) == Some(offset);
        let backward_length = (match_range.start..note_index).rev().take_while(is_assigned).count();
        let forward_length = (note_index..match_range.end).take_while(is_assigned).count();
        Some((offset, note_index - backward_length..note_index + forward_length))
    }

    fn get_assignment(&self, voice_index: usize, note_index: usize) -> Option<MatchOffset> {
        let block_index = note_index / BLOCK_SIZE;
        self.blocks[voice_index][block_index]
            .assignments
            .get_or_init(|| self.assign_matches(voice_index, block_index))[note_index % BLOCK_SIZE]
    }

    fn assign_matches(&self, voice_index: usize, block_index: usize) -> Vec<Option<MatchOffset>> {
        let block_notes = self.matcher.get_block_notes(voice_index, block_index);
        let adjacent_blocks =
            block_index.saturating_sub(1)..self.blocks[voice_index].len().min(block_index + 2);
        let matches = adjacent_blocks.flat_map(|adjacent_index| {
            self.blocks[voice_index][adjacent_index]
                .matches
                .get_or_init(|| self.find_trimmed_matches(voice_index, adjacent_index))
        });
        let mut matches: Vec<&Match> = matches
            .filter(|candidate| !intersect_ranges(&candidate.notes, &block_notes).is_empty())
            .collect();
        let window = widen_range(&block_notes, RANKING_WINDOW);
        matches.sort_by_cached_key(|Match { offset, notes }| {
            let alignment = self.matcher.build_alignment(voice_index, *offset);
            let weight = if alignment.compute_transposition(notes.start) == 0 { 3 } else { 2 };
            let is_same_voice = offset.voice_index == voice_index;
            let score =
                (weight + usize::from(is_same_voice)) * intersect_ranges(notes, &window).len();
            (score, is_same_voice, Reverse((offset.lag, offset.voice_index)))
        });
        let mut assignments = vec![None; block_notes.len()];
        for candidate in matches {
            let notes = intersect_ranges(&candidate.notes, &block_notes);
            assignments[notes.start - block_notes.start..notes.end - block_notes.start]
                .fill(Some(candidate.offset));
        }
        assignments
    }

    fn find_trimmed_matches(&self, voice_index: usize, block_index: usize) -> Vec<Match> {
        let mut matches = self.matcher.find_matches(voice_index, block_index);
        matches.retain_mut(|Match { offset, notes }| {
            let alignment = self.matcher.build_alignment(voice_index, *offset);
            *notes = alignment.trim_match(notes.clone());
            alignment.is_significant_match(notes)
        });
        matches
    }
}
