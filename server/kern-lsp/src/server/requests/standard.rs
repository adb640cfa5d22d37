//! Handlers for the standard LSP messages.

use kern_ide::checks::compute_formatting_edits;
use kern_ide::code_lens::compute_code_lenses;
use kern_ide::completion::compute_completions;
use kern_ide::document_highlight::compute_highlights;
use kern_ide::document_symbols::compute_document_symbols;
use kern_ide::folding_ranges::compute_folding_ranges;
use kern_ide::hover::compute_hover;
use kern_ide::inlay_hints::compute_inlay_hints;
use kern_ide::references::find_references;
use kern_ide::selection_ranges::compute_selection_ranges;
use melody_models::CancellationCheck;
use ropey::Rope;
use serde::Serialize;
use serde_json::Value;
use tower_lsp::LanguageServer;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::*;

use crate::server::capabilities::{self, ClientFeatures};
use crate::server::error::RequestResult;
use crate::server::raw_result::RawResult;
use crate::server::snapshot::Snapshot;
use crate::server::state::Server;
use crate::server::{convert, semantic_tokens, symbols};

#[tower_lsp::async_trait]
impl LanguageServer for Server {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let first_workspace = params.workspace_folders.into_iter().flatten().next();
        let root = first_workspace.map(|workspace| workspace.uri).or(params.root_uri);
        self.lock_state().settings.root_directory =
            root.and_then(|uri| uri.to_file_path().ok()).unwrap_or_default();
        self.apply_settings(&params.initialization_options.unwrap_or_default());
        // The middleware moves the capabilities here, untyped.
        let client_capabilities = params.capabilities.experimental.unwrap_or_default();
        self.client_features
            .get_or_init(|| ClientFeatures::from_capabilities(&client_capabilities));
        let version = Some(env!("CARGO_PKG_VERSION").into());
        Ok(InitializeResult {
            capabilities: capabilities::build_server_capabilities(self.get_client_features()),
            server_info: Some(ServerInfo { name: "kern-lsp".into(), version }),
        })
    }

    async fn initialized(&self, _: InitializedParams) {
        self.handle_settings_change(&Value::Null);
    }

    async fn shutdown(&self) -> Result<()> {
        Ok(())
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        self.handle_settings_change(&params.settings);
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        let TextDocumentItem { uri, version, text, .. } = params.text_document;
        // A model file may have changed.
        self.reload_settings();
        let config = self.lock_state().settings.config.clone();
        self.update_document(
            uri.clone(),
            Some(Snapshot::new(uri, version, Rope::from_str(&text), config)),
        );
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        let VersionedTextDocumentIdentifier { uri, version } = params.text_document;
        if let Some(previous) = self.get_snapshot(&uri) {
            self.update_document(
                uri,
                Some(previous.with_changes(version, &params.content_changes)),
            );
        }
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.update_document(params.text_document.uri, None);
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        let supports_markdown = self.get_client_features().supports_markdown;
        self.handle_cancellable_request(
            &params.text_document.uri,
            move |snapshot, check_cancellation| {
                let lines = snapshot.to_span(params.range).get_line_range();
                let hints = compute_inlay_hints(
                    snapshot.get_analysis(),
                    snapshot.get_settings(),
                    lines,
                    check_cancellation,
                )?;
                Ok(Some(
                    hints
                        .into_iter()
                        .map(|hint| convert::to_lsp_inlay_hint(snapshot, hint, supports_markdown))
                        .collect(),
                ))
            },
        )
        .await
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        let supports_markdown = self.get_client_features().supports_markdown;
        self.handle_position_request(
            params.text_document_position_params,
            move |snapshot, position| {
                let hover =
                    compute_hover(snapshot.get_analysis(), snapshot.get_settings(), position)?;
                let contents = HoverContents::Markup(convert::to_lsp_markup(
                    &hover.contents,
                    supports_markdown,
                ));
                Some(Hover { contents, range: Some(snapshot.to_lsp_range(hover.span)) })
            },
        )
        .await
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        let is_explicitly_invoked =
            params.context.is_none_or(|context| context.trigger_character.is_none());
        self.handle_position_request(params.text_document_position, move |snapshot, position| {
            let ranked_completions =
                compute_completions(snapshot.get_analysis(), position, is_explicitly_invoked)
                    .into_iter()
                    .enumerate();
            let items = ranked_completions
                .map(|(rank, completion)| convert::to_lsp_completion(snapshot, rank, completion));
            Some(CompletionResponse::Array(items.collect()))
        })
        .await
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        self.list_actions(params).await
    }

    async fn code_action_resolve(&self, action: CodeAction) -> Result<CodeAction> {
        self.resolve_action(action).await
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        self.apply_action(params).await.map(|()| None)
    }

    async fn document_highlight(
        &self,
        params: DocumentHighlightParams,
    ) -> Result<Option<Vec<DocumentHighlight>>> {
        self.handle_position_request(params.text_document_position_params, |snapshot, position| {
            let spans =
                compute_highlights(snapshot.get_analysis(), snapshot.get_settings(), position)
                    .into_iter();
            Some(
                spans
                    .map(|span| DocumentHighlight {
                        range: snapshot.to_lsp_range(span),
                        kind: None,
                    })
                    .collect(),
            )
        })
        .await
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        // No statement is a declaration. VS Code shows no list of two if the first is omitted on request.
        self.handle_position_request(params.text_document_position, move |snapshot, position| {
            let spans = find_references(snapshot.get_analysis(), snapshot.get_settings(), position)
                .into_iter();
            Some(spans.map(|span| snapshot.to_lsp_location(span)).collect())
        })
        .await
    }

    async fn goto_definition(
        &self,
        params: GotoDefinitionParams,
    ) -> Result<Option<GotoDefinitionResponse>> {
        self.handle_position_request(params.text_document_position_params, |snapshot, position| {
            let spans = find_references(snapshot.get_analysis(), snapshot.get_settings(), position);
            Some(snapshot.to_lsp_location(*spans.first()?).into())
        })
        .await
    }

    async fn selection_range(
        &self,
        params: SelectionRangeParams,
    ) -> Result<Option<Vec<SelectionRange>>> {
        self.handle_request(&params.text_document.uri, move |snapshot| {
            let compute_selection = |position| {
                convert::to_lsp_selection_range(
                    snapshot,
                    position,
                    &compute_selection_ranges(
                        snapshot.get_analysis(),
                        snapshot.get_settings(),
                        snapshot.to_position(position),
                    ),
                )
            };
            Some(params.positions.into_iter().map(compute_selection).collect())
        })
        .await
    }

    async fn document_symbol(
        &self,
        params: DocumentSymbolParams,
    ) -> Result<Option<DocumentSymbolResponse>> {
        let is_nested = self.get_client_features().supports_nested_symbols;
        self.handle_cancellable_request(
            &params.text_document.uri,
            move |snapshot, check_cancellation| {
                let outline = compute_document_symbols(
                    snapshot.get_analysis(),
                    snapshot.get_settings(),
                    check_cancellation,
                )?;
                Ok(Some(symbols::to_lsp_symbols(snapshot, outline, is_nested)))
            },
        )
        .await
    }

    async fn folding_range(&self, params: FoldingRangeParams) -> Result<Option<Vec<FoldingRange>>> {
        self.handle_cancellable_request(
            &params.text_document.uri,
            |snapshot, check_cancellation| {
                let line_ranges =
                    compute_folding_ranges(snapshot.get_analysis(), check_cancellation)?;
                let folds = line_ranges.into_iter().map(|lines| FoldingRange {
                    start_line: lines.start as u32,
                    end_line: lines.end as u32 - 1,
                    ..FoldingRange::default()
                });
                Ok(Some(folds.collect()))
            },
        )
        .await
    }

    async fn semantic_tokens_range(
        &self,
        params: SemanticTokensRangeParams,
    ) -> Result<Option<SemanticTokensRangeResult>> {
        self.handle_request(&params.text_document.uri, move |snapshot| {
            Some(
                semantic_tokens::encode_tokens(
                    snapshot,
                    snapshot.to_span(params.range).get_line_range(),
                )
                .into(),
            )
        })
        .await
    }

    async fn semantic_tokens_full(
        &self,
        params: SemanticTokensParams,
    ) -> Result<Option<SemanticTokensResult>> {
        self.handle_request(&params.text_document.uri, |snapshot| {
            Some(semantic_tokens::encode_tokens(snapshot, 0..usize::MAX).into())
        })
        .await
    }

    async fn formatting(&self, params: DocumentFormattingParams) -> Result<Option<Vec<TextEdit>>> {
        self.handle_cancellable_request(
            &params.text_document.uri,
            |snapshot, check_cancellation| {
                let edits = compute_formatting_edits(snapshot.get_analysis(), check_cancellation)?;
                Ok(Some(snapshot.to_lsp_edits(&edits)))
            },
        )
        .await
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        self.handle_cancellable_request(
            &params.text_document.uri,
            |snapshot, check_cancellation| {
                let lenses = compute_code_lenses(
                    snapshot.get_analysis(),
                    snapshot.get_settings(),
                    check_cancellation,
                )?;
                Ok(Some(
                    lenses
                        .into_iter()
                        .map(|lens| convert::to_lsp_code_lens(snapshot, lens))
                        .collect(),
                ))
            },
        )
        .await
    }
}

