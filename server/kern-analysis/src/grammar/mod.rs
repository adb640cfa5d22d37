//! The melodic grammar: each note's role in the best parse, and reduction and elaboration.

mod elaborate;
mod error;
mod parse;
mod reduce;

pub use self::elaborate::{Density, elaborate_notes};
pub use self::error::GrammarError;
pub use self::parse::{Ornament, compute_ornaments};
pub use self::reduce::{ReductionDepth, reduce_notes};
