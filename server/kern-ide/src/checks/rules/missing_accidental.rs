use kern_analysis::Analysis;
use kern_analysis::pitch_errors::SuspectNote;

use super::pitch_errors::{PitchChange, create_violation};
use crate::checks::check::{Check, CheckScope, Level, Violation};

pub const CHECK: Check = Check {
    name: "missing-accidental",
    level: Level::Information,
    explanation: "\
        The [proofreader](proofreading.md) finds the note far more likely with a sharp \
        or a flat. In kern every note carries its own accidental, whatever the key signature says. \
        The comment `!intended` above the note silences it.",
    example: Some("**kern\n*M4/4\n*k[f#c#]\n4d\n4e\n4f#\n4g\n=2\n4a\n4g\n4f\n4e\n=3\n1d\n==\n*-\n"),
    scope: CheckScope::PitchError(check_note),
};

fn check_note(analysis: &Analysis, suspect: &SuspectNote) -> Option<Violation> {
    let change = PitchChange::from_suspect(analysis, suspect);
    if !change.is_added_accidental() {
        return None;
    }
    let accidental = if change.correction.alteration > 0 { "sharp" } else { "flat" };
    create_violation(analysis, suspect, &format!("may lack its {accidental}"))
}
