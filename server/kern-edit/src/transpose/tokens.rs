//! Rewrites the selected tokens of one piece.

use std::cell::LazyCell;
use std::ops::Range;

use humdrum::{
    AccidentalState, Interval, KernNote, NoteEditor, NoteError, NoteFlags, Piece, Pitch,
    RecordKind, SignifierKind, Spelling, SpineType, StaffContext, Token,
};

use super::accidental_signs::{
    StaffChange, find_bass_note, transpose_figures, transpose_layout_comment,
};
use super::chord_symbols::transpose_chord_symbol;
use super::error::{TokenError, TransposeError};
use super::interpretations::transpose_interpretation;
use super::selection::{Selection, find_part};
use crate::text_edit::TextEdit;

/// Spine types with absolute pitches in a notation that this module cannot transpose.
const UNSUPPORTED_SPINES: [&str; 12] = [
    "**ekern", "**pitch", "**Tonh", "**solfg", "**semits", "**cents", "**freq", "**pc", "**MIDI",
    "**chords", "**chord", "**harte",
];

const FIGURED_BASS_SPINES: [&str; 3] = ["**fb", "**fba", "**Bnum"];

/// The state of one track, either before or after the transposition.
#[derive(Clone, Default)]
struct StaffState {
    context: StaffContext,
    accidentals: AccidentalState,
}

/// The notes of a data token in a spine that uses the pitch syntax of `**kern`.
pub(super) fn list_notes(token: Token<'_>) -> impl Iterator<Item = KernNote> {
    let has_notes = token.is_event()
        || matches!(token.get_spine_type(), SpineType::InactiveKern | SpineType::Mensural)
            && RecordKind::from_first_byte(token.get_text().as_bytes()[0]) == RecordKind::Data
            && !token.is_null();
    KernNote::parse_all(if has_notes { token.get_text() } else { "" })
}

pub(super) fn transpose_piece(
    piece: Piece,
    selection: &Selection,
    interval: Interval,
    edits: &mut Vec<TextEdit>,
) -> Result<(), TransposeError> {
    let first_edit_index = edits.len();
    let mut staves = vec![[StaffState::default(), StaffState::default()]; piece.get_tracks().len()];
    let timeline = LazyCell::new(|| piece.build_timeline());
    for token in piece.iter_records().flat_map(|record| record.iter_tokens()) {
        let Some(track) = token.get_track().filter(|_| !token.is_null()) else { continue };
        let header = &*piece.get_tracks()[track].header;
        let result = if FIGURED_BASS_SPINES.contains(&header)
            && token.get_record().get_kind() == RecordKind::Data
        {
            // Figures are transposed with their bass note, whether or not they are selected.
            let part = find_part(piece.get_tracks(), track);
            find_bass_note(&timeline, part, token.get_onset())
                .and_then(|bass| bass.pitch.filter(|_| selection.contains_position(bass.position)))
                .map_or(Ok(()), |bass| {
                    transpose_figures(token, bass, get_staff_change(&staves[part], interval), edits)
                })
        } else {
            transpose_token(token, header, selection, interval, &mut staves[track], edits)
        };
        result.map_err(|cause| TransposeError::Token {
            line: token.get_line(),
            text: token.get_text().to_owned(),
            cause,
        })?;
    }
    edits[first_edit_index..].sort_by_key(|edit| edit.span);
    Ok(())
}

fn get_staff_change(staves: &[StaffState; 2], interval: Interval) -> StaffChange {
    let [old_signature, new_signature] =
        staves.each_ref().map(|staff| staff.context.signature.unwrap_or_default());
    StaffChange { interval, old_signature, new_signature }
}

