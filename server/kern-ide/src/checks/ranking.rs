//! Lists the most suspicious notes of a document, including those below the threshold of a finding.

use kern_analysis::Analysis;
use melody_models::{CancellationCheck, Cancelled};

use super::runner::run_pitch_checks;
use super::selection::{CheckLevels, CheckSelection};
use crate::diagnostic::{Diagnostic, Severity};
use crate::navigation::{MusicalPosition, get_musical_position};

pub const DEFAULT_RANK_COUNT: usize = 20;

pub struct RankedNote {
    /// Its severity is `Hint` unless `is_finding`.
    pub diagnostic: Diagnostic,
    pub is_finding: bool,
    pub log_odds: f32,
    pub position: MusicalPosition,
}

/// At most `count` notes, most suspicious first. Omits suppressed notes, and checks that are off in `levels`.
pub fn rank_suspect_notes(
    analysis: &Analysis,
    levels: &CheckLevels,
    count: usize,
    check_cancellation: CancellationCheck,
) -> Result<Vec<RankedNote>, Cancelled> {
    let checks = CheckSelection::from_fn(|check| levels.get_level(check).to_severity());
    let mut suspects = analysis.find_suspect_notes(|_| true, check_cancellation)?;
    suspects.sort_by(|a, b| b.error.log_odds.total_cmp(&a.error.log_odds));
    let notes = suspects.iter().filter_map(|suspect| {
        let mut diagnostic = run_pitch_checks(analysis, checks, suspect)?.to_diagnostic();
        let is_finding = suspect.error.is_finding();
        if !is_finding {
            diagnostic.severity = Severity::Hint;
        }
        let position = get_musical_position(analysis.get_score(), diagnostic.span.start);
        Some(RankedNote { diagnostic, is_finding, log_odds: suspect.error.log_odds, position })
    });
    notes.take(count).map(|note| check_cancellation().map(|()| note)).collect()
}
