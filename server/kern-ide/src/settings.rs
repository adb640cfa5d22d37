//! The user's settings.
//!
//! Users see the doc comments of the fields and variants: run `cargo xtask codegen` after changing one.

use std::collections::BTreeMap;

use kern_analysis::form::PhraseVoices;
use kern_analysis::models::DEFAULT_MODEL;
use kern_analysis::repetition::{ConstructOptions, SymbolEncoding};
use kern_analysis::variants::VariantOptions;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::checks::{CheckLevels, CheckSelection};
#[cfg(feature = "codegen")]
use crate::settings_schema;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "codegen", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Settings {
    pub phrases: PhraseSettings,
    pub sections: SectionSettings,
    pub surprisal: SurprisalSettings,
    pub repetition: RepetitionSettings,
    pub variants: VariantOptions,
    /// The severity of each check, by the name shown with its message.
    #[cfg_attr(
        feature = "codegen",
        schemars(schema_with = "settings_schema::build_check_levels_schema")
    )]
    pub checks: CheckLevels,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[cfg_attr(feature = "codegen", derive(schemars::JsonSchema, serde::Serialize))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct PhraseSettings {
    /// Show a hint where each section and phrase starts, with its letter (A, A′, B and a, a′, b).
    pub hints: bool,
    /// Show the form above the header.
    pub code_lens: bool,
    /// Which voices of a score show their phrases.
    pub voices: PhraseVoices,
    /// What predicts phrases: a built-in name or the path of a model file.
    /// [Choose from a list](command:kernLsp.switchPhraseModel).
    #[cfg_attr(
        feature = "codegen",
        schemars(schema_with = "settings_schema::build_phrase_model_schema")
    )]
    pub model: String,
}

