//! Replaces note ranges of a voice in its score, producing valid kern.
//!
//! Rests, barlines and other parts are preserved. If a note keeps its rhythm, only its pitch is replaced.
//! If the rhythm changes, ties, beams, slurs and lyrics are adjusted to it.

mod append_piece;
mod edit_buffer;
mod editability;
mod insert_spine;
mod melody_writer;
mod rhythm_edits;
mod roles;
#[cfg(test)]
mod tests;
mod tied_notes;
mod track_bar;

use std::ops::Range;

use humdrum::{
    MelodyNote, MelodyNoteFlags, NoteEditor, Pitch, Score, SignifierKind, Spelling, Ticks, Voice,
};

pub use self::append_piece::build_new_piece_edits;
use self::edit_buffer::EditBuffer;
pub use self::edit_buffer::RenderedDocument;
pub use self::editability::{NoteEditability, compute_editability};
pub use self::melody_writer::{build_replace_tune_edits, write_melody};
use crate::text_edit::TextEdit;

/// The duration and pitch of a note, with ties merged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NoteValue {
    pub duration: Ticks,
    pub pitch: Pitch,
}

/// Replaces the range `notes` of a voice with `note_values` of the same total duration.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct NoteReplacement {
    pub notes: Range<usize>,
    pub note_values: Vec<NoteValue>,
}

/// Why a replacement cannot be written. Displays as a message for the user.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RewriteError {
    #[error("The new notes do not last as long as the notes that they replace.")]
    DurationMismatch,
    #[error("A new note would sound through a rest.")]
    NoteAcrossRest,
    #[error("A syllable would be left without a note.")]
    UnassignedSyllable,
    #[error("This note cannot change: it has an error, or a tie that leaves the melody.")]
    ReadOnlyPitch,
    #[error("The chord already has that note.")]
    DuplicateChordNote,
    #[error(
        "The rhythm cannot change here, because of a chord, a grace note, a split spine, an error, or a note or beam across the barline."
    )]
    ReadOnlyRhythm,
}

/// A voice with replacements applied, which can be output as in-place edits, a new spine, an appended piece
/// or a separate document.
pub struct Rewrite<'a> {
    score: &'a Score,
    voice: &'a Voice,
    buffer: EditBuffer<'a>,
}

impl<'a> Rewrite<'a> {
    /// `replacements` must be sorted and must not overlap.
    pub fn new(
        score: &'a Score,
        voice: &'a Voice,
        replacements: &[NoteReplacement],
    ) -> Result<Rewrite<'a>, RewriteError> {
        let mut buffer = EditBuffer::new(score);
        let mut rhythm_changes = Vec::new();
        for replacement in replacements {
            for minimal_replacement in replacement.split_minimal(voice.get_notes())? {
                match minimal_replacement.note_values[..] {
                    [note_value] if minimal_replacement.notes.len() == 1 => {
                        replace_pitch(
                            &mut buffer,
                            voice,
                            minimal_replacement.notes.start,
                            note_value.pitch,
                        )?;
                    }
                    _ => rhythm_changes.push(minimal_replacement),
                }
            }
        }
        rhythm_edits::apply_rhythm_changes(&mut buffer, score, voice, &rhythm_changes)?;
        Ok(Rewrite { score, voice, buffer })
    }

    /// Returns the edits that replace the old notes in place.
    pub fn build_replace_edits(&self) -> Vec<TextEdit> {
        self.buffer.to_edits()
    }

    /// Renders the voice's whole piece with the new notes.
    pub fn render_document(&self) -> RenderedDocument {
        let lines = self.score.find_piece_lines_with_title(self.voice.get_piece());
        let mut document = self.buffer.render_lines(lines.clone());
        if self.score.iter_pieces().nth(1).is_some() {
            // User-defined signifiers (`RDF` records) may be declared in another piece of the file.
            let declarations = self.score.iter_records().filter(|record| {
                !lines.contains(&record.get_line())
                    && record
                        .parse_reference()
                        .is_some_and(|reference| reference.key.starts_with("RDF"))
            });
            for record in declarations {
                if !document.text.ends_with(['\n', '\r']) {
                    document.text += self.score.get_line_ending();
                }
                document.text += record.get_text();
                document.text += self.score.get_line_ending();
            }
        }
        document
    }
}

