//! Removes or adds ornaments, in the selected lines of a voice or in the phrase at the cursor.

use std::ops::Range;

use humdrum::Voice;
use kern_analysis::grammar::{Density, ReductionDepth, elaborate_notes, reduce_notes};
use kern_edit::TextEdit;
use kern_edit::rewrite::Rewrite;

use super::action::{Action, ActionContext};
use super::error::ActionError;
use super::id::ActionId;

pub(super) fn list_actions(context: &ActionContext) -> [Action; 4] {
    let target = if is_multiline(context) { "the selection" } else { "this phrase" };
    let titles = [
        (ActionId::Reduce(ReductionDepth::OneLevel), format!("Reduce {target} by one level")),
        (ActionId::Reduce(ReductionDepth::Skeleton), format!("Reduce {target} to its skeleton")),
        (ActionId::Elaborate(Density::Natural), format!("Elaborate {target}")),
        (ActionId::Elaborate(Density::Full), format!("Elaborate {target} throughout")),
    ];
    let selected_notes = find_selected_notes(context);
    titles.map(|(id, title)| Action::from_precondition(id, title, selected_notes.clone()))
}

pub(super) fn compute_reduction_edits(
    context: &ActionContext,
    depth: ReductionDepth,
) -> Result<Vec<TextEdit>, ActionError> {
    let (voice, notes) = find_target_notes(context)?;
    let replacements = reduce_notes(context.analysis, voice, notes, depth)?;
    Ok(Rewrite::new(context.get_score(), voice, &replacements)?.build_replace_edits())
}

pub(super) fn compute_elaboration_edits(
    context: &ActionContext,
    density: Density,
) -> Result<Vec<TextEdit>, ActionError> {
    let (voice, notes) = find_target_notes(context)?;
    let replacements = elaborate_notes(
        context.get_score(),
        voice,
        notes,
        density,
        context.settings.variants.seed,
    )?;
    Ok(Rewrite::new(context.get_score(), voice, &replacements)?.build_replace_edits())
}

/// The selected notes, or the whole phrase if the selection is within one line.
fn find_target_notes<'a>(
    context: &ActionContext<'a>,
) -> Result<(&'a Voice, Range<usize>), ActionError> {
    let (voice, notes) = find_selected_notes(context)?;
    match is_multiline(context) {
        true => Ok((voice, notes)),
        false => Ok((voice, context.analysis.find_phrase(voice, notes.start).notes)),
    }
}

fn find_selected_notes<'a>(
    context: &ActionContext<'a>,
) -> Result<(&'a Voice, Range<usize>), ActionError> {
    let &ActionContext { analysis, selection, .. } = context;
    if !is_multiline(context) {
        let (voice, note_index) =
            analysis.find_note_at(selection.start).ok_or(ActionError::NoMelodyNote)?;
        return Ok((voice, note_index..note_index + 1));
    }
    let voice = analysis.find_voice_at(selection.start).ok_or(ActionError::TooFewNotes)?;
    let notes = voice.find_notes_in(selection.get_line_range());
    if notes.len() > 1 { Ok((voice, notes)) } else { Err(ActionError::TooFewNotes) }
}

fn is_multiline(context: &ActionContext) -> bool {
    context.selection.get_line_range().len() > 1
}
