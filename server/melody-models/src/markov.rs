//! The four Markov models of Abdallah and Gold's figure 1.
//!
//! They have no latent variables, so variational Bayes is exact: the posterior is the prior plus the
//! counts, and the free energy is the negative log evidence.

use std::ops::RangeInclusive;

use humdrum::MelodyNote;
use serde::{Deserialize, Serialize};

use crate::dirichlet::{DirichletSwitches, Prior, SwitchKind, compute_posterior};
use crate::model_file::Parameters;
use crate::pitch_range::{self, INTERVALS, PITCHES};
use crate::prediction::{Distribution, PitchModel};
use crate::window::WindowConfig;

#[derive(Serialize, Deserialize)]
pub(crate) struct Markov {
    config: MarkovConfig,
    posterior: Vec<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MarkovConfig {
    pub uses_intervals: bool,
    /// Whether a symbol depends on the one before it.
    pub is_first_order: bool,
}

/// The outcomes of the switch that ends or continues a melody. The outcomes of the symbol switches follow.
const END_OUTCOME: usize = 0;
const CONTINUE_OUTCOME: usize = 1;

impl Markov {
    /// Fits with the grid prior that minimises the free energy.
    pub fn from_melodies(config: MarkovConfig, melodies: &[Vec<i32>]) -> Markov {
        let (switches, counts) = (config.build_switches(), config.count_outcomes(melodies));
        let priors = Prior::iter_markov_grid().map(|prior| switches.build_prior(prior));
        let evidence = |prior: &[f64]| switches.compute_log_evidence(prior, &counts);
        let best = priors.max_by(|a, b| evidence(a).total_cmp(&evidence(b)));
        Markov {
            config,
            posterior: compute_posterior(&best.expect("the grid is not empty"), &counts),
        }
    }

    fn iter_posterior_means(
        &self,
        first_outcome: usize,
        outcome_count: usize,
    ) -> impl Iterator<Item = f64> {
        let switch = &self.posterior[first_outcome..first_outcome + outcome_count];
        let total: f64 = switch.iter().sum();
        switch.iter().map(move |value| value / total)
    }
}

impl PitchModel for Markov {
    fn get_window_config(&self) -> WindowConfig {
        WindowConfig { context_before: 2, context_after: 0, stride: 128 }
    }

    fn visit_distributions(
        &self,
        notes: &[MelodyNote],
        start_index: usize,
        visit: &mut dyn FnMut(usize, &Distribution),
    ) {
        let pitches = pitch_range::to_midi_pitches(notes);
        let symbols = self.config.get_symbol_range();
        let continue_probability = self.posterior[CONTINUE_OUTCOME]
            / (self.posterior[END_OUTCOME] + self.posterior[CONTINUE_OUTCOME]);
        for index in start_index..pitches.len() {
            let history = &pitches[..index];
            let Some(origin) = self.config.get_origin(history) else {
                visit(index, &pitch_range::build_first_note_distribution());
                continue;
            };
            let probabilities = self.iter_posterior_means(
                self.config.get_switch_offset(history),
                symbols.clone().count(),
            );
            let lowest_pitch = origin + symbols.start();
            visit(
                index,
                &pitch_range::build_distribution(
                    lowest_pitch,
                    probabilities.map(|probability| probability * continue_probability),
                ),
            );
        }
    }
}

impl Parameters for Markov {
    fn is_valid(&self) -> bool {
        self.config.build_switches().are_valid_parameters(&self.posterior)
    }
}

impl MarkovConfig {
    /// Returns the free energy in nats for each prior of the grid.
    pub(crate) fn compute_free_energies(self, melodies: &[Vec<i32>]) -> Vec<(Prior, f64)> {
        let (switches, counts) = (self.build_switches(), self.count_outcomes(melodies));
        let symbol_counts =
            melodies.iter().map(|pitches| pitches.len() - usize::from(self.uses_intervals));
        let outlier_cost = pitch_range::compute_outlier_cost(
            symbol_counts.sum::<usize>() - counts[CONTINUE_OUTCOME] as usize,
        );
        let energy = |prior| {
            outlier_cost - switches.compute_log_evidence(&switches.build_prior(prior), &counts)
        };
        Prior::iter_markov_grid().map(|prior| (prior, energy(prior))).collect()
    }

