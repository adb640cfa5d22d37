//! The predictions of all notes: those of the melodies, and chord members, splits and grace notes.

use std::convert::Infallible;
use std::ops::Range;

use humdrum::{Piece, Pitch, TimelineNote, Token, Voice};
use melody_models::{CancellationCheck, Cancelled, Prediction};

use crate::analysis::Analysis;
use crate::next_note::spell_pitch;

/// Identifies a pitched note, ties merged.
#[derive(Clone, Copy)]
pub enum NoteId<'a> {
    /// An index into [`Voice::get_notes`].
    Melody(&'a Voice, usize),
    /// An index into [`Analysis::get_score_notes`], for a note that is in no melody.
    Other(Piece<'a>, usize),
}

pub struct PredictedNote<'a> {
    pub id: NoteId<'a>,
    pub pitch: Pitch,
    /// The token on which it begins, and its index in that chord.
    pub token: Token<'a>,
    pub chord_index: usize,
    /// `None` for a note outside the melodies, if the pitch model has no score model.
    pub prediction: Option<Prediction>,
}

impl Analysis {
    /// Every note that begins on `lines`, in text order. It runs on the calling thread.
    pub fn predict_lines(&self, lines: Range<usize>) -> Vec<PredictedNote<'_>> {
        let score = self.get_score();
        let pieces = std::iter::successors(score.find_piece_at(lines.start), |piece| {
            score.find_piece_at(piece.get_line_range().end)
        });
        let pieces = pieces.take_while(|piece| piece.get_line_range().start < lines.end);
        let predict_piece_lines = |piece| {
            let Ok(notes) = self.collect_predicted_notes::<Infallible>(
                piece,
                lines.clone(),
                |voice, note_range| Ok(self.predict_notes(voice, note_range)),
                |note_range| Ok(self.predict_score_notes(piece, note_range)),
            );
            notes
        };
        pieces.flat_map(predict_piece_lines).collect()
    }

    /// Like [`Self::predict_lines`] for the lines of `piece`, computed in parallel.
    pub fn predict_all_notes<'a>(
        &'a self,
        piece: Piece<'a>,
        check_cancellation: CancellationCheck,
    ) -> Result<Vec<PredictedNote<'a>>, Cancelled> {
        self.collect_predicted_notes(
            piece,
            piece.get_line_range(),
            |voice, _| self.predict_voice(voice, check_cancellation),
            |note_range| {
                let predictions =
                    self.predict_score(self.get_cache(), piece, check_cancellation)?;
                Ok(predictions.map(|predictions| predictions[note_range].to_vec()))
            },
        )
    }

    /// The note that member `chord_index` of `token` begins or continues by a tie.
    pub fn predict_written_note<'a>(
        &'a self,
        token: Token<'a>,
        chord_index: usize,
    ) -> Option<PredictedNote<'a>> {
        let id = self.find_melody_note(token, chord_index).or_else(|| {
            let (piece, note_index) = self.find_score_note(token, chord_index)?;
            let (token, chord_index) =
                self.locate_written_note(self.get_score_notes(piece).get_written_note(note_index));
            self.find_melody_note(token, chord_index).or(Some(NoteId::Other(piece, note_index)))
        })?;
        let predictions = match id {
            NoteId::Melody(voice, index) => Some(self.predict_notes(voice, index..index + 1)),
            NoteId::Other(piece, index) => self.predict_score_notes(piece, index..index + 1),
        };
        Some(self.create_predicted_note(id, predictions.map(|predictions| predictions[0])))
    }

    /// The written notes of `note` that no melody includes, each with its index in its chord. A melody
    /// note has such notes if its tie continues under a higher note.
    pub fn find_tokens_outside_melody<'a>(
        &'a self,
        note: &PredictedNote<'a>,
    ) -> Vec<(Token<'a>, usize)> {
        let Some((piece, note_index)) = self.find_score_note(note.token, note.chord_index) else {
            return Vec::new();
        };
        let notes = self.get_score_notes(piece);
        if notes.get_written_note(note_index).position.line != note.token.get_line() {
            return Vec::new();
        }
        let tokens =
            notes.iter_written_notes(note_index).map(|note| self.locate_written_note(note));
        tokens.filter(|&(token, index)| self.find_melody_note(token, index).is_none()).collect()
    }

    /// Spells `midi_pitch` as an alternative to the note `id`.
    pub fn spell_alternative(&self, id: NoteId, midi_pitch: u8) -> Pitch {
        match id {
            NoteId::Melody(voice, index) => {
                let notes = &voice.get_notes()[..=index];
                let pitches = notes.iter().map(|note| note.pitch);
                spell_pitch(midi_pitch, pitches, notes[index].get_signature_fifths())
            }
            NoteId::Other(piece, index) => {
                let score_notes = self.get_score_notes(piece);
                let notes = &score_notes.get_notes()[..=index];
                let pitches = notes.iter().map(|note| note.pitch);
                spell_pitch(midi_pitch, pitches, notes[index].context.get_signature_fifths())
            }
        }
    }

    /// `predict_melody` takes a range of a voice's notes, and `predict_others` one of the piece's.
    fn collect_predicted_notes<'a, E>(
        &'a self,
        piece: Piece<'a>,
        lines: Range<usize>,
        predict_melody: impl Fn(&Voice, Range<usize>) -> Result<Vec<Prediction>, E>,
        predict_others: impl FnOnce(Range<usize>) -> Result<Option<Vec<Prediction>>, E>,
    ) -> Result<Vec<PredictedNote<'a>>, E> {
        let mut notes = Vec::new();
        for voice in self.get_voices_in(piece.get_line_range()) {
            let note_range = voice.find_notes_in(lines.clone());
            let predictions = note_range.clone().zip(predict_melody(voice, note_range)?);
            notes.extend(predictions.map(|(index, prediction)| {
                self.create_predicted_note(NoteId::Melody(voice, index), Some(prediction))
            }));
        }
        let score_notes = self.get_score_notes(piece);
        let indices = Vec::from_iter(score_notes.iter_notes_in(lines).filter(|&index| {
            let (token, chord_index) =
                self.locate_written_note(score_notes.get_written_note(index));
            self.find_melody_note(token, chord_index).is_none()
        }));
        if let (Some(&first), Some(&last)) = (indices.iter().min(), indices.iter().max()) {
            let predictions = predict_others(first..last + 1)?;
            notes.extend(indices.into_iter().map(|index| {
                let prediction = predictions.as_ref().map(|predictions| predictions[index - first]);
                self.create_predicted_note(NoteId::Other(piece, index), prediction)
            }));
        }
        notes.sort_by_cached_key(|note| (note.token.get_span().start, note.chord_index));
        Ok(notes)
    }

    pub fn create_predicted_note<'a>(
        &'a self,
        id: NoteId<'a>,
        prediction: Option<Prediction>,
    ) -> PredictedNote<'a> {
        let (pitch, (token, chord_index)) = match id {
            NoteId::Melody(voice, index) => (
                voice.get_notes()[index].pitch,
                voice.iter_tokens(index).next().expect("a melody note has a token"),
            ),
            NoteId::Other(piece, index) => {
                let notes = self.get_score_notes(piece);
                (
                    notes.get_notes()[index].pitch,
                    self.locate_written_note(notes.get_written_note(index)),
                )
            }
        };
        PredictedNote { id, pitch, token, chord_index, prediction }
    }

    fn find_melody_note(&self, token: Token, chord_index: usize) -> Option<NoteId<'_>> {
        let (voice, note_index) = self.find_note_at(token.get_span().start)?;
        let is_member = |(candidate, index): (Token, usize)| {
            (candidate.get_line(), index) == (token.get_line(), chord_index)
        };
        voice.iter_tokens(note_index).any(is_member).then_some(NoteId::Melody(voice, note_index))
    }

    fn find_score_note(&self, token: Token, chord_index: usize) -> Option<(Piece<'_>, usize)> {
        let position = token.get_subspan(token.iter_notes().nth(chord_index)?.range).start;
        let piece = self.get_score().find_piece_at(position.line)?;
        Some((piece, self.get_score_notes(piece).find_note_starting_at(position)?))
    }

    /// Returns the token of `note`, and its index in that chord.
    fn locate_written_note(&self, note: &TimelineNote) -> (Token<'_>, usize) {
        let record = self.get_score().get_record(note.position.line);
        let token = record.and_then(|record| record.get_token(note.field));
        (token.expect("a timeline note has a token"), note.chord_index)
    }
}
