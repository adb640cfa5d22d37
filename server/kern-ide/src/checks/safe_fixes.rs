//! Collects the safe fixes of a whole file, for "fix all" and for formatting.

use humdrum::Score;
use kern_analysis::Analysis;
use kern_edit::{TextEdit, apply_edits};
use melody_models::{CancellationCheck, Cancelled};

use super::check::Safety;
use super::rules::FORMATTING_CHECKS;
use super::runner::{CheckViolation, find_syntax_violations, run_syntax_checks};
use super::selection::CheckSelection;
use super::verification;
use crate::diagnostic::Severity;

/// The edits that repair a file's separators, whichever checks are enabled. They preserve its music.
pub fn compute_formatting_edits(
    analysis: &Analysis,
    check_cancellation: CancellationCheck,
) -> Result<Vec<TextEdit>, Cancelled> {
    let checks = CheckSelection::from_fn(|check| {
        FORMATTING_CHECKS.contains(&check.name).then_some(Severity::Hint)
    });
    compute_fix_all_edits(analysis, checks, check_cancellation)
}

/// The edits of the safe fixes of `checks`.
///
/// Collects the repairs first and then reparses, since a repair changes how the following lines parse.
pub fn compute_fix_all_edits(
    analysis: &Analysis,
    checks: CheckSelection,
    check_cancellation: CancellationCheck,
) -> Result<Vec<TextEdit>, Cancelled> {
    let violations = &find_syntax_violations(analysis, checks, check_cancellation)?;
    let collect_edits = |score: &Score, violations: &[CheckViolation], safety: Safety| {
        let fixable = violations
            .iter()
            .map(|entry| &entry.violation)
            .filter(|violation| violation.has_safe_fix());
        let fixes = fixable
            .filter_map(|violation| violation.iter_fixes().next())
            .filter(|fix| fix.safety == safety);
        verification::collect_verified_edits(score, fixes.collect(), safety, check_cancellation)
    };
    let mut repairs = collect_edits(analysis.get_score(), violations, Safety::Repair)?;
    if repairs.is_empty() {
        return collect_edits(analysis.get_score(), violations, Safety::Safe);
    }
    let repaired = analysis.get_score().reparse_text(&apply_edits(analysis.get_score(), &repairs));
    let violations =
        run_syntax_checks(&repaired, analysis.get_cache(), checks, check_cancellation)?;
    let safe_edits = collect_edits(&repaired, &violations, Safety::Safe)?;
    let mut edits = Vec::new();
    // A repair replaces one whole line, so later edits keep their coordinates or go into its text.
    for edit in safe_edits.into_iter().rev() {
        match repairs.binary_search_by_key(&edit.span.start.line, |repair| repair.span.start.line) {
            Ok(index) => {
                let offset = repairs[index].span.start.column;
                let byte_range = edit.span.start.column - offset..edit.span.end.column - offset;
                repairs[index].text.replace_range(byte_range, &edit.text);
            }
            Err(_) => edits.push(edit),
        }
    }
    edits.extend(repairs);
    edits.sort_by_key(|edit| edit.span);
    Ok(edits)
}
