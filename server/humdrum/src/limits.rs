//! Input size limits of the parser. Each is about ten times the largest published score.

pub const MAX_BYTES: usize = 16 << 20;
pub const MAX_LINES: usize = 1_000_000;
/// Several times the whole Essen collection.
pub const MAX_PIECES: usize = 50_000;
/// Limits both the fields per line and the tracks per piece.
pub const MAX_SPINES: usize = 1_000;
