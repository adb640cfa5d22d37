use humdrum::Record;
use kern_edit::renumber::{is_numbering_restart, set_bar_number};

use crate::checks::check::{Check, CheckScope, Fix, Level, Violation};
use crate::checks::context::{CheckContext, StructureMarkerKind};

pub const CHECK: Check = Check {
    name: "bar-number",
    level: Level::Information,
    explanation: "\
        Bar numbers count up by one. Unnumbered barlines, lettered bars such as `=8a`, and a \
        fresh start at 0 or 1 after a double barline draw nothing. The action \"Renumber the \
        bars\" puts a whole piece right.",
    example: Some("**kern\n=1\n1c\n=3\n1d\n*-\n"),
    scope: CheckScope::Piece(check_piece),
};

fn check_piece(context: &CheckContext) -> Vec<Violation> {
    let mut violations = Vec::new();
    // The previous bar number, its corrected value, and the count of unnumbered barlines since then.
    let mut previous: Option<(u32, u32, u32)> = None;
    for marker in context.iter_markers() {
        let StructureMarkerKind::Barline { number } = marker.kind else { continue };
        let Some(number) = number else {
            previous.iter_mut().for_each(|(.., unnumbered_count)| *unnumbered_count += 1);
            continue;
        };
        let mut corrected_number = number;
        if let Some((previous_number, previous_corrected, unnumbered_count)) = previous
            && [previous_number, previous_corrected]
                .iter()
                .all(|&candidate| number <= candidate || number - candidate > unnumbered_count + 1)
            && let Some(record) = context.score.get_record(marker.line)
            && !is_exempt(record, number, previous_number)
        {
            corrected_number = previous_corrected.saturating_add(1);
            let fix = Fix::create_suggested(
                format!("Number it {corrected_number}"),
                set_bar_number(record, corrected_number),
            );
            let span = record.get_token(0).map_or(record.get_span(), |token| token.get_span());
            violations.push(
                Violation::new(span, format!("Bar {number} follows bar {previous_number}."))
                    .with_fix(fix),
            );
        }
        previous = Some((number, corrected_number, 0));
    }
    violations
}

fn is_exempt(record: Record, number: u32, previous_number: u32) -> bool {
    let is_lettered = record.parse_barline().is_some_and(|barline| !barline.letter.is_empty());
    let is_split = || record.find_bar().is_none_or(|bar| !bar.start_offset.is_zero());
    is_lettered
        || record.parse_barline().is_some_and(is_numbering_restart)
        || number == previous_number && is_split()
}
