//! One tab or space of a real score is deleted, doubled or replaced, and then repaired.

use std::collections::BTreeMap;
use std::path::Path;

use humdrum::{Position, Score, Span, SpineType};
use kern_analysis::Analysis;
use kern_edit::{TextEdit, apply_edits};
use kern_ide::Diagnostic;
use kern_ide::actions::ActionKind;
use rand::prelude::*;
use rand::rngs::ChaCha8Rng;
use rayon::prelude::*;

use crate::support::{
    analyze_file, compute_fix_all_edits, compute_formatting_edits, list_archived_scores,
    list_enabled_actions, resolve_action, run_syntax_checks,
};

const TRIALS_PER_SCORE: usize = 10;

/// Every token with its spine and time. It shares no code with the verification under test.
fn list_music(score: &Score) -> impl Iterator<Item = impl PartialEq> {
    score.iter_records().flat_map(|record| record.iter_tokens()).map(|token| {
        let notes = Vec::from_iter(token.iter_notes().map(|note| (note.pitch, note.duration)));
        // A safe fix may reorder the signifiers of these tokens.
        let is_reordered = token.is_event() || token.parse_barline().is_some();
        let signifiers = token
            .get_text()
            .bytes()
            .filter(u8::is_ascii_graphic)
            .fold(0u128, |set, byte| set | 1 << byte);
        let text = if is_reordered { String::new() } else { token.get_text().to_owned() };
        (token.get_track(), token.get_onset(), notes, signifiers, text)
    })
}

/// Returns the kind of mutation, and whether the first quick fix restored the line.
fn run_trial(original: &Analysis, position: Position, rng: &mut ChaCha8Rng) -> (String, bool) {
    let baseline_diagnostics = Vec::from_iter(
        run_syntax_checks(original)
            .iter()
            .map(|diagnostic| (diagnostic.code, diagnostic.span.start.line)),
    );
    let line = original.get_score().get_record(position.line).unwrap().get_text();
    let (name, separator, replacement) = match line.as_bytes()[position.column] {
        b'\t' => ("tab", "\t", " "),
        _ => ("space", " ", "\t"),
    };
    let mutations = [
        ("deleted", String::new()),
        ("doubled", separator.repeat(2)),
        ("replaced", replacement.into()),
    ];
    let (mutation, text) = mutations.choose(rng).unwrap();
    let span = Span::from_columns(position.line, position.column..position.column + 1);
    let mutated = original
        .reparse_text(&apply_edits(original.get_score(), &[TextEdit::replace_span(span, text)]));
    let score = mutated.get_score();

    for edits in [compute_formatting_edits(&mutated), compute_fix_all_edits(&mutated)] {
        let edited = score.reparse_text(&apply_edits(score, &edits));
        let is_preserved = [score, original.get_score()]
            .iter()
            .any(|reference| list_music(reference).eq(list_music(&edited)));
        assert!(is_preserved, "{name} {mutation} at {position:?} in {line:?}");
    }
    let record = score.get_record(position.line).unwrap();
    let first_fix = list_enabled_actions(&mutated, record.get_span()).into_iter().find(|action| {
        let is_new = |diagnostic: &Diagnostic| {
            !baseline_diagnostics.contains(&(diagnostic.code, position.line))
        };
        action.id.get_kind() == ActionKind::QuickFix
            && action.diagnostic.as_ref().is_some_and(is_new)
    });
    let fixed = first_fix.map(|action| {
        score.reparse_text(&apply_edits(
            score,
            &resolve_action(&mutated, record.get_span(), &action).unwrap(),
        ))
    });
    let is_restored = fixed.as_ref().is_some_and(|fixed_score| {
        fixed_score.get_record(position.line).unwrap().get_text() == line
    });
    (format!("{name} {mutation}"), is_restored)
}

fn run_trials(seed: usize, path: &Path) -> Vec<(String, bool)> {
    let original = analyze_file(path);
    let score = original.get_score();
    let iter_tokens = || score.iter_records().flat_map(|record| record.iter_tokens());
    let is_eligible = !score.collect_errors().iter().any(|error| error.kind.is_error())
        && iter_tokens().any(|token| token.get_spine_type() == SpineType::Lyrics)
        && iter_tokens().any(|token| token.iter_notes().nth(1).is_some());
    if !is_eligible {
        return Vec::new();
    }
    let separators =
        score.iter_records().filter(|record| record.iter_tokens().len() > 0).flat_map(|record| {
            let columns = record.get_text().match_indices(['\t', ' ']).map(|(column, _)| column);
            columns.map(move |column| Position { line: record.get_line(), column })
        });
    let mut rng = ChaCha8Rng::seed_from_u64(seed as u64);
    let positions = separators.sample(&mut rng, TRIALS_PER_SCORE);
    positions.into_iter().map(|position| run_trial(&original, position, &mut rng)).collect()
}

#[test]
fn quick_fix_restores_mutated_separator_and_safe_fixes_preserve_music() {
    let paths = Vec::from_iter(list_archived_scores().iter().skip(5).step_by(12));
    let trials = paths.par_iter().enumerate().flat_map(|(seed, path)| run_trials(seed, path));
    let mut counts: BTreeMap<String, (usize, usize)> = BTreeMap::new();
    for (mutation, is_restored) in trials.collect::<Vec<_>>() {
        for key in [mutation, "all".to_owned()] {
            let (restored_count, trial_count) = counts.entry(key).or_default();
            (*restored_count, *trial_count) =
                (*restored_count + usize::from(is_restored), *trial_count + 1);
        }
    }
    for (mutation, (restored_count, trial_count)) in &counts {
        println!(
            "{mutation}: the first quick fix restores {restored_count} of {trial_count} lines"
        );
    }
    let (restored_count, trial_count) = counts["all"];
    assert!(trial_count >= 2000 && restored_count * 100 >= trial_count * 95);
}
