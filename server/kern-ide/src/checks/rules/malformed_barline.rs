use humdrum::{Barline, Chunk, Record, RecordKind};
use kern_edit::TextEdit;

use super::iter_records;
use crate::checks::check::{Check, CheckScope, Fix, Level, Violation};

pub const CHECK: Check = Check {
    name: "malformed-barline",
    level: Level::Warning,
    explanation: "\
        A barline is `=`, then any bar number and letter, then its look: `=12`, `=8a:|!`, `=1-`, \
        `==`.",
    example: Some("**kern\n4c\n=:|!2\n4d\n*-\n"),
    scope: CheckScope::Chunk(check_chunk),
};

fn check_chunk(chunk: &Chunk) -> Vec<Violation> {
    iter_records(chunk, RecordKind::Barline).filter_map(check_record).collect()
}

fn check_record(record: Record) -> Option<Violation> {
    let iter_barlines =
        || record.iter_tokens().filter_map(|token| Some((token, token.parse_barline()?)));
    let (token, invalid_character) = iter_barlines()
        .find_map(|(token, barline)| Some((token, barline.find_invalid_character()?)))?;
    let edits: Vec<TextEdit> = iter_barlines()
        .filter_map(|(token, barline)| {
            Some(TextEdit::replace_span(token.get_span(), move_number_first(barline)?))
        })
        .collect();
    Some(if edits.is_empty() {
        Violation::new(
            token.get_span(),
            format!("{invalid_character:?} has no meaning at this place in a barline."),
        )
    } else {
        Violation::new(token.get_span(), "The bar number belongs directly after the =.")
            .with_fix(Fix::create_safe("Put the number first", edits))
    })
}

fn move_number_first(barline: Barline) -> Option<String> {
    let (before, remainder) =
        barline.style.split_at(barline.style.find(|c: char| c.is_ascii_digit())?);
    let after = remainder.trim_start_matches(|c: char| c.is_ascii_digit());
    let text =
        [barline.equals, &remainder[..remainder.len() - after.len()], before, after].concat();
    (barline.digits.is_empty() && Barline::parse_token(&text)?.find_invalid_character().is_none())
        .then_some(text)
}
