//! Collects the parse errors of a score, and identifies root causes that need the whole file.

use rustc_hash::FxHashMap;

use super::record::Record;
use super::token::Token;
use super::{Piece, Score};
use crate::parser::{ParseError, ParseErrorKind, Track};
use crate::position::Span;
use crate::syntax::{
    Interpretation, InterpretationKind, KernNote, NoteError, NoteFlags, RecordKind, SpineType,
    TokenSummary, is_space, unquote_field,
};

/// The first bytes of formats that are mistaken for kern.
const FOREIGN_FORMATS: [(&str, &str); 9] = [
    ("MThd", "MIDI"),
    ("PK\u{3}\u{4}", "a zip archive, such as compressed MusicXML"),
    ("%PDF", "PDF"),
    ("{\\rtf", "rich text (RTF)"),
    ("<?xml", "XML, such as MusicXML or MEI"),
    ("<score-", "MusicXML"),
    ("<!DOCTYPE score-", "MusicXML"),
    ("<!DOCTYPE html", "a web page"),
    ("<html", "a web page"),
];

/// Substrings of the headers of spines whose valid tokens may look like notes.
const NOTE_LIKE_SPINE_NAMES: [&str; 6] = ["root", "jazz", "harm", "blank", "data", "fb"];

/// Number of data records at the start of a piece that are sampled to classify a spine's content.
const SAMPLE_RECORD_COUNT: usize = 64;

/// Number of events at the start of a track that are sampled to classify it as unmeasured.
const SAMPLE_EVENT_COUNT: usize = 64;

/// Returns the errors of `score` in file order.
pub(super) fn collect_errors(score: &Score) -> Vec<ParseError> {
    if score.get_chunks().first().is_some_and(|chunk| !chunk.get_data().starts_piece) {
        return diagnose_missing_header(score).into_iter().collect();
    }
    let declared_signifiers = score.collect_declared_signifiers();
    let mut errors = Vec::new();
    for piece in score.iter_pieces() {
        let first_error_index = errors.len();
        let mut unmeasured_tracks = FxHashMap::default();
        for chunk in piece.chunks {
            for error in &chunk.get_data().errors {
                let span = error.span.shift_down(chunk.first_line);
                let is_suppressed = match error.kind {
                    ParseErrorKind::UnknownSignifier(character)
                    | ParseErrorKind::LookalikeCharacter { character, .. } => {
                        declared_signifiers.contains(character)
                    }
                    ParseErrorKind::Token(NoteError::MissingDuration) => score
                        .find_token_at(span.start)
                        .and_then(|token| token.get_track())
                        .is_some_and(|track| {
                            let entry = unmeasured_tracks.entry(track);
                            *entry.or_insert_with(|| is_unmeasured_track(piece, track))
                        }),
                    _ => false,
                };
                if !is_suppressed {
                    let record = Record::new(chunk, error.span.start.line);
                    push_root_cause(
                        score,
                        record,
                        ParseError { span, kind: error.kind.clone() },
                        &mut errors,
                    );
                }
            }
        }
        push_unsupported_spine_errors(piece, &mut errors);
        errors[first_error_index..].sort_by_key(|error| error.span);
    }
    errors
}

/// Whether a track has no durations at all, or has no meter and begins mostly without them.
fn is_unmeasured_track(piece: Piece, track: usize) -> bool {
    let tokens = piece.iter_records().flat_map(Record::iter_tokens);
    let events = tokens.filter(|token| token.is_event() && token.get_track() == Some(track));
    let mut summaries = events
        .map(|token: Token| TokenSummary::from_notes(token.iter_notes()))
        .filter(|summary| !summary.get_duration().is_zero());
    let sample: Vec<_> = summaries.by_ref().take(SAMPLE_EVENT_COUNT).collect();
    let measured_count = sample.iter().filter(|summary| summary.written_duration.is_some()).count();
    match piece.get_tracks()[track].context.meter {
        None => 2 * measured_count < sample.len(),
        Some(_) => {
            measured_count == 0 && summaries.all(|summary| summary.written_duration.is_none())
        }
    }
}

fn diagnose_missing_header(score: &Score) -> Option<ParseError> {
    let record = score.iter_records().find(|record| record.get_kind() == RecordKind::Stray)?;
    let text = record.get_text().trim_start_matches(is_space);
    let format = FOREIGN_FORMATS.iter().find(|(prefix, _)| text.starts_with(prefix));
    let kind =
        format.map_or(ParseErrorKind::NoHeader, |&(_, name)| ParseErrorKind::ForeignFormat(name));
    Some(ParseError { span: record.get_span(), kind })
}

