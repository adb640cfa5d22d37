//! The language server.
//!
//! `transport` reads each message and passes it to a handler in `requests`, which converts its parameters,
//! calls a library crate, and converts the result. The other modules import neither of those two.

mod capabilities;
mod convert;
mod diagnostics;
mod documents;
mod error;
mod executor;
mod logging;
mod protocol;
mod raw_result;
mod requests;
mod semantic_tokens;
mod settings;
mod snapshot;
mod state;
mod symbols;
mod text_change;
mod transport;
#[cfg(feature = "codegen")]
mod typescript;

#[cfg(feature = "codegen")]
pub use self::requests::generate_typescript;
pub use self::transport::run_server;
