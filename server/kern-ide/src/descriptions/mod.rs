//! English text for syntax and for analysis results, which several requests share.

pub mod constructs;
pub mod duration_names;
pub mod interpretations;
pub mod labels;
pub mod passages;
pub mod phrases;
pub mod pitch_evidence;
pub mod reference_records;
pub mod repeats;
pub mod sections;
pub mod signifiers;
pub mod surprisal;
