//! Converts between text positions and musical positions (part, bar and beat).

use std::fmt;

use humdrum::{Bar, Barline, Position, Record, RecordKind, Score, Span, Time, Token};
use kern_edit::NoteLocation;
use serde::Serialize;

use crate::descriptions::labels::{format_bar_name, format_part_name};

#[derive(Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct MusicalPosition {
    pub part: Option<String>,
    pub bar: Option<String>,
    pub beat: Option<String>,
}

/// Displays as a message for the user.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NavigationError {
    #[error("Give a bar number, such as 12 or 8a.")]
    InvalidBarName,
    #[error("This piece has no bar {name}. Its last bar is {last_number}.")]
    NoSuchBar { name: String, last_number: u32 },
    #[error("This piece has no barlines.")]
    NoBarlines,
    #[error("That note is no longer in the text.")]
    NoSuchNote,
}

pub fn get_musical_position(score: &Score, position: Position) -> MusicalPosition {
    let Some(record) = score.get_record(position.line) else { return MusicalPosition::default() };
    let token = record.find_token_at(position.column);
    let tracks = score.find_piece_at(position.line).map_or(&[][..], |piece| piece.get_tracks());
    let is_header = record.get_onset().is_zero()
        && !matches!(record.get_kind(), RecordKind::Data | RecordKind::Barline);
    let bar = record
        .find_bar()
        .filter(|bar| bar.has_barline && !is_header && record.get_next_spine_count() > 0);
    let data_token = token.filter(|_| record.get_kind() == RecordKind::Data);
    MusicalPosition {
        part: token.and_then(Token::get_track).map(|track| format_part_name(tracks, track)),
        beat: bar.as_ref().zip(data_token).and_then(|(bar, token)| format_beat(bar, token)),
        bar: bar.map(|bar| format_bar_name(score, &bar)),
    }
}

/// The position of the first note of the bar `name`, in the piece and part at `cursor`.
pub fn find_bar(score: &Score, cursor: Position, name: &str) -> Result<Position, NavigationError> {
    let name = name.trim().trim_start_matches('=');
    let number = Barline::parse_token(&format!("={name}"))
        .and_then(Barline::parse_number)
        .ok_or(NavigationError::InvalidBarName)?;
    let piece = score.find_piece_at(cursor.line.min(score.get_line_count().saturating_sub(1)));
    let iter_bars =
        || piece.iter().flat_map(|piece| piece.iter_bars()).filter(|bar| bar.has_barline);
    let has_letter_suffix = name.ends_with(|c: char| !c.is_ascii_digit());
    let Some(bar) = iter_bars().find(|bar| {
        bar.number == number && (!has_letter_suffix || format_bar_name(score, bar) == name)
    }) else {
        return Err(match iter_bars().map(|bar| bar.number).max() {
            Some(last_number) => NavigationError::NoSuchBar { name: name.to_owned(), last_number },
            None => NavigationError::NoBarlines,
        });
    };
    let track = score.find_token_at(cursor).and_then(Token::get_track);
    let iter_data_tokens = || {
        score
            .iter_records_in(bar.lines.clone())
            .filter(|record| record.get_kind() == RecordKind::Data)
            .flat_map(Record::iter_tokens)
    };
    let iter_track_tokens = || iter_data_tokens().filter(|token| token.get_track() == track);
    let token = iter_track_tokens()
        .find(|token| !token.is_null())
        .or_else(|| iter_track_tokens().next())
        .or_else(|| iter_data_tokens().next());
    Ok(token.map_or(Position { line: bar.lines.start, column: 0 }, |token| token.get_span().start))
}

/// The span of the token or chord note at `location`, which uses Verovio's 1-based indices.
pub fn find_note_span(score: &Score, location: NoteLocation) -> Result<Span, NavigationError> {
    let find_token = || {
        score.get_record(location.line.checked_sub(1)?)?.get_token(location.field.checked_sub(1)?)
    };
    let token = find_token().ok_or(NavigationError::NoSuchNote)?;
    let member = location.member.checked_sub(1).and_then(|member| token.iter_notes().nth(member));
    Ok(member.map_or(token.get_span(), |note| token.get_subspan(note.range)))
}

fn format_beat(bar: &Bar, token: Token) -> Option<String> {
    let position = token.get_onset() - bar.onset + bar.start_offset;
    let beat = token.compute_context().meter.or(bar.meter)?.find_beat(position.to_ticks());
    let (numerator, denominator) = beat.duration.to_time().to_fraction();
    let fraction = (position - beat.start.to_time()).scale_by(denominator, numerator)?;
    Some((fraction + Time::from_quarters(beat.index + 1)).format_mixed_number())
}

/// `Soprano, bar 3, beat 2 1/2`.
impl fmt::Display for MusicalPosition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [("", &self.part), ("bar ", &self.bar), ("beat ", &self.beat)];
        let formatted_parts = parts
            .into_iter()
            .filter_map(|(prefix, value)| Some(format!("{prefix}{}", value.as_ref()?)));
        f.write_str(&formatted_parts.collect::<Vec<_>>().join(", "))
    }
}
