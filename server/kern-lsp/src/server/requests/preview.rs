//! Requests that supply the preview's pages, overlay and structure view.

use humdrum::{ParseErrorKind, Score};
use kern_edit::pages::{Page, split_into_pages};
use kern_ide::overlay::{Overlay, compute_overlay};
use kern_ide::structure::{StructureView, compute_structure};

use crate::server::error::RequestError;
use crate::server::executor::compute_result;
use crate::server::protocol::{OverlayParams, PagesParams, PositionParams, Versioned};
use crate::server::raw_result::HandlerResult;
use crate::server::state::Server;

pub async fn handle_pages(_: &Server, params: PagesParams) -> HandlerResult<Vec<Page>> {
    compute_result(move |_| {
        let score = Score::parse_text(&params.text);
        let mut kinds = score.collect_errors().into_iter().map(|error| error.kind);
        match kinds
            .find(|kind| matches!(kind, ParseErrorKind::TooLarge | ParseErrorKind::TooManySpines))
        {
            Some(limit) => Err(RequestError::LimitExceeded(limit)),
            None => Ok(split_into_pages(
                &score,
                params.notes_per_page,
                &params.break_lines.unwrap_or_default(),
            )),
        }
    })
    .await
}

pub async fn handle_overlay(
    server: &Server,
    params: OverlayParams,
) -> HandlerResult<Versioned<Overlay>> {
    let start_line = params.first_line.saturating_sub(1);
    let lines = start_line..params.last_line.max(start_line);
    let query = server.query_document(&params.text_document.uri, |snapshot, check_cancellation| {
        let overlay = compute_overlay(
            snapshot.get_analysis(),
            snapshot.get_settings(),
            lines,
            check_cancellation,
        )?;
        Ok(snapshot.attach_version(overlay))
    });
    query.await
}

pub async fn handle_structure(
    server: &Server,
    params: PositionParams,
) -> HandlerResult<Versioned<StructureView>> {
    let query = server.query_document(&params.text_document.uri, move |snapshot, _| {
        let position = snapshot.to_position(params.position);
        let view = compute_structure(snapshot.get_analysis(), snapshot.get_settings(), position);
        Ok(snapshot.attach_version(view.unwrap_or_default()))
    });
    query.await
}
