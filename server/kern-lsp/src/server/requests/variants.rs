//! `kern/variants`

use humdrum::VoiceSelector;
use kern_analysis::variants::{Placement, Variant, VariantKind};
use kern_ide::variants::{VariantList, VariantListParams, list_variants};
use kern_workspace::corpus::LoadedCorpus;
use melody_models::ProgressCallback;
use melody_models::corpus::Corpus;
use serde_json::value::to_raw_value;
use tower_lsp::lsp_types::Url;

use super::input_file::{InputFile, read_scores, to_local_path};
use crate::server::error::{RequestError, RequestResult};
use crate::server::protocol::{
    VariantEdits, VariantItem, VariantKindParam, VariantsParams, VariantsResult, Versioned,
};
use crate::server::raw_result::HandlerResult;
use crate::server::snapshot::Snapshot;
use crate::server::state::Server;

/// Above this document line count, edits that copy a whole part or piece are too large to send per variant.
const MAX_LINES_COPIED: usize = 10_000;
/// The same limit for all the variants of a response together.
const MAX_TOTAL_LINES_COPIED: usize = 32 * MAX_LINES_COPIED;
/// Limit on the JSON size of a response's variants. The first variant is always sent.
const MAX_RESPONSE_BYTES: usize = 64 << 20;

pub async fn handle_variants(
    server: &Server,
    params: VariantsParams,
) -> HandlerResult<Versioned<VariantsResult>> {
    let snapshot = server.require_snapshot(&params.text_document.uri)?;
    let files = InputFile::from_uris(server, params.files.unwrap_or_default());
    let VariantsParams { scope, seed, count, stray, .. } = params;
    let task = move |progress: ProgressCallback| {
        let (analysis, settings) = (snapshot.get_analysis(), snapshot.get_settings());
        let (scores, corpus);
        let kind = match params.kind.unwrap_or_default() {
            VariantKindParam::Basic => VariantKind::Basic,
            VariantKindParam::Controlled => {
                VariantKind::Controlled { preferred_level: settings.repetition.level }
            }
            VariantKindParam::Composed => {
                scores = read_scores(&files)?;
                let schema = params.schema.as_deref().unwrap_or_default();
                VariantKind::Composed { schema, files: &scores }
            }
            VariantKindParam::InterOpus => {
                corpus = read_corpus(params.corpus_directory.as_ref(), progress)?;
                VariantKind::InterOpus(&corpus.melodies)
            }
        };
        let selection = snapshot.to_span(params.range.unwrap_or_default());
        let request = VariantListParams { kind, selection, scope, seed, count, stray };
        let variants = list_variants(analysis, settings, request, progress)?;
        Ok(snapshot.attach_version(serialize_variants(&snapshot, variants)))
    };
    server.compute_with_progress(params.work_done_token, "Making variants", task).await
}

fn read_corpus(directory: Option<&Url>, progress: ProgressCallback) -> RequestResult<Corpus> {
    let path = directory.and_then(to_local_path).filter(|path| path.is_dir());
    let paths = [path.ok_or(RequestError::NoDirectory)?];
    Ok(LoadedCorpus::read_strict(&paths, &VoiceSelector::All, &|_| progress(0.0))?.corpus)
}

/// Serializes one variant at a time, until `MAX_RESPONSE_BYTES` is reached.
fn serialize_variants(snapshot: &Snapshot, list: VariantList) -> VariantsResult {
    let variants = list.variants;
    let (variant_count, line_count) = (variants.len(), snapshot.get_score().get_line_count());
    let includes_copies =
        line_count <= MAX_LINES_COPIED && line_count * variant_count <= MAX_TOTAL_LINES_COPIED;
    let (mut serialized, mut total_bytes) = (Vec::new(), 0);
    for (number, variant) in (1..).zip(variants) {
        let json = to_raw_value(&build_variant_item(snapshot, number, variant, includes_copies))
            .expect("protocol types serialize to JSON");
        total_bytes += json.get().len();
        if total_bytes > MAX_RESPONSE_BYTES && number > 1 {
            break;
        }
        serialized.push(json);
    }
    let is_truncated = list.is_truncated || serialized.len() < variant_count;
    VariantsResult { variants: serialized, is_truncated }
}

fn build_variant_item(
    snapshot: &Snapshot,
    number: usize,
    variant: Variant,
    includes_copies: bool,
) -> VariantItem {
    let score = snapshot.get_score();
    let compute_edits = |placement| {
        let is_sent = placement == Placement::Replace || includes_copies;
        let edits = is_sent.then(|| variant.build_edits(score, placement))??;
        Some(snapshot.to_lsp_edits(&edits))
    };
    VariantItem {
        title: format!("Variant {number}"),
        summary: variant.format_summary(),
        edits: VariantEdits {
            replace: compute_edits(Placement::Replace),
            beside: compute_edits(Placement::InsertSpine),
            after: compute_edits(Placement::Append),
        },
        notes: variant.preview,
        text: variant.document.text,
        changed: variant.document.changed_notes,
    }
}
