//! The tests of each request, in a file or directory with the name of its module.

mod actions;
mod checks;
mod code_lens;
mod completion;
mod diagnostics;
mod document_highlight;
mod document_symbols;
mod folding_ranges;
mod hover;
mod incremental;
mod inlay_hints;
mod navigation;
mod overlay;
mod references;
mod scores;
mod selection_ranges;
mod semantic_tokens;
mod structure;
