//! The search for one refinement (equation 7).

mod anneal;
mod destroy;
mod exact;
mod repair;
mod tiling;

use std::fmt;
use std::ops::Range;

/// A level of up to this many symbols is searched exactly.
pub const MAX_EXACT_LENGTH: usize = 18;

/// Annealing restarts several times on a level of up to this many symbols, and runs once on a longer one.
pub(crate) const MAX_RESTART_LENGTH: usize = 256;

/// The maximum number of positions in a construct.
const MAX_CONSTRUCT_LENGTH: usize = 4;

/// Values of mean information that differ by less than this count as equal.
pub(crate) const TOLERANCE: f64 = 1e-9;

/// Nodes of one level that become one use of a construct in the next.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConstructUse {
    pub nodes: Range<usize>,
    /// Uses with the same length and class share a construct.
    pub class: usize,
}

/// How a refinement was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum SearchMethod {
    /// No reconstruction has a higher mean information.
    Exact,
    /// The best result found within a fixed work budget.
    Heuristic,
}

/// A sequence to reconstruct.
pub(crate) struct RefinementProblem {
    /// Dense ids, starting at 0.
    symbols: Vec<usize>,
    distinct_count: usize,
    /// The maximum length of a use that starts at each index.
    max_lengths: Vec<usize>,
    information: f64,
}

/// The uses of the best reconstruction with at least one use, or `None` if no use fits.
pub(crate) fn find_refinement<E>(
    problem: &RefinementProblem,
    progress: &dyn Fn(f32) -> Result<(), E>,
) -> Result<Option<(Vec<ConstructUse>, SearchMethod)>, E> {
    Ok(if problem.max_lengths.iter().all(|&max_length| max_length < 2) {
        None
    } else if problem.symbols.len() <= MAX_EXACT_LENGTH {
        Some((exact::find_optimum(problem), SearchMethod::Exact))
    } else {
        Some((anneal::run_annealing(problem, progress)?, SearchMethod::Heuristic))
    })
}

impl RefinementProblem {
    pub(crate) fn new(
        symbols: Vec<usize>,
        distinct_count: usize,
        ends: impl Iterator<Item = usize>,
        information: f64,
    ) -> RefinementProblem {
        let mut max_lengths = Vec::with_capacity(symbols.len());
        for end in ends {
            max_lengths.extend(
                (max_lengths.len()..end).map(|start| MAX_CONSTRUCT_LENGTH.min(end - start)),
            );
        }
        RefinementProblem { symbols, distinct_count, max_lengths, information }
    }
}

impl fmt::Display for SearchMethod {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            SearchMethod::Exact => "exact",
            SearchMethod::Heuristic => "heuristic",
        })
    }
}
