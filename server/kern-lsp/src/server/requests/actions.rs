//! Code actions. A deferred action is listed with `ResolveData`, and its edits are computed when it is selected.

use kern_edit::TextEdit;
use kern_ide::actions::{self, Action, ActionContext, ActionId, ActionKind, ActionState};
use melody_models::CancellationCheck;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::*;

use crate::server::capabilities::ClientFeatures;
use crate::server::convert;
use crate::server::error::{RequestError, RequestResult};
use crate::server::executor::run_blocking;
use crate::server::protocol::APPLY_ACTION_COMMAND;
use crate::server::snapshot::Snapshot;
use crate::server::state::Server;

/// Opaque to clients.
#[derive(Serialize, Deserialize)]
struct ResolveData {
    uri: Url,
    serial: u64,
    range: Range,
    #[serde(flatten)]
    id: ActionId,
}

impl Server {
    pub(super) async fn list_actions(
        &self,
        params: CodeActionParams,
    ) -> Result<Option<CodeActionResponse>> {
        let (features, range, only) =
            (self.get_client_features(), params.range, params.context.only);
        self.handle_cancellable_request(
            &params.text_document.uri,
            move |snapshot, check_cancellation| {
                let context = create_context(snapshot, range, check_cancellation);
                let mut actions = select_actions(actions::list_actions(&context)?, only.as_deref());
                // Computing the edits can take seconds, and clients list all kinds at each cursor move.
                if only.is_some()
                    && features.supports_action_literals
                    && !features.supports_edit_resolve
                    && !features.supports_apply_edit
                {
                    resolve_deferred_actions(&context, &mut actions);
                }
                Ok(Some(
                    actions
                        .into_iter()
                        .filter_map(|action| to_lsp_action(snapshot, range, action, features))
                        .collect(),
                ))
            },
        )
        .await
    }

    pub(super) async fn resolve_action(&self, mut action: CodeAction) -> Result<CodeAction> {
        if let Some(data) = action.data.clone() {
            action.edit = self.resolve_action_data(data).await?;
        }
        Ok(action)
    }

    pub(super) async fn apply_action(&self, params: ExecuteCommandParams) -> Result<()> {
        let data =
            params.arguments.into_iter().next().filter(|_| params.command == APPLY_ACTION_COMMAND);
        let data = data.ok_or_else(|| Error::invalid_params("Unknown command."))?;
        if !self.get_client_features().supports_apply_edit {
            return Err(RequestError::ApplyEditUnsupported.log_and_convert());
        }
        if let Some(edit) = self.resolve_action_data(data).await? {
            self.spawn_task(|server| async move { server.client.apply_edit(edit).await });
        }
        Ok(())
    }

    /// Returns the edit, or shows the error to the user and returns `None`, since editors hide code action errors.
    async fn resolve_action_data(&self, data: Value) -> Result<Option<WorkspaceEdit>> {
        let data: ResolveData = serde_json::from_value(data)
            .map_err(|error| Error::invalid_params(error.to_string()))?;
        let edit = self.compute_action_edit(data).await.map_err(RequestError::log_and_convert);
        Ok(edit.map_err(|error| self.show_message(MessageType::WARNING, error.message.into())).ok())
    }

    /// Stops early if the request is cancelled or the document changes.
    async fn compute_action_edit(
        &self,
        ResolveData { uri, serial, range, id }: ResolveData,
    ) -> RequestResult<WorkspaceEdit> {
        let snapshot = self
            .get_snapshot(&uri)
            .filter(|snapshot| snapshot.serial == serial)
            .ok_or(RequestError::StaleAction)?;
        let (superseded, features) = (snapshot.superseded.clone(), self.get_client_features());
        let result = run_blocking(superseded.child_token(), move |check_cancellation| {
            let context = create_context(&snapshot, range, check_cancellation);
            Ok(build_workspace_edit(&snapshot, &actions::resolve_action(&context, &id)?, features))
        })
        .await;
        if superseded.is_cancelled() { Err(RequestError::StaleAction) } else { result }
    }
}

fn create_context<'a>(
    snapshot: &'a Snapshot,
    range: Range,
    check_cancellation: CancellationCheck<'a>,
) -> ActionContext<'a> {
    ActionContext {
        analysis: snapshot.get_analysis(),
        settings: snapshot.get_settings(),
        selection: snapshot.to_span(range),
        check_cancellation,
    }
}

