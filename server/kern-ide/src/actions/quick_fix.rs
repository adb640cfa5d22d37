//! The fixes of the violations at the selection.

use humdrum::{Position, Score};
use kern_edit::TextEdit;
use melody_models::Cancelled;

use super::action::{Action, ActionContext, ActionState};
use super::error::ActionError;
use super::id::ActionId;
use crate::checks::{self, CheckViolation, Fix, Safety};

/// The maximum number of syntax fixes for one selection, and of pitch fixes, so that neither displaces the other.
const MAX_FIX_COUNT: usize = 20;

pub(super) fn list_actions(context: &ActionContext) -> Result<Vec<Action>, Cancelled> {
    let &ActionContext { analysis, selection, check_cancellation, .. } = context;
    let selected_checks = context.settings.select_checks();
    let syntax_violations =
        checks::find_syntax_violations(analysis, selected_checks, check_cancellation)?;
    let pitch_violations =
        checks::find_pitch_violations_at(analysis, selected_checks, selection, check_cancellation)?;
    let selected_violations =
        syntax_violations.iter().filter(|entry| entry.violation.span.touches_span(selection));
    let mut actions = create_actions(context.get_score(), selected_violations);
    actions.extend(create_actions(context.get_score(), pitch_violations.iter()));
    disambiguate_titles(&mut actions);
    Ok(actions)
}

pub(super) fn compute_edits(
    context: &ActionContext,
    id: &ActionId,
) -> Result<Vec<TextEdit>, ActionError> {
    let action = list_actions(context)?.into_iter().find(|action| action.id == *id);
    match action.map(|action| action.state) {
        Some(ActionState::Resolved(edits)) => Ok(edits),
        _ => Err(ActionError::UnknownFix),
    }
}

fn create_actions<'a>(
    score: &Score,
    violations: impl Iterator<Item = &'a CheckViolation>,
) -> Vec<Action> {
    let fixes = violations.flat_map(|entry| {
        entry.violation.iter_fixes().enumerate().map(move |(index, fix)| (entry, index, fix))
    });
    (fixes.take(MAX_FIX_COUNT))
        .filter_map(|(entry, index, fix)| create_action(score, entry, index, fix))
        .collect()
}

/// `None` for a safe fix that fails verification. A repair that fails is still a suggestion.
fn create_action(score: &Score, entry: &CheckViolation, index: usize, fix: Fix) -> Option<Action> {
    let is_safe = fix.safety != Safety::Suggested && checks::is_verified(score, &fix);
    if fix.safety == Safety::Safe && !is_safe {
        return None;
    }
    let Position { line, column } = entry.violation.span.start;
    let id = ActionId::QuickFix { code: entry.name.into(), line, column, index };
    Some(Action {
        diagnostic: Some(entry.to_diagnostic()),
        is_safe,
        ..Action::from_edits(id, fix.title, Ok(fix.edits))
    })
}

/// Adds the position to titles that several fixes share, and a number if they share that too.
fn disambiguate_titles(actions: &mut [Action]) {
    let list_titles =
        |actions: &[Action]| Vec::from_iter(actions.iter().map(|action| action.title.clone()));
    let titles = list_titles(actions);
    for action in actions.iter_mut() {
        if let Some(Position { line, column }) =
            action.diagnostic.as_ref().map(|diagnostic| diagnostic.span.start)
            && titles.iter().filter(|title| **title == action.title).nth(1).is_some()
        {
            action.title += &format!(" (line {}, column {})", line + 1, column + 1);
        }
    }
    let titles = list_titles(actions);
    for (index, action) in actions.iter_mut().enumerate() {
        if let count @ 1.. = titles[..index].iter().filter(|title| **title == action.title).count()
        {
            action.title += &format!(", alternative {count}");
        }
    }
}