impl Default for PhraseSettings {
    fn default() -> PhraseSettings {
        PhraseSettings {
            hints: true,
            model: DEFAULT_MODEL.into(),
            code_lens: true,
            voices: PhraseVoices::Melody,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[cfg_attr(feature = "codegen", derive(schemars::JsonSchema, serde::Serialize))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct SectionSettings {
    /// What predicts sections: `default` or the path of a model file.
    /// [Choose from a list](command:kernLsp.switchSectionModel).
    #[cfg_attr(
        feature = "codegen",
        schemars(schema_with = "settings_schema::build_section_model_schema")
    )]
    pub model: String,
}

impl Default for SectionSettings {
    fn default() -> SectionSettings {
        SectionSettings { model: DEFAULT_MODEL.into() }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "codegen", derive(schemars::JsonSchema, serde::Serialize))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct RepetitionSettings {
    /// What is marked in the text.
    pub hints: HintMode,
    /// The level of the transform whose constructs are marked. 0 picks a readable one.
    pub level: usize,
    /// What the transform compares.
    pub symbols: SymbolEncoding,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "codegen", derive(schemars::JsonSchema, serde::Serialize))]
#[serde(rename_all = "camelCase")]
pub enum HintMode {
    /// Exact and transposed repeats.
    Repeats,
    /// The constructs of the Bayes transform.
    Constructs,
    /// Repeats and constructs.
    #[default]
    Both,
    /// No repetition hints.
    Off,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[cfg_attr(feature = "codegen", derive(schemars::JsonSchema, serde::Serialize))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct SurprisalSettings {
    /// What predicts pitches: a built-in name or the path of a model file.
    /// [Choose from a list](command:kernLsp.switchModel).
    #[cfg_attr(
        feature = "codegen",
        schemars(schema_with = "settings_schema::build_pitch_model_schema")
    )]
    pub model: String,
    /// Which surprising notes are marked in the text.
    pub diagnostics: DiagnosticMode,
    /// The bits above which a note is marked, when `#kernLsp.surprisal.diagnostics#` is `threshold`.
    #[cfg_attr(feature = "codegen", schemars(range(min = 0)))]
    pub threshold: f32,
    /// Show each note's surprisal beside it, and the highest value beside a chord.
    pub hints: bool,
    /// Flag likely slips: a wrong accidental, octave or letter.
    pub proofread: bool,
}

/// Which notes get a diagnostic for their surprisal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "codegen", derive(schemars::JsonSchema, serde::Serialize))]
#[serde(rename_all = "camelCase")]
pub enum DiagnosticMode {
    /// Notes that stand out in their own piece.
    Outstanding,
    /// Every note above the threshold.
    Threshold,
    /// No notes.
    Off,
}

impl Default for SurprisalSettings {
    fn default() -> SurprisalSettings {
        SurprisalSettings {
            model: DEFAULT_MODEL.into(),
            diagnostics: DiagnosticMode::Outstanding,
            threshold: 6.0,
            hints: false,
            proofread: true,
        }
    }
}

impl RepetitionSettings {
    pub(crate) fn to_construct_options(&self) -> ConstructOptions {
        ConstructOptions {
            encoding: self.symbols,
            level: self.level,
            excludes_repeats: self.hints == HintMode::Both,
        }
    }
}

impl Settings {
    pub fn select_checks(&self) -> CheckSelection {
        CheckSelection::from_fn(|check| {
            let is_enabled = self.surprisal.proofread || !check.is_pitch_check();
            self.checks.get_level(check).to_severity().filter(|_| is_enabled)
        })
    }

    /// Parses `{"section": {"name": value}}` or `{"section.name": value}`.
    /// An invalid setting keeps its default value and adds a message to `errors`.
    pub fn from_json(json: &Value, errors: &mut Vec<String>) -> Settings {
        let mut valid_sections = BTreeMap::<&str, Map<_, _>>::new();
        for (key, value) in json.as_object().into_iter().flatten() {
            let (section, values) = match key.split_once('.') {
                Some((section, name)) => (section, &json!({ name: value })),
                None => (key.as_str(), value),
            };
            let Some(values) = values.as_object() else {
                if !values.is_null() && Settings::deserialize(json!({ section: values })).is_err() {
                    errors.push(format!("The setting `{section}` must be a group of settings."));
                }
                continue;
            };
            let mut values = values.clone();
            values.retain(|name, value| {
                let error = Settings::deserialize(json!({ section: { name: value } })).err();
                if let Some(error) = error.as_ref().filter(|_| !value.is_null()) {
                    errors.push(format!("The setting `{section}.{name}` is ignored: {error}."));
                }
                error.is_none()
            });
            valid_sections.entry(section).or_default().extend(values);
        }
        Settings::deserialize(json!(valid_sections)).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn from_json_reports_unknown_name_and_invalid_count() {
        let mut errors = Vec::new();
        let json = json!({"surprisal": {"hint": true}, "variants": {"count": 0}});
        assert_eq!(
            (Settings::from_json(&json, &mut errors), errors.len()),
            (Settings::default(), 2)
        );
    }

    #[test]
    fn from_json_treats_dotted_keys_as_nested() {
        let mut errors = Vec::new();
        let dotted = json!({"variants": {"count": 2}, "variants.seed": 7, "surprisal.hints": true, "editor.fontSize": 9});
        let settings = Settings::from_json(&dotted, &mut errors);
        let grouped = json!({"variants": {"count": 2, "seed": 7}, "surprisal": {"hints": true}});
        assert_eq!(settings, Settings::from_json(&grouped, &mut errors));
        assert!(settings.surprisal.hints && errors.is_empty(), "{errors:?}");
    }

    #[test]
    fn from_json_ignores_only_invalid_settings() {
        let json = json!({"surprisal": {"threshold": "high", "hints": true}, "phrases": 3, "server": {"path": ""}});
        let mut errors = Vec::new();
        let settings = Settings::from_json(&json, &mut errors);
        assert!(settings.surprisal.hints);
        assert_eq!(settings.surprisal.threshold, Settings::default().surprisal.threshold);
        assert_eq!(errors.len(), 2, "{errors:?}");
    }
}
