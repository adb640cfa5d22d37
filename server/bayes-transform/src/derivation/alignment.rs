//! Finds the expansion of a symbol that is most or least similar to a target, by dynamic programming.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::RemainderPolicy;
use crate::transform::{Construct, ConstructId, Symbol};

/// Exceeds any difference in length, so length only breaks ties.
const MATCH_SCORE: i64 = 1 << 32;

/// Similarity is the number of indices at which the expansion equals `target` (section 3.3).
pub(super) fn find_optimal_expansion(
    constructs: &[Construct],
    symbol: Symbol,
    target: &[Symbol],
    policy: RemainderPolicy,
) -> Vec<Symbol> {
    let match_score = if policy == RemainderPolicy::Close { MATCH_SCORE } else { -MATCH_SCORE };
    let mut chart = Chart { constructs, target, match_score, cells: FxHashMap::default() };
    let length_deficit = |end: usize| (target.len() - end) as i64;
    let best = chart
        .compute_end_scores(symbol, 0)
        .into_iter()
        .max_by_key(|&(end, score)| score - length_deficit(end));
    let mut expansion = Vec::new();
    if let Some((end, _)) = best {
        chart.trace_back(symbol, 0, end, &mut expansion);
    }
    expansion.reverse();
    expansion
}

struct Chart<'a> {
    constructs: &'a [Construct],
    target: &'a [Symbol],
    match_score: i64,
    cells: FxHashMap<(ConstructId, usize), Rc<[Steps]>>,
}

/// For one position of a construct, the best step to each end index in the target.
type Steps = BTreeMap<usize, Step>;

struct Step {
    score: i64,
    start: usize,
    option: Symbol,
}

impl Chart<'_> {
    /// The possible end indices of `symbol` aligned at `start`, each with its best score.
    /// Indices are clamped to the target's length.
    fn compute_end_scores(&mut self, symbol: Symbol, start: usize) -> Vec<(usize, i64)> {
        match (symbol.as_construct(), self.target.get(start)) {
            (Some(id), _) => {
                self.compute_cell(id, start).last().map(collect_scores).unwrap_or_default()
            }
            (None, Some(&target_symbol)) => {
                vec![(start + 1, i64::from(target_symbol == symbol) * self.match_score)]
            }
            (None, None) => vec![(start, -1)],
        }
    }

    fn compute_cell(&mut self, id: ConstructId, start: usize) -> Rc<[Steps]> {
        if let Some(cell) = self.cells.get(&(id, start)) {
            return cell.clone();
        }
        let mut positions: Vec<Steps> = Vec::new();
        for options in &self.constructs[id.0].choices {
            let mut steps = Steps::new();
            for (start, prefix_score) in positions.last().map_or(vec![(start, 0)], collect_scores) {
                for &option in options {
                    for (end, option_score) in self.compute_end_scores(option, start) {
                        let score = prefix_score + option_score;
                        if steps.get(&end).is_none_or(|existing| existing.score < score) {
                            steps.insert(end, Step { score, start, option });
                        }
                    }
                }
            }
            positions.push(steps);
        }
        self.cells.entry((id, start)).or_insert(positions.into()).clone()
    }

    fn trace_back(&self, symbol: Symbol, start: usize, mut end: usize, output: &mut Vec<Symbol>) {
        let Some(id) = symbol.as_construct() else { return output.push(symbol) };
        for steps in self.cells[&(id, start)].iter().rev() {
            let step = &steps[&end];
            self.trace_back(step.option, step.start, end, output);
            end = step.start;
        }
    }
}

fn collect_scores(steps: &Steps) -> Vec<(usize, i64)> {
    steps.iter().map(|(&end, step)| (end, step.score)).collect()
}
