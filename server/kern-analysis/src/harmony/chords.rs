//! The chord that sounds at a token.

use humdrum::{Chord, Record, RecordKind, Score, Timeline, Token};

/// Bounds the search for simultaneous notes in music without barlines.
const MAX_DISTANCE_IN_LINES: usize = 256;

/// The chord of all notes that sound at the onset of `token`, held ones included.
pub fn find_chord_at(score: &Score, token: Token) -> Option<Chord> {
    let (line, onset) = (token.get_line(), token.get_onset());
    let piece_lines = score.find_piece_at(line)?.get_line_range();
    let start_line = line.saturating_sub(MAX_DISTANCE_IN_LINES).max(piece_lines.start);
    let end_line = (line + MAX_DISTANCE_IN_LINES).min(piece_lines.end);

    // Reads back to a barline that no note is held across.
    let mut has_held_note = true;
    let is_needed = |record: &Record| {
        if record.get_kind() == RecordKind::Data {
            has_held_note =
                record.iter_tokens().any(|token| token.is_kern() && !token.has_nonzero_duration());
        }
        has_held_note || record.get_kind() != RecordKind::Barline
    };
    let mut records: Vec<_> =
        score.iter_records_in(start_line..line + 1).rev().take_while(is_needed).collect();
    records.reverse();
    // The notes at the onset of a grace note are on later lines.
    let later_records = score.iter_records_in(line + 1..end_line);
    records.extend(later_records.take_while(|record| record.get_onset() <= onset));

    let timeline = Timeline::from_records(records);
    let indices = timeline.find_sounding_at(onset).into_iter();
    let pitches: Vec<_> = indices.filter_map(|index| timeline.get_notes()[index].pitch).collect();
    Chord::from_pitches(&pitches)
}
