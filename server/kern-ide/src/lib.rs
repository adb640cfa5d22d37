//! Presents the data of `kern-analysis` in an editor, with one module for each request.
//!
//! Positions are lines and byte columns. They may lie past the end of a line or of the text, but never
//! inside a character.

pub mod actions;
pub mod checks;
pub mod code_lens;
pub mod completion;
mod construct_visibility;
mod descriptions;
mod diagnostic;
pub mod diagnostics;
pub mod document_highlight;
pub mod document_symbols;
#[cfg(test)]
mod fixture;
pub mod folding_ranges;
pub mod hover;
pub mod inlay_hints;
mod markdown;
pub mod navigation;
pub mod overlay;
pub mod references;
pub mod selection_ranges;
pub mod semantic_tokens;
pub mod settings;
#[cfg(feature = "codegen")]
mod settings_schema;
pub mod structure;
#[cfg(test)]
mod tests;
pub mod variants;

pub use diagnostic::{Diagnostic, RelatedLocation, Severity};
pub use markdown::Markdown;
pub use settings::Settings;
