use humdrum::{Chunk, Record, RecordKind};
use kern_edit::TextEdit;

use super::iter_records;
use crate::checks::check::{Check, CheckScope, Fix, Level, Violation};

pub const CHECK: Check = Check {
    name: "barlines-differ",
    level: Level::Warning,
    explanation: "\
        The `**kern` barlines on one line should have the same number, and be all final (`==`) \
        or all not. Their looks may differ, and one that is invisible needs no number.",
    example: Some("**kern\t**kern\n4C\t4e\n=2\t=3\n4D\t4f\n*-\t*-\n"),
    scope: CheckScope::Chunk(check_chunk),
};

fn check_chunk(chunk: &Chunk) -> Vec<Violation> {
    iter_records(chunk, RecordKind::Barline).filter_map(check_record).collect()
}

fn check_record(record: Record) -> Option<Violation> {
    let kern_tokens = record.iter_tokens().filter(|token| token.is_kern());
    let barlines = kern_tokens.filter_map(|token| Some((token, token.parse_barline()?)));
    // A part in another meter has an invisible barline where the others have theirs.
    let mut barlines =
        barlines.filter(|(_, barline)| !barline.is_invisible() || !barline.digits.is_empty());
    let (first_token, first) = barlines.next()?;
    let prefix = [first.equals, first.digits, first.letter].concat();
    let mut mismatches = barlines
        .filter(|(_, barline)| {
            (barline.equals, barline.digits, barline.letter)
                != (first.equals, first.digits, first.letter)
        })
        .peekable();
    let span = mismatches.peek()?.0.get_span();
    let edits = mismatches.map(|(token, barline)| {
        TextEdit::replace_span(token.get_span(), [&prefix, barline.style].concat())
    });
    let message = format!(
        "This barline differs from the {prefix} in spine {}.",
        first_token.get_field_index() + 1
    );
    Some(
        Violation::new(span, message)
            .with_related(first_token.get_span(), format!("This barline is {prefix}."))
            .with_fix(Fix::create_suggested(format!("Use {prefix} throughout"), edits)),
    )
}
