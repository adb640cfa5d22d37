//! `kern/transpose`, and `kern/parts`, which lists the parts that it can move.

use humdrum::Span;
use kern_edit::transpose::{Part, list_selected_parts, transpose_selections};

use crate::server::protocol::{MultiRangeParams, TransposeParams, TransposeResult, Versioned};
use crate::server::raw_result::HandlerResult;
use crate::server::snapshot::Snapshot;
use crate::server::state::Server;

pub async fn handle_transpose(
    server: &Server,
    params: TransposeParams,
) -> HandlerResult<Versioned<TransposeResult>> {
    let TransposeParams { selections, parts, interval } = params;
    let uri = selections.text_document.uri.clone();
    let query = server.query_document(&uri, move |snapshot, _| {
        let spans = to_spans(snapshot, &selections);
        let edits =
            transpose_selections(snapshot.get_score(), &spans, parts.as_deref(), &interval)?;
        Ok(snapshot.attach_version(TransposeResult { edits: snapshot.to_lsp_edits(&edits) }))
    });
    query.await
}

pub async fn handle_parts(server: &Server, params: MultiRangeParams) -> HandlerResult<Vec<Part>> {
    let uri = params.text_document.uri.clone();
    let query = server.query_document_or_default(&uri, move |snapshot, _| {
        Ok(list_selected_parts(snapshot.get_score(), &to_spans(snapshot, &params)))
    });
    query.await
}

fn to_spans(snapshot: &Snapshot, params: &MultiRangeParams) -> Vec<Span> {
    let ranges = [&params.range].into_iter().chain(params.other_ranges.iter().flatten());
    ranges.map(|&range| snapshot.to_span(range)).collect()
}
