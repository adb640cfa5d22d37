//! The surprisal of each note, and the notes where it is highest.

mod all_notes;
mod outliers;
mod predictions;

pub use self::all_notes::{NoteId, PredictedNote};
pub use self::outliers::SurprisalFilter;
