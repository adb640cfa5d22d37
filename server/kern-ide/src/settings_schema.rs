//! The JSON schemas of the settings whose values come from a registry.

use kern_analysis::models::{DEFAULT_MODEL, PhrasePredictor};
use melody_models::registry::{MODEL_KINDS, Task};
use schemars::{Schema, SchemaGenerator, json_schema};
use serde_json::json;

use crate::checks::{CHECKS, Level};

pub fn build_check_levels_schema(generator: &mut SchemaGenerator) -> Schema {
    json_schema!({
        "type": "object",
        "default": {},
        "propertyNames": {"enum": CHECKS.iter().map(|check| check.name).collect::<Vec<_>>()},
        "additionalProperties": generator.subschema_for::<Level>(),
    })
}

pub fn build_pitch_model_schema(_: &mut SchemaGenerator) -> Schema {
    let kinds = MODEL_KINDS.iter().filter(|kind| matches!(kind.task, Task::Pitch(_)));
    build_model_schema(kinds.map(|kind| (kind.name, kind.summary)))
}

pub fn build_phrase_model_schema(_: &mut SchemaGenerator) -> Schema {
    let predictors = PhrasePredictor::BUILT_IN.into_iter();
    build_model_schema(predictors.map(|(name, predictor)| (name, describe_predictor(&predictor))))
}

pub fn build_section_model_schema(_: &mut SchemaGenerator) -> Schema {
    build_model_schema([(DEFAULT_MODEL, "The learned predictor")].into_iter())
}

/// Accepts any string, since it may be a path, and suggests the names in `models`.
fn build_model_schema<'a>(models: impl Iterator<Item = (&'a str, &'a str)>) -> Schema {
    let choices: Vec<_> =
        models.map(|(name, summary)| json!({"const": name, "description": summary})).collect();
    json_schema!({"type": "string", "anyOf": [{"oneOf": choices}, {"type": "string"}]})
}

fn describe_predictor(predictor: &PhrasePredictor) -> &'static str {
    match predictor {
        PhrasePredictor::Bundled | PhrasePredictor::Fitted(_) => "The learned predictor",
        PhrasePredictor::Constructs(level) => [
            "Edges of the transform's first-level constructs",
            "Edges of its second-level constructs",
            "Edges of its third-level constructs",
        ][level - 1],
        PhrasePredictor::Surprisal => "Peaks of surprisal",
        PhrasePredictor::Rests => "A boundary after every rest",
    }
}
