//! Transposes keys, key signatures and custodes, in every edition.

use humdrum::{
    Interpretation, InterpretationKind, Interval, KernNote, KeySignature, NoteEditor, Pitch,
    WrittenSignature,
};

use super::error::TokenError;

/// `previous_signature` is the key signature active before `token` in the transposed score.
pub(super) fn transpose_interpretation(
    token: &str,
    interval: Interval,
    previous_signature: Option<KeySignature>,
) -> Result<String, TokenError> {
    let Some(interpretation) = Interpretation::parse_token(token) else {
        return Ok(token.to_owned());
    };
    let value = interpretation.value;
    let is_octave = interval.to_simple() == Interval::default();
    let new_value = match interpretation.kind {
        InterpretationKind::Key if !is_octave && !interpretation.is_unspecified() => {
            interpretation.parse_key().ok_or(TokenError::Malformed)?;
            transpose_pitch_class(value, interval)?
        }
        InterpretationKind::KeySignature if !is_octave => {
            let written_signature =
                interpretation.parse_written_signature().ok_or(TokenError::Malformed)?;
            transpose_signature(&written_signature, interval, previous_signature)
                .ok_or(TokenError::OutOfRange)?
        }
        InterpretationKind::Custos => transpose_custos(value, interval)?,
        _ => return Ok(token.to_owned()),
    };
    Ok([&token[..token.len() - value.len()], &new_value].concat())
}

/// Transposes the letter and accidentals at the start of `text`, and keeps the letter's case.
pub(super) fn transpose_pitch_class(text: &str, interval: Interval) -> Result<String, TokenError> {
    let (pitch, suffix) = Pitch::split_class(text).ok_or(TokenError::Malformed)?;
    let name =
        pitch.transpose_by(interval.to_simple()).ok_or(TokenError::OutOfRange)?.format_kern_class();
    Ok(if text.starts_with(char::is_uppercase) { name.to_uppercase() } else { name } + suffix)
}

/// Writes the entries in standard order. Each modifier is transposed with its letter, and cancelling naturals
/// are recomputed from `previous_signature`.
fn transpose_signature(
    written_signature: &WrittenSignature,
    interval: Interval,
    previous_signature: Option<KeySignature>,
) -> Option<String> {
    let signature = written_signature.to_signature().transpose_by(interval)?;
    let mut modifiers = [""; 7];
    for entry in written_signature.entries.iter().filter(|entry| !entry.modifiers.is_empty()) {
        modifiers[entry.pitch.transpose_by(interval.to_simple())?.get_letter_index()] =
            entry.modifiers;
    }
    let has_cancellation = written_signature
        .entries
        .iter()
        .any(|entry| entry.pitch.alteration == 0 && entry.modifiers.is_empty());
    let cancelled_pitches = previous_signature
        .filter(|_| has_cancellation)
        .unwrap_or_default()
        .collect_altered_pitches();
    let modified_steps = (0..7).filter(|&step| !modifiers[step as usize].is_empty());
    let mut pitches: Vec<Pitch> = Vec::new();
    for step in cancelled_pitches.iter().map(|pitch| pitch.step % 7).chain(modified_steps) {
        let pitch = signature.get_pitch_on(step);
        if pitch.alteration == 0 && !pitches.contains(&pitch) {
            pitches.push(pitch);
        }
    }
    pitches.extend(signature.collect_altered_pitches());
    let format_entry = |pitch: Pitch| {
        let natural = if pitch.alteration == 0 { "n" } else { "" };
        format!("{}{natural}{}", pitch.format_kern_class(), modifiers[pitch.get_letter_index()])
    };
    Some(format!(
        "[{}]{}",
        pitches.into_iter().map(format_entry).collect::<String>(),
        written_signature.suffix
    ))
}

fn transpose_custos(value: &str, interval: Interval) -> Result<String, TokenError> {
    let (mut text, mut copied_length) = (String::new(), 0);
    for note in KernNote::parse_all(value) {
        let Some(old_spelling) = note.get_spelling(value) else { continue };
        if note.error.is_some() {
            return Err(TokenError::Malformed);
        }
        let pitch = old_spelling.pitch.transpose_by(interval).ok_or(TokenError::OutOfRange)?;
        let new_spelling = old_spelling.with_pitch(pitch, true, old_spelling.has_natural_sign);
        text += &value[copied_length..note.range.start];
        text += &NoteEditor::from_note(value, &note).set_pitch(&new_spelling).to_string();
        copied_length = note.range.end;
    }
    Ok(text + &value[copied_length..])
}
