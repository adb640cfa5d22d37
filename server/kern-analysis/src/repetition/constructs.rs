//! The construct uses in a voice's transform, and which of them are worth marking.
//!
//! A long voice is transformed in segments, and construct IDs are local to a segment.

use std::ops::Range;
use std::sync::Arc;

use bayes_transform::{ConstructId, Node, SegmentedTransform, Transform};
use humdrum::Voice;
use melody_search::intersect_ranges;

use super::repeats::VoiceRepeats;
use super::symbols::{NoteSymbol, SymbolEncoding};
use crate::analysis::Analysis;

/// Two uses are similar if at least this many of their symbols, and at least 75%, are equal.
const MIN_SHARED_SYMBOLS: usize = 3;

#[derive(Clone, Copy)]
pub struct ConstructOptions {
    pub encoding: SymbolEncoding,
    /// The refinement whose uses are marked, or 0 to mark the largest uses that resemble each other.
    pub level: usize,
    /// At level 0, whether to mark no use inside a long repeat.
    pub excludes_repeats: bool,
}

pub struct VoiceConstructs<'a> {
    options: ConstructOptions,
    analysis: &'a Analysis,
    voice: &'a Voice,
    segments: Arc<SegmentedTransform<NoteSymbol>>,
}

/// The transform of one segment, and its marked construct uses.
pub struct ConstructSegment<'a> {
    pub transform: &'a Transform<NoteSymbol>,
    pub first_note: usize,
    pub marked_uses: Vec<(&'a Node, ConstructId)>,
}

impl<'a> VoiceConstructs<'a> {
    pub fn new(
        analysis: &'a Analysis,
        voice: &'a Voice,
        options: ConstructOptions,
    ) -> VoiceConstructs<'a> {
        let segments = analysis.get_voice_transform(voice, options.encoding);
        VoiceConstructs { options, analysis, voice, segments }
    }

    /// Returns the note range of each use of the marked construct at `note_index`. If that has a single use,
    /// falls back to the largest nested construct that has several.
    pub fn find_uses(&self, note_index: usize) -> Vec<Range<usize>> {
        let Some(segment) = self.find_segment(note_index) else { return Vec::new() };
        let repeated_use = segment
            .find_uses_containing(note_index)
            .into_iter()
            .find(|&(_, id)| has_multiple_uses(segment.transform, id));
        let uses = repeated_use.into_iter().flat_map(|(_, id)| segment.transform.iter_uses(id));
        uses.map(|node| segment.get_note_range(node)).collect()
    }

    pub fn is_marked(&self, note_index: usize) -> bool {
        self.find_segment(note_index).is_some_and(|segment| {
            segment
                .marked_uses
                .iter()
                .any(|(node, _)| segment.get_note_range(node).contains(&note_index))
        })
    }

    /// Returns the note range of the node that contains `note_index`, at every level.
    pub fn find_enclosing_ranges(&self, note_index: usize) -> Vec<Range<usize>> {
        let Some(segment) = self.find_segment(note_index) else { return Vec::new() };
        let path = segment.transform.find_path_to(note_index - segment.first_note);
        path.into_iter().map(|node| segment.get_note_range(node)).collect()
    }

    pub fn find_segment(&self, note_index: usize) -> Option<ConstructSegment<'_>> {
        self.iter_segments(note_index..note_index + 1).next()
    }

    pub fn iter_segments(&self, notes: Range<usize>) -> impl Iterator<Item = ConstructSegment<'_>> {
        self.segments.iter_overlapping(notes).map(|(first_note, transform)| {
            let marked_uses = match self.options.level {
                0 => select_similar_uses(
                    transform,
                    self.compute_uncovered_mask(first_note, transform),
                ),
                level => {
                    transform.get_nodes_at(level).iter().filter_map(to_construct_use).collect()
                }
            };
            ConstructSegment { transform, first_note, marked_uses }
        })
    }

    /// Returns a flag for each note of a segment: true if no long repeat covers the note.
    fn compute_uncovered_mask(
        &self,
        first_note: usize,
        transform: &Transform<NoteSymbol>,
    ) -> Vec<bool> {
        let segment_notes = first_note..first_note + transform.get_nodes_at(0).len();
        let mut is_uncovered = vec![true; segment_notes.len()];
        if self.options.excludes_repeats {
            for repeat in VoiceRepeats::from_voice(self.analysis, self.voice)
                .find_overlapping(segment_notes.clone())
            {
                let notes = intersect_ranges(&repeat.copy.notes, &segment_notes);
                is_uncovered[notes.start - first_note..notes.end - first_note].fill(false);
            }
        }
        is_uncovered
    }
}

impl ConstructSegment<'_> {
    pub fn get_note_range(&self, node: &Node) -> Range<usize> {
        self.first_note + node.span.start..self.first_note + node.span.end
    }

    /// Returns the uses that contain `note_index`, from the marked one down, or the level 1 use if none is marked.
    pub fn find_uses_containing(&self, note_index: usize) -> Vec<(&Node, ConstructId)> {
        let path = self
            .transform
            .find_path_to(note_index - self.first_note)
            .into_iter()
            .filter_map(to_construct_use);
        let is_marked_or_first_level = |construct_use: &(&Node, ConstructId)| {
            self.marked_uses.contains(construct_use)
                || self.transform.get_construct(construct_use.1).level == 1
        };
        path.skip_while(|construct_use| !is_marked_or_first_level(construct_use)).collect()
    }
}

fn has_multiple_uses(transform: &Transform<NoteSymbol>, id: ConstructId) -> bool {
    transform.iter_uses(id).nth(1).is_some()
}

fn to_construct_use(node: &Node) -> Option<(&Node, ConstructId)> {
    Some((node, node.symbol.as_construct()?))
}

/// Selects the largest uses that lie on `is_available` notes and are similar to another use of their construct.
/// The filter is needed because the optimal transform also groups dissimilar figures.
fn select_similar_uses<S>(
    transform: &Transform<S>,
    mut is_available: Vec<bool>,
) -> Vec<(&Node, ConstructId)> {
    let iter_symbols =
        |node: &Node| transform.get_nodes_at(0)[node.span.clone()].iter().map(|n| n.symbol);
    let are_similar = |a: &Node, b: &Node| {
        let length = a.span.len();
        let count_shared = || iter_symbols(a).zip(iter_symbols(b)).filter(|(a, b)| a == b).count();
        a != b
            && length == b.span.len()
            && count_shared() >= MIN_SHARED_SYMBOLS.max(length - length / 4)
    };
    let mut selected_uses = Vec::new();
    for id in (0..transform.get_constructs().len()).rev().map(ConstructId) {
        let is_unclaimed = |node: &&Node| !is_available[node.span.clone()].contains(&false);
        let uses: Vec<&Node> = transform.iter_uses(id).filter(is_unclaimed).collect();
        for &node in uses.iter().filter(|a| uses.iter().any(|b| are_similar(a, b))) {
            is_available[node.span.clone()].fill(false);
            selected_uses.push((node, id));
        }
    }
    selected_uses
}
