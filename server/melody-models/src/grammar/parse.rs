//! The Viterbi parse of a melody, weighted by rhythmic accents.

use humdrum::MelodyNote;

use super::accent::AccentWeights;
use super::chart::{Chart, RuleIndex};
use super::{Elaboration, Grammar, MAX_SPAN};
use crate::pitch_range;

/// The rule application that introduces one note in the best parse. Indices refer to the parsed notes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ParseNode {
    pub elaboration: Elaboration,
    /// The index of the note at the start of the elaborated span.
    pub from: usize,
    /// The index of the note at the end of the span, or `None` for a repeat of the final pitch.
    pub to: Option<usize>,
    /// The height of the subtree: 1 if the span contains no other elaboration.
    pub height: usize,
}

impl Grammar {
    /// Returns a node for each note, or `None` for a top-level note, which no elaboration introduces.
    pub fn find_best_parse(&self, notes: &[MelodyNote]) -> Vec<Option<ParseNode>> {
        let mut nodes = vec![None; notes.len()];
        let mut offset = 0;
        for pitches in pitch_range::split_at_wide_intervals(&pitch_range::to_midi_pitches(notes)) {
            let accents = AccentWeights::from_notes(&notes[offset..offset + pitches.len()]);
            let span_weight = |from, to| accents.compute_span_weight(from, to);
            let chart =
                Chart::from_semiring(pitches, &self.weights, MAX_SPAN, f64::max, span_weight);
            let mut to = pitches.len();
            while to > 0 {
                let from = find_argmax(to.saturating_sub(chart.max_span)..to, |from| {
                    self.weights[RuleIndex::Top(chart.get_symbol(from, to))]
                        * chart.get_inside(from, to)
                });
                self.backtrack_span(&chart, (from, to), offset, &mut nodes);
                to = from;
            }
            offset += pitches.len();
        }
        nodes
    }

    /// Fills in `nodes` for the notes strictly between `from` and `to`, and returns the span's height.
    fn backtrack_span(
        &self,
        chart: &Chart,
        (from, to): (usize, usize),
        offset: usize,
        nodes: &mut [Option<ParseNode>],
    ) -> usize {
        if to == from + 1 {
            return 0;
        }
        let split_rule = |split_index| RuleIndex::Split {
            head: chart.get_symbol(from, to),
            left: chart.get_symbol(from, split_index),
        };
        let split_index = find_argmax(from + 1..to, |split_index| {
            self.weights[split_rule(split_index)]
                * chart.get_inside(from, split_index)
                * chart.get_inside(split_index, to)
        });
        let left_height = self.backtrack_span(chart, (from, split_index), offset, nodes);
        let height =
            1 + left_height.max(self.backtrack_span(chart, (split_index, to), offset, nodes));
        nodes[offset + split_index] =
            self.find_label(split_rule(split_index)).map(|elaboration| ParseNode {
                elaboration,
                from: offset + from,
                to: (to < chart.note_count).then_some(offset + to),
                height,
            });
        height
    }
}

/// Returns the candidate with the greatest `weight`. Ties within rounding error go to the first.
fn find_argmax(candidates: std::ops::Range<usize>, weight: impl Fn(usize) -> f64) -> usize {
    let select_better =
        |best, other| if weight(other) > weight(best) * (1.0 + 1e-9) { other } else { best };
    candidates.reduce(select_better).expect("a span has a candidate")
}
