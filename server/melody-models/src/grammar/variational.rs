//! Fits the grammar by variational Bayes (Kurihara and Sato's algorithm, as the paper uses it).

use std::f64::consts::LN_2;

use rayon::prelude::*;

use super::chart::{Chart, RuleIndex, RuleWeights};
use super::rules::{GroundRules, Parameterisation};
use super::{MAX_SPAN, Posterior};
use crate::dirichlet::{Prior, PriorShape, compute_posterior};
use crate::pitch_range;
use crate::progress::{Cancelled, ProgressCallback};

/// The paper's best prior. Every fit starts with it.
const INITIAL_PRIOR: Prior = Prior {
    weight: 3.0,
    shape: PriorShape::Binomial(0.1),
    passing: Some(PriorShape::Binomial(0.0)),
};

/// A fit stops when an iteration gains fewer bits per note than this, or after `MAX_ITERATIONS`.
/// The initial fit crosses plateaus, so its tolerance is tighter than that of the refits.
const INITIAL_TOLERANCE: f64 = 1e-5;
const REFIT_TOLERANCE: f64 = 1e-4;
const MAX_ITERATIONS: usize = 80;

/// Lower bound on outcome weights, which keeps every melody parsable. Splits with weights near it are
/// pruned instead, because their products would be subnormal and slow.
const MIN_WEIGHT: f64 = 1e-30;

/// A fixed chunk size, so that floating-point sums do not depend on the thread count.
const MELODIES_PER_TASK: usize = 32;

/// The statistics of the distribution over the corpus's parses that determine the free energy.
#[derive(Clone)]
struct ExpectedCounts {
    counts: Vec<f64>,
    entropy: f64,
}

struct Fitter<'a> {
    rules: GroundRules,
    runs: Vec<&'a [i32]>,
    note_count: usize,
}

impl Posterior {
    /// Fits with [`INITIAL_PRIOR`], then refits with the grid prior that minimises the result's free energy.
    pub fn from_melodies(
        parameterisation: Parameterisation,
        melodies: &[Vec<i32>],
        progress: ProgressCallback,
    ) -> Result<Posterior, Cancelled> {
        let fitter = Fitter::new(parameterisation, melodies);
        let expected = fitter.fit_initial(progress)?;
        let priors =
            Prior::iter_grammar_grid().map(|prior| fitter.rules.switches.build_prior(prior));
        let energy = |prior: &[f64]| fitter.compute_free_energy(prior, &expected);
        let best = priors.min_by(|a, b| energy(a).total_cmp(&energy(b)));
        let prior = best.expect("the grid is not empty");
        let expected = fitter.refit_with_prior(&prior, expected, &|_| progress(1.0))?;
        Ok(Posterior { parameterisation, dirichlet: compute_posterior(&prior, &expected.counts) })
    }
}

impl Parameterisation {
    /// Returns the free energy in nats for each prior of the grid. Each fit is warm-started from the initial fit,
    /// so it needs few iterations. Priors that differ only in the shape for passing notes share their expected
    /// counts, on which that shape has a negligible effect.
    pub(crate) fn compute_free_energies(
        self,
        melodies: &[Vec<i32>],
        progress: ProgressCallback,
    ) -> Result<Vec<(Prior, f64)>, Cancelled> {
        let fitter = Fitter::new(self, melodies);
        let initial_counts = fitter.fit_initial(&|fraction| progress(fraction / 2.0))?;
        let dirichlet = |prior| fitter.rules.switches.build_prior(prior);
        let outlier_cost = pitch_range::compute_outlier_cost(fitter.runs.len() - melodies.len());
        let grid: Vec<Prior> = Prior::iter_grammar_grid().collect();
        let mut energies = Vec::with_capacity(grid.len());
        for prior_group in grid.chunk_by(|a, b| (a.weight, a.shape) == (b.weight, b.shape)) {
            let fraction = 0.5 + 0.5 * energies.len() as f32 / grid.len() as f32;
            let expected = fitter.refit_with_prior(
                &dirichlet(prior_group[0]),
                initial_counts.clone(),
                &|_| progress(fraction),
            )?;
            let energy = |&prior| {
                (prior, outlier_cost + fitter.compute_free_energy(&dirichlet(prior), &expected))
            };
            energies.extend(prior_group.iter().map(energy));
        }
        Ok(energies)
    }
}

