//! Requests that perform a piece, for playback or as a MIDI file.

use base64::prelude::{BASE64_STANDARD, Engine};
use humdrum::{ParseErrorKind, Piece, Score};
use kern_convert::{Performance, Playback, build_playback, encode_midi, perform_piece};

use crate::server::error::{RequestError, RequestResult};
use crate::server::executor::compute_result;
use crate::server::protocol::{MidiResult, PerformanceParams};
use crate::server::raw_result::HandlerResult;
use crate::server::state::Server;

pub async fn handle_playback(_: &Server, params: PerformanceParams) -> HandlerResult<Playback> {
    compute_result(move |_| {
        Ok(perform_text(&params)?.as_ref().map(build_playback).unwrap_or_default())
    })
    .await
}

pub async fn handle_midi(_: &Server, params: PerformanceParams) -> HandlerResult<MidiResult> {
    compute_result(move |_| {
        let performance =
            perform_text(&params)?.filter(|performance| performance.get_note_count() > 0);
        let bytes = encode_midi(&performance.ok_or(RequestError::NoNotes)?);
        Ok(MidiResult { base64: BASE64_STANDARD.encode(bytes) })
    })
    .await
}

/// `None` if the text is empty.
fn perform_text(params: &PerformanceParams) -> RequestResult<Option<Performance>> {
    let score = Score::parse_text(&params.text);
    match select_piece(&score, params.line.unwrap_or(1).saturating_sub(1)) {
        Some(piece) => Ok(Some(perform_piece(&score, piece)?)),
        None if score
            .collect_errors()
            .iter()
            .any(|error| error.kind == ParseErrorKind::TooLarge) =>
        {
            Err(RequestError::LimitExceeded(ParseErrorKind::TooLarge))
        }
        None => Ok(None),
    }
}

/// The piece at the 0-based `line`, where title records belong to the piece below them.
fn select_piece(score: &Score, line: usize) -> Option<Piece<'_>> {
    let line = line.min(score.get_line_count().checked_sub(1)?);
    let piece = score.find_piece_at(line)?;
    if line < score.find_piece_lines_with_title(piece).end {
        Some(piece)
    } else {
        score.find_piece_at(piece.get_line_range().end)
    }
}
