//! Adds and removes a spine through a whole piece.

use humdrum::{
    Edition, Interpretation, InterpretationKind, Piece, RecordKind, Score, SpineType, Token, Track,
};

use crate::error::EditError;
use crate::line_edits;
use crate::text_edit::TextEdit;

/// Inserts a spine to the right of `track` and of the non-kern tracks that follow it.
/// A `**kern` spine copies the clef, key and meter of that staff, and has one rest per bar.
pub fn add_spine(piece: Piece, track: usize, header: &str) -> Result<Vec<TextEdit>, EditError> {
    let tracks = piece.get_tracks();
    let is_kern = |index: &usize| tracks[*index].spine_type == SpineType::Kern;
    let template_track = Track::find_staff_index(tracks, track).unwrap_or(track);
    let mut insertion_index = (track + 1..tracks.len()).find(is_kern).unwrap_or(tracks.len());
    let mut pending_bars = piece.iter_bars().filter(|_| header == "**kern").peekable();
    let mut edits = Vec::new();
    for record in piece.iter_records().filter(|record| record.iter_tokens().len() > 0) {
        line_edits::require_aligned_fields(record)?;
        let fields: Vec<&str> = record.iter_tokens().map(Token::get_text).collect();
        insertion_index = insertion_index.min(fields.len());
        if insertion_index > 0
            && fields.get(insertion_index - 1..=insertion_index) == Some(&["*v", "*v"])
        {
            return Err(EditError::SharedSpinePath { line: record.get_line() });
        }
        let template_text = record
            .iter_tokens()
            .find(|token| token.get_track() == Some(template_track))
            .map_or("", Token::get_text);
        let text = match record.get_kind() {
            _ if edits.is_empty() => header.to_owned(),
            _ if record.get_next_spine_count() == 0 => "*-".to_owned(),
            RecordKind::Barline => {
                (if template_text.starts_with('=') { template_text } else { fields[0] }).to_owned()
            }
            RecordKind::Interpretation if is_copied_interpretation(template_text, header) => {
                template_text.to_owned()
            }
            RecordKind::Data if record.iter_tokens().any(Token::has_nonzero_duration) => {
                let bar = pending_bars.next_if(|bar| bar.lines.start <= record.get_line());
                bar.map_or(".".to_owned(), |bar| bar.duration.to_recip() + "r")
            }
            kind => kind.get_null_token().to_owned(),
        };
        edits.push(
            match insertion_index.checked_sub(1).and_then(|field| record.get_token(field)) {
                Some(left_token) => {
                    TextEdit::insert_text(left_token.get_span().end, format!("\t{text}"))
                }
                None => TextEdit::insert_text(
                    line_edits::get_content_span(record).start,
                    format!("{text}\t"),
                ),
            },
        );
        insertion_index = line_edits::count_spines_after(&fields[..insertion_index]);
    }
    Ok(edits)
}

/// Whether a new spine of type `header` copies the interpretation `token` from its template track.
fn is_copied_interpretation(token: &str, header: &str) -> bool {
    use InterpretationKind::*;
    Interpretation::parse_token(token).is_some_and(|interpretation| match interpretation.kind {
        SectionLabel | ExpansionList => true,
        Clef | KeySignature | Key | Tempo | Meter | MeterSymbol => {
            header == "**kern" && interpretation.edition == Edition::Main
        }
        _ => false,
    })
}

/// Removes `track`, and the lines on which only it had a non-null token. Section labels, expansion lists and
/// tempos on such lines are copied to the remaining spines.
pub fn remove_spine(score: &Score, piece: Piece, track: usize) -> Result<Vec<TextEdit>, EditError> {
    let is_removed = |token: &Token| token.get_track() == Some(track);
    let mut edits = Vec::new();
    for (index, record) in
        piece.iter_records().filter(|record| record.iter_tokens().len() > 0).enumerate()
    {
        line_edits::require_aligned_fields(record)?;
        let (removed_tokens, kept_tokens): (Vec<Token>, Vec<Token>) =
            record.iter_tokens().partition(is_removed);
        let joins_other_track = |token: &Token| {
            let is_adjacent_join = |other: &Token| {
                other.get_text() == "*v"
                    && other.get_field_index().abs_diff(token.get_field_index()) == 1
            };
            token.get_text() == "*v" && kept_tokens.iter().any(is_adjacent_join)
        };
        let involves_other_track = |token: &Token| {
            let is_late_header = token.get_text().starts_with("**") && index > 0;
            matches!(token.get_text(), "*x" | "*+") || is_late_header || joins_other_track(token)
        };
        if removed_tokens.iter().any(involves_other_track) {
            return Err(EditError::SharedSpinePath { line: record.get_line() });
        }
        let has_removed_content = removed_tokens.iter().any(|token| !token.is_null());
        let is_global_interpretation = |token: &&Token| {
            use InterpretationKind::*;
            token.parse_interpretation().is_some_and(|interpretation| {
                matches!(interpretation.kind, SectionLabel | ExpansionList | Tempo)
            })
        };
        if let Some(global_token) = removed_tokens.iter().find(is_global_interpretation)
            && !kept_tokens.is_empty()
            && kept_tokens.iter().all(|token| token.is_null())
        {
            let fields = vec![global_token.get_text(); kept_tokens.len()];
            edits.push(TextEdit::replace_span(
                line_edits::get_content_span(record),
                fields.join("\t"),
            ));
        } else if kept_tokens.is_empty()
            || has_removed_content && kept_tokens.iter().all(|token| token.is_null())
        {
            edits.push(line_edits::delete_line(record));
        } else if !removed_tokens.is_empty() {
            edits.push(TextEdit::replace_span(
                line_edits::get_content_span(record),
                format_remaining_lines(&kept_tokens).join(score.get_line_ending()),
            ));
        }
    }
    Ok(edits)
}

/// Formats `kept_tokens` as one or more lines. Two `*v` groups that the removal makes adjacent would merge
/// into one join, so each is written on a separate line.
fn format_remaining_lines(kept_tokens: &[Token]) -> Vec<String> {
    let are_joins_merged = |a: &Token, b: &Token| {
        (a.get_text(), b.get_text()) == ("*v", "*v")
            && b.get_field_index() > a.get_field_index() + 1
    };
    let (mut left_spine_count, mut right_spine_count) = (0, kept_tokens.len());
    let format_line = |group: &[Token]| {
        let fields: Vec<&str> = group.iter().map(|token| token.get_text()).collect();
        right_spine_count -= fields.len();
        let line = [vec!["*"; left_spine_count], fields.clone(), vec!["*"; right_spine_count]]
            .concat()
            .join("\t");
        left_spine_count += line_edits::count_spines_after(&fields);
        line
    };
    kept_tokens.chunk_by(|a, b| !are_joins_merged(a, b)).map(format_line).collect()
}
