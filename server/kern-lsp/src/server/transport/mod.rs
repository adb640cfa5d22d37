//! JSON-RPC over standard input and output.

mod decode;
mod framing;
mod lifecycle;
mod message_loop;
mod middleware;
mod unicode_repair;

pub use self::message_loop::run_server;
