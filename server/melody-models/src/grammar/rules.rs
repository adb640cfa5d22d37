//! The grammar of Abdallah and Gold's figure 2, as data, and its two parameterisations.

use std::fmt;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::chart::{END, RuleIndex, interval_to_symbol};
use crate::dirichlet::{DirichletSwitches, SwitchKind};
use crate::pitch_range::INTERVALS;

/// The kind of note that a rule inserts between two others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Elaboration {
    Repeated,
    Neighbour,
    Passing,
    Escape,
}

/// Which non-terminals share a distribution over their rules (the paper's section 3).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Parameterisation {
    /// No sharing: `gilbert2`.
    GroundHead,
    /// Non-terminals with the same applicable rules share one: `gilbert3`.
    HeadFunctor,
}

/// A rule `i(P) => i(P1), i(P - P1)`. Besides these, every `i(P)` can be the terminal `P`.
struct Rule {
    label: Elaboration,
    /// The values that `P1` can take, given `P` (`None` for `end`). Empty where the guard fails.
    first_intervals: fn(Option<i32>) -> Vec<i32>,
    /// The kind of the switch that selects `P1`.
    switch_kind: SwitchKind,
}

const RULES: [Rule; 4] = [
    Rule {
        label: Elaboration::Repeated,
        first_intervals: |_| vec![0],
        switch_kind: SwitchKind::Label,
    },
    Rule {
        label: Elaboration::Neighbour,
        first_intervals: |head| if head == Some(0) { (-4..=4).collect() } else { vec![] },
        switch_kind: SwitchKind::Leap,
    },
    Rule {
        label: Elaboration::Passing,
        first_intervals: |head| match head {
            Some(up @ 2..=5) => (1..up).collect(),
            Some(down @ -5..=-2) => (down + 1..0).collect(),
            _ => vec![],
        },
        switch_kind: SwitchKind::Passing,
    },
    Rule {
        label: Elaboration::Escape,
        first_intervals: |head| match head {
            Some(1..=16) => (-4..0).collect(),
            Some(-16..=-1) => (1..=4).collect(),
            _ => vec![],
        },
        switch_kind: SwitchKind::Label,
    },
];

/// The ground instances of the rules: each variable is bound to a value.
pub(super) struct GroundRules {
    pub switches: DirichletSwitches,
    pub productions: Vec<Production>,
}

pub(super) struct Production {
    pub rule_index: RuleIndex,
    /// For a split, the rule that it comes from.
    pub label: Option<Elaboration>,
    /// The outcomes whose probabilities multiply to give this production's.
    pub outcomes: Vec<usize>,
}

impl GroundRules {
    pub fn new(parameterisation: Parameterisation) -> GroundRules {
        let mut rules =
            GroundRules { switches: DirichletSwitches::default(), productions: Vec::new() };
        rules.add_start_rules();
        let mut label_switches = FxHashMap::default();
        for head in INTERVALS.map(Some).chain([None]) {
            let applicable: Vec<&Rule> =
                RULES.iter().filter(|rule| !(rule.first_intervals)(head).is_empty()).collect();
            let labels: Vec<_> = applicable.iter().map(|rule| rule.label).collect();
            let unshared_head = (parameterisation == Parameterisation::GroundHead).then_some(head);
            let terminal_outcome =
                *label_switches.entry((labels, unshared_head)).or_insert_with(|| {
                    rules.switches.add_switch(SwitchKind::Label, 1 + applicable.len())
                });
            rules.add_production(
                RuleIndex::Terminal(head.map_or(END, interval_to_symbol)),
                None,
                vec![terminal_outcome],
            );
            for (label_outcome, rule) in (terminal_outcome + 1..).zip(applicable) {
                rules.add_splits(head, rule, label_outcome);
            }
        }
        rules
    }

    /// `s => i(end)` and `s => P~leap, i(P), s`.
    fn add_start_rules(&mut self) {
        let end_outcome = self.switches.add_switch(SwitchKind::Label, 2);
        let continue_outcome = end_outcome + 1;
        self.add_production(RuleIndex::Top(END), None, vec![end_outcome]);
        let first_leap_outcome = self.switches.add_switch(SwitchKind::Leap, INTERVALS.count());
        for (leap, interval) in (first_leap_outcome..).zip(INTERVALS) {
            self.add_production(
                RuleIndex::Top(interval_to_symbol(interval)),
                None,
                vec![continue_outcome, leap],
            );
        }
    }

    fn add_splits(&mut self, head: Option<i32>, rule: &Rule, label_outcome: usize) {
        let first_intervals = (rule.first_intervals)(head);
        let first_outcome = self.switches.add_switch(rule.switch_kind, first_intervals.len());
        for (outcome, first_interval) in (first_outcome..).zip(first_intervals) {
            let rule_index = RuleIndex::Split {
                head: head.map_or(END, interval_to_symbol),
                left: interval_to_symbol(first_interval),
            };
            self.add_production(rule_index, Some(rule.label), vec![label_outcome, outcome]);
        }
    }

    fn add_production(
        &mut self,
        rule_index: RuleIndex,
        label: Option<Elaboration>,
        outcomes: Vec<usize>,
    ) {
        self.productions.push(Production { rule_index, label, outcomes });
    }
}

impl Production {
    pub fn compute_weight(&self, outcome_weights: &[f64]) -> f64 {
        self.outcomes.iter().map(|&outcome| outcome_weights[outcome]).product()
    }
}

impl fmt::Display for Elaboration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}
