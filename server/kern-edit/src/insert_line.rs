//! Inserts a line with one field for each spine.

use std::collections::BTreeSet;

use humdrum::{InterpretationKind, NoteEditor, Record, RecordKind, Score, SignifierKind, Token};

use crate::error::EditError;
use crate::line_edits;
use crate::text_edit::TextEdit;

/// Search limit for the preceding and following barlines.
const MAX_DISTANCE_IN_LINES: usize = 2_000;

/// Inserts a line below `line` that has `token` in every spine.
pub fn insert_uniform_line(score: &Score, line: usize, token: &str) -> Result<TextEdit, EditError> {
    let record = get_preceding_record(score, line)?;
    let text = line_edits::format_uniform_line(token, record.get_next_spine_count());
    Ok(line_edits::insert_line_below(score, record, &text))
}

/// Inserts a barline below `line`, and splits the rests that cross it.
pub fn insert_barline(score: &Score, line: usize) -> Result<Vec<TextEdit>, EditError> {
    let record = get_preceding_record(score, line)?;
    if score.iter_records_in(line..line + 2).any(|other| other.get_kind() == RecordKind::Barline) {
        return Err(EditError::AdjacentBarline);
    }
    let mut edits = split_crossing_rests(score, record)?;
    edits.push(insert_uniform_line(score, line, &format_barline_token(score, record))?);
    edits.sort_by_key(|edit| edit.span);
    Ok(edits)
}

/// The record on `line`, if a line with spines may follow it.
fn get_preceding_record(score: &Score, line: usize) -> Result<Record<'_>, EditError> {
    let record = score
        .get_record(line)
        .filter(|record| record.get_next_spine_count() > 0)
        .ok_or(EditError::OutsideSpines)?;
    if record
        .iter_interpretations()
        .any(|(_, interpretation)| interpretation.kind == InterpretationKind::Add)
    {
        return Err(EditError::BeforeAddedHeader);
    }
    Ok(record)
}

/// The edits that split each rest that would cross a new barline below `record`.
fn split_crossing_rests(score: &Score, record: Record) -> Result<Vec<TextEdit>, EditError> {
    let records_below =
        score.iter_records_in(record.get_line() + 1..record.get_line() + MAX_DISTANCE_IN_LINES);
    let mut bar_records = records_below.take_while(|other| {
        other.get_kind() != RecordKind::Barline && other.get_next_spine_count() > 0
    });
    let Some(next_record) =
        bar_records.find(|record| record.iter_tokens().any(Token::has_nonzero_duration))
    else {
        let get_end = |token: Token| {
            let event = if token.is_event() { token } else { score.find_held_event(token)? };
            Some(event.get_onset() + event.get_duration()?)
        };
        let end_times: BTreeSet<_> = record.iter_tokens().filter_map(get_end).collect();
        let is_uneven = end_times.len() > 1;
        return match is_uneven {
            true => Err(EditError::UnevenBar),
            false => Ok(Vec::new()),
        };
    };
    let mut edits = Vec::new();
    for null_token in next_record.iter_tokens().filter(|token| token.is_kern() && token.is_null()) {
        let held_event = score
            .find_held_event(null_token)
            .filter(|held_event| held_event.get_line() <= record.get_line());
        let Some(held_event) = held_event else {
            return Err(EditError::NoNoteAfterBarline { field: null_token.get_field_index() });
        };
        if !matches!(&held_event.iter_notes().collect::<Vec<_>>()[..], [note] if note.is_rest()) {
            let (token, line) = (held_event.get_text().to_owned(), held_event.get_line());
            return Err(EditError::NoteAcrossBarline { token, line });
        }
        let duration_before = next_record.get_onset() - held_event.get_onset();
        let duration_after = held_event.get_duration().unwrap_or_default() - duration_before;
        let first_rest =
            NoteEditor::new(held_event.get_text()).set_duration(&duration_before.to_recip());
        let second_rest = NoteEditor::new(held_event.get_text())
            .retain_kinds(|kind| matches!(kind, SignifierKind::Rest | SignifierKind::Editorial))
            .set_duration(&duration_after.to_recip());
        edits.push(TextEdit::replace_span(held_event.get_span(), first_rest.to_string()));
        edits.push(TextEdit::replace_span(null_token.get_span(), second_rest.to_string()));
    }
    Ok(edits)
}

/// The token for a barline below `record`. It is unnumbered if no number is free before the next numbered barline.
fn format_barline_token(score: &Score, record: Record) -> String {
    let parse_bar_number = |record: Record| record.parse_barline()?.parse_number();
    let line = record.get_line();
    let piece_lines = score.find_piece_at(line).map_or(0..0, |piece| piece.get_line_range());
    let records_above = score.iter_records_in(
        line.saturating_sub(MAX_DISTANCE_IN_LINES).max(piece_lines.start)..line + 1,
    );
    let mut records_below =
        score.iter_records_in(line + 1..piece_lines.end.min(line + MAX_DISTANCE_IN_LINES));
    let bar_number = match records_above.rev().find_map(parse_bar_number) {
        Some(previous_number) => previous_number.saturating_add(1),
        None => 1 + u32::from(is_bar_full(score, record)),
    };
    if records_below.find_map(parse_bar_number).is_some_and(|next_number| next_number <= bar_number)
    {
        "=".to_owned()
    } else {
        format!("={bar_number}")
    }
}

/// Whether the bar is complete by the end of `record`, and so is not a pickup.
fn is_bar_full(score: &Score, record: Record) -> bool {
    let Some(bar) = record.find_bar() else { return false };
    let next_record = score
        .iter_records_in(record.get_line() + 1..bar.lines.end)
        .find(|other| other.get_kind() == RecordKind::Data);
    let elapsed =
        next_record.map_or(bar.duration, |next_record| next_record.get_onset() - bar.onset);
    bar.meter.is_some_and(|meter| elapsed >= meter.get_bar_duration().to_time())
}
