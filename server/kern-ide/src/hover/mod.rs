//! The hover: what the token means, its position in the form, and then the models' results.

mod chord;
mod form;
mod grammar;

mod repetition;
mod surprisal;
mod syntax;

use humdrum::{Position, Span, Token};
use kern_analysis::Analysis;

use crate::markdown::Markdown;
use crate::settings::Settings;

#[derive(Clone, Debug, PartialEq)]
pub struct Hover {
    pub span: Span,
    pub contents: Markdown,
}

pub fn compute_hover(
    analysis: &Analysis,
    settings: &Settings,
    position: Position,
) -> Option<Hover> {
    let record = analysis.get_score().get_record(position.line)?;
    let token = record.find_token_at(position.column);
    let (chord_index, span) =
        token.map_or((0, record.get_span()), |token| find_chord_member(token, position));
    let surprisal =
        token.and_then(|token| surprisal::describe_surprisal(analysis, token, chord_index));
    let mut sections = vec![syntax::describe_syntax(analysis.get_score(), position)];
    let note = analysis.find_note_at(position);
    if let Some(voice) =
        token.filter(|token| token.is_event()).and_then(|_| analysis.find_voice_at(position))
    {
        let form = analysis.get_form(voice);
        let indices = note.map(|(voice, note_index)| (form.find_voice_index(voice), note_index));
        let passage = repetition::describe_passage_at(analysis.get_score(), &form, position.line);
        sections.extend([
            form::describe_form(analysis, &form, settings.phrases.voices, position.line, indices),
            passage.or_else(|| repetition::describe_repeat(analysis, voice, note?.1)),
        ]);
    }
    sections.extend([chord::describe_chord(analysis.get_score(), position), surprisal]);
    if let Some((voice, note_index)) = note {
        sections.extend([
            Some(grammar::describe_ornament(analysis, voice, note_index)),
            repetition::describe_constructs(analysis, &settings.repetition, voice, note_index),
        ]);
    }
    let contents = sections.into_iter().flatten().reduce(Markdown::append_section)?;
    Some(Hover { span, contents })
}

/// The index and span of the chord member at `position`. An editor keeps a hover open within its span, so a
/// member's span excludes the other members. Outside a chord, the span is that of `token`.
fn find_chord_member(token: Token, position: Position) -> (usize, Span) {
    let is_chord = token.iter_notes().nth(1).is_some();
    let members = token.iter_notes().map(|note| token.get_subspan(note.range)).enumerate();
    members
        .take_while(|(_, span)| is_chord && span.start <= position)
        .last()
        .unwrap_or((0, token.get_span()))
}
