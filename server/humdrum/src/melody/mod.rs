//! Voices: the melody of each `**kern` track.
//!
//! The melody is the highest note that begins on each line, through chords and splits, unless a
//! higher one is still sounding. Ties are merged; rests, grace notes, unpitched notes and
//! ossias are left out.

mod builder;
mod events;
mod prominence;
mod selector;
mod sounding;

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use content_hash::{ContentHasher, Digest};
use rustc_hash::FxHashMap;

use self::builder::Melody;
use self::events::get_track_events;
pub use self::prominence::find_melodic_voices;
pub use self::selector::VoiceSelector;
use crate::melody_note::{MelodyNote, MelodyNoteFlags};
use crate::position::Span;
use crate::score::{Piece, Record, Score, Token};
use crate::syntax::{KernNote, SpineType};
use crate::theory::Time;

/// Cheap to clone. Notes are identified by their index in [`Voice::get_notes`].
#[derive(Clone)]
pub struct Voice {
    score: Score,
    chunks: Range<usize>,
    track: usize,
    /// For each chunk, the number of the track's events that precede it.
    chunk_event_offsets: Arc<[u32]>,
    /// Covers every input of `melody`: the track's events and the onset of each chunk.
    events_digest: Digest,
    id: u64,
    melody: Arc<Melody>,
}

/// The voices of the score before an edit.
struct PreviousVoices<'a> {
    /// In order of piece and track.
    voices: &'a [Voice],
    by_digest: FxHashMap<Digest, &'a Voice>,
}

impl PreviousVoices<'_> {
    fn find_voice(&self, piece_index: usize, track: usize) -> Option<&Voice> {
        let get_key = |voice: &Voice| (voice.get_piece().get_index(), voice.track);
        let index = self.voices.binary_search_by_key(&(piece_index, track), get_key).ok()?;
        Some(&self.voices[index])
    }
}

impl Score {
    /// A voice for each `**kern` track that has notes, by piece and then from left to right.
    pub fn extract_voices(&self) -> Vec<Voice> {
        self.extract_voices_reusing(&[])
    }

    /// Extracts the voices, reusing the notes and ids of the `previous_voices` whose events are unchanged.
    pub fn extract_voices_reusing(&self, previous_voices: &[Voice]) -> Vec<Voice> {
        let previous_voices = PreviousVoices {
            voices: previous_voices,
            by_digest: previous_voices.iter().map(|voice| (voice.events_digest, voice)).collect(),
        };
        let mut voices = Vec::new();
        let mut start = 0;
        for piece in self.iter_pieces() {
            let chunks = start..start + piece.chunks.len();
            start = chunks.end;
            let tracks = piece.get_tracks().iter().enumerate();
            let kern_tracks = tracks.filter(|(_, track)| track.spine_type == SpineType::Kern);
            voices.extend(
                kern_tracks
                    .map(|(track, _)| Voice::new(self, chunks.clone(), track, &previous_voices)),
            );
        }
        voices.retain(|voice| !voice.get_notes().is_empty());
        voices
    }
}

impl Voice {
    fn new(
        score: &Score,
        chunks: Range<usize>,
        track: usize,
        previous_voices: &PreviousVoices,
    ) -> Voice {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let piece_chunks = &score.get_chunks()[chunks.clone()];
        let (mut hasher, mut event_count) = (ContentHasher::default(), 0);
        let chunk_event_offsets = piece_chunks
            .iter()
            .map(|chunk| {
                let offset = event_count;
                if let Some(events) = get_track_events(chunk).get(track) {
                    hasher.write_value(&(events.digest, chunk.onset));
                    event_count += events.events.len() as u32;
                }
                offset
            })
            .collect();
        let events_digest = hasher.take_digest();
        let (id, melody) = match previous_voices.by_digest.get(&events_digest) {
            Some(unchanged) => (unchanged.id, unchanged.melody.clone()),
            None => {
                let mut melody = Melody::from_chunks(piece_chunks, track, event_count as usize);
                if let Some(previous) =
                    previous_voices.find_voice(piece_chunks[0].piece_index, track)
                {
                    melody.reuse_note_digests(&previous.melody);
                }
                (NEXT_ID.fetch_add(1, Ordering::Relaxed), Arc::new(melody))
            }
        };
        Voice {
            score: score.clone(),
            chunks,
            track,
            chunk_event_offsets,
            events_digest,
            id,
            melody,
        }
    }

