//! The occurrences of the passage, repeat or construct at a position.

use std::ops::Range;

use humdrum::{Position, Span, Voice};
use kern_analysis::Analysis;
use kern_analysis::repetition::{VoiceConstructs, VoiceRepeats};
use kern_edit::line_edits::get_lines_span;

use crate::construct_visibility::{are_constructs_enabled, has_construct_hints};
use crate::settings::{RepetitionSettings, Settings};

/// In file order: the first is the definition. A passage that all voices repeat takes precedence.
pub fn find_references(analysis: &Analysis, settings: &Settings, position: Position) -> Vec<Span> {
    let statements = analysis
        .find_voice_at(position)
        .map(|voice| analysis.get_form(voice).find_statements(position.line));
    if let Some(statements @ [_, ..]) = statements.as_deref() {
        return statements
            .iter()
            .map(|lines| get_lines_span(analysis.get_score(), lines.clone()))
            .collect();
    }
    let occurrences = find_occurrences(analysis, &settings.repetition, position).into_iter();
    let mut spans: Vec<_> =
        occurrences.map(|(voice, notes)| voice.get_range_span(&notes)).collect();
    spans.sort();
    spans
}

/// Returns every occurrence of the long repeat at `position`, or every use of the construct there.
/// The construct takes precedence if it has a hint.
pub(crate) fn find_occurrences<'a>(
    analysis: &'a Analysis,
    settings: &RepetitionSettings,
    position: Position,
) -> Vec<(&'a Voice, Range<usize>)> {
    let Some((voice, note_index)) = analysis.find_note_at(position) else { return Vec::new() };
    let find_repeat_occurrences =
        || VoiceRepeats::from_voice(analysis, voice).find_occurrences(note_index);
    if !are_constructs_enabled(analysis, settings, voice) {
        return find_repeat_occurrences().unwrap_or_default();
    }
    let constructs = VoiceConstructs::new(analysis, voice, settings.to_construct_options());
    let find_construct_uses = || {
        let uses = constructs.find_uses(note_index);
        (uses.len() > 1).then(|| uses.into_iter().map(|notes| (voice, notes)).collect())
    };
    let occurrences =
        if has_construct_hints(analysis, settings, voice) && constructs.is_marked(note_index) {
            find_construct_uses().or_else(find_repeat_occurrences)
        } else {
            find_repeat_occurrences().or_else(find_construct_uses)
        };
    occurrences.unwrap_or_default()
}
