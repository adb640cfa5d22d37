//! Numbers the bars of a piece in order.

use humdrum::{Barline, Piece, Record};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::error::EditError;
use crate::text_edit::TextEdit;

/// The edits that set the number of every barline in `record` to `number`.
pub fn set_bar_number(record: Record<'_>, number: u32) -> impl Iterator<Item = TextEdit> {
    let number = number.to_string();
    record.iter_tokens().filter_map(move |token| {
        let barline = token.parse_barline().filter(|barline| barline.digits != number)?;
        Some(TextEdit::replace_span(token.get_subspan(barline.get_number_range()), &number))
    })
}

/// Whether `barline` restarts the bar numbering, as at a new movement.
pub fn is_numbering_restart(barline: Barline) -> bool {
    barline.parse_number().is_some_and(|number| number <= 1) && barline.divides_sections()
}

/// Numbers bars consecutively from the first bar's number. Pickups and continuations of split bars get no
/// new number, and lettered bars that shared a number still share one.
pub fn renumber_bars(piece: Piece) -> Result<Vec<TextEdit>, EditError> {
    let barlines = Vec::from_iter(
        piece.iter_records().filter_map(|record| Some((record, record.parse_barline()?))),
    );
    if let Some((record, _)) =
        barlines.iter().find(|(_, barline)| barline.find_invalid_character().is_some())
    {
        return Err(EditError::InvalidLine { line: record.get_line() });
    }
    let downbeat_lines: FxHashSet<usize> = piece
        .iter_bars()
        .filter(|bar| bar.start_offset.is_zero())
        .map(|bar| bar.lines.start)
        .collect();
    let is_countable = |&&(record, barline): &&(Record, Barline)| {
        downbeat_lines.contains(&record.get_line()) && !barline.is_final()
    };
    let mut edits = Vec::new();
    // The old and the new number of the last numbered barline.
    let mut previous_numbers: Option<(u32, u32)> = None;
    let mut lettered_bars: FxHashMap<u32, (&str, u32)> = FxHashMap::default();
    for run in barlines.split_inclusive(|(_, barline)| barline.parse_number().is_some()) {
        let (record, barline) = run[run.len() - 1];
        let unnumbered_barlines = &run[..run.len() - usize::from(barline.parse_number().is_some())];
        let countable_barlines: Vec<_> = unnumbered_barlines.iter().filter(is_countable).collect();
        // Editions do not count second endings or the subdivisions of a cadenza, so keep their increment.
        let edition_increment = (previous_numbers.zip(barline.parse_number()))
            .and_then(|((previous_number, _), next_number)| {
                next_number.checked_sub(previous_number)
            })
            .filter(|&increment| {
                (1..=unnumbered_barlines.len() + 1).contains(&(increment as usize))
            });
        let is_counted = match (previous_numbers, barline.parse_number()) {
            (None, Some(next_number)) => countable_barlines.len() < next_number as usize,
            (Some(_), Some(_)) if is_numbering_restart(barline) => false,
            _ => edition_increment
                .is_none_or(|increment| increment as usize == countable_barlines.len() + 1),
        };
        let mut number = match (previous_numbers, barline.parse_number()) {
            (Some((_, new_number)), _) => new_number,
            (None, Some(next_number)) => {
                next_number.saturating_sub(countable_barlines.len() as u32 + 1)
            }
            (None, None) => countable_barlines
                .first()
                .and_then(|entry| entry.0.find_bar())
                .map_or(0, |bar| bar.number.saturating_sub(1)),
        };
        let base_number = number;
        for (record, _) in countable_barlines.into_iter().filter(|_| is_counted) {
            number = number.saturating_add(1);
            edits.extend(set_bar_number(*record, number));
        }
        let Some(old_number) = barline.parse_number() else { break };
        let earlier_ending =
            lettered_bars.get(&old_number).filter(|(letter, _)| *letter < barline.letter);
        let new_number = match (previous_numbers, earlier_ending, edition_increment) {
            (None, ..) => old_number,
            _ if is_numbering_restart(barline) => old_number,
            (_, Some(&(_, shared_number)), _) => shared_number,
            (.., Some(increment)) => base_number.saturating_add(increment),
            (Some((previous_number, _)), ..)
                if previous_number == old_number
                    && !downbeat_lines.contains(&record.get_line()) =>
            {
                number
            }
            _ => number.saturating_add(1),
        };
        if !barline.letter.is_empty() {
            lettered_bars.insert(old_number, (barline.letter, new_number));
        }
        previous_numbers = Some((old_number, new_number));
        edits.extend(set_bar_number(record, new_number));
    }
    Ok(edits)
}