/// The actions to list. For a kind that `only` names exactly and that has no enabled action, the first
/// disabled one is kept: editors show the reason only of a single action.
fn select_actions(actions: Vec<Action>, only: Option<&[CodeActionKind]>) -> Vec<Action> {
    let (mut selected, disabled): (Vec<_>, Vec<_>) = (actions.into_iter())
        .filter(|action| is_kind_requested(&get_action_kind(action), only))
        .partition(Action::is_enabled);
    for action in disabled {
        let is_exact_match = only.is_some_and(|only| only.contains(&get_action_kind(&action)));
        if is_exact_match
            && selected.iter().all(|other| other.id.get_kind() != action.id.get_kind())
        {
            selected.push(action);
        }
    }
    selected
}

fn resolve_deferred_actions(context: &ActionContext, actions: &mut [Action]) {
    for action in actions.iter_mut().filter(|action| action.state == ActionState::Deferred) {
        action.state = actions::resolve_action(context, &action.id)
            .map_or_else(ActionState::Disabled, ActionState::Resolved);
    }
}

/// Converts `action` to a form that the client supports, or returns `None` if there is none.
fn to_lsp_action(
    snapshot: &Snapshot,
    range: Range,
    action: Action,
    features: ClientFeatures,
) -> Option<CodeActionOrCommand> {
    let data = json!(ResolveData {
        uri: snapshot.uri.clone(),
        serial: snapshot.serial,
        range,
        id: action.id.clone()
    });
    let command = (action.is_enabled() && features.supports_apply_edit).then(|| {
        Command::new(action.title.clone(), APPLY_ACTION_COMMAND.into(), Some(vec![data.clone()]))
    });
    if !features.supports_action_literals {
        return command.map(Into::into);
    }
    let mut code_action = CodeAction {
        kind: Some(get_action_kind(&action)),
        title: action.title,
        is_preferred: (action.is_safe && features.supports_preferred_actions).then_some(true),
        diagnostics: action
            .diagnostic
            .map(|diagnostic| vec![convert::to_lsp_diagnostic(snapshot, diagnostic, features)]),
        ..CodeAction::default()
    };
    match action.state {
        ActionState::Resolved(edits) => {
            code_action.edit = Some(build_workspace_edit(snapshot, &edits, features))
        }
        ActionState::Deferred if features.supports_edit_resolve => code_action.data = Some(data),
        ActionState::Deferred => code_action.command = Some(command?),
        ActionState::Disabled(error) if features.supports_disabled_actions => {
            code_action.disabled = Some(CodeActionDisabled { reason: error.to_string() });
        }
        ActionState::Disabled(_) => return None,
    }
    Some(code_action.into())
}

fn get_action_kind(action: &Action) -> CodeActionKind {
    match action.id.get_kind() {
        ActionKind::QuickFix => CodeActionKind::QUICKFIX,
        ActionKind::FixAll => CodeActionKind::SOURCE_FIX_ALL,
        ActionKind::Rewrite(name) => format!("refactor.rewrite.{name}").into(),
    }
}

fn is_kind_requested(kind: &CodeActionKind, only: Option<&[CodeActionKind]>) -> bool {
    let is_subkind_of = |base: &CodeActionKind| {
        let suffix = kind.as_str().strip_prefix(base.as_str());
        suffix.is_some_and(|suffix| {
            suffix.is_empty() || suffix.starts_with('.') || base.as_str().is_empty()
        })
    };
    only.is_none_or(|only| only.iter().any(is_subkind_of))
}

fn build_workspace_edit(
    snapshot: &Snapshot,
    edits: &[TextEdit],
    features: ClientFeatures,
) -> WorkspaceEdit {
    let edits = snapshot.to_lsp_edits(edits);
    if !features.supports_versioned_edits {
        return WorkspaceEdit::new([(snapshot.uri.clone(), edits)].into());
    }
    let edit = TextDocumentEdit {
        text_document: OptionalVersionedTextDocumentIdentifier::new(
            snapshot.uri.clone(),
            snapshot.version,
        ),
        edits: edits.into_iter().map(OneOf::Left).collect(),
    };
    WorkspaceEdit {
        document_changes: Some(DocumentChanges::Edits(vec![edit])),
        ..WorkspaceEdit::default()
    }
}
