use humdrum::{LineRepair, ParseError, ParseErrorKind, RepairKind, Score, Span};
use kern_edit::TextEdit;

use crate::checks::check::{Check, CheckScope, Fix, Level, Violation};

pub const CHECK: Check = Check {
    name: "field-count",
    level: Level::Error,
    explanation: "\
        Each line needs one field for every open spine. A spine with nothing to say holds a null \
        token: `.` among notes, `*` among interpretations and `!` among comments. The fixes are \
        the repairs that make the line fit its spines' types and rhythm, likeliest first. If many \
        lines are wrong, look above them for a missing `*^` or `*v`.",
    example: Some("**kern\t**kern\n2C\t4e\n\t4f\n*-\t*-\n"),
    scope: CheckScope::ParseError(check_parse_error),
};

fn check_parse_error(_: &Score, error: &ParseError) -> Option<Violation> {
    let ParseErrorKind::FieldCount { repairs, .. } = &error.kind else { return None };
    let cause = match repairs.first().map(|repair| repair.kind) {
        Some(RepairKind::InsertTab) => " A tab seems to be missing here.",
        Some(RepairKind::JoinFields | RepairKind::RemoveTab) => " This tab seems to be too many.",
        _ => "",
    };
    let fixes = repairs.iter().map(|repair| create_fix(error.span.start.line, repair));
    Some(Violation::new(error.span, format!("{}{cause}", error.kind)).with_fixes(fixes))
}

pub(super) fn create_fix(line: usize, repair: &LineRepair) -> Fix {
    const MAX_PREVIEW_LENGTH: usize = 48;
    let description = match repair.kind {
        RepairKind::ReplaceSpaces => "Separate the fields with tabs",
        RepairKind::InsertTab => "Insert the missing tab",
        RepairKind::JoinFields => "Replace the tab with a space",
        RepairKind::RemoveTab => "Remove the tab",
        RepairKind::InsertNulls => "Fill the missing fields",
        RepairKind::RemoveFields => "Remove the spare fields",
    };
    let title = match repair.text.len() <= MAX_PREVIEW_LENGTH {
        true => format!("{description}: {}", repair.text.replace('\t', " ⇥ ")),
        false => description.to_owned(),
    };
    Fix::create_suggested(
        title,
        [TextEdit::replace_span(Span::from_columns(line, repair.columns.clone()), &repair.text)],
    )
}
