//! Baseline predictors that need no labeled corpus. Each returns, for every note, whether a phrase starts on it.

use humdrum::MelodyNote;

use crate::prediction::Bits;

/// The number of preceding notes that a surprisal peak is compared with.
const PEAK_WINDOW_LENGTH: usize = 64;

pub fn predict_from_rests(notes: &[MelodyNote]) -> Vec<bool> {
    notes.iter().enumerate().map(|(index, note)| index == 0 || note.rest_before.0 > 0).collect()
}

/// Peak picking after Pearce, Müllensiefen and Wiggins (2010): a note starts a phrase if its surprisal is a
/// local maximum and exceeds the mean of the preceding notes by `THRESHOLD_DEVIATIONS` standard deviations.
/// Both statistics are weighted linearly towards recent notes.
pub fn predict_from_surprisal_peaks(surprisals: &[Bits]) -> Vec<bool> {
    const THRESHOLD_DEVIATIONS: f32 = 1.0;
    let is_peak = |index: usize| {
        let Bits(surprisal) = surprisals[index];
        let history = &surprisals[index.saturating_sub(PEAK_WINDOW_LENGTH)..index];
        let compute_weighted_mean = |transform: &dyn Fn(f32) -> f32| {
            let weighted = history
                .iter()
                .zip(1u8..)
                .map(|(bits, weight)| transform(bits.0) * f32::from(weight));
            weighted.sum::<f32>() / (history.len() * (history.len() + 1) / 2) as f32
        };
        let mean = compute_weighted_mean(&|bits| bits);
        surprisal > surprisals[index - 1].0
            && surprisals.get(index + 1).is_none_or(|next| surprisal >= next.0)
            && surprisal
                > mean
                    + THRESHOLD_DEVIATIONS
                        * compute_weighted_mean(&|bits| (bits - mean).powi(2)).sqrt()
    };
    (0..surprisals.len()).map(|index| index == 0 || is_peak(index)).collect()
}
