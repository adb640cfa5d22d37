//! The diagnostics that an editor shows, in two tiers: the syntax checks, and the pitch checks and surprisal.

use std::sync::atomic::{AtomicBool, Ordering};

use humdrum::Span;
use kern_analysis::surprisal::{NoteId, SurprisalFilter};
use kern_analysis::{Analysis, VoiceResult};
use melody_models::{Bits, CancellationCheck, Cancelled, Prediction};
use rustc_hash::FxHashSet;

use crate::checks::{self, CheckViolation};
use crate::descriptions::surprisal::format_summary;
use crate::diagnostic::{Diagnostic, Severity};
use crate::settings::{DiagnosticMode, Settings};

/// Limits the outlier diagnostics in a long score, where more would be noise.
const MAX_OUTLIERS: usize = 100;

/// The first tier: the `limit` most severe diagnostics of the checks that need no model.
pub fn compute_syntax_diagnostics(
    analysis: &Analysis,
    settings: &Settings,
    limit: usize,
    check_cancellation: CancellationCheck,
) -> Result<Vec<Diagnostic>, Cancelled> {
    let violations =
        checks::find_syntax_violations(analysis, settings.select_checks(), check_cancellation)?;
    Ok(convert_most_severe(&violations, limit))
}

/// The second tier: up to `limit` diagnostics of the pitch checks and then of surprisal, most important first.
pub fn compute_model_diagnostics(
    analysis: &Analysis,
    settings: &Settings,
    limit: usize,
    check_cancellation: CancellationCheck,
) -> Result<Vec<Diagnostic>, Cancelled> {
    // Each model has a sequential phase, which the other can overlap.
    let is_cancelled = AtomicBool::new(false);
    let (pitch_violations, surprising_notes) = rayon::join(
        || {
            checks::find_pitch_violations(analysis, settings.select_checks(), check_cancellation)
                .inspect_err(|_| is_cancelled.store(true, Ordering::Relaxed))
        },
        || match is_cancelled.load(Ordering::Relaxed) {
            true => Err(Cancelled),
            false => find_surprising_notes(analysis, settings, limit, check_cancellation),
        },
    );
    let (pitch_violations, (surprising_notes, max_count)) = (pitch_violations?, surprising_notes?);
    let mut diagnostics = convert_most_severe(&pitch_violations, limit);
    let pitch_error_spans = pitch_violations.iter().map(|entry| entry.violation.span).collect();
    let remaining_count = max_count.min(limit - diagnostics.len());
    diagnostics.extend(
        convert_surprising_notes(analysis, surprising_notes, &pitch_error_spans)
            .take(remaining_count),
    );
    Ok(diagnostics)
}

/// The `limit` most severe diagnostics of both tiers, in file order. At equal severity, `syntax` has priority.
pub fn merge_tiers(syntax: &[Diagnostic], model: &[Diagnostic], limit: usize) -> Vec<Diagnostic> {
    let mut diagnostics: Vec<_> = syntax.iter().chain(model).collect();
    diagnostics.sort_by_key(|diagnostic| diagnostic.severity);
    diagnostics.truncate(limit);
    diagnostics.sort_by_key(|diagnostic| diagnostic.span.start);
    diagnostics.into_iter().cloned().collect()
}

fn convert_most_severe(violations: &[CheckViolation], limit: usize) -> Vec<Diagnostic> {
    let mut violations: Vec<_> = violations.iter().collect();
    violations.sort_by_key(|entry| entry.severity);
    violations.into_iter().take(limit).map(CheckViolation::to_diagnostic).collect()
}

/// The notes that `settings` select, by descending surprisal, and how many of them may be shown.
fn find_surprising_notes<'a>(
    analysis: &'a Analysis,
    settings: &Settings,
    limit: usize,
    check_cancellation: CancellationCheck,
) -> Result<(Vec<VoiceResult<'a, Prediction>>, usize), Cancelled> {
    let (filter, limit) = match settings.surprisal.diagnostics {
        DiagnosticMode::Outstanding if limit > 0 => {
            (SurprisalFilter::Outliers, limit.min(MAX_OUTLIERS))
        }
        DiagnosticMode::Threshold if limit > 0 => {
            (SurprisalFilter::AtLeast(Bits(settings.surprisal.threshold)), limit)
        }
        _ => return Ok((Vec::new(), 0)),
    };
    Ok((analysis.find_high_surprisal_notes(filter, check_cancellation)?, limit))
}

/// Omits the notes at `excluded_spans`.
fn convert_surprising_notes(
    analysis: &Analysis,
    notes: Vec<VoiceResult<Prediction>>,
    excluded_spans: &FxHashSet<Span>,
) -> impl Iterator<Item = Diagnostic> {
    notes.into_iter().filter_map(|VoiceResult { voice, note_index, value: prediction }| {
        let span =
            Some(voice.get_span(note_index)).filter(|span| !excluded_spans.contains(span))?;
        let message = format_summary(analysis, NoteId::Melody(voice, note_index), &prediction);
        Some(Diagnostic {
            span,
            severity: Severity::Hint,
            code: "surprisal",
            message,
            related: Vec::new(),
        })
    })
}