impl<'a> Fitter<'a> {
    fn new(parameterisation: Parameterisation, melodies: &'a [Vec<i32>]) -> Fitter<'a> {
        Fitter {
            rules: GroundRules::new(parameterisation),
            runs: melodies
                .iter()
                .flat_map(|pitches| pitch_range::split_at_wide_intervals(pitches))
                .collect(),
            note_count: melodies.iter().map(Vec::len).sum(),
        }
    }

    fn fit_initial(&self, progress: ProgressCallback) -> Result<ExpectedCounts, Cancelled> {
        let prior = self.rules.switches.build_prior(INITIAL_PRIOR);
        let expected = self.run_expectation_step(self.rules.switches.compute_means(&prior));
        self.iterate_until_converged(&prior, expected, INITIAL_TOLERANCE, progress)
    }

    fn refit_with_prior(
        &self,
        prior: &[f64],
        initial_counts: ExpectedCounts,
        progress: ProgressCallback,
    ) -> Result<ExpectedCounts, Cancelled> {
        self.iterate_until_converged(prior, initial_counts, REFIT_TOLERANCE, progress)
    }

    fn iterate_until_converged(
        &self,
        prior: &[f64],
        mut expected: ExpectedCounts,
        tolerance: f64,
        progress: ProgressCallback,
    ) -> Result<ExpectedCounts, Cancelled> {
        let mut energy = self.compute_free_energy(prior, &expected);
        for iteration in 0..MAX_ITERATIONS {
            progress(iteration as f32 / MAX_ITERATIONS as f32)?;
            let expected_logs = self
                .rules
                .switches
                .compute_expected_logs(&compute_posterior(prior, &expected.counts));
            expected = self.run_expectation_step(expected_logs.into_iter().map(f64::exp).collect());
            let previous_energy =
                std::mem::replace(&mut energy, self.compute_free_energy(prior, &expected));
            if previous_energy - energy <= tolerance * LN_2 * self.note_count as f64 {
                break;
            }
        }
        Ok(expected)
    }

    /// Returns the free energy in nats, with the parameter posterior that is optimal for `expected`.
    fn compute_free_energy(&self, prior: &[f64], expected: &ExpectedCounts) -> f64 {
        -self.rules.switches.compute_log_evidence(prior, &expected.counts) - expected.entropy
    }

    fn run_expectation_step(&self, mut outcome_weights: Vec<f64>) -> ExpectedCounts {
        outcome_weights.iter_mut().for_each(|weight| *weight = weight.max(MIN_WEIGHT));
        let mut weights = RuleWeights::from_productions(&self.rules.productions, &outcome_weights);
        for production in &self.rules.productions {
            if matches!(production.rule_index, RuleIndex::Split { .. })
                && weights[production.rule_index] < 1e-20
            {
                weights[production.rule_index] = 0.0;
            }
        }
        let tasks = self.runs.par_chunks(MELODIES_PER_TASK);
        let task_results: Vec<_> =
            tasks.map(|runs| self.count_outcomes(runs, &weights, &outcome_weights)).collect();
        let mut counts = vec![0.0; outcome_weights.len()];
        let mut log_total = 0.0;
        for (task_counts, task_log_total) in task_results {
            counts.iter_mut().zip(task_counts).for_each(|(count, increment)| *count += increment);
            log_total += task_log_total;
        }
        let mean_log: f64 = counts.iter().zip(&outcome_weights).map(|(n, w)| n * w.ln()).sum();
        ExpectedCounts { counts, entropy: log_total - mean_log }
    }

    /// Returns the expected count of each outcome, and the total log weight of `runs`.
    fn count_outcomes(
        &self,
        runs: &[&[i32]],
        weights: &RuleWeights,
        outcome_weights: &[f64],
    ) -> (Vec<f64>, f64) {
        let (mut rule_counts, mut log_total) = (RuleWeights::new(), 0.0);
        for pitches in runs {
            let chart = Chart::compute_inside(pitches, weights, MAX_SPAN);
            chart.add_expected_counts(weights, &mut rule_counts);
            log_total += chart.log_total;
        }
        let mut counts = vec![0.0; outcome_weights.len()];
        for production in self.rules.productions.iter().filter(|p| rule_counts[p.rule_index] > 0.0)
        {
            let fraction =
                production.compute_weight(outcome_weights) / weights[production.rule_index];
            for &outcome in &production.outcomes {
                counts[outcome] += fraction * rule_counts[production.rule_index];
            }
        }
        (counts, log_total)
    }
}
