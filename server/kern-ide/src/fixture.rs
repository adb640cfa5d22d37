//! An analysed text with settings and a selection, for tests.

use std::ops::Range;

use humdrum::{Position, Score, Span};
use kern_analysis::Analysis;
use kern_analysis::models::{Models, PhrasePredictor, create_lazy_model};
use kern_edit::{TextEdit, apply_edits};
use melody_models::{ignore_cancellation, registry};
use serde_json::{Value, json};
use test_fixtures::{build_piece, expand_compact, extract_selection};

use crate::actions::{self, Action, ActionContext, ActionError, ActionId, ActionState};
use crate::checks::{self, CheckSelection};
use crate::inlay_hints::{InlayHint, compute_inlay_hints};
use crate::overlay::{Overlay, compute_overlay};
use crate::{Diagnostic, Settings, diagnostics};

/// An analysed text. `§` in the source marks the cursor, and a second one the end of a selection.
pub struct Fixture {
    pub analysis: Analysis,
    pub settings: Settings,
    pub cursor: Position,
    pub selection: Span,
}

impl Fixture {
    pub fn new(source: &str) -> Fixture {
        Fixture::with_settings(source, Value::Null)
    }

    /// See [`build_piece`].
    pub fn from_tokens(tokens: &str) -> Fixture {
        Fixture::new(&build_piece(tokens))
    }

    /// See [`expand_compact`].
    pub fn from_compact(compact: &str) -> Fixture {
        Fixture::new(&expand_compact(compact))
    }

    /// Starts phrases after rests, so that a test does not depend on a trained model.
    pub fn with_rest_predictor(source: &str) -> Fixture {
        Fixture::with_settings(source, json!({"phrases": {"model": "rests"}}))
    }

    pub fn with_settings(source: &str, settings: Value) -> Fixture {
        let mut errors = Vec::new();
        let settings = Settings::from_json(&settings, &mut errors);

        assert_eq!(errors, [""; 0]);
        let (text, selection) = extract_selection(source);
        let analysis = Analysis::new(Score::parse_text(&text), load_models(&settings));
        Fixture { analysis, settings, cursor: selection.start, selection }
    }

    pub fn select_span(&mut self, selection: Span) {
        (self.cursor, self.selection) = (selection.start, selection);
    }

    /// Analyses the edited `text` incrementally.
    pub fn reparse_text(&self, text: &str) -> Fixture {
        Fixture {
            analysis: self.analysis.reparse_text(text),
            settings: self.settings.clone(),
            ..*self
        }
    }

    pub fn get_score(&self) -> &Score {
        self.analysis.get_score()
    }

    pub fn apply_edits(&self, edits: &[TextEdit]) -> String {
        apply_edits(self.get_score(), edits)
    }

    pub fn compute_hints(&self, lines: Range<usize>) -> Vec<InlayHint> {
        compute_inlay_hints(&self.analysis, &self.settings, lines, &ignore_cancellation).unwrap()
    }

    pub fn compute_overlay(&self, lines: Range<usize>) -> Overlay {
        compute_overlay(&self.analysis, &self.settings, lines, &ignore_cancellation).unwrap()
    }

    /// The diagnostics that an editor shows.
    pub fn compute_diagnostics(&self, limit: usize) -> Vec<Diagnostic> {
        let [syntax, model] =
            [diagnostics::compute_syntax_diagnostics, diagnostics::compute_model_diagnostics].map(
                |compute_tier| {
                    compute_tier(&self.analysis, &self.settings, limit, &ignore_cancellation)
                        .unwrap()
                },
            );
        diagnostics::merge_tiers(&syntax, &model, limit)
    }

    /// The diagnostics of the enabled checks that need no model.
    pub fn run_syntax_checks(&self) -> Vec<Diagnostic> {
        self.run_checks(false)
    }

