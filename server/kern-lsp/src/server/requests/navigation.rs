//! Requests that convert between text positions and musical positions.

use kern_ide::navigation::{MusicalPosition, find_bar, find_note_span, get_musical_position};

use crate::server::protocol::{
    FindBarParams, FindBarResult, FindNoteParams, FindNoteResult, PositionParams,
};
use crate::server::raw_result::HandlerResult;
use crate::server::state::Server;

pub async fn handle_status(
    server: &Server,
    params: PositionParams,
) -> HandlerResult<MusicalPosition> {
    let query = server.query_document_or_default(&params.text_document.uri, move |snapshot, _| {
        Ok(get_musical_position(snapshot.get_score(), snapshot.to_position(params.position)))
    });
    query.await
}

pub async fn handle_find_bar(
    server: &Server,
    params: FindBarParams,
) -> HandlerResult<FindBarResult> {
    let query = server.query_document(&params.text_document.uri, move |snapshot, _| {
        let cursor = snapshot.to_position(params.position);
        let position = find_bar(snapshot.get_score(), cursor, &params.bar)?;
        Ok(FindBarResult(snapshot.to_lsp_position(position)))
    });
    query.await
}

pub async fn handle_find_note(
    server: &Server,
    params: FindNoteParams,
) -> HandlerResult<FindNoteResult> {
    let query = server.query_document(&params.text_document.uri, move |snapshot, _| {
        let span = find_note_span(snapshot.get_score(), params.location)?;
        Ok(FindNoteResult(snapshot.to_lsp_range(span)))
    });
    query.await
}
