//! Hashes that decide identity or results: 128-bit digests, 64-bit symbol hashes, and content-defined chunking.
//!
//! All are the same on every platform and Rust version. `std::hash::Hash` is not: its input
//! depends on byte order, pointer width and the standard library. Use it only for hash tables.
//!
//! ```
//! use content_hash::{compute_digest, impl_content_hash};
//!
//! struct Point {
//!     x: i32,
//!     y: i32,
//! }
//! impl_content_hash!(Point { x, y });
//!
//! assert_ne!(compute_digest(&Point { x: 1, y: 2 }), compute_digest(&Point { x: 2, y: 1 }));
//! ```

mod chunker;
mod digest;
mod digest_sequence;
mod encodings;
mod mix;
mod range_hasher;

pub use chunker::{ChunkerConfig, split_into_chunks};
pub use digest::{ContentHash, ContentHasher, Digest, compute_digest};
pub use digest_sequence::DigestSequence;
pub use mix::mix_hash;
pub use range_hasher::RangeHasher;
