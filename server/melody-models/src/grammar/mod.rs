//! Gilbert and Conklin's grammar of melodic elaboration, as Abdallah and Gold fit it.

mod accent;
mod chart;
mod parse;
mod prefix;
mod rules;
#[cfg(test)]
mod tests;
mod variational;

use humdrum::MelodyNote;
use rand::RngExt;
use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};

pub use self::accent::find_metric_pulse;
use self::chart::{
    Chart, END, RuleIndex, RuleWeights, SYMBOL_COUNT, interval_to_symbol, symbol_to_interval,
};
pub use self::parse::ParseNode;
use self::prefix::LeftCorners;
pub use self::rules::{Elaboration, Parameterisation};
use self::rules::{GroundRules, Production};
use crate::model_file::Parameters;
use crate::pitch_range::{self, INTERVALS};
use crate::prediction::{Distribution, PitchModel};
use crate::window::WindowConfig;

/// The maximum number of intervals in one elaboration. It makes parsing linear in the note count.
pub const MAX_SPAN: usize = 64;

/// A fitted grammar, with each switch at its posterior mean.
pub struct Grammar {
    productions: Vec<Production>,
    weights: RuleWeights,
    left_corners: LeftCorners,
}

/// The serialised form of a fitted grammar.
#[derive(Serialize, Deserialize)]
pub(crate) struct Posterior {
    parameterisation: Parameterisation,
    dirichlet: Vec<f64>,
}

impl Grammar {
    pub(crate) fn new(posterior: &Posterior) -> Grammar {
        let GroundRules { switches, productions } = GroundRules::new(posterior.parameterisation);
        let weights = RuleWeights::from_productions(
            &productions,
            &switches.compute_means(&posterior.dirichlet),
        );
        Grammar { productions, left_corners: LeftCorners::new(&weights), weights }
    }

    /// Returns the probability that `interval`, in semitones, is elaborated by any rule.
    pub fn get_elaboration_probability(&self, interval: i32) -> f64 {
        let is_in_range = INTERVALS.contains(&interval);
        if is_in_range {
            1.0 - self.weights[RuleIndex::Terminal(interval_to_symbol(interval))]
        } else {
            0.0
        }
    }

    /// Samples a note to insert into `interval`, as an offset in semitones from the interval's first note.
    /// Only offsets that satisfy `is_allowed` are sampled.
    pub fn sample_elaboration(
        &self,
        interval: i32,
        is_allowed: impl Fn(i32) -> bool,
        rng: &mut impl RngExt,
    ) -> Option<i32> {
        let head = interval_to_symbol(interval);
        let lefts: Vec<_> =
            (0..SYMBOL_COUNT).filter(|&left| is_allowed(symbol_to_interval(left))).collect();
        let left =
            lefts.choose_weighted(rng, |&left| self.weights[RuleIndex::Split { head, left }]);
        left.ok().map(|&left| symbol_to_interval(left))
    }

    /// Returns the label of the first production with `rule_index`, so a unison neighbour is labelled as a repeat.
    fn find_label(&self, rule_index: RuleIndex) -> Option<Elaboration> {
        self.productions.iter().find(|production| production.rule_index == rule_index)?.label
    }
}

impl PitchModel for Grammar {
    fn get_window_config(&self) -> WindowConfig {
        WindowConfig { context_before: 2 * MAX_SPAN, context_after: 0, stride: 2 * MAX_SPAN }
    }

    fn visit_distributions(
        &self,
        notes: &[MelodyNote],
        start_index: usize,
        visit: &mut dyn FnMut(usize, &Distribution),
    ) {
        if start_index == 0 && !notes.is_empty() {
            visit(0, &pitch_range::build_first_note_distribution());
        }
        let pitches = pitch_range::to_midi_pitches(notes);
        // The parse restarts after each out-of-range interval.
        let continuations = pitch_range::split_at_wide_intervals(&pitches).flat_map(|run| {
            let chart = Chart::compute_inside(run, &self.weights, MAX_SPAN);
            self.left_corners.predict_next_symbols(&chart, &self.weights)
        });
        for (index, probabilities) in
            (1..pitches.len()).zip(continuations).filter(|&(index, _)| index >= start_index)
        {
            let lowest_pitch = pitches[index - 1] + INTERVALS.start();
            visit(
                index,
                &pitch_range::build_distribution(lowest_pitch, probabilities.into_iter().take(END)),
            );
        }
    }
}

impl Parameters for Posterior {
    fn is_valid(&self) -> bool {
        GroundRules::new(self.parameterisation).switches.are_valid_parameters(&self.dirichlet)
    }
}
