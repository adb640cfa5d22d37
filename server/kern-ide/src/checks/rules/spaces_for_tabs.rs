use humdrum::{ParseErrorKind, Record, RecordKind, split_at_spaces};
use kern_edit::{TextEdit, line_edits};

use super::field_count::create_fix;
use crate::checks::check::{Check, CheckScope, Fix, Level, Safety, Violation};
use crate::checks::context::CheckContext;

pub const CHECK: Check = Check {
    name: "spaces-for-tabs",
    level: Level::Error,
    explanation: "\
        Tabs separate spines, and a space separates the notes of a chord. Text copied from a web \
        page or an email often arrives with spaces for tabs. The fix repairs all the lines that \
        this has garbled.",
    example: Some("**kern   **kern\n4C       4e 4g\n*-       *-\n"),
    scope: CheckScope::Piece(check_piece),
};

const DEFAULT_TAB_WIDTH: usize = 8;
/// Columns that share only a smaller divisor are not aligned to tab stops.
const MIN_TAB_WIDTH: usize = 4;

fn check_piece(context: &CheckContext) -> Vec<Violation> {
    let mut violations = Vec::new();
    let mut repaired_end_line = 0;
    for error in context.errors {
        let line = error.span.start.line;
        let ParseErrorKind::SpacesForTabs { expected, repairs } = &error.kind else { continue };
        let Some(first_record) =
            context.score.get_record(line).filter(|_| line >= repaired_end_line)
        else {
            continue;
        };
        let piece_end = context.piece.get_line_range().end;
        let run_fix = repair_run(context.score.iter_records_in(line..piece_end), *expected);
        let line_count = run_fix
            .as_ref()
            .map_or(1, |fix| fix.edits.last().map_or(1, |edit| edit.span.end.line + 1 - line));
        // Under a header with spaces, every line is parsed as fewer spines of chords.
        repaired_end_line = if first_record.is_aligned() { piece_end } else { line + line_count };
        let is_unambiguous = |fix: &Fix| fix.safety == Safety::Repair && repairs.len() <= 1;
        let fixes: Vec<Fix> = match run_fix {
            Some(fix) if line_count > 1 || repairs.is_empty() || is_unambiguous(&fix) => vec![fix],
            _ => repairs.iter().map(|repair| create_fix(line, repair)).collect(),
        };
        violations.push(
            Violation::from_parse_error(error)
                .with_fixes(fixes)
                .with_suppressed_line_count(repaired_end_line - line),
        );
    }
    violations
}

/// Repairs the first of `records`, and continues until the parser's spine count equals `field_count`.
fn repair_run<'a>(
    records: impl Iterator<Item = Record<'a>>,
    mut field_count: usize,
) -> Option<Fix> {
    let mut fix = Fix::create_suggested("Separate the fields with tabs", []);
    let mut parsed_field_count = None;
    let (mut is_pasted, mut may_be_chord, mut is_ambiguous) = (false, false, false);
    // The widest tab stop that the lines so far are aligned to, or 0 before any.
    let mut tab_width = 0;
    let mut records = records.filter(|record| record.iter_tokens().len() > 0).peekable();
    let is_whole_piece = records.peek()?.get_text().trim_start().starts_with("**");
    for record in records {
        let is_complete = record.iter_tokens().len() == field_count;
        if parsed_field_count == Some(field_count) && is_complete {
            break;
        }
        let is_text = matches!(record.get_kind(), RecordKind::Data | RecordKind::LocalComment);
        let split = split_fields(record, field_count);
        let is_uncertain = is_text
            && split.as_ref().is_some_and(|(fields, gap_width)| {
                may_split_chord(record, fields, *gap_width, tab_width)
            });
        let Some((fields, gap_width)) = split.filter(|_| !is_uncertain || fix.edits.is_empty())
        else {
            if is_whole_piece && is_text {
                continue;
            }
            break;
        };
        fix.edits
            .push(TextEdit::replace_span(line_edits::get_content_span(record), fields.join("\t")));
        if is_uncertain {
            return Some(fix);
        }
        // `4c 4e` may be a chord on a line that lacks a field, unless other lines lost their tabs.
        if is_text && gap_width == 1 {
            is_ambiguous |= record.get_text().contains('\t');
            may_be_chord = true;
        } else {
            is_pasted |= !is_complete;
        }
        tab_width = iter_columns(record, &fields).fold(tab_width, num_integer::gcd);
        (field_count, parsed_field_count) =
            (line_edits::count_spines_after(&fields), Some(record.get_next_spine_count()));
    }
    if !is_ambiguous && (is_pasted || !may_be_chord) {
        fix.safety = Safety::Repair;
    }
    Some(fix).filter(|fix| !fix.edits.is_empty())
}

/// Splits at tabs, then at wide gaps too, then at every space, until there are `field_count` fields.
/// Also returns the minimum gap width that it split at.
fn split_fields(record: Record<'_>, field_count: usize) -> Option<(Vec<&str>, usize)> {
    [usize::MAX, 2, 1].into_iter().find_map(|gap_width| {
        let fields =
            record.iter_tokens().flat_map(|token| split_at_spaces(token.get_text(), gap_width));
        let fields: Vec<&str> = fields.filter(|field| !field.is_empty()).collect();
        let matches_record_kind =
            |field: &&str| RecordKind::from_first_byte(field.as_bytes()[0]) == record.get_kind();
        (fields.len() == field_count && fields.iter().all(matches_record_kind))
            .then_some((fields, gap_width))
    })
}

/// Whether the line shows an empty cell, so that `fields` may have the right count by accident.
fn may_split_chord(record: Record, fields: &[&str], gap_width: usize, tab_width: usize) -> bool {
    let text = record.get_text();
    let has_wide_gap = split_at_spaces(text.trim(), 2).len() > 1;
    let tab_width = if tab_width == 0 { DEFAULT_TAB_WIDTH } else { tab_width };
    let is_on_tab_stops = || {
        tab_width >= MIN_TAB_WIDTH
            && iter_columns(record, fields).all(|column| column % tab_width == 0)
    };
    gap_width != usize::MAX && text.split('\t').count() == fields.len()
        || gap_width == 1 && has_wide_gap && !is_on_tab_stops()
}

/// The character column of each field, counted from the first.
fn iter_columns(record: Record, fields: &[&str]) -> impl Iterator<Item = usize> {
    let mut remainder = record.get_text().trim_start();
    let mut column = 0;
    fields.iter().map(move |field| {
        let (gap, after) = remainder.split_once(field).unwrap_or_default();
        let start = column + gap.chars().count();
        (remainder, column) = (after, start + field.chars().count());
        start
    })
}
