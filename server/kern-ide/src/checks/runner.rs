//! Runs the checks. Syntax checks read only the text; pitch checks also need a model.

use std::sync::Arc;

use humdrum::{Chunk, Score, Span};
use kern_analysis::Analysis;
use kern_analysis::cache::{Query, QueryCache};
use kern_analysis::pitch_errors::SuspectNote;
use melody_models::pitch_error::PitchError;
use melody_models::{CancellationCheck, Cancelled};

use super::check::{CheckScope, Violation};
use super::context::CheckContext;
use super::rules::{CHECKS, SUPPRESSING_CHECK};
use super::selection::CheckSelection;
use crate::diagnostic::{Diagnostic, Severity};

/// [`find_pitch_violations_at`] searches at most this many lines from the start of its span.
const MAX_SEARCHED_LINES: usize = 8;

/// A violation of a selected check, with the check's name and severity.
pub(crate) struct CheckViolation {
    pub name: &'static str,
    pub severity: Severity,
    pub violation: Violation,
}

enum SyntaxViolationsQuery {}

impl Query for SyntaxViolationsQuery {
    /// The id of each chunk, and the checks.
    type Key<'a> = (Vec<u64>, CheckSelection);
    type Output = Vec<CheckViolation>;
}

/// The diagnostics of all `checks`, in file order.
pub fn compute_diagnostics(
    analysis: &Analysis,
    checks: CheckSelection,
    check_cancellation: CancellationCheck,
) -> Result<Vec<Diagnostic>, Cancelled> {
    let syntax_violations = find_syntax_violations(analysis, checks, check_cancellation)?;
    let pitch_violations = find_pitch_violations(analysis, checks, check_cancellation)?;
    let violations = syntax_violations.iter().chain(&pitch_violations);
    let mut diagnostics: Vec<_> = violations.map(CheckViolation::to_diagnostic).collect();
    diagnostics.sort_by_key(|diagnostic| diagnostic.span.start);
    Ok(diagnostics)
}

/// In file order.
pub(crate) fn find_syntax_violations(
    analysis: &Analysis,
    checks: CheckSelection,
    check_cancellation: CancellationCheck,
) -> Result<Arc<Vec<CheckViolation>>, Cancelled> {
    let (score, cache) = (analysis.get_score(), analysis.get_cache());
    let compute = |cache: &QueryCache| run_syntax_checks(score, cache, checks, check_cancellation);
    let chunk_ids: Vec<u64> = score.get_chunks().iter().map(Chunk::get_id).collect();
    if chunk_ids.is_empty() {
        // Not cached: an empty file and one that is too large to parse would have the same key.
        return compute(cache).map(Arc::new);
    }
    cache.get_or_try_compute::<SyntaxViolationsQuery, _>((chunk_ids, checks), compute)
}

/// In score order.
pub(crate) fn find_pitch_violations(
    analysis: &Analysis,
    checks: CheckSelection,
    check_cancellation: CancellationCheck,
) -> Result<Vec<CheckViolation>, Cancelled> {
    if !has_pitch_checks(checks) {
        return Ok(Vec::new());
    }
    let suspects = analysis.find_suspect_notes(PitchError::is_finding, check_cancellation)?;
    Ok(suspects.iter().filter_map(|suspect| run_pitch_checks(analysis, checks, suspect)).collect())
}

/// Like [`find_pitch_violations`], for only the notes that touch `span`.
pub(crate) fn find_pitch_violations_at(
    analysis: &Analysis,
    checks: CheckSelection,
    span: Span,
    check_cancellation: CancellationCheck,
) -> Result<Vec<CheckViolation>, Cancelled> {
    if !has_pitch_checks(checks) {
        return Ok(Vec::new());
    }
    let lines =
        span.start.line..span.get_line_range().end.min(span.start.line + MAX_SEARCHED_LINES);
    let Some(piece) = analysis.get_score().find_piece_at(lines.start) else {
        return Ok(Vec::new());
    };
    let suspects = analysis.find_suspect_notes_in(piece, lines, check_cancellation)?;
    Ok((suspects.iter().filter(|suspect| suspect.error.is_finding()))
        .filter_map(|suspect| run_pitch_checks(analysis, checks, suspect))
        .filter(|entry| entry.violation.span.touches_span(span))
        .collect())
}

pub(super) fn run_syntax_checks(
    score: &Score,
    cache: &QueryCache,
    checks: CheckSelection,
    check_cancellation: CancellationCheck,
) -> Result<Vec<CheckViolation>, Cancelled> {
    let errors = score.collect_errors();
    let contexts: Vec<CheckContext> = score
        .iter_pieces()
        .map(|piece| CheckContext::new(score, piece, &errors, cache, CHECKS.len()))
        .collect();
    let (mut violations, mut reports_suppressing_check) = (Vec::new(), true);
    for (index, (check, severity)) in checks.iter_checks().enumerate() {
        check_cancellation()?;
        let severity = match severity {
            Some(severity) => severity,
            None if check.name == SUPPRESSING_CHECK => {
                reports_suppressing_check = false;
                Severity::Hint
            }
            None => continue,
        };
        let to_rule_violation =
            |violation| CheckViolation { name: check.name, severity, violation };
        match check.scope {
            CheckScope::ParseError(check_error) => {
                violations.extend(
                    errors
                        .iter()
                        .filter_map(|error| check_error(score, error))
                        .map(to_rule_violation),
                );
            }
            CheckScope::Chunk(check_chunk) => {
                let chunks = contexts.iter().flat_map(CheckContext::iter_chunks);
                let chunk_violations = chunks.flat_map(|(chunk, chunk_cache)| {
                    chunk_cache.iter_violations(index, chunk, check_chunk)
                });
                violations.extend(chunk_violations.map(to_rule_violation));
            }
            CheckScope::Piece(check_piece) => {
                violations.extend(contexts.iter().flat_map(check_piece).map(to_rule_violation));
            }
            CheckScope::PitchError(_) => {}
        }
    }
    violations.sort_by_key(|entry| entry.violation.span.start);
    remove_cascading_violations(score, &mut violations);
    violations.retain(|entry| reports_suppressing_check || entry.name != SUPPRESSING_CHECK);
    Ok(violations)
}

fn has_pitch_checks(checks: CheckSelection) -> bool {
    checks.iter_checks().any(|(check, severity)| severity.is_some() && check.is_pitch_check())
}

pub(super) fn run_pitch_checks(
    analysis: &Analysis,
    checks: CheckSelection,
    suspect: &SuspectNote,
) -> Option<CheckViolation> {
    checks.iter_checks().find_map(|(check, severity)| {
        let CheckScope::PitchError(check_note) = check.scope else { return None };
        Some(CheckViolation {
            name: check.name,
            severity: severity?,
            violation: check_note(analysis, suspect)?,
        })
    })
}

/// Where a violation causes the following lines to be misparsed, removes the violations in their tokens.
fn remove_cascading_violations(score: &Score, violations: &mut Vec<CheckViolation>) {
    let mut suppressed_lines = 0..0;
    violations.retain(|CheckViolation { violation, .. }| {
        let line = violation.span.start.line;
        if suppressed_lines.contains(&line) {
            return score.get_record(line).is_some_and(|record| record.iter_tokens().len() == 0);
        }
        suppressed_lines = line..line + violation.suppressed_line_count;
        true
    });
}

impl CheckViolation {
    pub fn to_diagnostic(&self) -> Diagnostic {
        let (span, message) = (self.violation.span, self.violation.message.to_string());
        let related = self.violation.related.clone();
        Diagnostic { span, severity: self.severity, code: self.name, message, related }
    }
}
