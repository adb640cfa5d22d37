//! Tests of the data that the queries return.

use humdrum::Score;
use kern_analysis::Analysis;
use kern_analysis::models::Models;

mod all_notes;
mod constructs;
mod form;
mod surprisal;
mod variant_repeats;
mod variants;

fn analyze_text(text: &str) -> Analysis {
    Analysis::new(Score::parse_text(text), Models::default())
}