    fn get_symbol_range(self) -> RangeInclusive<i32> {
        if self.uses_intervals { INTERVALS } else { PITCHES }
    }

    fn build_switches(self) -> DirichletSwitches {
        let symbol_count = self.get_symbol_range().count();
        let mut switches = DirichletSwitches::default();
        switches.add_switch(SwitchKind::Label, 2);
        for _ in 0..=if self.is_first_order { symbol_count } else { 0 } {
            switches.add_switch(SwitchKind::Leap, symbol_count);
        }
        switches
    }

    fn count_outcomes(self, melodies: &[Vec<i32>]) -> Vec<f64> {
        let mut counts = vec![0.0; self.build_switches().count_outcomes()];
        for melody in melodies {
            counts[END_OUTCOME] += 1.0;
            for index in 0..melody.len() {
                if let Some(symbol) = self.get_last_symbol(&melody[..=index]) {
                    counts[CONTINUE_OUTCOME] += 1.0;
                    counts[self.get_switch_offset(&melody[..index]) + symbol] += 1.0;
                }
            }
        }
        counts
    }

    /// Returns the MIDI pitch to which the next symbol is relative.
    fn get_origin(self, history: &[i32]) -> Option<i32> {
        if self.uses_intervals { history.last().copied() } else { Some(0) }
    }

    /// Returns the symbol index of the last of `pitches`, if it is in the model's range.
    fn get_last_symbol(self, pitches: &[i32]) -> Option<usize> {
        let (last, history) = pitches.split_last()?;
        let (symbol, symbol_range) = (last - self.get_origin(history)?, self.get_symbol_range());
        symbol_range.contains(&symbol).then(|| (symbol - symbol_range.start()) as usize)
    }

    /// Returns the first outcome of the switch for the symbol after `history`. No context has a separate switch.
    fn get_switch_offset(self, history: &[i32]) -> usize {
        let context = self.get_last_symbol(history).filter(|_| self.is_first_order);
        CONTINUE_OUTCOME
            + 1
            + context.map_or(0, |symbol| (symbol + 1) * self.get_symbol_range().count())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::prediction::predict_voice;
    use crate::testing::parse_melody;

    fn compute_last_surprisal(
        uses_intervals: bool,
        is_first_order: bool,
        kern_pitches: &str,
    ) -> f32 {
        let corpus = pitch_range::to_midi_melodies(&[parse_melody(&"c d e d ".repeat(50))]);
        let model = Markov::from_melodies(MarkovConfig { uses_intervals, is_first_order }, &corpus);
        predict_voice(&model, &parse_melody(kern_pitches)).last().unwrap().surprisal.0
    }

    #[test]
    fn markov_models_learn_statistics_of_their_order() {
        let is_near = |bits: f32, expected: f32| (bits - expected).abs() < 0.1;
        assert!(is_near(compute_last_surprisal(false, false, "c d e"), 2.0));
        assert!(is_near(compute_last_surprisal(false, true, "c d e"), 1.0));
        assert!(is_near(compute_last_surprisal(false, true, "c d"), 0.0));
        assert!(is_near(compute_last_surprisal(true, false, "g a"), 1.0));
        assert!(is_near(compute_last_surprisal(true, true, "f g a"), 1.0));
        assert!(compute_last_surprisal(false, false, "g a") > 6.0);
    }

    #[test]
    fn predict_caps_surprisal_of_out_of_range_note() {
        assert_eq!(compute_last_surprisal(false, true, "c CCC"), 24.0);
        assert_eq!(compute_last_surprisal(true, true, "c ccc"), 24.0);
    }
}
