//! Generates variants of a tune with Thornton's four kinds of derivation, and writes them as kern.

mod basic;
mod beam_search;
mod composed;
mod constrained;
mod constraints;
mod controlled;
mod cost;
mod distinct;
mod error;
mod generate;
mod options;
mod partition;
mod repeat_classes;
mod request;
mod source_transform;
mod target;
mod unconstrained;
mod variant;
mod voice_leading;

pub use self::error::{NoChoicesError, VariantError};
pub use self::options::{ControlledRest, MAX_COUNT, VariantOptions};
pub use self::request::VariantKind;
pub use self::target::{Scope, VariantTarget};
pub use self::unconstrained::Derivations;
pub use self::variant::{Placement, Variant};
