//! Descriptions of the passages that all voices repeat.

use humdrum::Score;
use kern_analysis::form::RepeatedPassage;

use super::labels::{BarRangeLabel, capitalize_first, format_transposition};
use crate::markdown::Markdown;

const MAX_LISTED_DIFFERENCES: usize = 8;

/// `bars 101–119 repeat 1–19`, or `bars 9–12 repeat 1–4, a fifth higher`.
pub fn format_passage_label(score: &Score, passage: &RepeatedPassage) -> String {
    let [copy, source] =
        [&passage.copy, &passage.source].map(|lines| BarRangeLabel::from_lines(score, lines));
    let verb = if copy.is_plural() { "repeat" } else { "repeats" };
    let source = if source.is_plural() { source.format_numbers() } else { source.to_string() };
    match passage.steps {
        0 => format!("{copy} {verb} {source}"),
        steps => format!("{copy} {verb} {source}, {}", format_transposition(steps)),
    }
}

/// The label, and the bars in which the statements differ.
pub fn describe_passage(score: &Score, passage: &RepeatedPassage) -> Markdown {
    let heading =
        Markdown::default().append_bold(capitalize_first(&format_passage_label(score, passage)));
    let format_bar = |&[line, _]: &[usize; 2]| create_bar_label(score, line).format_numbers();
    let bars =
        Vec::from_iter(passage.differences.iter().take(MAX_LISTED_DIFFERENCES).map(format_bar))
            .join(", ");
    heading.append_text(match passage.differences.len() {
        0 => " in all voices.".to_owned(),
        1 => format!(" in all voices, with a difference in bar {bars}."),
        2..=MAX_LISTED_DIFFERENCES => format!(" in all voices, with differences in bars {bars}."),
        _ => format!(" in all voices, with differences in bars {bars} and more."),
    })
}

/// `differs from bar 5`, for the line `source_line` of the first statement.
pub fn format_difference_label(score: &Score, source_line: usize) -> String {
    format!("differs from {}", create_bar_label(score, source_line))
}

/// Quotes the `**kern` tokens of the line `source_line` of the first statement.
pub fn describe_difference(score: &Score, source_line: usize) -> Markdown {
    let bar = create_bar_label(score, source_line);
    let heading = Markdown::default()
        .append_text(format!("At this point, {bar} (line {}) has", source_line + 1));
    let tokens = score.get_record(source_line).into_iter().flat_map(|record| record.iter_tokens());
    tokens
        .filter(|token| token.is_kern())
        .fold(heading, |text, token| text.append_text(" ").append_code(token.get_text()))
}

fn create_bar_label(score: &Score, line: usize) -> BarRangeLabel {
    BarRangeLabel::from_lines(score, &(line..line + 1))
}
