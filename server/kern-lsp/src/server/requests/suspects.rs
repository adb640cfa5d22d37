//! `kern/suspects`: lists the most suspicious notes of a document.

use kern_ide::checks::{DEFAULT_RANK_COUNT, rank_suspect_notes};

use crate::server::protocol::{SuspectItem, SuspectsParams, SuspectsResult, Versioned};
use crate::server::raw_result::HandlerResult;
use crate::server::state::Server;

pub async fn handle_suspects(
    server: &Server,
    params: SuspectsParams,
) -> HandlerResult<Versioned<SuspectsResult>> {
    let count = params.count.unwrap_or(DEFAULT_RANK_COUNT);
    let query =
        server.query_document(&params.text_document.uri, move |snapshot, check_cancellation| {
            let levels = &snapshot.get_settings().checks;
            let notes =
                rank_suspect_notes(snapshot.get_analysis(), levels, count, check_cancellation)?;
            let items = notes.into_iter().map(|note| SuspectItem {
                range: snapshot.to_lsp_range(note.diagnostic.span),
                code: note.diagnostic.code,
                message: note.diagnostic.message,
                is_finding: note.is_finding,
                position: note.position,
            });
            Ok(snapshot.attach_version(SuspectsResult { notes: items.collect() }))
        });
    query.await
}
