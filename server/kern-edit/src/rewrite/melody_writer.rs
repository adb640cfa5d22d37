//! Writes a sequence of note values as a standalone, rebarred melody.

use humdrum::{InterpretationKind, RecordKind, Score, Spelling, StaffContexts, Ticks, Time, Voice};

use super::append_piece::is_data_or_barline;
use super::tied_notes::{self, TiedSegment};
use super::{NoteValue, RenderedDocument};
use crate::beams;
use crate::note_location::NoteLocation;
use crate::text_edit::TextEdit;

/// Writes a one-spine document with the clef, key and meter of `voice` at `note_index`.
///
/// The first note starts `position` after the downbeat, and rests fill the last bar. `is_changed` selects,
/// by index, the notes to list as changed. Returns `None` above `MAX_BARS_PER_NOTE` bars per note.
pub fn write_melody(
    voice: &Voice,
    note_index: usize,
    position: Ticks,
    note_values: &[NoteValue],
    is_changed: impl Fn(usize) -> bool,
) -> Option<RenderedDocument> {
    const MAX_BARS_PER_NOTE: f64 = 16.0;
    let reference_note = voice.get_notes()[note_index];
    let bar_length = reference_note.meter.map(|meter| meter.get_bar_duration().to_time());
    let start = reference_note
        .meter
        .map_or(Time::ZERO, |meter| Ticks(position.0 % meter.get_bar_duration().0).to_time());
    let end =
        note_values.iter().fold(start, |onset, note_value| onset + note_value.duration.to_time());
    if bar_length.is_some_and(|bar_length| {
        end.to_f64() / bar_length.to_f64() > MAX_BARS_PER_NOTE * note_values.len() as f64
    }) {
        return None;
    }
    let barlines: Vec<Time> = bar_length.map_or_else(Vec::new, |bar_length| {
        let downbeats = std::iter::successors(Some(Time::ZERO), |&time| Some(time + bar_length));
        downbeats.take_while(|&time| time < end).collect()
    });

    let mut notes: Vec<(TiedSegment, String, bool)> = Vec::new();
    let mut onset = start;
    for (index, note_value) in note_values.iter().enumerate() {
        let pitch = Spelling::new(note_value.pitch, reference_note.signature).to_string();
        for segment in
            tied_notes::split_into_segments(onset, note_value.duration.to_time(), &barlines)
        {
            let token = segment.format_token(&pitch, "");
            notes.push((segment, token, is_changed(index)));
        }
        onset += note_value.duration.to_time();
    }
    let get_beam_key = |segment: &TiedSegment| {
        let bar_count = barlines.partition_point(|&barline| barline <= segment.onset);
        let downbeat = barlines[..bar_count].last().copied().unwrap_or_default();
        (bar_count, beams::get_beam_group(segment.onset - downbeat, reference_note.meter))
    };
    for beam_group in notes.chunk_by_mut(|a, b| get_beam_key(&a.0) == get_beam_key(&b.0)) {
        beams::add_beams(&mut beam_group.iter_mut().map(|(_, token, _)| token).collect::<Vec<_>>());
    }

    let mut lines = vec!["**kern".to_owned()];
    lines.extend(collect_interpretations(voice, note_index));
    let mut changed_notes = Vec::new();
    let mut bar_number = 0;
    for (segment, token, is_changed) in notes {
        if barlines.binary_search(&segment.onset).is_ok() {
            bar_number += 1;
            lines.push(format!("={bar_number}{}", if segment.onset.is_zero() { "-" } else { "" }));
        }
        changed_notes.extend(is_changed.then_some(NoteLocation {
            line: lines.len() + 1,
            field: 1,
            member: 0,
        }));
        lines.push(token);
    }
    if let (Some(bar_length), Some(&downbeat)) = (bar_length, barlines.last()) {
        // The last bar may be shortened by the length of the pickup.
        let last_bar_length =
            if start.is_zero() || downbeat + start < end { bar_length } else { start };
        let rests = tied_notes::split_duration(downbeat + last_bar_length - end);
        lines.extend(rests.into_iter().rev().map(|rest| rest.to_recip() + "r"));
    }
    lines.extend(["==", "*-", ""].map(String::from));
    let ending =
        voice.get_piece().iter_records().next().map_or("\n", |record| record.get_line_ending());
    Some(RenderedDocument { text: lines.join(ending), changed_notes })
}

/// Replaces the bars of `voice` with those of `document`. Returns `None` unless the piece has one spine,
/// with only data, barline and blank records among its bars.
pub fn build_replace_tune_edits(
    score: &Score,
    voice: &Voice,
    document: &str,
) -> Option<Vec<TextEdit>> {
    let (piece, new_score) = (voice.get_piece(), Score::parse_text(document));
    let (first, last) = (
        piece.iter_records().find(is_data_or_barline)?,
        piece.iter_records().rfind(is_data_or_barline)?,
    );
    let mut old_records = score.iter_records_in(first.get_line()..last.get_line() + 1);
    let is_replaceable = old_records.all(|record| {
        is_data_or_barline(&record) && record.iter_tokens().len() == 1
            || record.get_kind() == RecordKind::Blank
    });
    let lines: Vec<&str> = new_score
        .iter_records()
        .filter(is_data_or_barline)
        .map(|record| record.get_text())
        .collect();
    let edit = TextEdit::replace_span(
        first.get_span().extend_to(last.get_span()),
        lines.join(score.get_line_ending()),
    );
    is_replaceable.then(|| vec![edit])
}

/// Returns the clef, key signature, key, meter and tempo tokens that are active at `note_index`.
fn collect_interpretations(voice: &Voice, note_index: usize) -> Vec<String> {
    use InterpretationKind::*;
    let (mut contexts, line) = (StaffContexts::default(), voice.get_line(note_index));
    let preceding_records =
        voice.get_piece().iter_records().take_while(|record| record.get_line() < line);
    preceding_records.for_each(|record| contexts.apply_record(record));
    let find_token = |kind| {
        contexts.iter_active_tokens().find(|entry| (entry.0, entry.1) == (kind, voice.get_track()))
    };
    [Clef, KeySignature, Key, Meter, Tempo]
        .into_iter()
        .filter_map(find_token)
        .map(|entry| entry.2.to_owned())
        .collect()
}
