//! The probability of each next interval, from prefix probabilities (after Jelinek and Lafferty,
//! and Stolcke).

use super::chart::{
    Chart, END, RuleIndex, RuleWeights, SYMBOL_COUNT, Symbol, interval_to_symbol,
    symbol_to_interval,
};

type SymbolWeights = [f64; SYMBOL_COUNT];

/// Overflow guard. Only a run of hundreds of repeated notes approaches it.
const MAX_WEIGHT: f64 = 1e150;

/// The reflexive, transitive closure of the left-corner relation: the expected count of each
/// non-terminal on the left edge of each non-terminal's tree.
pub(super) struct LeftCorners(Vec<SymbolWeights>);

impl LeftCorners {
    /// Computes the closure by Kleene's algorithm, which admits one more intermediate non-terminal per step.
    pub fn new(weights: &RuleWeights) -> LeftCorners {
        let mut paths: Vec<SymbolWeights> = (0..SYMBOL_COUNT)
            .map(|head| std::array::from_fn(|left| weights[RuleIndex::Split { head, left }]))
            .collect();
        for intermediate in 0..SYMBOL_COUNT {
            let outgoing = paths[intermediate];
            let loop_weight = (1.0 - outgoing[intermediate]).max(f64::EPSILON).recip();
            for row in &mut paths {
                add_scaled(row, row[intermediate] * loop_weight, &outgoing);
            }
        }
        for (symbol, row) in paths.iter_mut().enumerate() {
            row[symbol] += 1.0;
        }
        LeftCorners(paths)
    }

    /// Returns, for each note, the distribution of the next terminal given the prefix up to that note.
    /// `chart` must come from [`Chart::compute_inside`].
    pub fn predict_next_symbols(&self, chart: &Chart, weights: &RuleWeights) -> Vec<SymbolWeights> {
        // For each note, the weight of the derivations in which each non-terminal starts there.
        let mut start_weights: Vec<SymbolWeights> = Vec::with_capacity(chart.note_count);
        for note_index in 0..chart.note_count {
            let mut predicted: SymbolWeights =
                std::array::from_fn(|symbol| weights[RuleIndex::Top(symbol)]);
            for (from, heads) in
                start_weights.iter().enumerate().skip(note_index.saturating_sub(chart.max_span))
            {
                let (left, inside) =
                    (chart.get_symbol(from, note_index), chart.get_inside(from, note_index));
                for (head, weight) in heads.iter().enumerate() {
                    let split = weights[RuleIndex::Split { head, left }];
                    if split > 0.0 {
                        predicted[compute_right_symbol(head, left)] += weight * split * inside;
                    }
                }
            }
            let mut closure = [0.0; SYMBOL_COUNT];
            for (weight, corners) in predicted.iter().zip(&self.0) {
                add_scaled(&mut closure, weight.min(MAX_WEIGHT), corners);
            }
            start_weights.push(closure);
        }
        for next in &mut start_weights {
            (0..SYMBOL_COUNT)
                .for_each(|symbol| next[symbol] *= weights[RuleIndex::Terminal(symbol)]);
            let prefix: f64 = next.iter().sum();
            next.iter_mut().for_each(|weight| *weight /= prefix);
        }
        start_weights
    }
}

fn compute_right_symbol(head: Symbol, left: Symbol) -> Symbol {
    if head == END {
        END
    } else {
        interval_to_symbol(symbol_to_interval(head) - symbol_to_interval(left))
    }
}

fn add_scaled(sum: &mut SymbolWeights, scale: f64, row: &SymbolWeights) {
    sum.iter_mut().zip(row).for_each(|(sum, value)| *sum += scale * value);
}
