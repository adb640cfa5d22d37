//! Descriptions of sections, and of how a section or phrase relates to an earlier one.

use humdrum::Score;
use kern_analysis::form::{Form, Section};
use melody_search::Similarity;

use super::labels::{BarRangeLabel, format_transposition};
use crate::markdown::Markdown;

/// Describes the first line of a section.
pub fn describe_section_start(score: &Score, form: &Form, section: &Section) -> Markdown {
    let relation = format_section_relation(score, form, section).map(|text| format!("; it {text}"));
    let bars = BarRangeLabel::from_section(score, section);
    let likelihood = match form.get_section(0) == *section {
        true => String::new(),
        false => format!(" ({})", format_likelihood(section.probability)),
    };
    Markdown::default()
        .append_bold(format!("Section {}", section.label))
        .append_text(format!(" starts here{likelihood}: {bars}{}.", relation.unwrap_or_default()))
}

/// `restates bars 1–8, an octave higher`, or `None` for a new section.
pub fn format_section_relation(score: &Score, form: &Form, section: &Section) -> Option<String> {
    let (source_index, similarity) = section.source?;
    let source_bars = BarRangeLabel::from_section(score, &form.get_section(source_index));
    Some(format_relation(similarity, &source_bars.to_string()))
}

pub fn format_relation(similarity: Similarity, source_location: &str) -> String {
    match similarity {
        Similarity::Identical => format!("repeats {source_location}"),
        Similarity::Variant { steps: 0, .. } => format!("varies {source_location}"),
        Similarity::Variant { steps, .. } => {
            format!("restates {source_location}, {}", format_transposition(steps))
        }
    }
}

pub fn format_likelihood(probability: f32) -> String {
    // Clamped because a probability estimated from a corpus should not be displayed as 0% or 100%.
    format!("{}% likely", (100.0 * probability).round().clamp(1.0, 99.0))
}
