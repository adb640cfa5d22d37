//! Converts kern to other formats. No file I/O.
//!
//! [`perform_piece`] decides what sounds and when. [`encode_midi`] and [`build_playback`] write
//! that one [`Performance`] as a Standard MIDI File and as events in seconds.

pub mod limits;
mod midi;
mod performance;
mod playback;

pub use limits::PerformanceError;
pub use midi::encode_midi;
pub use performance::{Performance, TICKS_PER_QUARTER, perform_piece};
pub use playback::{Playback, PlaybackHighlight, PlaybackNote, PlaybackPart, build_playback};
