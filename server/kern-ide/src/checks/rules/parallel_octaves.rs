use humdrum::PerfectInterval;

use super::parallels::check_parallels;
use crate::checks::check::{Check, CheckScope, Level};

pub const CHECK: Check = Check {
    name: "parallel-octaves",
    level: Level::Off,
    explanation: "\
        Two voices move in the same direction from one octave or unison to another. A passage in \
        which one voice [doubles](harmony.md#parallels) another is not reported. The check is off \
        unless you switch it on.",
    example: Some("**kern\t**kern\n*I\"Bass\t*I\"Soprano\n4F\t4f\n4G\t4g\n*-\t*-\n"),
    scope: CheckScope::Piece(|context| check_parallels(context, PerfectInterval::Octave)),
};