    /// Formats the result of [`Self::run_syntax_checks`] as `line:code`, with 1-based lines.
    pub fn format_diagnostics(&self) -> String {
        let format_diagnostic = |diagnostic: Diagnostic| {
            format!("{}:{}", diagnostic.span.start.line + 1, diagnostic.code)
        };
        Vec::from_iter(self.run_syntax_checks().into_iter().map(format_diagnostic)).join(" ")
    }

    pub fn run_pitch_checks(&self) -> Vec<Diagnostic> {
        self.run_checks(true)
    }

    pub fn apply_formatting(&self) -> String {
        self.apply_edits(&self.compute_formatting_edits())
    }

    pub fn compute_formatting_edits(&self) -> Vec<TextEdit> {
        checks::compute_formatting_edits(&self.analysis, &ignore_cancellation).unwrap()
    }

    pub fn compute_fix_all_edits(&self) -> Vec<TextEdit> {
        checks::compute_fix_all_edits(
            &self.analysis,
            self.settings.select_checks(),
            &ignore_cancellation,
        )
        .unwrap()
    }

    pub fn create_action_context(&self) -> ActionContext<'_> {
        let Fixture { analysis, settings, selection, .. } = self;
        ActionContext {
            analysis,
            settings,
            selection: *selection,
            check_cancellation: &ignore_cancellation,
        }
    }

    /// Includes the disabled actions.
    pub fn list_actions(&self) -> Vec<Action> {
        actions::list_actions(&self.create_action_context()).unwrap()
    }

    pub fn list_enabled_actions(&self) -> Vec<Action> {
        self.list_actions().into_iter().filter(Action::is_enabled).collect()
    }

    /// The enabled actions whose edits need no phrase, grammar or variant analysis.
    pub fn list_syntax_actions(&self) -> Vec<Action> {
        let mut actions = self.list_enabled_actions();
        actions.retain(|action| {
            !matches!(
                action.id,
                ActionId::InsertVariant(_)
                    | ActionId::MarkPhrases(_)
                    | ActionId::Reduce(_)
                    | ActionId::Elaborate(_)
            )
        });
        actions
    }

    /// The first enabled action whose title starts with `title_prefix`.
    pub fn find_action(&self, title_prefix: &str) -> Action {
        let actions = self.list_enabled_actions();
        let titles: Vec<_> = actions.iter().map(|action| action.title.clone()).collect();
        let action = actions.into_iter().find(|action| action.title.starts_with(title_prefix));
        action.unwrap_or_else(|| panic!("no {title_prefix:?} among {titles:?}"))
    }

    /// Like an editor, uses the listed edits of `action` unless they are deferred.
    pub fn resolve_action(&self, action: &Action) -> Result<Vec<TextEdit>, ActionError> {
        match &action.state {
            ActionState::Resolved(edits) => Ok(edits.clone()),
            ActionState::Deferred => {
                actions::resolve_action(&self.create_action_context(), &action.id)
            }
            ActionState::Disabled(error) => Err(error.clone()),
        }
    }

    /// Applies the action that [`Self::find_action`] returns, and returns the edited text.
    pub fn apply_action(&self, title_prefix: &str) -> String {
        self.apply_edits(&self.resolve_action(&self.find_action(title_prefix)).unwrap())
    }

    fn run_checks(&self, selects_pitch_checks: bool) -> Vec<Diagnostic> {
        let selection = CheckSelection::from_fn(|check| {
            let severity = self.settings.checks.get_level(check).to_severity();
            severity.filter(|_| check.is_pitch_check() == selects_pitch_checks)
        });
        checks::compute_diagnostics(&self.analysis, selection, &ignore_cancellation).unwrap()
    }
}

/// The built-in models that `settings` name.
fn load_models(settings: &Settings) -> Models {
    let kind = registry::find_kind(&settings.surprisal.model).unwrap();
    let phrase_predictor = PhrasePredictor::find_built_in(&settings.phrases.model).unwrap();
    Models {
        pitch_model: create_lazy_model(|| kind.get_bundled().unwrap().clone()),
        phrase_predictor: create_lazy_model(|| phrase_predictor),
        ..Models::default()
    }
}
