//! Appends the rewritten piece after the original.

use humdrum::{Barline, Record, RecordKind, Score, Voice};

use super::Rewrite;
use super::edit_buffer::{map_tokens, merge_adjacent_edits};
use crate::line_edits::insert_line_below;
use crate::text_edit::TextEdit;

impl Rewrite<'_> {
    /// Continues in the same spines after a double bar if possible, and otherwise adds a new piece.
    pub fn build_append_edits(&self) -> Option<Vec<TextEdit>> {
        self.build_continuation_edits()
            .or_else(|| build_new_piece_edits(self.score, self.voice, &self.render_document().text))
    }

    /// Returns `None` if the piece's repeats, spines, keys or meters would carry over incorrectly.
    fn build_continuation_edits(&self) -> Option<Vec<TextEdit>> {
        let piece = self.voice.get_piece();
        let (first_bar, last_bar) = (piece.iter_bars().next()?, piece.iter_bars().next_back()?);
        let (first_record, last_record) = (
            piece.iter_records().find(is_data_or_barline)?,
            piece.iter_records().rfind(is_data_or_barline)?,
        );
        let body = first_record.get_line()..last_record.get_line() + 1;
        let prevents_continuation = |record: Record| match record.get_kind() {
            RecordKind::Barline => {
                record.parse_barline().is_some_and(|barline| barline.has_repeat())
            }
            RecordKind::Interpretation if body.contains(&record.get_line()) => true,
            _ => record
                .iter_interpretations()
                .any(|(_, interpretation)| interpretation.kind.is_section_marker()),
        };
        if last_record.get_kind() != RecordKind::Barline
            || piece.iter_records().any(prevents_continuation)
        {
            return None;
        }
        let has_pickup = !first_bar.start_offset.is_zero();
        let first_full_bar = first_bar.number.saturating_add(has_pickup.into());
        let next_number = last_bar.number.checked_add(1)?;
        let renumber_barline = |barline: &str| match Barline::parse_token(barline)
            .and_then(Barline::parse_number)
        {
            Some(number) => {
                let new_number = number.saturating_add(next_number).saturating_sub(first_full_bar);
                barline.replacen(&number.to_string(), &new_number.to_string(), 1)
            }
            None => barline.to_owned(),
        };
        let copy_start = body.start + usize::from(first_record.get_kind() == RecordKind::Barline);
        let rows = self.buffer.iter_rows(copy_start..body.end);
        let lines: Vec<String> = (rows.filter(|row| !row.is_emptied()))
            .filter(|row| row.record.parse_reference().is_none())
            .map(|row| match row.record.get_kind() {
                RecordKind::Barline => {
                    map_tokens(row.record, |token| renumber_barline(token.get_text()))
                }
                _ => row.to_text(),
            })
            .collect();
        let double_bar = if has_pickup { "=||".to_owned() } else { format!("={next_number}||") };
        Some(merge_adjacent_edits(vec![
            TextEdit {
                span: last_record.get_span(),
                text: map_tokens(last_record, |_| double_bar.clone()),
            },
            insert_line_below(self.score, last_record, &lines.join(self.score.get_line_ending())),
        ]))
    }
}

/// Appends the spines of `document` as a new piece. Returns `None` if the piece of `voice` lacks its `*-`.
pub fn build_new_piece_edits(
    score: &Score,
    voice: &Voice,
    document: &str,
) -> Option<Vec<TextEdit>> {
    let has_spines = |record: &Record| record.iter_tokens().len() > 0;
    let piece = voice.get_piece();
    piece.iter_records().rfind(has_spines).filter(|last| last.get_next_spine_count() == 0)?;
    let new_score = Score::parse_text(document);
    let lines = new_score.iter_records().find(has_spines)?.get_line()
        ..new_score.iter_records().rfind(has_spines)?.get_line() + 1;
    let lines: Vec<&str> = new_score
        .iter_records_in(lines)
        .map(|record| record.get_text().trim_start_matches('\u{feff}'))
        .collect();
    let last = score.get_record(score.find_piece_lines_with_title(piece).end - 1)?;
    Some(vec![insert_line_below(score, last, &lines.join(score.get_line_ending()))])
}

pub(super) fn is_data_or_barline(record: &Record) -> bool {
    matches!(record.get_kind(), RecordKind::Data | RecordKind::Barline)
}
