//! The `kern-lsp` program: a language server, and the same features on the command line.

mod cli;
mod server;

pub use cli::run_cli;
#[cfg(feature = "codegen")]
pub use server::generate_typescript;
