//! Highlights the matching delimiter of a tie, slur, beam or phrase, or else the occurrences of a repeat.

use humdrum::delimiters::{self, Delimiter};
use humdrum::{Position, Score, Span};
use kern_analysis::Analysis;

use crate::references::find_occurrences;
use crate::settings::Settings;

/// Search limit on each side of the cursor.
const MAX_DISTANCE_IN_TOKENS: usize = 20_000;
/// Maximum number of highlighted notes. The occurrences nearest the cursor are kept.
const MAX_HIGHLIGHTS: usize = 500;

/// Returns only one kind of highlight, since an editor draws all kinds alike.
pub fn compute_highlights(
    analysis: &Analysis,
    settings: &Settings,
    position: Position,
) -> Vec<Span> {
    let delimiter_spans = find_matching_delimiters(analysis.get_score(), position);
    if !delimiter_spans.is_empty() {
        return delimiter_spans;
    }
    let mut occurrences = find_occurrences(analysis, &settings.repetition, position);
    occurrences.sort_by_cached_key(|(voice, notes)| {
        let lines = voice.get_range_span(notes).get_line_range();
        lines.start.saturating_sub(position.line).max(position.line.saturating_sub(lines.end))
    });
    let note_spans = occurrences
        .into_iter()
        .flat_map(|(voice, notes)| notes.map(|note_index| voice.get_span(note_index)));
    note_spans.take(MAX_HIGHLIGHTS).collect()
}

/// The spans of the matched delimiter pairs of the token at `cursor`. If `cursor` is on a delimiter, only its pair.
fn find_matching_delimiters(score: &Score, cursor: Position) -> Vec<Span> {
    let (Some(token), Some(piece)) =
        (score.find_token_at(cursor), score.find_piece_at(cursor.line))
    else {
        return Vec::new();
    };
    let token_delimiters = delimiters::collect_delimiters([token.get_record()], |other| {
        other.get_field_index() == token.get_field_index()
    });
    if token_delimiters.is_empty() {
        return Vec::new();
    }
    let is_at_cursor =
        |delimiter: &&Delimiter| delimiter.span.start <= cursor && cursor < delimiter.span.end;
    let target = token_delimiters
        .iter()
        .find(is_at_cursor)
        .map_or(token.get_span(), |delimiter| delimiter.span);

    let max_line_distance = MAX_DISTANCE_IN_TOKENS / token.get_record().iter_tokens().len().max(8);
    let first_line =
        cursor.line.saturating_sub(max_line_distance).max(piece.get_line_range().start);
    let nearby_records = score.iter_records_in(
        first_line..(cursor.line + max_line_distance).min(piece.get_line_range().end),
    );
    let is_target = |delimiter: &Delimiter| {
        target.start <= delimiter.span.start && delimiter.span.end <= target.end
    };
    let mut spans = Vec::new();
    let track_delimiters = delimiters::collect_delimiters(nearby_records, |other| {
        other.get_track() == token.get_track()
    });
    delimiters::for_each_pair(track_delimiters, |opening, closing| {
        if is_target(opening) || is_target(closing) {
            spans.extend([opening.span, closing.span]);
        }
    });
    spans.sort();
    spans.dedup();
    spans
}
