//! Checks against real corpora and reference values, which live in `../shared` beside the project.
//!
//! `cargo test --release -p kern-lsp --test corpus`

mod checks;
#[path = "../../server/xtask/src/bin/train/corpora.rs"]
mod corpora;
mod form;
mod grammar;
mod harmony;
mod midi;
mod parser;
mod phrases;
mod ppm;
mod proofreading;
#[expect(dead_code, reason = "only the labels are read")]
#[path = "../../server/xtask/src/bin/train/sections.rs"]
mod section_data;
mod sections;
mod separators;
mod support;
mod surprisal;
mod timeline;
mod transform;
mod transposition;
mod variants;
