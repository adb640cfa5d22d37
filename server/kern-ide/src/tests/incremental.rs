//! Requests on a text that was edited, and on invalid text.

use melody_models::ignore_cancellation;
use rand::prelude::*;
use test_fixtures::{create_rng, generate_long_tune, generate_selection, iter_scores, mutate_text};

use crate::actions::ActionId;
use crate::completion::compute_completions;
use crate::document_highlight::compute_highlights;
use crate::fixture::Fixture;
use crate::folding_ranges::compute_folding_ranges;
use crate::hover::compute_hover;
use crate::navigation::find_bar;
use crate::references::find_references;
use crate::selection_ranges::compute_selection_ranges;
use crate::semantic_tokens::collect_semantic_tokens;

#[test]
fn incremental_diagnostics_of_long_voice_match_full_analysis() {
    let text = generate_long_tune(&mut create_rng(1));
    let before = Fixture::new(&text);
    let old_diagnostics = before.compute_diagnostics(500);
    let edited = text.replacen("8g\n", "8ggg\n4d\n", 3);
    let new_diagnostics = before.reparse_text(&edited).compute_diagnostics(500);
    assert_ne!(new_diagnostics, old_diagnostics);
    assert_eq!(new_diagnostics, Fixture::new(&edited).compute_diagnostics(500));
}

#[test]
fn requests_accept_mutated_text_and_diagnostics_match_full_analysis() {
    let (mut invalid_text_count, mut quick_fix_count, mut other_action_count) = (0, 0, 0);
    for (mut text, mut rng) in iter_scores(96) {
        let mut fixture = Fixture::new(&text);
        for _ in 0..6 {
            mutate_text(&mut text, &mut rng);
            fixture = fixture.reparse_text(&text);
            let diagnostics = fixture.run_syntax_checks();
            assert_eq!(diagnostics, Fixture::new(&text).run_syntax_checks(), "{text}");
            invalid_text_count += usize::from(!diagnostics.is_empty());

            let diagnostic_span = diagnostics.choose(&mut rng).map(|diagnostic| diagnostic.span);
            let selection = diagnostic_span
                .filter(|_| rng.random())
                .unwrap_or_else(|| generate_selection(fixture.get_score(), &mut rng));
            fixture.select_span(selection);
            for action in fixture.list_syntax_actions() {
                let Ok(edits) = fixture.resolve_action(&action) else { continue };
                // Panics if the edits overlap or split a character.
                fixture.apply_edits(&edits);
                match action.id {
                    ActionId::QuickFix { .. } => quick_fix_count += 1,
                    _ => other_action_count += 1,
                }
            }
            run_read_only_requests(&fixture);
        }
    }
    assert!(
        invalid_text_count >= 450 && quick_fix_count >= 350 && other_action_count >= 1800,
        "{invalid_text_count} invalid texts, {quick_fix_count} quick fixes, {other_action_count} other actions"
    );
}

/// Asserts that no request panics, and that semantic tokens and folding ranges are well-formed.
fn run_read_only_requests(fixture: &Fixture) {
    let Fixture { analysis, settings, selection, .. } = fixture;
    let score = analysis.get_score();
    compute_hover(analysis, settings, selection.start);
    compute_highlights(analysis, settings, selection.start);
    compute_completions(analysis, selection.end, true);
    _ = find_bar(score, selection.start, "2");
    fixture.compute_hints(0..usize::MAX);
    compute_selection_ranges(analysis, settings, selection.start);
    find_references(analysis, settings, selection.start);
    let semantic_tokens = collect_semantic_tokens(score, 0..usize::MAX);
    assert!(
        semantic_tokens.array_windows().all(|[current, next]| current.0.end <= next.0.start),
        "{}",
        score.to_text()
    );
    let folding_ranges = compute_folding_ranges(analysis, &ignore_cancellation).unwrap();
    assert!(folding_ranges.iter().all(|range| range.start < range.end), "{}", score.to_text());
}
