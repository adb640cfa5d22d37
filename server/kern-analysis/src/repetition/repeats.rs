//! The long repeats of a voice, within it and from the other voices of its piece.

use std::ops::Range;
use std::sync::Arc;

use humdrum::Voice;
use melody_search::{NgramIndex, NoteRange, Repeat, Repeats};

use crate::analysis::Analysis;
use crate::cache::Query;

pub struct VoiceRepeats<'a> {
    /// All voices of the piece, which [`NoteRange::voice_index`] indexes.
    pub voices: &'a [Voice],
    /// The index of the queried voice.
    pub voice_index: usize,
    pub piece_repeats: Arc<Repeats>,
}

enum PieceRepeatsQuery {}

impl Query for PieceRepeatsQuery {
    /// The id of each voice.
    type Key<'a> = Vec<u64>;
    type Output = Repeats;
}

enum NgramIndexQuery {}

impl Query for NgramIndexQuery {
    /// The voice's id.
    type Key<'a> = u64;
    type Output = NgramIndex;
}

impl<'a> VoiceRepeats<'a> {
    pub fn from_voice(analysis: &'a Analysis, voice: &Voice) -> VoiceRepeats<'a> {
        let voices = analysis.get_voices_in(voice.get_piece().get_line_range());
        let voice_index = voices.partition_point(|other| other.get_track() < voice.get_track());
        VoiceRepeats::from_piece(analysis, voices).swap_remove(voice_index)
    }

    /// One for each of `voices`, which are all those of a piece.
    pub fn from_piece(analysis: &Analysis, voices: &'a [Voice]) -> Vec<VoiceRepeats<'a>> {
        let voice_ids = voices.iter().map(Voice::get_id).collect();
        let piece_repeats =
            analysis.get_cache().get_or_compute::<PieceRepeatsQuery>(voice_ids, |cache| {
                let get_index = |voice: &Voice| {
                    cache.get_or_compute::<NgramIndexQuery>(voice.get_id(), |_| {
                        NgramIndex::new(voice)
                    })
                };
                Repeats::from_indexes(voices.iter().map(get_index).collect())
            });
        let create_repeats = |voice_index| VoiceRepeats {
            voices,
            voice_index,
            piece_repeats: piece_repeats.clone(),
        };
        (0..voices.len()).map(create_repeats).collect()
    }

    /// The repeats whose copies overlap `notes`.
    pub fn find_overlapping(&self, notes: Range<usize>) -> Vec<Repeat> {
        self.piece_repeats.find_overlapping(self.voice_index, notes)
    }

    /// The repeat that contains `note_index`, and whichever of its copy and its source does.
    pub fn find_containing(&self, note_index: usize) -> Option<(Repeat, NoteRange)> {
        let repeat = self.piece_repeats.find_containing(self.voice_index, note_index)?;
        let is_copy =
            repeat.copy.voice_index == self.voice_index && repeat.copy.notes.contains(&note_index);
        let occurrence = if is_copy { repeat.copy.clone() } else { repeat.source.clone() };
        Some((repeat, occurrence))
    }

    /// Every occurrence of the repeat that contains `note_index`.
    pub fn find_occurrences(&self, note_index: usize) -> Option<Vec<(&'a Voice, Range<usize>)>> {
        let (repeat, _) = self.find_containing(note_index)?;
        let occurrences = self.piece_repeats.find_occurrences(&repeat).into_iter();
        Some(occurrences.map(|range| (&self.voices[range.voice_index], range.notes)).collect())
    }
}
