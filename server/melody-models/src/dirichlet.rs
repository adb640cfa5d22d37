//! Categorical distributions under Dirichlet priors: the "switches" from which Abdallah and Gold
//! build every model, and the grid of priors in their section 5.
//!
//! A model's outcomes are numbered consecutively across its switches, so its prior, counts and
//! probabilities are each a flat vector.

use std::fmt;
use std::ops::Range;

use special::Gamma;

#[derive(Default)]
pub(crate) struct DirichletSwitches(Vec<(SwitchKind, Range<usize>)>);

/// What a switch selects, which determines the shape of its prior.
#[derive(Clone, Copy)]
pub(crate) enum SwitchKind {
    /// A rule, or anything else without a central value.
    Label,
    /// A pitch or an interval.
    Leap,
    /// Where a passing note divides its interval.
    Passing,
}

/// One setting of the paper's hyperparameters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prior {
    /// The concentration: the sum of each switch's pseudocounts.
    pub weight: f64,
    /// The paper's `prior_shape` for a Markov model, and `leap_shape` for a grammar.
    pub shape: PriorShape,
    /// The paper's `pass_shape`, which only a grammar has.
    pub passing: Option<PriorShape>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PriorShape {
    Uniform,
    /// A binomial mixed with a uniform distribution of this relative weight.
    Binomial(f64),
}

impl DirichletSwitches {
    /// Adds a switch and returns the index of its first outcome.
    pub fn add_switch(&mut self, kind: SwitchKind, outcome_count: usize) -> usize {
        let first_outcome = self.count_outcomes();
        self.0.push((kind, first_outcome..first_outcome + outcome_count));
        first_outcome
    }

    pub fn count_outcomes(&self) -> usize {
        self.0.last().map_or(0, |(_, outcomes)| outcomes.end)
    }

    /// Returns the Dirichlet parameters for the hyperparameters `prior`.
    pub fn build_prior(&self, prior: Prior) -> Vec<f64> {
        let probabilities = self.0.iter().flat_map(|(kind, outcomes)| {
            let shape = match kind {
                SwitchKind::Label => PriorShape::Uniform,
                SwitchKind::Leap => prior.shape,
                SwitchKind::Passing => prior.passing.unwrap_or(prior.shape),
            };
            shape.iter_probabilities(outcomes.len())
        });
        probabilities.map(|probability| probability * prior.weight).collect()
    }

    /// Returns each outcome's expected probability.
    pub fn compute_means(&self, dirichlet: &[f64]) -> Vec<f64> {
        self.map_outcomes(dirichlet, |alpha, total| alpha / total)
    }

    /// Returns each outcome's expected log probability, for the expectation step of variational Bayes.
    pub fn compute_expected_logs(&self, dirichlet: &[f64]) -> Vec<f64> {
        self.map_outcomes(dirichlet, |alpha, total| alpha.digamma() - total.digamma())
    }

    /// Returns the natural log of the evidence for `counts` (the paper's equation 3).
    pub fn compute_log_evidence(&self, prior: &[f64], counts: &[f64]) -> f64 {
        let log_rising_factorial = |alpha: f64, count: f64| {
            if count > 0.0 {
                Gamma::ln_gamma(alpha + count).0 - Gamma::ln_gamma(alpha).0
            } else {
                0.0
            }
        };
        let per_switch = self.0.iter().map(|(_, outcomes)| {
            let (prior, counts) = (&prior[outcomes.clone()], &counts[outcomes.clone()]);
            prior
                .iter()
                .zip(counts)
                .map(|(&alpha, &count)| log_rising_factorial(alpha, count))
                .sum::<f64>()
                - log_rising_factorial(prior.iter().sum(), counts.iter().sum())
        });
        per_switch.sum()
    }

