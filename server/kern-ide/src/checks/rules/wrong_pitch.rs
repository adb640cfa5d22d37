use humdrum::Interval;
use kern_analysis::Analysis;
use kern_analysis::pitch_errors::SuspectNote;

use super::pitch_errors::{PitchChange, create_violation};
use crate::checks::check::{Check, CheckScope, Level, Violation};
use crate::descriptions::labels::format_interval_size;

pub const CHECK: Check = Check {
    name: "wrong-pitch",
    level: Level::Information,
    explanation: "\
        The [proofreader](proofreading.md) finds the note far more likely with another letter, with \
        another accidental, or without its accidental. The comment `!intended` above the note \
        silences it.",
    example: Some(
        "**kern\t**kern\n*M4/4\t*M4/4\n4C\t4e 4g 4cc\n4F\t4f 4a 4cc\n4G\t4d 4g 4b\n4C\t4e 4g 4cc\n\
         =2\t=2\n4F\t4f 4a 4dd\n4G\t4d 4g 4b\n2C\t2e 2f# 2cc\n==\t==\n*-\t*-\n",
    ),
    scope: CheckScope::PitchError(check_note),
};

fn check_note(analysis: &Analysis, suspect: &SuspectNote) -> Option<Violation> {
    let change = PitchChange::from_suspect(analysis, suspect);
    if change.is_octave_shift() || change.is_added_accidental() {
        return None;
    }
    let description = match change.correction.compute_interval_to(change.written) {
        Interval { semitones: 0, .. } => "may be misspelled".to_owned(),
        Interval { steps: 0, semitones } if change.correction.alteration == 0 => {
            format!("may have a superfluous {}", if semitones > 0 { "sharp" } else { "flat" })
        }
        Interval { steps: 0, .. } => "may have the wrong accidental".to_owned(),
        Interval { steps, .. } => {
            let size = if steps.abs() == 1 { "a step".into() } else { format_interval_size(steps) };
            format!("may be {size} too {}", if steps > 0 { "high" } else { "low" })
        }
    };
    create_violation(analysis, suspect, &description)
}
