use humdrum::PerfectInterval;

use super::parallels::check_parallels;
use crate::checks::check::{Check, CheckScope, Level};

pub const CHECK: Check = Check {
    name: "parallel-fifths",
    level: Level::Off,
    explanation: "\
        Two voices move in the same direction from one perfect fifth or twelfth to another. Many \
        styles allow it, so the check is off unless you switch it on. [Harmony](harmony.md#parallels) \
        says which notes count as a voice.",
    example: Some("**kern\t**kern\n*I\"Bass\t*I\"Soprano\n4C\t4g\n4D\t4a\n*-\t*-\n"),
    scope: CheckScope::Piece(|context| check_parallels(context, PerfectInterval::Fifth)),
};
