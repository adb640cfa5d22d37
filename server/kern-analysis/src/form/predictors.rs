//! Runs a phrase predictor on a voice. No predictor reads the braces.

use std::ops::Range;

use humdrum::{MelodyNote, Voice};
use melody_models::boundary::{self, Boundary, BoundaryModel, baselines};
use melody_models::{CancellationCheck, Cancelled, WindowConfig};

use crate::analysis::Analysis;
use crate::cache::QueryCache;
use crate::models::PhrasePredictor;
use crate::repetition::SymbolEncoding;
use crate::windows::WindowQuery;

/// `IS_BUNDLED` names the model in the cache. Any other model must be that of the analysis.
struct BoundaryQuery<'a, const IS_BUNDLED: bool>(&'a BoundaryModel);

/// The result for each note of `voice`. A `Fitted` predictor must be the configured one.
pub(super) fn run_predictor(
    (analysis, cache): (&Analysis, &QueryCache),
    predictor: &PhrasePredictor,
    voice: &Voice,
    check_cancellation: CancellationCheck,
) -> Result<Vec<Boundary>, Cancelled> {
    check_cancellation()?;
    let notes = voice.get_notes();
    let starts = match predictor {
        PhrasePredictor::Bundled => {
            let query = BoundaryQuery::<true>(BoundaryModel::get_bundled());
            return query.compute_voice(cache, voice, check_cancellation);
        }
        PhrasePredictor::Fitted(model) => {
            return BoundaryQuery::<false>(model).compute_voice(cache, voice, check_cancellation);
        }
        PhrasePredictor::Constructs(level) => {
            let transform = analysis.get_voice_transform(voice, SymbolEncoding::Note);
            let edges = transform.find_boundaries(*level, 0..notes.len());
            (0..notes.len())
                .map(|index| index == 0 || edges.binary_search(&index).is_ok())
                .collect()
        }
        PhrasePredictor::Surprisal => {
            let predictions = analysis.predict_voice(voice, check_cancellation)?;
            let surprisals =
                Vec::from_iter(predictions.iter().map(|prediction| prediction.surprisal));
            baselines::predict_from_surprisal_peaks(&surprisals)
        }
        PhrasePredictor::Rests => baselines::predict_from_rests(notes),
    };
    Ok(starts.into_iter().map(Boundary::from_decision).collect())
}

impl<const IS_BUNDLED: bool> WindowQuery for BoundaryQuery<'_, IS_BUNDLED> {
    type Id = BoundaryQuery<'static, IS_BUNDLED>;
    type Item = Boundary;
    /// Hints wait for this query, so it must not queue behind other work in rayon.
    const MIN_WINDOWS_PER_TASK: usize = 8;

    fn get_window_config(&self) -> WindowConfig {
        boundary::WINDOW_CONFIG
    }

    fn compute_window(
        &self,
        context_notes: &[MelodyNote],
        output_range: Range<usize>,
    ) -> Vec<Boundary> {
        self.0.predict_window(context_notes, output_range)
    }
}
