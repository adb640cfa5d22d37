//! Musical form: sections, the phrases within them, their letters, and the passages that all voices repeat.

mod boundaries;
mod evaluation;
mod labels;
mod passages;
mod phrase_labels;
mod piece_form;
mod predictors;
mod repeat_marks;
mod section_predictions;
mod section_starts;
mod sections;
mod segmentation;
mod start_selection;

pub use self::evaluation::Evaluation;
pub use self::passages::RepeatedPassage;
pub use self::phrase_labels::{LabeledPhrase, PhraseVoices};
pub use self::piece_form::Form;
pub use self::repeat_marks::RepeatMark;
pub use self::sections::Section;
pub use self::segmentation::{Phrase, is_fully_marked, is_note_marked};
