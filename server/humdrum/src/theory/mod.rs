//! Pitch, key, meter and time.

mod chord;
mod key;
mod meter;
mod parallel;
mod pitch;
mod recip;
mod spelling;
mod time;

pub use chord::{Chord, ChordQuality, OmittedMember};
pub use key::{Key, KeySignature, Mode};
pub use meter::{Beat, Meter};
pub use parallel::{Motion, PerfectInterval};
pub use pitch::{Interval, Pitch};
pub use spelling::{AccidentalState, Spelling};
pub use time::{Ticks, Time};
