//! The server's capabilities, and the client capabilities that it depends on.

use serde_json::Value;
use tower_lsp::lsp_types::*;

use super::protocol::APPLY_ACTION_COMMAND;
use super::semantic_tokens;

#[derive(Clone, Copy, Default)]
pub struct ClientFeatures {
    pub supports_markdown: bool,
    pub supports_versioned_edits: bool,
    pub supports_edit_resolve: bool,
    pub supports_apply_edit: bool,
    pub supports_action_literals: bool,
    pub supports_disabled_actions: bool,
    pub supports_preferred_actions: bool,
    pub supports_nested_symbols: bool,
    pub supports_configuration_request: bool,
    pub supports_inlay_hint_refresh: bool,
    pub supports_code_lens_refresh: bool,
    pub supports_semantic_token_ranges: bool,
    pub supports_related_information: bool,
}

impl ClientFeatures {
    /// `capabilities` is the JSON of the client's `ClientCapabilities`.
    pub fn from_capabilities(capabilities: &Value) -> ClientFeatures {
        let is_enabled = |path| capabilities.pointer(path) == Some(&Value::Bool(true));
        let contains_item = |path, item: &str| {
            capabilities
                .pointer(path)
                .and_then(Value::as_array)
                .is_some_and(|items| items.contains(&item.into()))
        };
        let supports_edit_resolve =
            contains_item("/textDocument/codeAction/resolveSupport/properties", "edit");
        let literal_support =
            &capabilities["textDocument"]["codeAction"]["codeActionLiteralSupport"];
        ClientFeatures {
            supports_markdown: contains_item("/textDocument/hover/contentFormat", "markdown"),
            supports_versioned_edits: is_enabled("/workspace/workspaceEdit/documentChanges"),
            supports_edit_resolve,
            supports_apply_edit: is_enabled("/workspace/applyEdit"),
            // Only a literal can be resolved.
            supports_action_literals: literal_support.is_object() || supports_edit_resolve,
            supports_disabled_actions: is_enabled("/textDocument/codeAction/disabledSupport"),
            supports_preferred_actions: is_enabled("/textDocument/codeAction/isPreferredSupport"),
            supports_nested_symbols: is_enabled(
                "/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport",
            ),
            supports_configuration_request: is_enabled("/workspace/configuration"),
            supports_inlay_hint_refresh: is_enabled("/workspace/inlayHint/refreshSupport"),
            supports_code_lens_refresh: is_enabled("/workspace/codeLens/refreshSupport"),
            supports_semantic_token_ranges: is_enabled(
                "/textDocument/semanticTokens/requests/range",
            ),
            supports_related_information: is_enabled(
                "/textDocument/publishDiagnostics/relatedInformation",
            ),
        }
    }
}

pub fn build_server_capabilities(features: ClientFeatures) -> ServerCapabilities {
    ServerCapabilities {
        text_document_sync: Some(TextDocumentSyncKind::INCREMENTAL.into()),
        inlay_hint_provider: Some(OneOf::Left(true)),
        hover_provider: Some(true.into()),
        completion_provider: Some(CompletionOptions {
            trigger_characters: Some(vec!["*".into(), "!".into()]),
            ..CompletionOptions::default()
        }),
        code_action_provider: Some(match features.supports_action_literals {
            true => CodeActionProviderCapability::Options(CodeActionOptions {
                code_action_kinds: Some(vec![
                    CodeActionKind::QUICKFIX,
                    CodeActionKind::REFACTOR_REWRITE,
                    CodeActionKind::SOURCE_FIX_ALL,
                ]),
                resolve_provider: Some(true),
                ..CodeActionOptions::default()
            }),
            false => true.into(),
        }),
        execute_command_provider: Some(ExecuteCommandOptions {
            commands: vec![APPLY_ACTION_COMMAND.into()],
            ..ExecuteCommandOptions::default()
        }),
        document_highlight_provider: Some(OneOf::Left(true)),
        references_provider: Some(OneOf::Left(true)),
        definition_provider: Some(OneOf::Left(true)),
        selection_range_provider: Some(true.into()),
        document_symbol_provider: Some(OneOf::Left(true)),
        folding_range_provider: Some(true.into()),
        code_lens_provider: Some(CodeLensOptions { resolve_provider: None }),
        semantic_tokens_provider: Some(semantic_tokens::build_capabilities(
            features.supports_semantic_token_ranges,
        )),
        document_formatting_provider: Some(OneOf::Left(true)),
        ..ServerCapabilities::default()
    }
}
