//! Diagnostics and their severities.

use std::fmt;

use humdrum::Span;
use serde::Deserialize;

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub span: Span,
    pub severity: Severity,
    /// The stable name of the check, or `surprisal`.
    pub code: &'static str,
    /// Plain text on one line.
    pub message: String,
    pub related: Vec<RelatedLocation>,
}

/// Another span of the same document that explains a diagnostic.
#[derive(Clone, Debug, PartialEq)]
pub struct RelatedLocation {
    pub span: Span,
    /// Plain text on one line.
    pub message: String,
}

/// Ordered from most to least severe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Severity {
    Error,
    Warning,
    Information,
    Hint,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Information => "information",
            Severity::Hint => "hint",
        })
    }
}
