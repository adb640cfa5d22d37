//! Inserts the rewritten part as a new spine left of the original, so that it is printed just below it.

use humdrum::{InterpretationKind, Piece, RecordKind, Span, Token, delimiters};

use super::Rewrite;
use super::edit_buffer::{Row, merge_adjacent_edits};
use crate::line_edits::{count_spines_after, insert_line_below};
use crate::text_edit::TextEdit;

impl Rewrite<'_> {
    /// Returns `None` if the track is exchanged with, joined to or tied to another, or a record is malformed.
    pub fn build_insert_spine_edits(&self, name: &str) -> Option<Vec<TextEdit>> {
        let track = self.voice.get_track();
        if has_cross_track_span(self.voice.get_piece(), track) {
            return None;
        }
        let mut edits = Vec::new();
        for row in self.buffer.iter_rows(self.voice.get_piece().get_line_range()) {
            let record = row.record;
            if record.iter_tokens().any(|token| token.get_track().is_none()) {
                return None;
            }
            let track_tokens: Vec<Token> =
                record.iter_tokens().filter(|token| token.get_track() == Some(track)).collect();
            let Some(first) = track_tokens.first() else { continue };
            let has_token = |text| track_tokens.iter().any(|token| token.get_text() == text);
            let is_added_spine = first.get_text().starts_with("**") && !is_header(row);
            let is_noncontiguous = track_tokens[track_tokens.len() - 1].get_field_index()
                - first.get_field_index()
                >= track_tokens.len();
            if has_token("*x") || has_token("*+") || is_added_spine || is_noncontiguous {
                return None;
            }
            let copied_tokens: Vec<String> =
                track_tokens.iter().map(|&token| copy_token(row, token, name)).collect();
            let pad_record = |null_token: &str| {
                let repeat_null = |count| format!("{null_token}\t").repeat(count);
                let suffix = repeat_null(record.iter_tokens().len() - first.get_field_index());
                format!(
                    "{}{}\t{}",
                    repeat_null(first.get_field_index()),
                    copied_tokens.join("\t"),
                    suffix.trim_end()
                )
            };
            let mut prefix = copied_tokens.join("\t") + "\t";
            if row.is_inserted {
                edits.push(insert_line_below(self.score, record, &pad_record(".")));
                continue;
            }
            if has_token("*v") {
                // Adjacent joins would merge into one, so the copy joins in a separate record.
                prefix = "*\t".repeat(count_spines_after_join(&track_tokens)?);
                let text = pad_record("*") + self.score.get_line_ending();
                edits.push(TextEdit { span: Span::from_position(record.get_span().start), text });
            }
            edits
                .push(TextEdit { span: Span::from_position(first.get_span().start), text: prefix });
        }
        Some(merge_adjacent_edits(edits))
    }
}

fn is_header(row: Row) -> bool {
    row.record.iter_tokens().all(|token| token.get_text().starts_with("**"))
}

fn copy_token<'a>(row: Row<'a>, token: Token<'a>, name: &str) -> String {
    let text = row.get_token_text(token);
    use InterpretationKind::*;
    match token.parse_interpretation().map(|interpretation| interpretation.kind) {
        _ if row.record.get_kind() == RecordKind::LocalComment => "!".into(),
        Some(InstrumentName) => format!("*I\"{name}"),
        Some(Staff | Part | Group | GroupName | GroupAbbreviation | InstrumentAbbreviation) => {
            "*".into()
        }
        _ => text.into(),
    }
}

/// Returns a track's spine count after a record with joins, or `None` if a join includes another track.
fn count_spines_after_join(track_tokens: &[Token]) -> Option<usize> {
    let record = track_tokens[0].get_record();
    let is_join = |field: Option<usize>| {
        field
            .and_then(|field| record.get_token(field))
            .is_some_and(|token| token.get_text() == "*v")
    };
    let (first, last) =
        (track_tokens[0].get_field_index(), track_tokens[track_tokens.len() - 1].get_field_index());
    if is_join(first.checked_sub(1)) && is_join(Some(first))
        || is_join(Some(last)) && is_join(Some(last + 1))
    {
        return None;
    }
    Some(count_spines_after(&track_tokens.iter().map(|token| token.get_text()).collect::<Vec<_>>()))
}

/// Whether a tie or slur connects `track` to another track, so that a copy would have an unpaired end.
fn has_cross_track_span(piece: Piece, track: usize) -> bool {
    let mut crosses_tracks = false;
    delimiters::for_each_pair(
        delimiters::collect_delimiters(piece.iter_records(), |_| true),
        |opening, closing| {
            crosses_tracks |= opening.kind != delimiters::DelimiterKind::Beam
                && (opening.track == track) != (closing.track == track);
        },
    );
    crosses_tracks
}
