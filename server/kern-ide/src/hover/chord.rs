//! The chord that sounds with a note.

use humdrum::{Position, Score};
use kern_analysis::harmony::find_chord_at;

use crate::markdown::Markdown;

/// For a note, or a null token that continues one.
pub(super) fn describe_chord(score: &Score, position: Position) -> Option<Markdown> {
    let token = score.find_token_at(position)?;
    let event = if token.get_text() == "." { score.find_held_event(token)? } else { token };
    event.iter_notes().find_map(|note| note.get_sounding_pitch())?;
    let chord = find_chord_at(score, token)?;
    Some(
        Markdown::default()
            .append_text("Chord: ")
            .append_bold(chord.format_name())
            .append_text(chord.format_inversion_suffix()),
    )
}