impl NoteValue {
    pub fn from_note(note: &MelodyNote) -> NoteValue {
        NoteValue { duration: note.duration, pitch: note.pitch }
    }
}

/// The kern spelling: `4.f#`.
impl std::fmt::Display for NoteValue {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}", self.duration.to_time().to_recip(), self.pitch)
    }
}

/// Formats `note_values` as space-separated kern tokens.
pub fn format_note_values(note_values: &[NoteValue]) -> String {
    note_values.iter().map(NoteValue::to_string).collect::<Vec<_>>().join(" ")
}

impl NoteReplacement {
    /// Splits the replacement at each onset that old and new notes share, and drops the unchanged ranges.
    pub fn split_minimal(
        &self,
        melody: &[MelodyNote],
    ) -> Result<Vec<NoteReplacement>, RewriteError> {
        let old_notes = melody.get(self.notes.clone()).ok_or(RewriteError::DurationMismatch)?;
        let mut replacements = Vec::new();
        let (mut old_index, mut new_index) = (0, 0);
        while old_index < old_notes.len() || new_index < self.note_values.len() {
            let (old_start, new_start) = (old_index, new_index);
            let mut duration_difference = Ticks::ZERO;
            while old_index == old_start || duration_difference != Ticks::ZERO {
                if duration_difference < Ticks::ZERO {
                    let next =
                        self.note_values.get(new_index).filter(|next| next.duration > Ticks::ZERO);
                    duration_difference =
                        duration_difference + next.ok_or(RewriteError::DurationMismatch)?.duration;
                    new_index += 1;
                } else {
                    let next = old_notes.get(old_index).ok_or(RewriteError::DurationMismatch)?;
                    if old_index > old_start && next.rest_before > Ticks::ZERO {
                        return Err(RewriteError::NoteAcrossRest);
                    }
                    duration_difference = duration_difference - next.duration;
                    old_index += 1;
                }
            }
            let note_values = &self.note_values[new_start..new_index];
            if !old_notes[old_start..old_index]
                .iter()
                .map(NoteValue::from_note)
                .eq(note_values.iter().copied())
            {
                let notes = self.notes.start + old_start..self.notes.start + old_index;
                replacements.push(NoteReplacement { notes, note_values: note_values.to_vec() });
            }
        }
        Ok(replacements)
    }
}

fn replace_pitch(
    buffer: &mut EditBuffer,
    voice: &Voice,
    note_index: usize,
    pitch: Pitch,
) -> Result<(), RewriteError> {
    if !editability::is_pitch_editable(voice, note_index) {
        return Err(RewriteError::ReadOnlyPitch);
    }
    let old_note = voice.get_notes()[note_index];
    for (token, member) in voice.iter_tokens(note_index) {
        let mut others = token.iter_notes().enumerate().filter(|&(other, _)| other != member);
        if others.any(|(_, other)| {
            other.get_sounding_pitch().map(Pitch::to_midi) == Some(pitch.to_midi())
        }) {
            return Err(RewriteError::DuplicateChordNote);
        }
        let Some(kern_note) = token.iter_notes().nth(member) else { continue };
        // Stem directions distinguish the voices of a split spine. Elsewhere they depend on the pitch.
        let keeps_stem = old_note.flags.contains(MelodyNoteFlags::POLYPHONIC);
        let editor = NoteEditor::from_note(token.get_text(), &kern_note)
            .set_pitch(&Spelling::new(pitch, old_note.signature))
            .retain_kinds(|kind| keeps_stem || kind != SignifierKind::Stem);
        let mut text = token.get_text().to_owned();
        text.replace_range(kern_note.range, &editor.to_string());
        buffer.set_token(
            edit_buffer::RowKey::from_line(token.get_line()),
            token.get_field_index(),
            text,
            Some(member),
        );
    }
    Ok(())
}
