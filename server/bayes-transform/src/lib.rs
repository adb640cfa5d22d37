//! Thornton's Bayes transform over any symbols.
//!
//! Equation numbers refer to Chris Thornton, "Generation of folk song melodies using
//! Bayes transforms", Journal of New Music Research 40(4), 2011.
//!
//! ```
//! use bayes_transform::{Transform, TransformOptions};
//!
//! let symbols: Vec<char> = "abcadcaec".chars().collect();
//! let options = TransformOptions { alphabet_size: Some(8), ..TransformOptions::default() };
//! let transform = Transform::new(&symbols, options);
//! assert_eq!(format!("{:.2}", transform.get_refinements()[0].compute_mean_information()), "3.71");
//! assert_eq!(transform.to_schema().count_derivations(), 27u32.into());
//! ```

mod chain;
mod derivation;
mod refine;
mod search;
mod segmented;
mod transform;

pub use chain::{Chain, MAX_CHAIN_LENGTH, SequenceTooLongError};
pub use derivation::{Choice, RemainderPolicy, Schema};
pub use num_bigint::BigUint;
pub use refine::TransformOptions;
pub use search::{ConstructUse, MAX_EXACT_LENGTH, SearchMethod};
pub use segmented::{MAX_SEGMENT_LENGTH, Segment, SegmentedTransform};
pub use transform::{Construct, ConstructId, Level, Node, Symbol, Transform};
