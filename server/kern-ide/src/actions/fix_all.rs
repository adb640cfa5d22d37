//! Applies all safe fixes.

use kern_edit::TextEdit;
use melody_models::Cancelled;

use super::action::{Action, ActionContext};
use super::error::ActionError;
use super::id::ActionId;
use crate::checks;

pub(super) fn create_action(context: &ActionContext) -> Result<Option<Action>, Cancelled> {
    let selected_checks = context.settings.select_checks();
    let violations = checks::find_syntax_violations(
        context.analysis,
        selected_checks,
        context.check_cancellation,
    )?;
    let has_safe_fix = violations.iter().any(|entry| entry.violation.has_safe_fix());
    Ok(has_safe_fix.then(|| Action::create_deferred(ActionId::FixAll, "Apply all safe fixes")))
}

pub(super) fn compute_edits(context: &ActionContext) -> Result<Vec<TextEdit>, ActionError> {
    let selected_checks = context.settings.select_checks();
    Ok(checks::compute_fix_all_edits(
        context.analysis,
        selected_checks,
        context.check_cancellation,
    )?)
}