    /// Whether `dirichlet` has one value per outcome, each in a numerically safe range.
    pub fn are_valid_parameters(&self, dirichlet: &[f64]) -> bool {
        dirichlet.len() == self.count_outcomes()
            && dirichlet.iter().all(|value| (1e-20..1e15).contains(value))
    }

    fn map_outcomes(&self, dirichlet: &[f64], f: fn(f64, f64) -> f64) -> Vec<f64> {
        let per_switch = self.0.iter().flat_map(|(_, outcomes)| {
            let values = &dirichlet[outcomes.clone()];
            let total = values.iter().sum();
            values.iter().map(move |&alpha| f(alpha, total))
        });
        per_switch.collect()
    }
}

pub(crate) fn compute_posterior(prior: &[f64], counts: &[f64]) -> Vec<f64> {
    prior.iter().zip(counts).map(|(prior, count)| prior + count).collect()
}

impl Prior {
    /// The 25 settings for a Markov model.
    pub(crate) fn iter_markov_grid() -> impl Iterator<Item = Prior> {
        [0.3, 1.0, 3.0, 10.0, 30.0]
            .into_iter()
            .flat_map(|weight| PriorShape::GRID.map(|shape| Prior { weight, shape, passing: None }))
    }

    /// The 125 settings for a grammar.
    pub(crate) fn iter_grammar_grid() -> impl Iterator<Item = Prior> {
        Prior::iter_markov_grid()
            .flat_map(|prior| PriorShape::GRID.map(|shape| Prior { passing: Some(shape), ..prior }))
    }
}

impl PriorShape {
    const GRID: [PriorShape; 5] = [
        PriorShape::Binomial(0.0),
        PriorShape::Binomial(0.1),
        PriorShape::Binomial(0.3),
        PriorShape::Binomial(1.0),
        PriorShape::Uniform,
    ];

    fn iter_probabilities(self, outcome_count: usize) -> impl Iterator<Item = f64> {
        let trials = outcome_count as f64 - 1.0;
        let uniform = 1.0 / outcome_count as f64;
        let mut binomial = 0.5f64.powf(trials);
        (0..outcome_count).map(move |successes| {
            let probability = match self {
                PriorShape::Uniform => uniform,
                PriorShape::Binomial(uniform_weight) => {
                    (binomial + uniform_weight * uniform) / (1.0 + uniform_weight)
                }
            };
            binomial *= (trials - successes as f64) / (successes as f64 + 1.0);
            probability
        })
    }
}

impl fmt::Display for Prior {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "weight {}, {}", self.weight, self.shape)?;
        self.passing.map_or(Ok(()), |shape| write!(f, ", passing {shape}"))
    }
}

impl fmt::Display for PriorShape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            PriorShape::Uniform => f.write_str("uniform"),
            PriorShape::Binomial(0.0) => f.write_str("binomial"),
            PriorShape::Binomial(1.0) => f.write_str("binomial + uniform"),
            PriorShape::Binomial(uniform_weight) => {
                write!(f, "binomial + {uniform_weight} uniform")
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prior_parameters_sum_to_weight() {
        let mut switches = DirichletSwitches::default();
        switches.add_switch(SwitchKind::Leap, 61);
        for prior in Prior::iter_markov_grid() {
            let dirichlet = switches.build_prior(prior);
            assert!((dirichlet.iter().sum::<f64>() - prior.weight).abs() < 1e-9, "{prior}");
            assert!(switches.are_valid_parameters(&dirichlet), "{prior}");
        }
    }

    #[test]
    fn compute_log_evidence_matches_rule_of_succession() {
        let mut coin = DirichletSwitches::default();
        coin.add_switch(SwitchKind::Label, 2);
        let heads_heads_tails = 1.0 / 2.0 * (2.0 / 3.0) * (1.0 / 4.0);
        let evidence = coin.compute_log_evidence(&[1.0, 1.0], &[2.0, 1.0]).exp();
        assert!((evidence - heads_heads_tails).abs() < 1e-12);
    }
}
