//! The notes that sound together: chords, and parallel fifths and octaves.

mod chords;
mod parallels;

pub use chords::find_chord_at;
pub use parallels::{Parallel, VoiceMotion, find_parallels};
