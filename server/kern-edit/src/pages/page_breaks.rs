//! Finds page breaks, and system breaks in music without barlines.

use std::collections::BTreeSet;

use humdrum::{Piece, Record, RecordKind, Score, Time, Token};

use crate::beams;

/// Fewer would leave a wide score with part of one system on each page.
const MIN_BARS_PER_PAGE: usize = 6;
/// How many times the requested size a page can reach before a requested break line.
const MAX_PAGE_SIZE_FACTOR: usize = 4;
/// A record count and a duration. A bar that exceeds both does not fit in one system.
const MAX_BAR_SIZE: (usize, Time) = (24, Time::from_quarters(16));
/// The minimum number of records between two hidden barlines.
const MIN_BREAK_DISTANCE: usize = 4;
/// After this many records, a break is allowed even inside a beam or a tuplet.
const FORCED_BREAK_DISTANCE: usize = 48;

/// The lines below which to insert a hidden barline, since Verovio ends a system only at a barline.
pub(super) fn find_hidden_barlines(piece: Piece) -> BTreeSet<usize> {
    let is_music =
        |record: &Record| matches!(record.get_kind(), RecordKind::Data | RecordKind::Barline);
    let records = Vec::from_iter(piece.iter_records().filter(is_music));
    let is_too_long = |bar: &&[Record]| {
        bar.len() > MAX_BAR_SIZE.0
            && bar[bar.len() - 1].get_onset() - bar[0].get_onset() > MAX_BAR_SIZE.1
    };
    let bars = records.split(|record| record.get_kind() == RecordKind::Barline);
    bars.filter(is_too_long).flat_map(find_system_breaks).collect()
}

fn find_system_breaks(bar: &[Record]) -> Vec<usize> {
    let mut breaks = Vec::new();
    let (mut start, mut open_beam_count) = (0, 0);
    for (index, &[record, next]) in bar.array_windows().enumerate() {
        let events = record.iter_tokens().filter(|token| token.is_event());
        open_beam_count +=
            events.map(|token| beams::count_net_beams(token.get_text())).sum::<isize>();
        let (_, subdivision) = (next.get_onset() - bar[start].get_onset()).to_fraction();
        let is_between_groups = open_beam_count <= 0
            && subdivision.unsigned_abs().is_power_of_two()
            && next.get_onset() > record.get_onset();
        let required_distance =
            if is_between_groups { MIN_BREAK_DISTANCE } else { FORCED_BREAK_DISTANCE };
        if index + 1 - start >= required_distance && is_onset_in_all_spines(next) {
            breaks.push(record.get_line());
            (start, open_beam_count) = (index + 1, 0);
        }
    }
    breaks
}

/// The records at which pages begin: barlines, or the notes after hidden ones.
pub(super) fn find_page_breaks<'a>(
    score: &Score,
    piece: Piece<'a>,
    hidden_barlines: &BTreeSet<usize>,
    notes_per_page: usize,
    break_lines: &BTreeSet<usize>,
) -> Vec<Record<'a>> {
    let has_break_lines = piece.iter_records().any(|record| {
        matches!(record.get_kind(), RecordKind::Data | RecordKind::Barline)
            && break_lines.contains(&record.get_line())
    });
    let size_factor = if has_break_lines { MAX_PAGE_SIZE_FACTOR } else { 1 };
    let note_limit = notes_per_page.saturating_mul(size_factor);
    let mut page_breaks = Vec::new();
    let (mut note_count, mut bar_count) = (0, 0);
    let (mut barline, mut follows_hidden) = (None, false);
    for record in piece.iter_records() {
        match record.get_kind() {
            RecordKind::Barline => barline = Some(record),
            RecordKind::Data => {
                if let Some(page_break) = barline.take().or(follows_hidden.then_some(record)) {
                    bar_count += 1;
                    let is_full = note_count >= note_limit && bar_count > MIN_BARS_PER_PAGE
                        || note_count > 0 && break_lines.contains(&page_break.get_line());
                    if is_full
                        && can_follow_header(page_break)
                        && is_onset_after_grace_notes(score, record)
                    {
                        page_breaks.push(page_break);
                        (note_count, bar_count) = (0, 1);
                    }
                }
                note_count += record.iter_tokens().filter(|token| token.is_event()).count();
                follows_hidden = hidden_barlines.contains(&record.get_line());
            }
            _ => {}
        }
    }
    if !has_break_lines && note_count < notes_per_page / 2 {
        page_breaks.pop();
    }
    page_breaks
}

/// Whether splitting the spines of a header can produce the field order of `record`.
fn can_follow_header(record: Record) -> bool {
    record.iter_tokens().all(|token| token.get_track().is_some())
        && record.iter_tokens().is_sorted_by_key(Token::get_track)
}

/// Applies `is_onset_in_all_spines` to the first record from `record` on that has a duration.
fn is_onset_after_grace_notes(score: &Score, record: Record) -> bool {
    score
        .iter_records_in(record.get_line()..score.get_line_count())
        .find(|record| record.iter_tokens().any(Token::has_nonzero_duration))
        .is_some_and(is_onset_in_all_spines)
}

/// Whether every `**kern` token of `record` is an event, so that no earlier note is still sounding.
fn is_onset_in_all_spines(record: Record) -> bool {
    record.iter_tokens().all(|token| token.is_event() || !token.is_kern())
}
