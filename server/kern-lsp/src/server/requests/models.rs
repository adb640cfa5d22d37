//! `kern/models` reports the active models, and `kern/checkModel` validates a candidate.

use crate::server::error::RequestError;
use crate::server::executor::compute_result;
use crate::server::protocol::{CheckModelParams, ModelSetting, ModelsParams, ModelsResult};
use crate::server::raw_result::HandlerResult;
use crate::server::state::Server;

pub async fn handle_models(server: &Server, _: ModelsParams) -> HandlerResult<ModelsResult> {
    // A model file may have changed.
    server.reload_settings();
    let config = server.lock_state().settings.config.clone();
    compute_result(move |_| {
        Ok(ModelsResult {
            pitch_model: config.pitch_model.get_status(),
            phrase_model: config.phrase_predictor.get_status(),
            section_model: config.section_model.get_status(),
        })
    })
    .await
}

/// Caches the model, so that it is not loaded again when the client then changes the setting.
pub async fn handle_check_model(server: &Server, params: CheckModelParams) -> HandlerResult<()> {
    let candidate = {
        let settings_state = &mut server.lock_state().settings;
        let mut settings = settings_state.config.settings.clone();
        match params.setting {
            ModelSetting::Pitch => settings.surprisal.model = params.value,
            ModelSetting::Phrase => settings.phrases.model = params.value,
            ModelSetting::Section => settings.sections.model = params.value,
        }
        let candidate = settings_state.create_config(settings);
        settings_state.candidate.insert(candidate).clone()
    };
    compute_result(move |_| {
        let status = match params.setting {
            ModelSetting::Pitch => candidate.pitch_model.get_status(),
            ModelSetting::Phrase => candidate.phrase_predictor.get_status(),
            ModelSetting::Section => candidate.section_model.get_status(),
        };
        status.error.map_or(Ok(()), |error| Err(RequestError::UnusableModel(error)))
    })
    .await
}
