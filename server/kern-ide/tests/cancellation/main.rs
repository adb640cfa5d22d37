//! Whole-document requests and deferred actions stop when they are cancelled.
//!
//! These tests have their own binary because they replace the global allocator.

mod allocations;
mod harness;

use humdrum::{Score, Span};
use kern_analysis::Analysis;
use kern_analysis::models::Models;
use kern_ide::Settings;
use kern_ide::actions::{ActionContext, ActionError, list_actions, resolve_action};
use kern_ide::checks::compute_formatting_edits;
use kern_ide::code_lens::compute_code_lenses;
use kern_ide::diagnostics::{compute_model_diagnostics, compute_syntax_diagnostics, merge_tiers};
use kern_ide::document_symbols::compute_document_symbols;
use kern_ide::folding_ranges::compute_folding_ranges;
use kern_ide::overlay::compute_overlay;
use melody_models::ignore_cancellation;
use test_fixtures::examples::{ASH_GROVE, GREENSLEEVES, ODE_TO_JOY};
use test_fixtures::{
    build_piece, create_rng, extract_selection, generate_long_tune, generate_score,
};

use self::harness::assert_cancellable;

/// One voice with several model windows.
fn build_long_tune() -> String {
    generate_long_tune(&mut create_rng(1))
}

/// Four pieces with three voices each.
fn build_collection() -> String {
    (0..4).map(|seed| generate_score(12, &mut create_rng(seed))).collect()
}

/// [`build_collection`] with repairs to make, and safe fixes to make after them.
fn build_unformatted_collection() -> String {
    build_collection().replace("=3\t=3\t=3\t=3", "=3  =3  =3  =3").replace("\t2cc\n", "\t\t2cc \n")
}

/// Tests the first action whose title starts with `title_prefix`. `§` in `source` marks the selection.
fn assert_action_cancellable(source: &str, title_prefix: &str, max_interval_percent: usize) {
    let ((text, selection), settings) = (extract_selection(source), &Settings::default());
    let analysis = &Analysis::new(Score::parse_text(&text), Models::default());
    let context =
        ActionContext { analysis, settings, selection, check_cancellation: &ignore_cancellation };
    let actions = list_actions(&context).unwrap();
    let action =
        actions.iter().find(|action| action.title.starts_with(title_prefix)).expect(title_prefix);
    assert_cancellable(&text, max_interval_percent, |analysis, check_cancellation| {
        match resolve_action(&ActionContext { analysis, check_cancellation, ..context }, &action.id)
        {
            Ok(edits) if !edits.is_empty() => Ok(edits),
            Err(ActionError::Cancelled(cancelled)) => Err(cancelled),
            result => panic!("{:?} returns {result:?}", action.id),
        }
    });
}

#[test]
fn diagnostics_are_cancellable() {
    let settings = Settings::default();
    for (text, max_interval_percent) in [
        (build_long_tune().replacen("8g\n", "8ggg\n", 3), 30),
        (build_unformatted_collection(), 15),
    ] {
        assert_cancellable(&text, max_interval_percent, |analysis, check| {
            let syntax = compute_syntax_diagnostics(analysis, &settings, 500, check)?;
            let model = compute_model_diagnostics(analysis, &settings, 500, check)?;
            Ok(merge_tiers(&syntax, &model, 500))
        });
    }
}

#[test]
fn document_symbols_are_cancellable() {
    for text in [build_long_tune(), build_collection()] {
        assert_cancellable(&text, 50, |analysis, check| {
            compute_document_symbols(analysis, &Settings::default(), check)
        });
    }
}

#[test]
fn folding_ranges_are_cancellable() {
    for text in [build_long_tune(), build_collection()] {
        assert_cancellable(&text, 60, compute_folding_ranges);
    }
}

#[test]
fn code_lenses_are_cancellable() {
    let settings = Settings::default();
    assert_cancellable(&build_collection(), 25, |analysis, check| {
        compute_code_lenses(analysis, &settings, check)
    });
}

#[test]
fn overlay_is_cancellable() {
    assert_cancellable(&build_collection(), 25, |analysis, check| {
        compute_overlay(analysis, &Settings::default(), 0..usize::MAX, check)
    });
}

#[test]
fn formatting_is_cancellable() {
    assert_cancellable(&build_unformatted_collection(), 55, compute_formatting_edits);
}

#[test]
fn listing_actions_is_cancellable() {
    let (settings, selection) = (&Settings::default(), Span::default());
    assert_cancellable(&build_unformatted_collection(), 40, |analysis, check_cancellation| {
        list_actions(&ActionContext { analysis, settings, selection, check_cancellation })
    });
}

#[test]
fn fix_all_is_cancellable() {
    assert_action_cancellable(&build_unformatted_collection(), "Apply all", 40);
}

#[test]
fn mark_all_is_cancellable() {
    assert_action_cancellable(&build_long_tune(), "Mark all phrases", 50);
    assert_action_cancellable(&build_collection(), "Mark all phrases in every voice", 50);
}

#[test]
fn variant_actions_are_cancellable() {
    let figures = build_piece("*M3/4 4c §4d 4e = 4c 4f 4e = 4c 4g 4e = 4c 4a 4e ==");
    for (source, title_prefix) in [
        (ASH_GROVE.replace("=5\n", "=5\n§"), "Insert a variant of the tune"),
        (figures, "Insert a variant of this figure"),
        (format!("{GREENSLEEVES}!!schema§: $0 $1 $0\n"), "Compose"),
        (GREENSLEEVES.replace("=5\n", "=5\n§") + ODE_TO_JOY, "Insert a variant that borrows"),
    ] {
        assert_action_cancellable(&source, title_prefix, 55);
    }
}
