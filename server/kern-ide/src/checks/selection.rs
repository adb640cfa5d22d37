//! Which checks run, and at which severity.

use std::collections::BTreeMap;

use content_hash::{ContentHash, ContentHasher};
use serde::Deserialize;

use super::check::{Check, Level};
use super::rules::CHECKS;
use crate::diagnostic::Severity;

/// The user's level overrides, keyed by check name.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(try_from = "BTreeMap<String, Level>")]
pub struct CheckLevels(BTreeMap<String, Level>);

#[derive(Debug, thiserror::Error)]
#[error("there is no check named `{0}`")]
pub struct UnknownCheckError(String);

/// The severity of each of [`CHECKS`], or `None` if it does not run.
#[derive(Clone, Copy)]
pub struct CheckSelection([Option<Severity>; CHECKS.len()]);

impl ContentHash for CheckSelection {
    fn write_content(&self, hasher: &mut ContentHasher) {
        hasher.write_value(&self.0.map(|severity| severity.map(|severity| severity as u8)));
    }
}

impl CheckLevels {
    pub fn get_level(&self, check: &Check) -> Level {
        self.0.get(check.name).copied().unwrap_or(check.level)
    }
}

impl TryFrom<BTreeMap<String, Level>> for CheckLevels {
    type Error = UnknownCheckError;

    fn try_from(levels: BTreeMap<String, Level>) -> Result<CheckLevels, UnknownCheckError> {
        match levels.keys().find(|name| CHECKS.iter().all(|check| check.name != *name)) {
            Some(name) => Err(UnknownCheckError(name.clone())),
            None => Ok(CheckLevels(levels)),
        }
    }
}

impl CheckSelection {
    pub fn from_fn(get_severity: impl Fn(&Check) -> Option<Severity>) -> CheckSelection {
        CheckSelection(CHECKS.each_ref().map(get_severity))
    }

    /// Deselects the checks that are less severe than `min_severity`.
    pub fn with_min_severity(self, min_severity: Severity) -> CheckSelection {
        CheckSelection(self.0.map(|severity| severity.filter(|&severity| severity <= min_severity)))
    }

    /// Iterates over all checks, in the order of [`CHECKS`].
    pub(super) fn iter_checks(&self) -> impl Iterator<Item = (&'static Check, Option<Severity>)> {
        CHECKS.iter().zip(self.0)
    }
}
