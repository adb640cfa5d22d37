//! The parameters of variant generation, which are also the `variants.*` settings.
//!
//! Users see the doc comments of the fields and variants: run `cargo xtask codegen` after changing one.

use serde::{Deserialize, Deserializer};

/// Maximum number of variants per request.
pub const MAX_COUNT: usize = 1000;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[cfg_attr(feature = "codegen", derive(schemars::JsonSchema, serde::Serialize))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct VariantOptions {
    /// How many variants are offered at a time.
    #[serde(deserialize_with = "deserialize_count")]
    #[cfg_attr(feature = "codegen", schemars(range(min = 1, max = MAX_COUNT)))]
    pub count: usize,
    /// How far variants stray from the original, from 0 to 1.
    #[serde(deserialize_with = "deserialize_fraction")]
    #[cfg_attr(feature = "codegen", schemars(range(min = 0, max = 1)))]
    pub stray: f32,
    /// The same seed gives the same variants.
    pub seed: u64,
    /// Give raw derivations, barred anew, which need not keep the meter, the repeats or the final note.
    pub free: bool,
    /// When one construct is varied, what happens to the rest of the tune.
    pub controlled_rest: ControlledRest,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "codegen", derive(schemars::JsonSchema, serde::Serialize))]
#[serde(rename_all = "camelCase")]
pub enum ControlledRest {
    /// As close to the original as possible.
    #[default]
    Close,
    /// As far from the original as possible.
    Far,
}

impl Default for VariantOptions {
    fn default() -> VariantOptions {
        let controlled_rest = ControlledRest::Close;
        VariantOptions { seed: 1, count: 5, stray: 0.3, free: false, controlled_rest }
    }
}

fn deserialize_fraction<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f32, D::Error> {
    let value = Some(f32::deserialize(deserializer)?).filter(|value| (0.0..=1.0).contains(value));
    value.ok_or_else(|| serde::de::Error::custom("expected a number from 0 to 1"))
}

fn deserialize_count<'de, D: Deserializer<'de>>(deserializer: D) -> Result<usize, D::Error> {
    let value =
        Some(usize::deserialize(deserializer)?).filter(|count| (1..=MAX_COUNT).contains(count));
    value.ok_or_else(|| serde::de::Error::custom(format!("expected 1 to {MAX_COUNT}")))
}
