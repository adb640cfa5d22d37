//! Simulated annealing with destroy-and-repair moves (large neighbourhood search).

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rustc_hash::FxHashMap;

use super::tiling::{Tile, Tiling};
use super::{ConstructUse, MAX_RESTART_LENGTH, RefinementProblem, TOLERANCE};

/// Work is counted in indices planned. A level's budget is this much per symbol, clamped to the limits below.
const WORK_PER_SYMBOL: usize = 400;
const MIN_WORK: usize = 50 * WORK_PER_SYMBOL;
const MAX_WORK_BASE: usize = 1_500_000;
const MAX_WORK_PER_SYMBOL: usize = 12;

/// A short sequence has a few strong local optima, so the search restarts several times and then anneals the best result.
const RESTART_COUNT: usize = 8;
const RESTART_BUDGET_SHARE: f32 = 0.9;

/// Temperature is the typical loss increase that a move may cause, in units of the mean information.
const INITIAL_TEMPERATURE: f32 = 0.8;
const FINAL_TEMPERATURE: f32 = 0.15;

/// The current reconstruction, and the state of the move being tried.
pub(super) struct Annealer<'a> {
    pub problem: &'a RefinementProblem,
    pub tiling: Tiling<'a>,
    /// For each index, the next index that begins with the same symbols, as a circular linked list.
    pub next_duplicate: Vec<usize>,
    /// For each index, the length of its list in `next_duplicate`.
    pub duplicate_counts: Vec<f32>,
    /// One index in each uncovered range that awaits repair.
    pub gaps: Vec<usize>,
    /// For each offset in a gap, the minimum cost to the gap's end and the length of the first step.
    pub plan: Vec<(f32, usize)>,
    pub work: usize,
    best_tiles: Vec<Tile>,
    best_mean: f64,
    removed_tiles: Vec<Tile>,
    inserted_tiles: Vec<Tile>,
    rng: ChaCha8Rng,
}

pub(super) fn run_annealing<E>(
    problem: &RefinementProblem,
    progress: &dyn Fn(f32) -> Result<(), E>,
) -> Result<Vec<ConstructUse>, E> {
    let length = problem.symbols.len();
    let max_work = MAX_WORK_BASE + length * MAX_WORK_PER_SYMBOL;
    let budget = (length * WORK_PER_SYMBOL).clamp(MIN_WORK, max_work);
    let restart_count = if length <= MAX_RESTART_LENGTH { RESTART_COUNT } else { 0 };
    let mut annealer = Annealer::new(problem);
    let mut next_report = 0;
    let mut report_progress = |work: usize| {
        if work < next_report {
            return Ok(());
        }
        next_report = work + MIN_WORK;
        progress((work as f32 / budget as f32).min(1.0))
    };
    for restart in 1..=restart_count {
        annealer.anneal_until(
            (RESTART_BUDGET_SHARE * (budget * restart / restart_count) as f32) as usize,
            &mut report_progress,
        )?;
        annealer
            .tiling
            .collect_tiles()
            .into_iter()
            .for_each(|tile| annealer.tiling.remove_tile(tile));
    }
    annealer.best_tiles.iter().for_each(|&tile| annealer.tiling.insert_tile(tile));
    annealer.anneal_until(budget, &mut report_progress)?;
    let mut uses: Vec<ConstructUse> =
        annealer.best_tiles.into_iter().map(ConstructUse::from).collect();
    if uses.is_empty() {
        let start = problem.max_lengths.iter().position(|&max_length| max_length > 1).unwrap_or(0);
        uses.push(ConstructUse { nodes: start..start + problem.max_lengths[start], class: 0 });
    }
    Ok(uses)
}

