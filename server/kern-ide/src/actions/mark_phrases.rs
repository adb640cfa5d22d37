//! Writes predicted phrases as `{ }`.

use humdrum::Voice;
use kern_analysis::form::{Phrase, is_fully_marked, is_note_marked};
use kern_edit::TextEdit;

use super::action::{Action, ActionContext};
use super::error::ActionError;
use super::id::{ActionId, PhraseScope};

pub(super) fn list_actions(context: &ActionContext) -> Vec<Action> {
    let create_mark_all_action = |scope, scope_name| {
        let title = format!("Mark all phrases{scope_name} with {{ }}");
        Action::from_precondition(
            ActionId::MarkPhrases(scope),
            title,
            find_unmarked_voices(context, scope),
        )
    };
    let mut actions = vec![Action::from_precondition(
        ActionId::MarkPhrases(PhraseScope::Phrase),
        "Mark this phrase with { }",
        find_unmarked_note(context),
    )];
    if find_voices(context, PhraseScope::Piece).is_ok_and(|voices| voices.len() > 1) {
        actions.push(create_mark_all_action(PhraseScope::Voice, " in this voice"));
        actions.push(create_mark_all_action(PhraseScope::Piece, " in every voice"));
    } else {
        actions.push(create_mark_all_action(PhraseScope::Piece, ""));
    }
    actions
}

pub(super) fn compute_edits(
    context: &ActionContext,
    scope: PhraseScope,
) -> Result<Vec<TextEdit>, ActionError> {
    if scope == PhraseScope::Phrase {
        let (voice, note_index) = find_unmarked_note(context)?;
        return Ok(insert_braces(voice, &[context.analysis.find_phrase(voice, note_index)]));
    }
    let mut edits = Vec::new();
    for voice in find_unmarked_voices(context, scope)? {
        let form = context.analysis.compute_form(voice, context.check_cancellation)?;
        let phrases = form.segment_voice(voice, context.check_cancellation)?;
        edits.extend(insert_braces(voice, &phrases));
    }
    Ok(edits)
}

/// The last note at or before the cursor, provided that it is outside braces.
fn find_unmarked_note<'a>(context: &ActionContext<'a>) -> Result<(&'a Voice, usize), ActionError> {
    let voice = &find_voices(context, PhraseScope::Phrase)?[0];
    let note_count = voice.find_notes_in(0..context.selection.start.line + 1).end;
    let note_index = note_count.checked_sub(1).ok_or(ActionError::BeforeFirstNote)?;
    if is_note_marked(voice, note_index) {
        Err(ActionError::PhraseMarked)
    } else {
        Ok((voice, note_index))
    }
}

/// The voices in `scope`, provided that one of them has a note outside braces.
fn find_unmarked_voices<'a>(
    context: &ActionContext<'a>,
    scope: PhraseScope,
) -> Result<&'a [Voice], ActionError> {
    let voices = find_voices(context, scope)?;
    if voices.iter().all(is_fully_marked) { Err(ActionError::AllPhrasesMarked) } else { Ok(voices) }
}

fn find_voices<'a>(
    context: &ActionContext<'a>,
    scope: PhraseScope,
) -> Result<&'a [Voice], ActionError> {
    let voice =
        context.analysis.find_voice_at(context.selection.start).ok_or(ActionError::NoVoice)?;
    Ok(match scope {
        PhraseScope::Phrase | PhraseScope::Voice => std::slice::from_ref(voice),
        PhraseScope::Piece => context.analysis.get_voices_in(voice.get_piece().get_line_range()),
    })
}

/// The edits that insert braces around each of `phrases` that has none.
fn insert_braces(voice: &Voice, phrases: &[Phrase]) -> Vec<TextEdit> {
    let unmarked_phrases = phrases.iter().filter(|phrase| !phrase.is_marked);
    let spans = unmarked_phrases.map(|phrase| voice.get_range_span(&phrase.notes));
    spans
        .flat_map(|span| {
            [TextEdit::insert_text(span.start, "{"), TextEdit::insert_text(span.end, "}")]
        })
        .collect()
}
