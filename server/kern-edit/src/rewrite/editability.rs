//! Determines which attributes of each note can be rewritten, to constrain the variant search.

use std::ops::Range;

use humdrum::{Score, Time, Token, Voice};

use super::track_bar::{TrackBar, has_syllable};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NoteEditability {
    pub can_change_pitch: bool,
    pub can_change_rhythm: bool,
    /// The number of syllables on the note. Each needs a separate replacement note.
    pub syllable_count: usize,
}

pub fn compute_editability(
    score: &Score,
    voice: &Voice,
    notes: Range<usize>,
) -> Vec<NoteEditability> {
    let (mut bar_lines, mut track_bar) = (0..0, None);
    let mut is_retimable = |token: Token| {
        if !bar_lines.contains(&token.get_line()) {
            let Some(bar) = token.get_record().find_bar() else { return false };
            bar_lines = bar.lines.clone();
            track_bar = TrackBar::from_bar(score, voice.get_track(), bar);
        }
        track_bar.as_ref().is_some_and(|track_bar: &TrackBar| {
            let index =
                track_bar.tokens.partition_point(|other| other.get_line() < token.get_line());
            let previous = track_bar.tokens[..index].iter().rfind(|other| other.is_event());
            token.iter_notes().nth(1).is_none()
                && previous.is_none_or(|previous| previous.has_nonzero_duration())
        })
    };
    let get_editability = |note_index: usize| {
        let iter_tokens = || voice.iter_tokens(note_index).map(|(token, _)| token);
        let written_duration = iter_tokens()
            .filter_map(Token::get_duration)
            .fold(Time::ZERO, |sum, duration| sum + duration);
        let can_change_pitch = is_pitch_editable(voice, note_index);
        let is_exact = written_duration == voice.get_notes()[note_index].duration.to_time();
        NoteEditability {
            can_change_pitch,
            can_change_rhythm: can_change_pitch && is_exact && iter_tokens().all(&mut is_retimable),
            syllable_count: iter_tokens().filter(|&token| has_syllable(token)).count(),
        }
    };
    notes.map(get_editability).collect()
}

/// Whether the note has no parse errors, and both ends of each of its ties are in the melody.
pub(super) fn is_pitch_editable(voice: &Voice, note_index: usize) -> bool {
    let mut is_tied = false;
    let is_valid = voice.iter_written_notes(note_index).all(|(_, kern_note)| {
        let closes_tie = kern_note.flags.closes_tie();
        let opens_tie = kern_note.flags.opens_tie();
        kern_note.error.is_none() && closes_tie == std::mem::replace(&mut is_tied, opens_tie)
    });
    is_valid && !is_tied
}
