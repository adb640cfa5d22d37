//! Predicts each note of a score from the notes before it, in all voices.

use std::sync::LazyLock;

use candle_core::{Device, Result as TensorResult, Tensor};
use rand::SeedableRng;

use super::batch::Batch;
use super::context::{Mask, NoteContext};
use super::lines::Side;
use super::linked_score::ScoreWindow;
use super::network::{Architecture, Network, StoredWeights};
use super::pitch_candidates::{CANDIDATE_COUNT, PitchCandidates};
use super::training::{Objective, Schedule, train_network};
use crate::corpus::TrainingScore;
use crate::nn::{SeededRng, apply_softmax};
use crate::prediction::{Distribution, create_distribution};
use crate::progress::{Cancelled, ProgressCallback};

const ROW_COUNT: usize = CANDIDATE_COUNT + 1;

static ARCHITECTURE: LazyLock<Architecture> =
    LazyLock::new(|| Architecture::new(ScorePitchModel::SIDES, 64));

#[derive(Clone)]
pub struct ScorePitchModel(Network);

/// Cross-entropy. It holds the index of the logit of each note's actual pitch.
#[derive(Default)]
struct PitchObjective(Vec<u32>);

impl ScorePitchModel {
    pub const SIDES: &[Side] = &[Side::Before];

    /// Calls `visit` in order with the index of each of `window.notes` and the distribution of its pitch.
    /// `window` must be linked with [`Self::SIDES`].
    pub fn visit_distributions(
        &self,
        window: ScoreWindow,
        mut visit: impl FnMut(usize, &Distribution),
    ) {
        let (mut batch, mut logits) = (Batch::default(), Vec::new());
        let all_candidates = Vec::from_iter((0..window.notes.len()).map(|index| {
            let context = NoteContext::new(window, index, Mask::Note);
            let candidates = PitchCandidates::from_context(&context);
            batch.add_note(&context, candidates.iter_rows());
            if batch.is_full() {
                logits.extend(self.0.compute_logits(std::mem::take(&mut batch)));
            }
            candidates
        }));
        logits.extend(self.0.compute_logits(batch));
        let rows = logits.as_chunks_mut::<ROW_COUNT>().0.iter_mut();
        for (index, (probabilities, candidates)) in rows.zip(all_candidates).enumerate() {
            apply_softmax(probabilities);
            let midis = candidates.pitches.map(|pitch| pitch.to_midi());
            let entries = midis.into_iter().zip(*probabilities);
            let other_probability = probabilities[CANDIDATE_COUNT];
            visit(
                index,
                &create_distribution(entries, other_probability, candidates.reference_midi),
            );
        }
    }

    /// Returns `None` if `stored` does not fit the architecture.
    pub(crate) fn from_stored(stored: &StoredWeights) -> Option<ScorePitchModel> {
        ARCHITECTURE.load_network(stored).map(ScorePitchModel)
    }

    pub(crate) fn train_from_scratch(
        scores: &[TrainingScore],
        progress: ProgressCallback,
    ) -> Result<StoredWeights, Cancelled> {
        let mut weights = ARCHITECTURE.initialize_weights(&mut SeededRng::seed_from_u64(1));
        let schedule = Schedule {
            step_count: 6000,
            notes_per_shard: 1024,
            learning_rate: 0.008,
            weight_decay: 0.05,
        };
        train_network::<PitchObjective>(*ARCHITECTURE, &mut weights, scores, schedule, progress)?;
        Ok(StoredWeights::from_weights(&weights))
    }

    /// Fine-tunes a copy of this model on a corpus of any size.
    pub(crate) fn fine_tune(
        &self,
        scores: &[TrainingScore],
        progress: ProgressCallback,
    ) -> Result<StoredWeights, Cancelled> {
        const EPOCH_COUNT: usize = 2;
        const MAX_STEP_COUNT: usize = 2000;
        let notes_per_shard = 256;
        let note_count: usize = scores.iter().map(|score| score.notes.len()).sum();
        let step_count =
            (EPOCH_COUNT * note_count).div_ceil(2 * notes_per_shard).min(MAX_STEP_COUNT);
        let schedule =
            Schedule { step_count, notes_per_shard, learning_rate: 0.0005, weight_decay: 0.0 };
        let mut weights = self.0.collect_weights();
        train_network::<PitchObjective>(*ARCHITECTURE, &mut weights, scores, schedule, progress)?;
        Ok(StoredWeights::from_weights(&weights))
    }
}

impl Objective for PitchObjective {
    const SIDES: &[Side] = ScorePitchModel::SIDES;

    fn add_example<'a>(
        &mut self,
        batch: &mut Batch,
        create_context: impl Fn(Mask) -> NoteContext<'a>,
        _: &mut SeededRng,
    ) {
        let context = create_context(Mask::Note);
        let candidates = PitchCandidates::from_context(&context);
        self.0.push((self.0.len() * ROW_COUNT + candidates.find_row(context.note.pitch)) as u32);
        batch.add_note(&context, candidates.iter_rows());
    }

    fn compute_loss(self, logits: Tensor) -> TensorResult<Tensor> {
        let actual_logits = logits.index_select(&Tensor::new(self.0, &Device::Cpu)?, 0)?;
        let log_totals = logits.reshape(((), ROW_COUNT))?.log_sum_exp(1)?;
        (log_totals - actual_logits)?.sum_all()
    }
}