    /// Equal ids imply equal notes and phrase marks, so the id can serve as a cache key.
    pub fn get_id(&self) -> u64 {
        self.id
    }

    /// Never empty.
    pub fn get_notes(&self) -> &[MelodyNote] {
        &self.melody.notes
    }

    /// Equal digests imply equal notes, in any voice and at any index, so the digest can serve as a cache key.
    pub fn compute_notes_digest(&self, notes: Range<usize>) -> Digest {
        self.melody.get_note_digests().compute_range_digest(notes)
    }

    /// The first note at or after each `{`.
    pub fn get_marked_starts(&self) -> &[usize] {
        &self.melody.marked_starts
    }

    /// The last note at or before each `}`.
    pub fn get_marked_ends(&self) -> &[usize] {
        &self.melody.marked_ends
    }

    pub fn get_piece(&self) -> Piece<'_> {
        Piece { chunks: &self.score.get_chunks()[self.chunks.clone()] }
    }

    pub fn is_in_same_piece(&self, other: &Voice) -> bool {
        self.chunks == other.chunks
    }

    /// Whether a tenth of its notes have a syllable. A few words are more often a cue.
    pub fn has_lyrics(&self) -> bool {
        let notes = self.get_notes().iter();
        10 * notes.clone().filter(|note| note.flags.contains(MelodyNoteFlags::SYLLABLE)).count()
            >= notes.len()
    }

    /// The index of its track in its piece.
    pub fn get_track(&self) -> usize {
        self.track
    }

    /// The part's name, its instrument code, or `Spine 2`. This is the user's text.
    pub fn get_name(&self) -> String {
        self.get_piece().get_tracks()[self.track].format_label(self.track)
    }

    /// Quarter notes from the start of the piece to a note.
    pub fn get_onset(&self, note_index: usize) -> Time {
        self.melody.onsets[note_index]
    }

    /// The number of notes that begin before `onset`.
    pub fn count_notes_before(&self, onset: Time) -> usize {
        self.melody.onsets.partition_point(|&note_onset| note_onset < onset)
    }

    /// The token on which a note begins.
    pub fn get_token(&self, note_index: usize) -> Token<'_> {
        self.locate_entry(self.melody.event_offsets[note_index] as usize).0
    }

    /// Each token of a note, several if it is tied, with the note's index in that chord.
    pub fn iter_tokens(
        &self,
        note_index: usize,
    ) -> impl DoubleEndedIterator<Item = (Token<'_>, usize)> {
        let Melody { event_offsets, event_indices, .. } = &*self.melody;
        let end =
            event_offsets.get(note_index + 1).map_or(event_indices.len(), |&next| next as usize);
        (event_offsets[note_index] as usize..end).map(|entry_index| self.locate_entry(entry_index))
    }

    /// Each written note of a possibly tied note, with its token.
    pub fn iter_written_notes(
        &self,
        note_index: usize,
    ) -> impl DoubleEndedIterator<Item = (Token<'_>, KernNote)> {
        self.iter_tokens(note_index)
            .filter_map(|(token, chord_index)| Some((token, token.iter_notes().nth(chord_index)?)))
    }

    /// Where a note begins in the text: its token, or its part of a chord.
    pub fn get_span(&self, note_index: usize) -> Span {
        let first = self.iter_written_notes(note_index).next();
        first.map_or_else(Span::default, |(token, kern_note)| token.get_subspan(kern_note.range))
    }

    /// The span from the first token of `notes` to the last, which may end a tie.
    pub fn get_range_span(&self, notes: &Range<usize>) -> Span {
        let first = self.get_token(notes.start).get_span();
        self.iter_tokens(notes.end - 1)
            .next_back()
            .map_or(first, |(last, _)| first.extend_to(last.get_span()))
    }

    pub fn get_line(&self, note_index: usize) -> usize {
        self.get_token(note_index).get_line()
    }

    /// The notes that begin on `lines`.
    pub fn find_notes_in(&self, lines: Range<usize>) -> Range<usize> {
        let count_notes_before = |line| {
            self.melody.event_offsets.partition_point(|&entry_index| {
                self.locate_entry(entry_index as usize).0.get_line() < line
            })
        };
        let start = count_notes_before(lines.start);
        start..count_notes_before(lines.end).max(start)
    }

    /// The index of the note that `token` begins or continues by a tie.
    pub fn find_note_at(&self, token: Token) -> Option<usize> {
        let note_index = self.find_notes_in(0..token.get_line() + 1).end.checked_sub(1)?;
        let is_same_token = |candidate: Token| {
            (candidate.get_line(), candidate.get_field_index())
                == (token.get_line(), token.get_field_index())
        };
        self.iter_tokens(note_index)
            .any(|(candidate, _)| is_same_token(candidate))
            .then_some(note_index)
    }

    fn locate_entry(&self, entry_index: usize) -> (Token<'_>, usize) {
        let event_index = self.melody.event_indices[entry_index];
        let chunk_index =
            self.chunk_event_offsets.partition_point(|&offset| offset <= event_index) - 1;
        let chunk = &self.get_piece().chunks[chunk_index];
        let location = get_track_events(chunk)[self.track].note_indices
            [(event_index - self.chunk_event_offsets[chunk_index]) as usize];
        let record = Record::new(chunk, location.record as usize);
        let token_index =
            record.get_data().first_token_index as usize + usize::from(location.field);
        (Token { record, index: token_index }, location.chord_index.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn compute_notes_digest_returns_pinned_value() {
        let voices =
            Score::parse_text("**kern\n*k[b-]\n*d:\n*M3/4\n=1\n4c#;\n2d\n*-\n").extract_voices();
        assert_eq!(
            voices[0].compute_notes_digest(0..1).to_string(),
            "7e3438507388e564cf261a76709ac07d"
        );
    }

    #[test]
    fn compute_notes_digest_is_independent_of_edit_history() {
        let voices = Score::parse_text("**kern\n4c\n4d\n4e\n*-\n").extract_voices();
        let original_digest = voices[0].compute_notes_digest(0..3);
        let edited_score = Score::parse_text("**kern\n4c\n4f\n4e\n*-\n");
        let digest = edited_score.extract_voices_reusing(&voices)[0].compute_notes_digest(0..3);
        assert_eq!(digest, edited_score.extract_voices()[0].compute_notes_digest(0..3));
        assert_ne!(digest, original_digest);
    }

    #[test]
    fn extract_voices_reusing_keeps_id_only_if_track_events_are_equal() {
        let text = "**kern\t**kern\n*M2/4\t*M2/4\n*C:\t*G:\n=1\t=1\n4C\t4g\n4D\t4r\n=2\t=2\n2E\t2a\n*-\t*-\n";
        let voices = Score::parse_text(text).extract_voices();
        for (original, replacement, expected) in [
            ("=1\t", "!! comment\n=1\t", [true, true]),
            ("4g", "4g/", [true, true]),
            ("4g", "4g#", [true, false]),
            ("4g", "{4g", [true, false]),
            ("4r", "4r;", [true, false]),
            ("*C:", "*c:", [false, true]),
            ("=2\t=2", "=2||\t=2||", [false, false]),
        ] {
            let edited_score = Score::parse_text(&text.replace(original, replacement));
            let edited_voices = edited_score.extract_voices_reusing(&voices);
            let is_reused =
                [0, 1].map(|index| edited_voices[index].get_id() == voices[index].get_id());
            assert_eq!(is_reused, expected, "{original} to {replacement}");
        }
    }
}
