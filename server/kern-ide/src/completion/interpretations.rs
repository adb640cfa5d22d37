//! Completes interpretations and reference records.

use humdrum::{KeySignature, Pitch, Position, Record, RecordKind, Score, Span};
use kern_edit::{TextEdit, line_edits};

use super::{Completion, CompletionKind};
use crate::descriptions::interpretations::{
    self, INSTRUMENTS, SPINE_TYPES, VALUELESS_INTERPRETATIONS,
};
use crate::descriptions::reference_records;

const CLEFS: [&str; 7] = ["G2", "F4", "Gv2", "C3", "C4", "C1", "X"];
const METERS: [&str; 12] =
    ["4/4", "3/4", "2/4", "6/8", "2/2", "3/2", "3/8", "9/8", "12/8", "6/4", "5/4", "4/2"];
const EXAMPLE_INTERPRETATIONS: [&str; 7] =
    ["*MM120", "*>A", "*>B", "*>[A,A,B]", "*I\"Name", "*staff1", "*part1"];

/// Tab accepts an item while the completion list is open, so unless `is_invoked` (an explicit request),
/// completions are returned only where no tab can follow.
pub(super) fn complete_syntax(
    score: &Score,
    cursor: Position,
    is_invoked: bool,
) -> Option<Vec<Completion>> {
    let record = score.get_record(cursor.line)?;
    let line_prefix = record.get_text().get(..cursor.column)?;
    let start = line_prefix
        .rfind('\t')
        .map_or(line_edits::get_content_span(record).start.column, |tab_offset| tab_offset + 1);
    let token_prefix = line_prefix.get(start..)?;
    let spine_count = cursor
        .line
        .checked_sub(1)
        .and_then(|line| score.get_record(line))
        .map_or(0, Record::get_next_spine_count);
    if record.get_kind() == RecordKind::GlobalComment
        && token_prefix.starts_with("!!!")
        && !line_prefix.contains([':', ' '])
    {
        Some(complete_reference_records(record, start, cursor))
    } else if token_prefix.starts_with('*') && (is_invoked || spine_count == 1) {
        let end = record
            .find_token_at(cursor.column)
            .map_or(cursor.column, |token| token.get_span().end.column);
        let span = Span::from_columns(cursor.line, start..end.max(cursor.column));
        Some(complete_interpretations(
            record,
            span,
            spine_count == 0 || token_prefix.starts_with("**"),
        ))
    } else {
        None
    }
}

fn complete_reference_records(record: Record, start: usize, cursor: Position) -> Vec<Completion> {
    let colon_offset = record.get_text().find(':');
    let span = Span::from_columns(cursor.line, start..colon_offset.unwrap_or(cursor.column));
    let create_completion = |&(code, description): &(&str, &str)| Completion {
        label: format!("!!!{code}"),
        detail: description.to_owned(),
        kind: CompletionKind::Reference,
        edit: TextEdit::replace_span(
            span,
            format!("!!!{code}{}", if colon_offset.is_some() { "" } else { ": " }),
        ),
    };
    reference_records::REFERENCE_CODES
        .iter()
        .filter(|(code, _)| *code != "SEGMENT")
        .map(create_completion)
        .collect()
}

fn complete_interpretations(record: Record, span: Span, is_header: bool) -> Vec<Completion> {
    let mut tokens: Vec<String> = match is_header {
        true => SPINE_TYPES.iter().map(|&(token, _)| token.to_owned()).collect(),
        false => iter_tandem_interpretations().collect(),
    };
    // A record usually repeats one interpretation in every spine, so the token to the left ranks first.
    let left_token =
        record.iter_tokens().rfind(|token| token.get_span().end < span.start && !token.is_null());
    if let Some(left_text) = left_token.map(|token| token.get_text()).filter(|_| !is_header) {
        tokens.retain(|token| token != left_text);
        tokens.insert(0, left_text.to_owned());
    }
    let create_completion = |label: String| Completion {
        detail: interpretations::describe_interpretation(&label).unwrap_or_default(),
        kind: CompletionKind::Interpretation,
        edit: TextEdit::replace_span(span, &label),
        label,
    };
    tokens.into_iter().map(create_completion).collect()
}

fn iter_tandem_interpretations() -> impl Iterator<Item = String> {
    let iter_fifths = || (0..=7).flat_map(|count| [count, -count]).skip(1);
    let format_keys = |fifths| {
        let [major, minor] =
            [fifths, fifths + 3].map(|tonic| Pitch::from_fifths(tonic).format_kern_class());
        [format!("*{}:", major.to_uppercase()), format!("*{minor}:")]
    };
    (CLEFS.iter().map(|clef| format!("*clef{clef}")))
        .chain(METERS.iter().map(|meter| format!("*M{meter}")))
        .chain(iter_fifths().map(|fifths| KeySignature::from_fifths(fifths).to_string()))
        .chain(iter_fifths().flat_map(format_keys))
        .chain(EXAMPLE_INTERPRETATIONS.map(str::to_owned))
        .chain(VALUELESS_INTERPRETATIONS.iter().map(|&(token, _)| token.to_owned()))
        .chain(INSTRUMENTS.iter().map(|(code, _)| format!("*I{code}")))
}