fn transpose_token(
    token: Token,
    header: &str,
    selection: &Selection,
    interval: Interval,
    staves: &mut [StaffState; 2],
    edits: &mut Vec<TextEdit>,
) -> Result<(), TokenError> {
    let (text, is_selected) =
        (token.get_text(), selection.contains_position(token.get_span().start));
    let is_octave = interval.to_simple() == Interval::default();
    let mut push_replacement = |token: Token, byte_range: Range<usize>, new_text: &str| {
        if new_text != &token.get_text()[byte_range.clone()] {
            edits.push(TextEdit::replace_span(token.get_subspan(byte_range), new_text));
        }
    };
    match RecordKind::from_first_byte(text.as_bytes()[0]) {
        RecordKind::Barline => {
            staves.iter_mut().for_each(|staff| staff.accidentals.clear_printed())
        }
        RecordKind::Interpretation => {
            let new_text = match is_selected {
                true => transpose_interpretation(text, interval, staves[1].context.signature)?,
                false => text.to_owned(),
            };
            push_replacement(token, 0..text.len(), &new_text);
            for (staff, text) in staves.iter_mut().zip([text, &new_text]) {
                humdrum::Interpretation::parse_token(text)
                    .map(|interpretation| staff.context.apply_interpretation(interpretation));
            }
        }
        RecordKind::Data if is_selected && matches!(header, "**mxhm" | "**jazz" | "**root") => {
            push_replacement(
                token,
                0..text.len(),
                &transpose_chord_symbol(text, header, interval)?,
            );
        }
        RecordKind::Data if is_selected && UNSUPPORTED_SPINES.contains(&header) => {
            return Err(TokenError::UnsupportedSpine);
        }
        RecordKind::Data => {
            let mut is_transposed = false;
            let is_harmonic = list_notes(token).any(|note| note.get_sounding_pitch().is_some());
            for note in list_notes(token) {
                let is_selected =
                    selection.contains_position(token.get_subspan(note.range.clone()).start);
                let interval = if is_selected { interval } else { Interval::default() };
                match transpose_note(token, &note, interval, is_harmonic, staves) {
                    Ok(new_text) if is_selected => push_replacement(token, note.range, &new_text),
                    Err(error) if is_selected => return Err(error),
                    _ => {}
                }
                is_transposed |= is_selected;
            }
            for comment in token.iter_local_comments().take_while(|_| is_transposed && !is_octave) {
                let change = get_staff_change(staves, interval);
                if let Some(new_text) = transpose_layout_comment(comment.get_text(), token, change)?
                {
                    push_replacement(comment, 0..comment.get_text().len(), &new_text);
                }
            }
        }
        _ => {}
    }
    Ok(())
}

/// `is_harmonic` is true if `token` has a sounding note, in which case its pitched rests are fingerings.
fn transpose_note(
    token: Token,
    note: &KernNote,
    interval: Interval,
    is_harmonic: bool,
    staves: &mut [StaffState; 2],
) -> Result<String, TokenError> {
    let text = token.get_text();
    let pitch_count = note
        .iter_signifiers(text)
        .filter(|signifier| signifier.kind == SignifierKind::Pitch)
        .count();
    let spelling = note.get_spelling(text).filter(|_| !note.flags.contains(NoteFlags::UNPITCHED));
    let Some(old_spelling) = spelling else { return Ok(text[note.range.clone()].to_owned()) };
    // `n#` is an error, but Verovio also reads it as a sharp.
    if pitch_count > 1
        || note.error == Some(NoteError::PitchOutOfRange)
        || note.has_sharp_and_flat(text)
    {
        return Err(TokenError::Malformed);
    }
    let pitch = old_spelling.pitch.transpose_by(interval).ok_or(TokenError::OutOfRange)?;
    let new_spelling = if note.is_rest() && !is_harmonic {
        // The letters of a rest are only its position on the staff.
        Spelling {
            pitch: Pitch { alteration: old_spelling.pitch.alteration, ..pitch },
            ..old_spelling
        }
    } else if token.get_spine_type() == SpineType::Mensural {
        // `X` is a duration in `**mens`, so it cannot force an accidental.
        old_spelling.with_pitch(pitch, true, old_spelling.has_natural_sign)
    } else {
        let [old_staff, new_staff] = staves;
        let requires_accidental = |staff: &mut StaffState, pitch: Pitch| {
            !note.flags.closes_tie()
                && staff.accidentals.record_pitch(pitch, staff.context.signature) != pitch
        };
        old_spelling.with_pitch(
            pitch,
            requires_accidental(old_staff, old_spelling.pitch),
            requires_accidental(new_staff, pitch),
        )
    };
    Ok(NoteEditor::from_note(text, note).set_pitch(&new_spelling).to_string())
}
