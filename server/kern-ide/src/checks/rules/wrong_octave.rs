use kern_analysis::Analysis;
use kern_analysis::pitch_errors::SuspectNote;

use super::pitch_errors::{PitchChange, create_violation};
use crate::checks::check::{Check, CheckScope, Level, Violation};

pub const CHECK: Check = Check {
    name: "wrong-octave",
    level: Level::Information,
    explanation: "\
        The [proofreader](proofreading.md) finds the note far more likely an octave \
        higher or lower. In kern the octave changes between `b` and `cc`, and between `B` and `c`. \
        The comment `!intended` above the note silences it.",
    example: Some("**kern\n*M4/4\n4g\n4a\n4b\n4c\n=2\n4dd\n4cc\n4b\n4a\n=3\n1g\n==\n*-\n"),
    scope: CheckScope::PitchError(check_note),
};

fn check_note(analysis: &Analysis, suspect: &SuspectNote) -> Option<Violation> {
    let change = PitchChange::from_suspect(analysis, suspect);
    if !change.is_octave_shift() {
        return None;
    }
    let direction = if change.written.step > change.correction.step { "high" } else { "low" };
    let size = if change.written.step.abs_diff(change.correction.step) == 7 {
        "an octave"
    } else {
        "two octaves"
    };
    create_violation(analysis, suspect, &format!("may be {size} too {direction}"))
}
