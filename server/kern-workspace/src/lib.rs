//! Reads and writes kern files, corpora and model files. No other library crate does file I/O.

mod config;
pub mod corpus;
pub mod files;
pub mod model_files;
mod model_source;
mod output_file;
pub mod training;

pub use config::Config;
pub use model_source::{ConfiguredModel, ModelStatus};
pub use output_file::{OutputError, OutputFile};
