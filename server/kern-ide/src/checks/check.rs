//! The definition of a check, and the violations and fixes that it reports.

use std::borrow::Cow;
use std::sync::Arc;

use humdrum::{Chunk, ParseError, Score, Span};
use kern_analysis::Analysis;
use kern_analysis::pitch_errors::SuspectNote;
use kern_edit::TextEdit;
use serde::Deserialize;

use super::context::CheckContext;
use crate::diagnostic::{RelatedLocation, Severity};

pub struct Check {
    /// The diagnostic code. It is a key in user settings, so it must never change.
    pub name: &'static str,
    /// The default level, which settings may override.
    pub level: Level,
    /// Markdown, for the manual.
    pub explanation: &'static str,
    /// A short file that violates the check, or `None` if no short file does.
    pub example: Option<&'static str>,
    pub(super) scope: CheckScope,
}

#[derive(Clone, Copy)]
pub(super) enum CheckScope {
    /// Maps the parse errors that the check covers to violations.
    ParseError(fn(&Score, &ParseError) -> Option<Violation>),
    /// Cached per chunk, so it must not depend on anything outside one bar.
    Chunk(fn(&Chunk) -> Vec<Violation>),
    /// Runs on every edit, so it must use the context's cached summaries instead of scanning every token.
    Piece(fn(&CheckContext) -> Vec<Violation>),
    /// Maps the model's pitch errors that the check covers to violations. Their fixes cannot be safe.
    PitchError(fn(&Analysis, &SuspectNote) -> Option<Violation>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "codegen", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Error,
    Warning,
    Information,
    Hint,
    Off,
}

#[derive(Clone)]
pub(crate) struct Violation {
    pub span: Span,
    pub message: Cow<'static, str>,
    pub related: Vec<RelatedLocation>,
    /// Most likely first. Line numbers are relative to `span.start.line`, so that moving a cached
    /// violation does not rewrite its fixes.
    fixes: Arc<[Fix]>,
    /// The number of lines, from `span.start.line`, that are misparsed because of this violation.
    pub suppressed_line_count: usize,
}

#[derive(Clone)]
pub(crate) struct Fix {
    pub title: Cow<'static, str>,
    pub edits: Vec<TextEdit>,
    pub safety: Safety,
}

/// A fix that is not `Suggested` belongs in "fix all", once it is verified.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Safety {
    /// It guesses the user's intent.
    Suggested,
    /// It preserves the parsed music.
    Safe,
    /// It makes unparsed lines parse, in the only way that fits their spines.
    Repair,
}

impl Check {
    /// Whether the check belongs to the proofreader, and so needs its model.
    pub fn is_pitch_check(&self) -> bool {
        matches!(self.scope, CheckScope::PitchError(_))
    }
}

impl Level {
    pub fn to_severity(self) -> Option<Severity> {
        match self {
            Level::Error => Some(Severity::Error),
            Level::Warning => Some(Severity::Warning),
            Level::Information => Some(Severity::Information),
            Level::Hint => Some(Severity::Hint),
            Level::Off => None,
        }
    }
}

impl Violation {
    pub fn new(span: Span, message: impl Into<Cow<'static, str>>) -> Violation {
        Violation {
            span,
            message: message.into(),
            related: Vec::new(),
            fixes: Arc::default(),
            suppressed_line_count: 0,
        }
    }

    pub fn from_parse_error(error: &ParseError) -> Violation {
        Violation::new(error.span, error.kind.to_string())
    }

    pub fn with_fix(self, fix: impl Into<Option<Fix>>) -> Violation {
        self.with_fixes(fix.into())
    }

    /// No edit in `fixes` may start above `span.start.line`.
    pub fn with_fixes(self, fixes: impl IntoIterator<Item = Fix>) -> Violation {
        let make_relative = |mut fix: Fix| {
            for edit in &mut fix.edits {
                edit.span = edit.span.shift_up(self.span.start.line);
            }
            fix
        };
        Violation { fixes: fixes.into_iter().map(make_relative).collect(), ..self }
    }

    pub fn with_suppressed_line_count(self, suppressed_line_count: usize) -> Violation {
        Violation { suppressed_line_count, ..self }
    }

    /// Appends a related location. In a [`CheckScope::Chunk`] check, `span` must be in the same bar.
    pub fn with_related(mut self, span: Span, message: impl Into<String>) -> Violation {
        self.related.push(RelatedLocation { span, message: message.into() });
        self
    }

    /// A copy with `shift_span` applied to its span and to those of its related locations.
    pub fn map_spans(&self, shift_span: impl Fn(Span) -> Span) -> Violation {
        let mut violation = Violation { span: shift_span(self.span), ..self.clone() };
        for location in &mut violation.related {
            location.span = shift_span(location.span);
        }
        violation
    }

    pub fn has_safe_fix(&self) -> bool {
        self.fixes.first().is_some_and(|fix| fix.safety != Safety::Suggested)
    }

    pub fn iter_fixes(&self) -> impl Iterator<Item = Fix> {
        self.fixes.iter().cloned().map(|mut fix| {
            for edit in &mut fix.edits {
                edit.span = edit.span.shift_down(self.span.start.line);
            }
            fix
        })
    }
}

impl Fix {
    pub fn create_safe(
        title: impl Into<Cow<'static, str>>,
        edits: impl IntoIterator<Item = TextEdit>,
    ) -> Fix {
        Fix { safety: Safety::Safe, ..Fix::create_suggested(title, edits) }
    }

    pub fn create_suggested(
        title: impl Into<Cow<'static, str>>,
        edits: impl IntoIterator<Item = TextEdit>,
    ) -> Fix {
        Fix { title: title.into(), edits: edits.into_iter().collect(), safety: Safety::Suggested }
    }

    /// Suggests replacing `span` with `text`.
    pub fn suggest_replacement(span: Span, text: &str) -> Fix {
        Fix::create_suggested(format!("Change to {text}"), [TextEdit::replace_span(span, text)])
    }
}
