//! The melody notes with high surprisal.

use std::cmp::Reverse;

use content_hash::Digest;
use humdrum::Voice;
use melody_models::{Bits, CancellationCheck, Cancelled, Prediction};
use rayon::prelude::*;

use crate::analysis::{Analysis, VoiceResult};
use crate::cache::{Query, QueryCache};
use crate::score_windows::compute_piece_digest;

/// An outlier's surprisal is at least this many standard deviations above the mean of its voice.
const OUTLIER_Z_SCORE: f32 = 3.0;

/// Minimum surprisal of an outlier, so that a highly predictable melody has no outliers.
const MIN_OUTLIER_BITS: f32 = 6.0;

/// Which notes count as having high surprisal.
#[derive(Clone, Copy)]
pub enum SurprisalFilter {
    /// Relative to the other notes of the voice.
    Outliers,
    AtLeast(Bits),
}

enum HighSurprisalQuery {}

impl Query for HighSurprisalQuery {
    /// The piece's digest, and the bit pattern of a fixed threshold.
    type Key<'a> = (Digest, Option<u32>);
    /// For each voice, note indices with their predictions.
    type Output = Vec<Vec<(usize, Prediction)>>;
}

impl Analysis {
    /// The notes of all voices that pass `filter`, by descending surprisal. They may lack a duration surprisal.
    pub fn find_high_surprisal_notes(
        &self,
        filter: SurprisalFilter,
        check_cancellation: CancellationCheck,
    ) -> Result<Vec<VoiceResult<'_, Prediction>>, Cancelled> {
        let threshold = match filter {
            SurprisalFilter::Outliers => None,
            SurprisalFilter::AtLeast(Bits(threshold)) => Some(threshold),
        };
        let filter_piece = |cache: &QueryCache, voices: &[Voice]| {
            let score_predictions =
                self.predict_piece(cache, voices[0].get_piece(), check_cancellation)?;
            let filter_voice = |voice| {
                let predictions = self.predict_voice_pitches(
                    cache,
                    voice,
                    &score_predictions,
                    check_cancellation,
                )?;
                // The first note has no context, so it is excluded from outlier detection.
                let (first_index, min_bits) = match threshold {
                    Some(threshold) => (0, threshold),
                    None => (1, compute_outlier_threshold(&predictions[1..])),
                };
                let notes = predictions.into_iter().enumerate().skip(first_index);
                Ok(notes.filter(|(_, prediction)| prediction.surprisal.0 >= min_bits).collect())
            };
            voices.par_iter().map(filter_voice).collect()
        };
        let pieces = self.get_voices().par_chunk_by(Voice::is_in_same_piece).map(|voices| {
            let key = (compute_piece_digest(voices[0].get_piece()), threshold.map(f32::to_bits));
            self.get_cache().get_or_try_compute::<HighSurprisalQuery, _>(key, |cache| {
                filter_piece(cache, voices)
            })
        });
        let pieces = pieces.collect::<Result<Vec<_>, _>>()?;
        let voice_notes =
            self.get_voices().iter().zip(pieces.iter().flat_map(|voices| voices.iter()));
        let mut results = Vec::from_iter(voice_notes.flat_map(|(voice, notes)| {
            notes.iter().map(move |&(note_index, value)| VoiceResult { voice, note_index, value })
        }));
        results.sort_by_key(|result| Reverse(result.value.surprisal.0.to_bits()));
        Ok(results)
    }
}

/// The surprisal in bits at or above which a note is an outlier among `predictions`.
fn compute_outlier_threshold(predictions: &[Prediction]) -> f32 {
    let iter_bits = || predictions.iter().map(|prediction| prediction.surprisal.0);
    let count = predictions.len().max(1) as f32;
    let mean = iter_bits().sum::<f32>() / count;
    let variance = iter_bits().map(|bits| (bits - mean).powi(2)).sum::<f32>() / count;
    MIN_OUTLIER_BITS.max(mean + OUTLIER_Z_SCORE * variance.sqrt())
}
