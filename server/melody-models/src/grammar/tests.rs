use proptest::prelude::*;

use super::*;
use crate::registry::get_bundled_grammar;
use crate::testing::{build_proptest_config, parse_melody};

/// Generates a random walk whose length is in `length_range`.
fn generate_pitches(length_range: std::ops::Range<usize>) -> impl Strategy<Value = Vec<i32>> {
    prop::collection::vec(-5..=5, length_range).prop_map(|steps| {
        let walk = steps.into_iter().scan(0, |pitch, step| {
            *pitch += step;
            Some(*pitch)
        });
        walk.collect()
    })
}

/// Sums the weights of all trees for one span by brute force.
fn enumerate_span_weight(pitches: &[i32], from: usize, to: usize) -> f64 {
    let weights = &get_bundled_grammar().weights;
    let symbol =
        |to: usize| pitches.get(to).map_or(END, |pitch| interval_to_symbol(pitch - pitches[from]));
    let splits = (from + 1..to).map(|split_index| {
        weights[RuleIndex::Split { head: symbol(to), left: symbol(split_index) }]
            * enumerate_span_weight(pitches, from, split_index)
            * enumerate_span_weight(pitches, split_index, to)
    });
    if to == from + 1 { weights[RuleIndex::Terminal(symbol(to))] } else { splits.sum() }
}

fn enumerate_melody_weight(pitches: &[i32]) -> f64 {
    let starts = (1..=pitches.len()).map(|to| {
        let top = pitches.get(to).map_or(END, |pitch| interval_to_symbol(pitch - pitches[0]));
        let suffix_weight =
            if to == pitches.len() { 1.0 } else { enumerate_melody_weight(&pitches[to..]) };
        get_bundled_grammar().weights[RuleIndex::Top(top)]
            * enumerate_span_weight(pitches, 0, to)
            * suffix_weight
    });
    starts.sum()
}

/// Returns the melody's log probability twice: from the inside pass, and by the chain rule over its notes and end.
fn compute_log_probabilities(pitches: &[i32]) -> (f64, f64) {
    let Grammar { weights, left_corners, .. } = get_bundled_grammar();
    let chart = Chart::compute_inside(pitches, weights, MAX_SPAN);
    let symbols = pitches
        .array_windows()
        .map(|&[current, next]| interval_to_symbol(next - current))
        .chain([END]);
    let continuations = left_corners.predict_next_symbols(&chart, weights);
    (
        chart.log_total,
        continuations.iter().zip(symbols).map(|(next, symbol)| next[symbol].ln()).sum(),
    )
}

proptest! {
    #![proptest_config(build_proptest_config(64))]

    #[test]
    fn compute_inside_matches_enumeration(pitches in generate_pitches(1..8)) {
        let expected = enumerate_melody_weight(&pitches).ln();
        prop_assert!((compute_log_probabilities(&pitches).0 - expected).abs() < 1e-9);
    }

    #[test]
    fn prefix_probabilities_multiply_to_inside_probability(pitches in generate_pitches(1..MAX_SPAN + 1)) {
        let (inside, prefixes) = compute_log_probabilities(&pitches);
        prop_assert!((inside - prefixes).abs() < 1e-6, "{inside} and {prefixes}");
    }

    #[test]
    fn expected_counts_match_log_probability_gradient(pitches in generate_pitches(2..20)) {
        let Grammar { productions, weights, .. } = get_bundled_grammar();
        let mut counts = RuleWeights::new();
        let chart = Chart::compute_inside(&pitches, weights, 8);
        chart.add_expected_counts(weights, &mut counts);
        for production in productions.iter().filter(|production| counts[production.rule_index] > 0.01) {
            let mut perturbed = RuleWeights::new();
            productions.iter().for_each(|other| perturbed[other.rule_index] = weights[other.rule_index]);
            perturbed[production.rule_index] *= 1.0 + 1e-6;
            let log_difference = Chart::compute_inside(&pitches, &perturbed, 8).log_total - chart.log_total;
            prop_assert!((log_difference / 1e-6 - counts[production.rule_index]).abs() < 1e-3);
        }
    }
}

#[test]
fn parameterisations_differ_only_in_rule_switches() {
    let [ground, shared] =
        [Parameterisation::GroundHead, Parameterisation::HeadFunctor].map(GroundRules::new);
    assert_eq!(ground.productions.len(), shared.productions.len());
    // Of 42 heads, 1 has 3 rules with `neigh`, 8 have 4, 24 have 3 with `esc` and 9 have 2.
    let shared_outcome_count = (8 - 1) * 4 + (24 - 1) * 3 + (9 - 1) * 2;
    assert_eq!(
        ground.switches.count_outcomes() - shared.switches.count_outcomes(),
        shared_outcome_count
    );
}

#[test]
fn find_best_parse_labels_passing_and_neighbour_notes() {
    let parse_middle_note = |pitches| {
        get_bundled_grammar().find_best_parse(&parse_melody(pitches))[2]
            .map(|node| node.elaboration)
    };
    assert_eq!(parse_middle_note("G e d c g"), Some(Elaboration::Passing));
    assert_eq!(parse_middle_note("G c B c g"), Some(Elaboration::Neighbour));
}

#[test]
fn predict_caps_surprisal_of_out_of_range_interval() {
    let predictions =
        crate::prediction::predict_voice(get_bundled_grammar(), &parse_melody("C D ccc ddd"));
    assert_eq!(predictions[2].surprisal.0, 24.0);
    assert!(predictions[3].surprisal.0 < 6.0);
    assert_eq!(get_bundled_grammar().find_best_parse(&parse_melody("C ccc")), [None, None]);
}
