use humdrum::{
    KernNote, NoteEditor, NoteError, ParseError, ParseErrorKind, Score, SignifierKind, Token,
};
use kern_edit::{TextEdit, line_edits};

use crate::checks::check::{Check, CheckScope, Fix, Level, Violation};

pub const CHECK: Check = Check {
    name: "malformed-note",
    level: Level::Error,
    explanation: "\
        A note is a duration and a pitch, as in `4.cc#`, and a rest is a duration and `r`. Grace \
        notes, the later notes of a chord and [unmeasured music](reading.md#notes-without-durations) \
        may leave out the duration. A duration that \
        no whole number gives is written as a fraction: `3%2` lasts two thirds of a whole note.",
    example: Some("**kern\n1.5g\n*-\n"),
    scope: CheckScope::ParseError(check_parse_error),
};

fn check_parse_error(score: &Score, error: &ParseError) -> Option<Violation> {
    let note_error = match error.kind {
        ParseErrorKind::Token(note_error) => note_error,
        ParseErrorKind::LookalikeCharacter { replacement, .. } => {
            let fix = match replacement {
                " " => Fix::create_suggested(
                    "Use an ordinary space",
                    [TextEdit::replace_span(error.span, " ")],
                ),
                _ => Fix::suggest_replacement(error.span, replacement),
            };
            return Some(Violation::from_parse_error(error).with_fix(fix));
        }
        _ => return None,
    };
    let token = score.find_token_at(error.span.start)?;
    let is_error_note =
        |note: &KernNote| token.get_subspan(note.range.clone()).start == error.span.start;
    let fix = token.iter_notes().find(is_error_note).and_then(|note| {
        let editor = NoteEditor::from_note(token.get_text(), &note);
        let text = match note_error {
            NoteError::DecimalDuration { suggested } => {
                editor.set_duration(&suggested?.to_recip()).to_string()
            }
            NoteError::MissingDuration => {
                editor.set_duration(&find_previous_duration(score, token)?).to_string()
            }
            NoteError::MultipleDurations | NoteError::MultiplePitches => {
                split_chord(&editor.to_string())?
            }
            NoteError::ConflictingAccidentals if !note.has_sharp_and_flat(token.get_text()) => {
                editor.set_pitch(&note.get_spelling(token.get_text())?).to_string()
            }
            _ => return None,
        };
        Some(Fix::suggest_replacement(token.get_subspan(note.range), &text))
    });
    let create_comment_fix = || {
        let edit =
            TextEdit::insert_text(line_edits::get_content_span(token.get_record()).start, "!! ");
        Fix::create_suggested("Make it a comment", [edit])
    };
    let is_text_line =
        note_error == NoteError::UncommentedText && token.get_record().iter_tokens().len() == 1;
    Some(
        Violation::from_parse_error(error)
            .with_fix(fix.or_else(|| is_text_line.then(create_comment_fix))),
    )
}

/// Restores the space between two notes of a chord, before the second note's opening signifiers.
fn split_chord(text: &str) -> Option<String> {
    use SignifierKind::*;
    let signifiers = Vec::from_iter(humdrum::Signifiers::new(text));
    let first_pitch_index =
        signifiers.iter().position(|signifier| matches!(signifier.kind, Pitch | Rest))?;
    let starts_second_note =
        |signifier: &humdrum::Signifier| matches!(signifier.kind, Duration | Pitch);
    let second_note_index = first_pitch_index
        + 1
        + signifiers[first_pitch_index + 1..].iter().position(starts_second_note)?;
    let is_opening = |signifier: &&humdrum::Signifier| {
        matches!(signifier.kind, TieStart | SlurStart | PhraseStart)
    };
    let opening_count = signifiers[..second_note_index].iter().rev().take_while(is_opening).count();
    let (left, right) = text.split_at(signifiers[second_note_index - opening_count].range.start);
    let chord = format!("{left} {right}");
    let is_valid = KernNote::parse_all(&chord).all(|note| note.error.is_none());
    is_valid.then_some(chord)
}

/// The duration of the last note in the same track, which a note without one probably repeats.
fn find_previous_duration(score: &Score, token: Token) -> Option<String> {
    const MAX_DISTANCE_IN_LINES: usize = 32;
    let records_above = score
        .iter_records_in(token.get_line().saturating_sub(MAX_DISTANCE_IN_LINES)..token.get_line());
    let track_tokens = records_above
        .rev()
        .flat_map(|record| record.iter_tokens())
        .filter(|other| other.get_track() == token.get_track());
    track_tokens
        .filter_map(Token::get_duration)
        .find(|duration| !duration.is_zero())
        .map(|duration| duration.to_recip())
}
