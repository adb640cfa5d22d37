//! Cached queries on one version of a document. They return data, which `kern-ide` and the command line present.
//!
//! A query on a range of notes costs in proportion to that range. A query that runs a model on a
//! whole voice or document takes a [`melody_models::CancellationCheck`].

mod analysis;
pub mod cache;
pub mod form;
pub mod grammar;
pub mod harmony;
pub mod models;
pub mod next_note;
pub mod pitch_errors;
pub mod repetition;
mod score_windows;
pub mod surprisal;
pub mod variants;
mod windows;

pub use analysis::{Analysis, VoiceResult};
