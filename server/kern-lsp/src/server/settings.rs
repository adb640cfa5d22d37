//! Receives settings from initialization options, pushes or pulls, and applies them immediately.

use std::path::PathBuf;
use std::sync::Arc;

use kern_ide::Settings;
use kern_workspace::Config;
use serde_json::{Map, Value};
use tower_lsp::lsp_types::{ConfigurationItem, MessageType};

use super::state::Server;

const SECTION: &str = "kernLsp";

#[derive(Default)]
pub struct SettingsState {
    pub config: Arc<Config>,
    /// Base directory for relative model paths.
    pub root_directory: PathBuf,
    /// Holds the model that `kern/checkModel` last loaded, until the settings change.
    pub candidate: Option<Arc<Config>>,
    client_settings: Value,
    /// Incremented on each reload, so that a slow reload does not report its errors after a newer one.
    reload_count: u64,
    /// The errors last shown. Clients resend their settings often, and the same errors are shown only once.
    reported_errors: Vec<String>,
    /// The errors of `client_settings` when they were last parsed.
    logged_errors: Vec<String>,
}

impl SettingsState {
    /// Reuses the models that are already loaded.
    pub fn create_config(&self, settings: Settings) -> Arc<Config> {
        let cached: Vec<&Config> =
            [&self.config].into_iter().chain(&self.candidate).map(Arc::as_ref).collect();
        Arc::new(Config::new(settings, &self.root_directory, &cached))
    }
}

impl Server {
    /// Stores and applies `client_settings`, which may or may not be nested under `SECTION`.
    pub fn apply_settings(&self, client_settings: &Value) {
        self.lock_state().settings.client_settings =
            extract_section(client_settings).unwrap_or_else(|| client_settings.clone());
        self.reload_settings();
    }

    pub fn handle_settings_change(&self, pushed_settings: &Value) {
        if extract_section(pushed_settings).is_none()
            && self.get_client_features().supports_configuration_request
        {
            self.pull_settings();
        } else if pushed_settings.is_object() {
            self.apply_settings(pushed_settings);
        } else {
            self.reload_settings();
        }
    }

    fn pull_settings(&self) {
        self.spawn_task(|server| async move {
            let item = ConfigurationItem { scope_uri: None, section: Some(SECTION.into()) };
            let responses = server.client.configuration(vec![item]).await.unwrap_or_default();
            // If the response is empty, keep the current settings, such as the initialization options.
            match responses.first().filter(|client_settings| {
                client_settings.as_object().is_some_and(|entries| !entries.is_empty())
            }) {
                Some(client_settings) => server.apply_settings(client_settings),
                None => server.reload_settings(),
            }
        });
    }

    /// Applies the settings, and any change to the model files. Models load on another thread,
    /// and only the requests that use a model wait for it.
    pub fn reload_settings(&self) {
        let mut state = self.lock_state();
        let settings_state = &mut state.settings;
        let mut settings_errors = Vec::new();
        let config = settings_state.create_config(Settings::from_json(
            &settings_state.client_settings,
            &mut settings_errors,
        ));
        settings_state.reload_count += 1;
        if settings_state.reload_count == 1 || config.settings != settings_state.config.settings {
            tracing::info!("settings applied: {:?}", config.settings);
        }
        if settings_errors != settings_state.logged_errors {
            settings_errors.iter().for_each(|error| tracing::warn!("{error}"));
            settings_state.logged_errors = settings_errors.clone();
        }
        // Messages sent before the `initialize` response may be dropped.
        if self.client_features.get().is_some() {
            let (config, reload_count) = (config.clone(), settings_state.reload_count);
            self.spawn_task(|server| server.report_errors(config, settings_errors, reload_count));
        }
        if config == settings_state.config {
            return;
        }
        settings_state.config = config.clone();
        settings_state.candidate = None;
        let snapshots: Vec<_> = state.documents.snapshots.values().cloned().collect();
        drop(state);
        for snapshot in &snapshots {
            self.update_document(snapshot.uri.clone(), Some(snapshot.with_config(config.clone())));
        }
        if !snapshots.is_empty() && self.get_client_features().supports_inlay_hint_refresh {
            self.spawn_task(|server| async move { server.client.inlay_hint_refresh().await });
        }
        if !snapshots.is_empty() && self.get_client_features().supports_code_lens_refresh {
            self.spawn_task(|server| async move { server.client.code_lens_refresh().await });
        }
    }

    /// Loads the models, and shows their errors and `settings_errors` unless the same were shown last.
    async fn report_errors(
        self,
        config: Arc<Config>,
        settings_errors: Vec<String>,
        reload_count: u64,
    ) {
        let model_errors =
            tokio::task::spawn_blocking(move || config.load_models()).await.unwrap_or_default();
        let model_errors =
            model_errors.iter().map(|error| format!("{error}. Using the default model."));
        let errors: Vec<_> = settings_errors.into_iter().chain(model_errors).collect();
        let settings_state = &mut self.lock_state().settings;
        if settings_state.reload_count == reload_count && errors != settings_state.reported_errors {
            self.show_message(MessageType::WARNING, errors.join("\n"));
            settings_state.reported_errors = errors;
        }
    }

    pub fn show_message(&self, kind: MessageType, message: String) {
        if !message.is_empty() {
            // VS Code renders `[text](target)` in a quoted name as a link, even to a command.
            let message = message.replace("](", "] (");
            self.spawn_task(
                |server| async move { server.client.show_message(kind, message).await },
            );
        }
    }
}

/// Returns the settings under `SECTION`, whether it is a nested object or a prefix of dotted keys.
fn extract_section(client_settings: &Value) -> Option<Value> {
    let group = client_settings.get(SECTION);
    let dotted_entries = client_settings.as_object()?.iter().filter_map(|(key, value)| {
        Some((key.strip_prefix(SECTION)?.strip_prefix('.')?.to_owned(), value.clone()))
    });
    let mut settings: Map<_, _> = group.and_then(Value::as_object).cloned().unwrap_or_default();
    merge_settings(&mut settings, dotted_entries);
    (group.is_some() || !settings.is_empty()).then(|| settings.into())
}

/// Merges groups of the same name. Any other value in `source` replaces `target`'s, unless it is null.
fn merge_settings(target: &mut Map<String, Value>, source: impl Iterator<Item = (String, Value)>) {
    for (key, value) in source {
        match (target.entry(key).or_insert(Value::Null), value) {
            (Value::Object(group), Value::Object(other)) => {
                merge_settings(group, other.into_iter())
            }
            (_, Value::Null) => {}
            (existing, value) => *existing = value,
        }
    }
}