/// These send the result of `task` as a [`RawResult`], and return a placeholder of the type that tower-lsp expects.
impl Server {
    /// Runs `task` on the current snapshot of `uri`. If the document is not open, responds with `T::default()`.
    pub(super) async fn handle_cancellable_request<T: Default + Serialize + 'static>(
        &self,
        uri: &Url,
        task: impl FnOnce(&Snapshot, CancellationCheck) -> RequestResult<T> + Send + 'static,
    ) -> Result<T> {
        RawResult::set_response(self.query_document_or_default(uri, task).await)?;
        Ok(T::default())
    }

    /// For a `task` that cannot fail and does not stop early.
    async fn handle_request<T: Default + Serialize + 'static>(
        &self,
        uri: &Url,
        task: impl FnOnce(&Snapshot) -> T + Send + 'static,
    ) -> Result<T> {
        self.handle_cancellable_request(uri, |snapshot, _| Ok(task(snapshot))).await
    }

    async fn handle_position_request<T: Default + Serialize + 'static>(
        &self,
        params: TextDocumentPositionParams,
        task: impl FnOnce(&Snapshot, humdrum::Position) -> T + Send + 'static,
    ) -> Result<T> {
        self.handle_request(&params.text_document.uri, move |snapshot| {
            task(snapshot, snapshot.to_position(params.position))
        })
        .await
    }
}