impl<'a> Annealer<'a> {
    fn new(problem: &'a RefinementProblem) -> Annealer<'a> {
        let length = problem.symbols.len();
        let mut duplicate_groups: FxHashMap<&[usize], Vec<usize>> = FxHashMap::default();
        for (start, &max_length) in problem.max_lengths.iter().enumerate() {
            duplicate_groups
                .entry(&problem.symbols[start..][..max_length])
                .or_default()
                .push(start);
        }
        let (mut next_duplicate, mut duplicate_counts) = (vec![0; length], vec![0.0; length]);
        for group in duplicate_groups.values() {
            for (&start, &next) in group.iter().zip(group.iter().cycle().skip(1)) {
                (next_duplicate[start], duplicate_counts[start]) = (next, group.len() as f32);
            }
        }
        Annealer {
            problem,
            tiling: Tiling::new(problem),
            next_duplicate,
            duplicate_counts,
            gaps: Vec::new(),
            plan: Vec::new(),
            work: 0,
            best_tiles: Vec::new(),
            best_mean: f64::NEG_INFINITY,
            removed_tiles: Vec::new(),
            inserted_tiles: Vec::new(),
            rng: ChaCha8Rng::seed_from_u64(0),
        }
    }

    /// Tries moves at a linearly falling temperature until `work` reaches `end_work`.
    fn anneal_until<E>(
        &mut self,
        end_work: usize,
        report_progress: &mut impl FnMut(usize) -> Result<(), E>,
    ) -> Result<(), E> {
        let (start_work, length) = (self.work, self.next_duplicate.len());
        let initial_estimate = 1.2 * self.problem.information / length as f64;
        let mut next_snapshot = 0;
        while self.work < end_work {
            report_progress(self.work)?;
            // Equation 6 is a ratio. Linearized near its optimum, one symbol of cost equals the mean information.
            let min_symbol_cost = if self.work < 10 * length { initial_estimate } else { 0.0 };
            let symbol_cost = self.best_mean.max(min_symbol_cost) as f32;
            let progress = (self.work - start_work) as f32 / (end_work - start_work) as f32;
            self.try_move(
                symbol_cost,
                symbol_cost
                    * (INITIAL_TEMPERATURE + (FINAL_TEMPERATURE - INITIAL_TEMPERATURE) * progress),
            );
            let mean = self.tiling.compute_mean_information();
            // Copying a long reconstruction at every improvement would dominate the run time.
            if mean > self.best_mean + TOLERANCE && self.work >= next_snapshot {
                (self.best_mean, self.best_tiles) = (mean, self.tiling.collect_tiles());
                next_snapshot = self.work + length / 32;
            }
        }
        Ok(())
    }

    fn try_move(&mut self, symbol_cost: f32, temperature: f32) {
        let previous_mean = self.tiling.compute_mean_information();
        self.destroy_tiles();
        self.repair_gaps(symbol_cost);
        let loss_increase = (previous_mean - self.tiling.compute_mean_information())
            * self.tiling.get_cost() as f64;
        if loss_increase > 0.0
            && loss_increase > f64::from(-temperature * self.sample_uniform().ln())
        {
            self.inserted_tiles.iter().for_each(|&tile| self.tiling.remove_tile(tile));
            self.removed_tiles.iter().for_each(|&tile| self.tiling.insert_tile(tile));
        }
        self.inserted_tiles.clear();
        self.removed_tiles.clear();
        self.work += 2;
    }

    /// `tile` must predate the current move, or the move cannot be undone.
    pub fn remove_tile(&mut self, tile: Tile) {
        self.tiling.remove_tile(tile);
        self.removed_tiles.push(tile);
    }

    pub fn insert_tile(&mut self, tile: Tile) {
        self.tiling.insert_tile(tile);
        self.inserted_tiles.push(tile);
    }

    pub fn sample_uniform(&mut self) -> f32 {
        self.rng.random()
    }

    pub fn sample_bool(&mut self, probability: f32) -> bool {
        self.sample_uniform() < probability
    }

    pub fn sample_index(&mut self, upper_bound: usize) -> usize {
        self.rng.random_range(0..upper_bound as u32) as usize
    }
}
