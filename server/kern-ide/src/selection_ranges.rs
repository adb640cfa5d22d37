//! The spans that Expand Selection steps through: token, constructs, bar, phrase, repeat and section.

use std::cmp::Reverse;

use humdrum::{Position, Span};
use kern_analysis::Analysis;
use kern_analysis::form::Section;
use kern_analysis::repetition::{VoiceConstructs, VoiceRepeats};
use kern_edit::line_edits::get_lines_span;

use crate::settings::Settings;

/// Innermost first: each span contains `position` and the previous span.
pub fn compute_selection_ranges(
    analysis: &Analysis,
    settings: &Settings,
    position: Position,
) -> Vec<Span> {
    let score = analysis.get_score();
    let bar = score.get_record(position.line).and_then(|record| record.find_bar());
    let mut spans = Vec::from_iter(bar.map(|bar| get_lines_span(score, bar.lines)));
    spans.extend(score.find_token_at(position).map(|token| token.get_span()));
    if let Some((voice, note_index)) = analysis.find_note_at(position) {
        let constructs =
            VoiceConstructs::new(analysis, voice, settings.repetition.to_construct_options());
        let repeat = VoiceRepeats::from_voice(analysis, voice).find_containing(note_index);
        let mut note_ranges = constructs.find_enclosing_ranges(note_index);
        note_ranges.push(analysis.find_phrase(voice, note_index).notes);
        note_ranges.extend(repeat.map(|(_, occurrence)| occurrence.notes));
        spans.extend(note_ranges.iter().map(|notes| voice.get_range_span(notes)));
    }
    let form = analysis.find_voice_at(position).map(|voice| analysis.get_form(voice));
    if let Some(form) = form {
        let passage_lines = form
            .find_statements(position.line)
            .into_iter()
            .rfind(|lines| lines.start <= position.line);
        spans.extend(passage_lines.map(|lines| get_lines_span(score, lines)));
        let section = form
            .find_section(position.line)
            .filter(|section| section.lines.contains(&position.line));
        if let Some(Section { lines, .. }) = section {
            // A span that crosses an edge of the section would keep the section from being selected.
            spans.retain(|span| {
                let (first_line, end_line) = (span.start.line, span.end.line + 1);
                lines.start <= first_line && end_line <= lines.end
                    || first_line <= lines.start && lines.end <= end_line
            });
            spans.push(get_lines_span(score, lines));
        }
    }
    spans.sort_by_key(|span| (span.end.line - span.start.line, Reverse(span.start), span.end));
    let mut inner_span = Span::from_position(position);
    spans.retain(|&span| {
        let is_enclosing =
            span != inner_span && span.start <= inner_span.start && inner_span.end <= span.end;
        if is_enclosing {
            inner_span = span;
        }
        is_enclosing
    });
    spans
}
