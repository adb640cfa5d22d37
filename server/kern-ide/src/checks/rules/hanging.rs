//! Shared code of the four checks for unpaired delimiters.

use humdrum::delimiters::{Delimiter, DelimiterKind};
use humdrum::{LayoutComment, Record, RecordKind};
use kern_edit::TextEdit;

use crate::checks::check::{Fix, Violation};
use crate::checks::context::CheckContext;

/// How many lines are searched for the boundary of a delimiter's bar.
const MAX_DISTANCE_IN_LINES: usize = 64;

pub struct Messages {
    pub unclosed: &'static str,
    pub unopened: &'static str,
}

pub fn find_unpaired_delimiters(
    context: &CheckContext,
    is_target_kind: fn(DelimiterKind) -> bool,
    messages: Messages,
) -> Vec<Violation> {
    let delimiters = context
        .get_delimiter_report()
        .unpaired
        .iter()
        .filter(|delimiter| is_target_kind(delimiter.kind));
    let mut delimiters: Vec<Delimiter> = delimiters
        .filter(|delimiter| {
            !is_at_jump(context, delimiter) && !is_laissez_vibrer(context, delimiter)
        })
        .copied()
        .collect();
    // Merge adjacent delimiters, so that `LL` is one violation.
    delimiters.dedup_by(|later, earlier| {
        let is_adjacent = later.span.start == earlier.span.end && later.opens == earlier.opens;
        earlier.span.end = if is_adjacent { later.span.end } else { earlier.span.end };
        is_adjacent
    });
    let create_violation = |delimiter: &Delimiter| {
        let message = if delimiter.opens { messages.unclosed } else { messages.unopened };
        Violation::new(delimiter.span, message).with_fix(create_removal_fix(context, delimiter))
    };
    delimiters.iter().map(create_violation).collect()
}

/// Removes `delimiter`. A tie continuation (`_`) keeps its paired half, as `]` or `[`.
fn create_removal_fix(context: &CheckContext, delimiter: &Delimiter) -> Option<Fix> {
    let line = context.score.get_record(delimiter.span.start.line)?.get_text();
    let text = &line[delimiter.span.start.column..delimiter.span.end.column];
    Some(match (text.contains('_'), delimiter.opens) {
        (true, true) => Fix::suggest_replacement(delimiter.span, &text.replace('_', "]")),
        (true, false) => Fix::suggest_replacement(delimiter.span, &text.replace('_', "[")),
        (false, _) => Fix::create_suggested("Remove it", [TextEdit::delete_span(delimiter.span)]),
    })
}

/// Whether `delimiter` is a tie that `!LO:T:lv` marks as intentionally unpaired.
fn is_laissez_vibrer(context: &CheckContext, delimiter: &Delimiter) -> bool {
    let token = context.score.find_token_at(delimiter.span.start).filter(|_| delimiter.is_tie());
    let comments = token.into_iter().flat_map(|token| token.iter_local_comments());
    comments.filter_map(|comment| LayoutComment::parse_token(comment.get_text())).any(|layout| {
        matches!(layout.category, "T" | "TIE")
            && layout.iter_parameters().any(|(name, _)| name == "lv")
    })
}

/// Whether playback may jump between `delimiter` and its counterpart, as it does into a second ending.
pub fn is_at_jump(context: &CheckContext, delimiter: &Delimiter) -> bool {
    let (line, piece_lines) = (delimiter.span.start.line, context.piece.get_line_range());
    if delimiter.opens {
        has_jump_at_bar_boundary(
            context.score.iter_records_in(line..piece_lines.end.min(line + MAX_DISTANCE_IN_LINES)),
        )
    } else {
        let first_line = piece_lines.start.max(line.saturating_sub(MAX_DISTANCE_IN_LINES));
        has_jump_at_bar_boundary(context.score.iter_records_in(first_line..line).rev())
    }
}

fn has_jump_at_bar_boundary<'a>(records: impl Iterator<Item = Record<'a>>) -> bool {
    let mut is_past_barline = false;
    for record in records {
        match record.get_kind() {
            RecordKind::Data if is_past_barline => break,
            RecordKind::Barline
                if record.parse_barline().is_some_and(|barline| barline.has_repeat()) =>
            {
                return true;
            }
            RecordKind::Barline => is_past_barline = true,
            RecordKind::Interpretation if record.find_section_label().is_some() => return true,
            _ => {}
        }
    }
    false
}
