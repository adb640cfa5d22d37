//! Transposes the selection or the piece by a tone, a semitone or an octave.

use humdrum::{InterpretationKind, Position, Score, Span, SpineType};
use kern_edit::TextEdit;
use kern_edit::transpose::{list_selected_parts, transpose_selections};

use super::action::{Action, ActionContext};
use super::error::ActionError;
use super::id::{ActionId, TranspositionStep};

const STEPS: [(TranspositionStep, &str); 6] = [
    (TranspositionStep::ToneUp, "up a tone"),
    (TranspositionStep::ToneDown, "down a tone"),
    (TranspositionStep::SemitoneUp, "up a semitone"),
    (TranspositionStep::SemitoneDown, "down a semitone"),
    (TranspositionStep::OctaveUp, "up an octave"),
    (TranspositionStep::OctaveDown, "down an octave"),
];
const MAX_NAMES_IN_TITLE: usize = 3;

/// Actions for a non-empty selection, or for the whole piece if the cursor is on a header, key or key signature.
pub(super) fn list_actions(context: &ActionContext) -> Vec<Action> {
    let (score, selection) = (context.get_score(), context.selection);
    let (target, parts) = if !selection.is_empty() {
        ("selection", format_selected_parts(score, selection))
    } else if is_on_header_or_key(score, selection.start) {
        ("piece", String::new())
    } else {
        return Vec::new();
    };
    let create_action = |(step, description)| {
        Action::create_deferred(
            ActionId::Transpose(step),
            format!("Transpose the {target} {description}{parts}"),
        )
    };
    STEPS.map(create_action).into()
}

/// Of two enharmonic intervals, uses the one that gives the key signature with fewer accidentals.
pub(super) fn compute_edits(
    context: &ActionContext,
    step: TranspositionStep,
) -> Result<Vec<TextEdit>, ActionError> {
    // Each interval, with the fifths that it adds to the key signature.
    let [first, second] = match step {
        TranspositionStep::ToneUp => [("+M2", 2), ("+d3", -10)],
        TranspositionStep::ToneDown => [("-M2", -2), ("-d3", 10)],
        TranspositionStep::SemitoneUp => [("+m2", -5), ("+A1", 7)],
        TranspositionStep::SemitoneDown => [("-m2", 5), ("-A1", -7)],
        TranspositionStep::OctaveUp => [("+P8", 0); 2],
        TranspositionStep::OctaveDown => [("-P8", 0); 2],
    };
    let fifths = find_signature_fifths(context.get_score(), context.selection.start.line);
    let (interval, _) =
        std::cmp::min_by_key(first, second, |(_, fifths_delta)| (fifths + fifths_delta).abs());
    Ok(transpose_selections(context.get_score(), &[context.selection], None, interval)?)
}

fn is_on_header_or_key(score: &Score, cursor: Position) -> bool {
    score.find_token_at(cursor).is_some_and(|token| {
        token.parse_interpretation().is_some_and(|interpretation| match interpretation.kind {
            InterpretationKind::Exclusive => token.is_kern(),
            kind => matches!(kind, InterpretationKind::Key | InterpretationKind::KeySignature),
        })
    })
}

/// ` (Alto, Tenor)`, or nothing in a piece with one part.
fn format_selected_parts(score: &Score, selection: Span) -> String {
    let tracks =
        score.find_piece_at(selection.start.line).map_or(&[][..], |piece| piece.get_tracks());
    let part_count = tracks.iter().filter(|track| track.spine_type == SpineType::Kern).count();
    let names =
        Vec::from_iter(list_selected_parts(score, &[selection]).into_iter().map(|part| part.name));
    match names.len() {
        _ if part_count < 2 => String::new(),
        0 => String::new(),
        1..=MAX_NAMES_IN_TITLE => format!(" ({})", names.join(", ")),
        count if count == part_count => format!(" (all {count} parts)"),
        count => format!(" ({count} parts, {} to {})", names[0], names[count - 1]),
    }
}

/// The key signature at the first event from `line` on, in fifths: positive for sharps, negative for flats.
fn find_signature_fifths(score: &Score, line: usize) -> i32 {
    let mut tokens =
        score.iter_records_in(line..usize::MAX).flat_map(|record| record.iter_tokens());
    tokens
        .find(|token| token.is_event())
        .map_or(0, |token| token.compute_context().get_signature_fifths())
}
