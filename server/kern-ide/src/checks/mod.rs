//! The checks, their diagnostics and their fixes.
//!
//! Each [`Check`] has its own file in `rules`. `docs/checks.md` is generated from them.

mod check;
mod context;
#[cfg(test)]
mod example_tests;
#[cfg(test)]
mod generate_docs;
mod ranking;
mod rules;
mod runner;
mod safe_fixes;
mod selection;
mod verification;
#[cfg(test)]
mod verification_tests;

pub use self::check::{Check, Level};
pub(crate) use self::check::{Fix, Safety};
pub use self::ranking::{DEFAULT_RANK_COUNT, RankedNote, rank_suspect_notes};
pub use self::rules::CHECKS;
pub use self::runner::compute_diagnostics;
pub(crate) use self::runner::{
    CheckViolation, find_pitch_violations, find_pitch_violations_at, find_syntax_violations,
};
pub use self::safe_fixes::{compute_fix_all_edits, compute_formatting_edits};
pub use self::selection::{CheckLevels, CheckSelection};
pub(crate) use self::verification::is_verified;
