//! Transposes the root and the bass of chord symbols such as `B- minor/F`.

use humdrum::{Interval, KernNote, NoteEditor};

use super::error::TokenError;
use super::interpretations::transpose_pitch_class;

pub(super) fn transpose_chord_symbol(
    token: &str,
    header: &str,
    interval: Interval,
) -> Result<String, TokenError> {
    if header == "**root" {
        return transpose_root(token, interval);
    }
    let parts = token.split('/').map(|part| {
        // A duration or a bracket may precede the letter.
        let (prefix, suffix) = part.split_at(part.find(char::is_alphabetic).unwrap_or(part.len()));
        match suffix.as_bytes() {
            // Humdrum writes a flat as `-`. Ignoring a `b` would produce the wrong chord, so it is an error.
            [b'A'..=b'G', b'b', ..] => Err(TokenError::Malformed),
            [b'A'..=b'G', ..] if suffix.contains(['♭', '♯']) => Err(TokenError::Malformed),
            [b'A'..=b'G', ..] => Ok(prefix.to_owned() + &transpose_pitch_class(suffix, interval)?),
            _ => Ok(part.to_owned()),
        }
    });
    Ok(parts.collect::<Result<Vec<_>, _>>()?.join("/"))
}

/// `**root` uses the note syntax of `**kern`.
fn transpose_root(token: &str, interval: Interval) -> Result<String, TokenError> {
    let transpose_note = |note: KernNote| {
        let editor = NoteEditor::from_note(token, &note);
        let Some(old_spelling) = note.get_spelling(token) else { return Ok(editor.to_string()) };
        let pitch = old_spelling.pitch.transpose_by(interval).ok_or(TokenError::OutOfRange)?;
        Ok(editor.set_pitch(&old_spelling.with_pitch(pitch, true, false)).to_string())
    };
    Ok(KernNote::parse_all(token).map(transpose_note).collect::<Result<Vec<_>, _>>()?.join(" "))
}
