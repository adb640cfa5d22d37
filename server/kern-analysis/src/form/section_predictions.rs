//! Runs the section model on the windows of a piece that have changed.

use std::ops::Range;

use content_hash::{Digest, DigestSequence};
use humdrum::{Texture, Voice};
use melody_models::section::{FramePrediction, FrameSequence};
use melody_models::{CancellationCheck, Cancelled};

use super::predictors::run_predictor;
use crate::analysis::Analysis;
use crate::cache::{Query, QueryCache};
use crate::models::PhrasePredictor;

enum SectionWindowQuery {}

impl Query for SectionWindowQuery {
    /// The digest of the context frames, the output range within them, and whether the piece is monophonic.
    type Key<'a> = (Digest, Range<usize>, bool);
    type Output = Vec<FramePrediction>;
}

/// One prediction for each slice of `texture`, which is zero unless the slice begins a frame. `melody` is the leading voice.
pub(super) fn predict_slices(
    (analysis, cache): (&Analysis, &QueryCache),
    texture: &Texture,
    melody: &Voice,
    check_cancellation: CancellationCheck,
) -> Result<Vec<FramePrediction>, Cancelled> {
    // The model was fitted on the bundled phrase model's output, whichever predictor the user has chosen.
    let boundaries =
        run_predictor((analysis, cache), &PhrasePredictor::Bundled, melody, check_cancellation)?;
    let sequence = FrameSequence::new(texture, melody, &boundaries);
    let FrameSequence { frames, slice_indices, is_monophonic } = &sequence;
    let digests = DigestSequence::from_values(frames);
    let mut predictions = vec![FramePrediction::default(); texture.slices.len()];
    for window in sequence.split_into_windows() {
        check_cancellation()?;
        let output_range = window.get_relative_output_range();
        let key = (
            digests.compute_range_digest(window.context_range.clone()),
            output_range.clone(),
            *is_monophonic,
        );
        let window_predictions = cache.get_or_compute::<SectionWindowQuery>(key, |_| {
            let model = &analysis.get_models().section_model;
            model.predict_window(&frames[window.context_range], output_range, *is_monophonic)
        });
        for (&slice_index, &prediction) in
            slice_indices[window.output_range].iter().zip(&*window_predictions)
        {
            predictions[slice_index] = prediction;
        }
    }
    Ok(predictions)
}