/// Appends `error`, or its root cause if `record` reveals one.
fn push_root_cause(score: &Score, record: Record, error: ParseError, errors: &mut Vec<ParseError>) {
    let has_error_on_line =
        errors.last().is_some_and(|last_error| last_error.span.start.line == record.get_line());
    if has_error_on_line {
        if errors[errors.len() - 1].kind != ParseErrorKind::QuotedField {
            errors.push(error);
        }
        return;
    }
    let is_quoted = |token: &Token| {
        (token.is_kern() || token.get_track().is_none() || token.get_field_index() == 0)
            && unquote_field(token.get_text()).is_some()
    };
    let is_text = || {
        let first_note =
            record.get_token(0).and_then(|token| KernNote::parse_all(token.get_text()).next());
        record.get_kind() == RecordKind::Data
            && record.iter_tokens().len() == 1
            && first_note.is_some_and(|note| note.error == Some(NoteError::UncommentedText))
    };
    let (span, kind) = match error.kind {
        ParseErrorKind::TextBeforeHeader if is_music(score, record) => {
            (error.span, ParseErrorKind::MusicBeforeHeader)
        }
        ParseErrorKind::TextAfterEnd if is_music(score, record) => {
            (error.span, ParseErrorKind::MusicAfterEnd)
        }
        ParseErrorKind::Unterminated { .. } => (error.span, error.kind),
        _ if let Some(token) = record.iter_tokens().find(is_quoted) => {
            (token.get_span(), ParseErrorKind::QuotedField)
        }
        ParseErrorKind::FieldCount { .. }
        | ParseErrorKind::SpacesForTabs { .. }
        | ParseErrorKind::Token(_)
            if is_text() =>
        {
            (record.get_span(), ParseErrorKind::Token(NoteError::UncommentedText))
        }
        kind => (error.span, kind),
    };
    errors.push(ParseError { span, kind });
}

/// Whether the consecutive stray lines from `first_record` contain notes.
fn is_music(score: &Score, first_record: Record) -> bool {
    let records = score.iter_records_in(first_record.get_line()..score.get_line_count());
    let stray_records = records
        .filter(|record| record.get_kind() != RecordKind::Blank)
        .take_while(|record| record.get_kind() == RecordKind::Stray);
    let (mut line_count, mut note_line_count, mut has_structure) = (0, 0, false);
    for record in stray_records {
        let mut has_durationless_note = false;
        for field in record.get_text().split('\t').map(|field| field.trim_matches(is_space)) {
            if let Some(interpretation) = Interpretation::parse_token(field) {
                has_structure |= interpretation.kind != InterpretationKind::Unknown;
            } else if field.bytes().next().map(RecordKind::from_first_byte)
                == Some(RecordKind::Data)
            {
                let summary = TokenSummary::from_text(field);
                let is_note = !summary.has_error
                    && !summary
                        .flags
                        .intersects(NoteFlags::UNKNOWN_SIGNIFIER | NoteFlags::BARE_DURATION);
                if is_note && summary.written_duration.is_some() {
                    return true;
                }
                // A word such as "title" is also a pitch with ornaments.
                let is_word_letter = |c: &char| c.is_alphabetic() && !"abcdefgABCDEFG".contains(*c);
                has_durationless_note |=
                    is_note && field.chars().filter(is_word_letter).count() < 2;
            }
        }
        line_count += 1;
        note_line_count += usize::from(has_durationless_note);
    }
    note_line_count > 0 && has_structure || 2 * note_line_count >= line_count
}

fn push_unsupported_spine_errors(piece: Piece, errors: &mut Vec<ParseError>) {
    let tracks = piece.get_tracks();
    let has_kern = tracks.iter().any(|track| track.spine_type == SpineType::Kern);
    let contains_notes = if has_kern { detect_notes_in_other_tracks(piece) } else { Vec::new() };
    let is_unsupported = |&index: &usize| {
        matches!(tracks[index].spine_type, SpineType::InactiveKern | SpineType::Mensural)
            || tracks[index].is_misspelled_kern()
            || contains_notes.get(index) == Some(&true)
    };
    let unsupported_tracks = Vec::from_iter((0..tracks.len()).filter(is_unsupported));
    if has_kern && unsupported_tracks.is_empty() {
        return;
    }
    let Some(header) = piece.iter_records().find(|record| record.iter_tokens().len() > 0) else {
        return;
    };
    if !has_kern && !tracks.iter().any(Track::is_misspelled_kern) {
        let span = header.get_token(0).map_or(Span::default(), |token| token.get_span());
        return errors.push(ParseError { span, kind: ParseErrorKind::NoKernSpine });
    }
    for index in unsupported_tracks {
        let span = header.get_token(index).map_or(header.get_span(), |token| token.get_span());
        errors.push(ParseError {
            span,
            kind: ParseErrorKind::UnsupportedSpine(tracks[index].header.clone()),
        });
    }
}

/// For each track, whether its header is unknown and most of its first tokens are kern notes.
fn detect_notes_in_other_tracks(piece: Piece) -> Vec<bool> {
    let is_candidate = |track: &Track| {
        track.spine_type == SpineType::Other
            && !NOTE_LIKE_SPINE_NAMES.iter().any(|name| track.header.contains(name))
    };
    let mut vote_balances: Vec<_> =
        piece.get_tracks().iter().map(|track| is_candidate(track).then_some(0)).collect();
    if vote_balances.iter().all(Option::is_none) {
        return Vec::new();
    }
    let records = piece.iter_records().filter(|record| record.get_kind() == RecordKind::Data);
    for token in records.take(SAMPLE_RECORD_COUNT).flat_map(Record::iter_tokens) {
        if let Some(balance) = token.get_track().and_then(|track| vote_balances[track].as_mut())
            && !token.is_null()
        {
            let is_pitched = KernNote::parse_all(token.get_text()).any(|note| !note.is_rest());
            *balance += if is_pitched && KernNote::is_in_text(token.get_text()) { 1 } else { -1 };
        }
    }
    vote_balances.into_iter().map(|balance| balance > Some(0)).collect()
}
