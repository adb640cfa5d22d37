//! The inside-outside algorithm.
//!
//! A span runs from one note to a later one, or to the end of the melody. Its non-terminal can only
//! be the interval between those notes, so the chart holds one number per span.

use std::ops::{Index, IndexMut};

use super::rules::Production;
use crate::pitch_range::INTERVALS;

/// The index of a non-terminal `i(P)`: the intervals in ascending order, then [`END`].
pub(super) type Symbol = usize;

pub(super) const END: Symbol = (*INTERVALS.end() - *INTERVALS.start() + 1) as usize;
pub(super) const SYMBOL_COUNT: usize = END + 1;

/// Placeholder for an interval outside [`INTERVALS`]. All its weights are 0.
const TOO_WIDE: Symbol = SYMBOL_COUNT;

/// A row that any byte can index, so the inner loops need no bounds checks.
type Row = [f64; 256];

/// The key of a production in [`RuleWeights`]. Productions with the same effect on the chart share one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum RuleIndex {
    /// The start symbol yields this non-terminal next.
    Top(Symbol),
    Terminal(Symbol),
    Split {
        head: Symbol,
        left: Symbol,
    },
}

/// A weight, or an expected count, for each [`RuleIndex`].
pub(super) struct RuleWeights(Vec<Row>);

pub(super) struct Chart {
    /// The maximum number of intervals in a span.
    pub max_span: usize,
    /// Also the index of the melody's end.
    pub note_count: usize,
    symbols: Vec<u8>,
    /// Scaled so that the start symbol's weight up to every note is 1, which prevents underflow.
    inside: Vec<f64>,
    /// The natural log of the whole melody's weight.
    pub log_total: f64,
}

impl Chart {
    /// The inside pass, which sums over all parses. Each interval between adjacent `pitches` must be in [`INTERVALS`].
    pub fn compute_inside(pitches: &[i32], weights: &RuleWeights, max_span: usize) -> Chart {
        Chart::from_semiring(pitches, weights, max_span, |sum, term| sum + term, |_, _| 1.0)
    }

    /// Fills the chart, combining the parses of each span with `merge` and multiplying the result by `span_weight`.
    pub fn from_semiring(
        pitches: &[i32],
        weights: &RuleWeights,
        max_span: usize,
        merge: impl Fn(f64, f64) -> f64,
        span_weight: impl Fn(usize, usize) -> f64,
    ) -> Chart {
        let (note_count, max_span) = (pitches.len(), max_span.min(pitches.len()));
        let (symbols, inside) = (vec![0; note_count * max_span], vec![0.0; note_count * max_span]);
        let mut chart = Chart { max_span, note_count, symbols, inside, log_total: 0.0 };
        let mut column = vec![0.0; max_span];
        for to in 1..=note_count {
            let first = to.saturating_sub(max_span);
            let column = &mut column[..to - first];
            let mut top = 0.0;
            for from in (first..to).rev() {
                let head =
                    pitches.get(to).map_or(END, |pitch| interval_to_symbol(pitch - pitches[from]));
                let (start, cell) = (from * max_span, chart.get_cell_index(from, to));
                chart.symbols[cell] = head as u8;
                let splits = weights.get_split_row(head);
                let lefts = chart.symbols[start..cell].iter().zip(&chart.inside[start..cell]);
                // Reverse, so that the most recently computed right child is needed last and does not stall the loop.
                let children = lefts.zip(&column[from + 1 - first..]).rev();
                let terminal =
                    if to == from + 1 { weights[RuleIndex::Terminal(head)] } else { 0.0 };
                let inside = children.fold(terminal, |sum, ((&symbol, left), right)| {
                    merge(sum, splits[usize::from(symbol)] * left * right)
                });
                let inside = if inside > 0.0 { inside * span_weight(from, to) } else { 0.0 };
                column[from - first] = inside;
                top = merge(top, weights[RuleIndex::Top(head)] * inside);
            }
            chart.log_total += top.ln();
            let scale = top.recip();
            for (from, inside) in (first..).zip(column) {
                let cell = chart.get_cell_index(from, to);
                chart.inside[cell] = *inside * scale;
            }
        }
        chart
    }

