use humdrum::{Bar, Barline, Meter, Record, RecordKind, StaffContexts, Time};

use crate::checks::check::{Check, CheckScope, Level, Violation};
use crate::checks::context::CheckContext;
use crate::descriptions::duration_names::format_duration;

pub const CHECK: Check = Check {
    name: "bar-length",
    level: Level::Hint,
    explanation: "\
        The bar is longer or shorter than its meter. Cadenzas and freely barred music are like \
        this on purpose, so it is only a hint. Pickups, short last bars, split bars and bars \
        that fit the meter of another part draw nothing.",
    example: Some("**kern\n*M2/4\n=1\n2c\n=2\n2.d\n=3\n2e\n==\n*-\n"),
    scope: CheckScope::Piece(check_piece),
};

fn check_piece(context: &CheckContext) -> Vec<Violation> {
    let mut violations = Vec::new();
    let mut bars = context.piece.iter_bars().peekable();

    while let Some(bar) = bars.next() {
        let Some(meter) = bar.meter.filter(|_| bar.has_barline && !bar.has_errors) else {
            continue;
        };
        let end_offset = bar.start_offset + bar.duration;

        let matches_meter = |meter: Option<Meter>| {
            meter.is_some_and(|meter| meter.get_bar_duration().to_time() == end_offset)
        };
        if matches_meter(bar.meter) {
            continue;
        }
        let Some(opening) = context.score.get_record(bar.lines.start) else { continue };
        let closing = context.score.get_record(bar.lines.end);
        let is_exempt = if end_offset < meter.get_bar_duration().to_time() {
            bars.peek().is_none_or(|next| next.start_offset == end_offset)
                || [Some(opening), closing].into_iter().flatten().any(is_section_boundary)
        } else {
            is_single_long_note(context, &bar)
        };
        // A meter at the end of a bar applies to the next bar, so use the meters at the first data record.
        let is_data = |record: &Record| record.get_kind() == RecordKind::Data;
        let first_data_record =
            context.score.iter_records_in(bar.lines.clone()).find(is_data).unwrap_or(opening);
        let matches_other_part = || {
            let staff_contexts = StaffContexts::compute_after(first_data_record);
            (0..context.piece.get_tracks().len())
                .any(|track| matches_meter(staff_contexts.get_context(track).meter))
        };
        if !is_exempt && !matches_other_part() {
            let span = opening.get_token(0).map_or(opening.get_span(), |token| token.get_span());
            violations.push(Violation::new(span, format_message(&bar, meter, end_offset)));
        }
    }
    violations
}

fn is_section_boundary(record: Record) -> bool {
    record.parse_barline().is_some_and(Barline::divides_sections)
}

/// Whether `bar` has at most one event record and lasts 8 quarters or more: a final long or a multi-bar rest.
fn is_single_long_note(context: &CheckContext, bar: &Bar) -> bool {
    let records = context.score.iter_records_in(bar.lines.clone());
    records.filter(|record| record.iter_tokens().any(|token| token.is_event())).nth(1).is_none()
        && bar.duration >= Time::from_quarters(8)
}

fn format_message(bar: &Bar, meter: Meter, end_offset: Time) -> String {
    let meter_duration = meter.get_bar_duration().to_time();
    let (direction, difference) = if end_offset < meter_duration {
        ("short", meter_duration - end_offset)
    } else {
        ("long", end_offset - meter_duration)
    };
    format!("Bar {} is {} too {direction} for {meter}.", bar.number, format_duration(difference))
}
