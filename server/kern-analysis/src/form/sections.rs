//! Sections, with their extent in the text and their letters.

use std::ops::Range;

use humdrum::{RecordKind, Score, Texture, Time, Voice};
use melody_search::{FormUnit, Similarity};

use super::labels::assign_labels;
use super::section_starts::SlicePredictions;

#[derive(Clone, Debug, PartialEq)]
pub struct Section {
    pub label: String,
    /// From its first line with a note to its last data line.
    pub lines: Range<usize>,
    /// The last line on which one of its notes begins.
    pub last_note_line: usize,
    pub onset: Time,
    /// The probability that a section starts here.
    pub probability: f32,
    /// The index of the leading voice's note at its cadence, unless that voice rests throughout.
    pub cadence_note: Option<usize>,
    /// The index of the most similar earlier section.
    pub source: Option<(usize, Similarity)>,
}

/// Their lines are relative to the piece.
pub(super) fn build_sections(
    score: &Score,
    texture: &Texture,
    melody: &Voice,
    predictions: &SlicePredictions,
) -> Vec<Section> {
    let (Texture { slices, locations, .. }, piece_lines) =
        (texture, melody.get_piece().get_line_range());
    let starts = predictions.select_starts();
    let get_slices =
        |index: usize| starts[index].0..starts.get(index + 1).map_or(slices.len(), |next| next.0);
    let units = Vec::from_iter(
        (0..starts.len()).map(|index| FormUnit::from_slices(&slices[get_slices(index)])),
    );
    let labels = assign_labels(&units);
    let build_section = |index: usize| {
        let range = get_slices(index);
        let (first, cadence) = (locations[range.start], predictions.find_cadence(range.clone()));
        let last_attack =
            range.clone().rfind(|&index| slices[index].has_attack()).unwrap_or(range.start);
        let next_line = locations.get(range.end).map_or(piece_lines.end, |next| next.line);
        let mut records = score.iter_records_in(first.line..next_line);
        let last_record = records.rfind(|record| record.get_kind() == RecordKind::Data);
        let next_note = melody.count_notes_before(cadence);
        let is_at_cadence =
            next_note < melody.get_notes().len() && melody.get_onset(next_note) == cadence;
        let cadence_note = (next_note + usize::from(is_at_cadence)).checked_sub(1);
        Section {
            label: labels[index].format_label(),
            lines: first.line - piece_lines.start
                ..last_record.map_or(first.line, |record| record.get_line()) + 1
                    - piece_lines.start,
            last_note_line: locations[last_attack].line - piece_lines.start,
            onset: first.onset,
            probability: starts[index].1,
            cadence_note: cadence_note
                .filter(|&note_index| melody.get_onset(note_index) >= first.onset),
            source: labels[index].source,
        }
    };
    (0..starts.len()).map(build_section).collect()
}