    /// The outside pass: adds each rule's expected count to `counts`. Requires [`Chart::compute_inside`].
    pub fn add_expected_counts(&self, weights: &RuleWeights, counts: &mut RuleWeights) {
        let mut outside = vec![0.0; self.inside.len()];
        let mut top_outside = vec![0.0; self.note_count + 1];
        top_outside[self.note_count] = 1.0;
        // The inside and outside weights of the spans that end at `to`.
        let mut column: Vec<(f64, f64)> = Vec::with_capacity(self.max_span);
        for to in (1..=self.note_count).rev() {
            let first = to.saturating_sub(self.max_span);
            column.clear();
            let cells = (first..to).map(|from| self.get_cell_index(from, to));
            column.extend(cells.map(|cell| (self.inside[cell], outside[cell])));
            for from in first..to {
                let (inside, child_outside) = column[from - first];
                if inside == 0.0 {
                    continue;
                }
                let head = self.get_symbol(from, to);
                let start_outside = top_outside[to] * weights[RuleIndex::Top(head)];
                top_outside[from] += start_outside * inside;
                counts[RuleIndex::Top(head)] += start_outside * inside;
                let span_outside = start_outside + child_outside;
                if to == from + 1 {
                    counts[RuleIndex::Terminal(head)] += span_outside * inside;
                }
                let (splits, split_counts) = (weights.get_split_row(head), &mut counts.0[head]);
                let lefts = from * self.max_span..self.get_cell_index(from, to);
                let children =
                    (self.symbols[lefts.clone()].iter().zip(&self.inside[lefts.clone()]))
                        .zip(&mut outside[lefts])
                        .zip(&mut column[from + 1 - first..]);
                for (((&symbol, left), left_outside), (right, right_outside)) in children {
                    let weight = span_outside * splits[usize::from(symbol)];
                    *left_outside += weight * *right;
                    *right_outside += weight * left;
                    split_counts[usize::from(symbol)] += weight * *right * left;
                }
            }
        }
    }

    pub fn get_symbol(&self, from: usize, to: usize) -> Symbol {
        self.symbols[self.get_cell_index(from, to)].into()
    }

    pub fn get_inside(&self, from: usize, to: usize) -> f64 {
        self.inside[self.get_cell_index(from, to)]
    }

    fn get_cell_index(&self, from: usize, to: usize) -> usize {
        from * self.max_span + (to - from - 1)
    }
}

pub(super) fn interval_to_symbol(interval: i32) -> Symbol {
    if INTERVALS.contains(&interval) { (interval - INTERVALS.start()) as usize } else { TOO_WIDE }
}

pub(super) fn symbol_to_interval(symbol: Symbol) -> i32 {
    symbol as i32 + INTERVALS.start()
}

impl RuleWeights {
    const TOP_ROW: usize = TOO_WIDE + 1;
    const TERMINAL_ROW: usize = TOO_WIDE + 2;

    pub fn new() -> RuleWeights {
        RuleWeights(vec![[0.0; 256]; RuleWeights::TERMINAL_ROW + 1])
    }

    /// Sums the weights of `productions` by rule index, given the weight of each switch outcome.
    pub fn from_productions(productions: &[Production], outcome_weights: &[f64]) -> RuleWeights {
        let mut table = RuleWeights::new();
        for production in productions {
            table[production.rule_index] += production.compute_weight(outcome_weights);
        }
        table
    }

    fn get_split_row(&self, head: Symbol) -> &Row {
        &self.0[head]
    }

    fn get_coordinates(rule_index: RuleIndex) -> (usize, usize) {
        match rule_index {
            RuleIndex::Top(symbol) => (RuleWeights::TOP_ROW, symbol),
            RuleIndex::Terminal(symbol) => (RuleWeights::TERMINAL_ROW, symbol),
            RuleIndex::Split { head, left } => (head, left),
        }
    }
}

impl Index<RuleIndex> for RuleWeights {
    type Output = f64;

    fn index(&self, rule_index: RuleIndex) -> &f64 {
        let (row, column) = RuleWeights::get_coordinates(rule_index);
        &self.0[row][column]
    }
}

impl IndexMut<RuleIndex> for RuleWeights {
    fn index_mut(&mut self, rule_index: RuleIndex) -> &mut f64 {
        let (row, column) = RuleWeights::get_coordinates(rule_index);
        &mut self.0[row][column]
    }
}
