//! Code actions, one file each. A file lists its actions for a selection, and computes the edits for their ids.

mod action;
mod add_spine;
mod error;
mod fix_all;
mod id;
mod insert_line;
mod insert_variant;
mod mark_phrases;
mod quick_fix;
mod reduce_elaborate;
mod remove_spine;
mod renumber_bars;
mod transpose;

use kern_edit::TextEdit;
use melody_models::Cancelled;

pub use self::action::{Action, ActionContext, ActionState};
pub use self::error::ActionError;
pub use self::id::{ActionId, ActionKind};

/// Includes the disabled actions. Editors call this at every cursor move, so expensive edits are deferred.
pub fn list_actions(context: &ActionContext) -> Result<Vec<Action>, Cancelled> {
    let mut actions = quick_fix::list_actions(context)?;
    actions.extend(fix_all::create_action(context)?);
    actions.extend(insert_variant::list_actions(context));
    actions.extend(insert_line::list_actions(context));
    actions.extend(transpose::list_actions(context));
    actions.extend(add_spine::list_actions(context));
    actions.push(remove_spine::create_action(context));
    actions.push(renumber_bars::create_action(context));
    actions.extend(mark_phrases::list_actions(context));
    actions.extend(reduce_elaborate::list_actions(context));
    Ok(actions)
}

/// Computes the edits of an action that [`list_actions`] returned for the same `context`.
pub fn resolve_action(
    context: &ActionContext,
    id: &ActionId,
) -> Result<Vec<TextEdit>, ActionError> {
    (context.check_cancellation)()?;
    match *id {
        ActionId::QuickFix { .. } => quick_fix::compute_edits(context, id),
        ActionId::FixAll => fix_all::compute_edits(context),
        ActionId::InsertVariant(variant) => insert_variant::compute_edits(context, variant),
        ActionId::InsertLine(line_kind) => insert_line::compute_edits(context, line_kind),
        ActionId::Transpose(step) => transpose::compute_edits(context, step),
        ActionId::AddSpine(spine) => add_spine::compute_edits(context, spine),
        ActionId::RemoveSpine => remove_spine::compute_edits(context),
        ActionId::RenumberBars => renumber_bars::compute_edits(context),
        ActionId::MarkPhrases(scope) => mark_phrases::compute_edits(context, scope),
        ActionId::Reduce(depth) => reduce_elaborate::compute_reduction_edits(context, depth),
        ActionId::Elaborate(density) => {
            reduce_elaborate::compute_elaboration_edits(context, density)
        }
    }
}
