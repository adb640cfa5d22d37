//! An immutable snapshot of one document under one set of models.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

use humdrum::{Piece, Position, Score, ScoreNotes, Voice};

use crate::cache::{QueryCache, lock_mutex};
use crate::models::Models;

/// Above the number of threads. The notes of a whole collection would double its memory.
const MAX_KEPT_PIECES: usize = 128;

pub struct Analysis {
    score: Score,
    models: Models,
    cache: QueryCache,
    /// Holds large or position-dependent results, which end with this version.
    version_cache: QueryCache,
    /// The notes of the latest pieces that were requested, by piece index.
    score_notes: Mutex<VecDeque<(usize, Arc<ScoreNotes>)>>,
    previous_voices: Arc<[Voice]>,
    voices: OnceLock<Arc<[Voice]>>,
}

/// A result for one note of a voice.
pub struct VoiceResult<'a, T> {
    pub voice: &'a Voice,
    pub note_index: usize,
    pub value: T,
}

impl Analysis {
    pub fn new(score: Score, models: Models) -> Analysis {
        let (cache, version_cache, score_notes, previous_voices, voices) = Default::default();
        Analysis { score, models, cache, version_cache, score_notes, previous_voices, voices }
    }

    /// Analyses the edited `text` incrementally, sharing unchanged chunks, voices and the cache.
    pub fn reparse_text(&self, text: &str) -> Analysis {
        Analysis {
            score: self.score.reparse_text(text),
            models: self.models.clone(),
            cache: self.cache.share_store(),
            version_cache: QueryCache::default(),
            score_notes: Mutex::default(),
            previous_voices: self.voices.get().unwrap_or(&self.previous_voices).clone(),
            voices: OnceLock::new(),
        }
    }

    /// Evicts cache entries that only older versions used. Call it once per fully analysed version.
    pub fn evict_unused(&self) {
        self.cache.advance_generation();
    }

    pub fn get_score(&self) -> &Score {
        &self.score
    }

    pub fn get_models(&self) -> &Models {
        &self.models
    }

    pub fn get_cache(&self) -> &QueryCache {
        &self.cache
    }

    pub(crate) fn get_version_cache(&self) -> &QueryCache {
        &self.version_cache
    }

    /// Every pitched note of `piece`, which must belong to this analysis.
    pub fn get_score_notes(&self, piece: Piece) -> Arc<ScoreNotes> {
        if let Some((_, notes)) =
            lock_mutex(&self.score_notes).iter().find(|entry| entry.0 == piece.get_index())
        {
            return notes.clone();
        }
        let notes = Arc::new(piece.extract_score_notes());
        let mut entries = lock_mutex(&self.score_notes);
        entries.push_front((piece.get_index(), notes.clone()));
        entries.truncate(MAX_KEPT_PIECES);
        notes
    }

    /// All voices, ordered by piece and then from left to right.
    pub fn get_voices(&self) -> &[Voice] {
        self.voices.get_or_init(|| self.score.extract_voices_reusing(&self.previous_voices).into())
    }

    /// The voices of the pieces that overlap `lines`.
    pub fn get_voices_in(&self, lines: Range<usize>) -> &[Voice] {
        let voices = self.get_voices();
        let end =
            voices.partition_point(|voice| voice.get_piece().get_line_range().start < lines.end);
        let start = voices[..end]
            .partition_point(|voice| voice.get_piece().get_line_range().end <= lines.start);
        &voices[start..end]
    }

    /// The voice at `position`. In any other spine, the nearest voice to the left, since lyrics and
    /// dynamics follow their staff. On a line with no spines, the top voice.
    pub fn find_voice_at(&self, position: Position) -> Option<&Voice> {
        let line = position.line.min(self.score.get_line_count().checked_sub(1)?);
        let voices = self.get_voices_in(line..line + 1);
        match self.score.find_token_at(position).and_then(|token| token.get_track()) {
            Some(track) => {
                voices.iter().rfind(|voice| voice.get_track() <= track).or(voices.first())
            }
            None => voices.last(),
        }
    }

    /// The melody note at `position`, as its voice and its note index.
    pub fn find_note_at(&self, position: Position) -> Option<(&Voice, usize)> {
        let token = self.score.find_token_at(position).filter(|token| token.is_event())?;
        let voice = self.find_voice_at(position)?;
        Some((voice, voice.find_note_at(token)?))
    }
}
