//! The proofreader: detects notes whose accidental, octave or letter is probably an encoding error.
//!
//! The network rates each pitch that a note could have, given the music on both sides but not the note itself.
//! Bayes' rule combines the ratio of two ratings with the probability of writing one pitch for the other.

mod candidates;
mod channel;
mod objective;
mod selection;

use std::mem::take;
use std::sync::LazyLock;

use humdrum::Pitch;
use rand::SeedableRng;
use serde::{Deserialize, Serialize};

use self::channel::Genre;
use self::objective::ErrorObjective;
pub use self::selection::{PitchError, adjust_for_piece, select_errors};
use crate::corpus::TrainingScore;
use crate::model_file::Parameters;
use crate::nn::SeededRng;
use crate::progress::{Cancelled, ProgressCallback};
use crate::score::batch::Batch;
use crate::score::context::{Mask, NoteContext};
use crate::score::network::{Architecture, Network, StoredWeights};
use crate::score::training::{Schedule, train_network};
use crate::score::{ScoreWindow, Side};

/// Notes with lower log odds are not worth ranking. About one in twenty is above it.
const MIN_LOG_ODDS: f32 = -4.0;
pub const MAX_CORRECTION_COUNT: usize = 3;
/// Corrections whose log odds are this far below the best are not offered.
const MAX_CORRECTION_GAP: f32 = 3.0;

static ARCHITECTURE: LazyLock<Architecture> =
    LazyLock::new(|| Architecture::new(PitchErrorModel::SIDES, 128));

/// An ensemble. The longer training separates pitches better but is overconfident, and the shorter corrects that.
const SCHEDULES: [Schedule; 2] = [
    Schedule {
        step_count: 24_000,
        notes_per_shard: 1024,
        learning_rate: 0.006,
        weight_decay: 0.05,
    },
    Schedule { step_count: 2000, notes_per_shard: 1024, learning_rate: 0.008, weight_decay: 0.05 },
];
/// The weight of each network's logits when it screens all notes, and when it rates the suspects.
const SCREENING_WEIGHTS: [f32; 2] = [0.8, 0.0];
const RATING_WEIGHTS: [f32; 2] = [0.32, 0.48];

pub struct PitchErrorModel([Network; 2]);

#[derive(Serialize, Deserialize)]
pub(crate) struct PitchErrorParameters([StoredWeights; 2]);

/// A note that may be wrong, judged without regard to other suspects.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Suspect {
    log_odds: f32,
    /// Most probable first. The first is never `None`.
    corrections: [Option<Pitch>; MAX_CORRECTION_COUNT],
    genre: Genre,
}

/// One correction of one note, and the rows of the logits of the written and the corrected pitch.
struct Hypothesis {
    note_index: usize,
    rows: [usize; 2],
    correction: Pitch,
    /// The log prior, until the logits are added.
    log_odds: f32,
    genre: Genre,
}

impl PitchErrorModel {
    pub const SIDES: &[Side] = &[Side::Before, Side::After];

    /// Returns one entry for each of `window.notes`. `window` must be linked with [`Self::SIDES`].
    pub fn find_suspects(&self, window: ScoreWindow) -> Vec<Option<Suspect>> {
        let mut suspects = vec![None; window.notes.len()];
        self.rate_notes(window, &Vec::from_iter(0..suspects.len()), false, &mut suspects);
        let suspect_indices =
            Vec::from_iter((0..suspects.len()).filter(|&index| suspects[index].is_some()));
        self.rate_notes(window, &suspect_indices, true, &mut suspects);
        suspects
    }

    /// Returns `None` if `parameters` do not fit the architecture.
    pub(crate) fn from_parameters(parameters: &PitchErrorParameters) -> Option<PitchErrorModel> {
        let [first, second] =
            parameters.0.each_ref().map(|stored| ARCHITECTURE.load_network(stored));
        Some(PitchErrorModel([first?, second?]))
    }

    pub(crate) fn train_from_scratch(
        scores: &[TrainingScore],
        progress: ProgressCallback,
    ) -> Result<PitchErrorParameters, Cancelled> {
        let step_counts = SCHEDULES.map(|schedule| schedule.step_count as f32);
        let train_member = |index: usize| {
            let report_progress = |fraction: f32| {
                let step = step_counts[..index].iter().sum::<f32>() + fraction * step_counts[index];
                progress(step / step_counts.iter().sum::<f32>())
            };
            let mut weights = ARCHITECTURE.initialize_weights(&mut SeededRng::seed_from_u64(1));
            train_network::<ErrorObjective>(
                *ARCHITECTURE,
                &mut weights,
                scores,
                SCHEDULES[index],
                &report_progress,
            )?;
            Ok(StoredWeights::from_weights(&weights))
        };
        Ok(PitchErrorParameters([train_member(0)?, train_member(1)?]))
    }

    fn compute_logits(&self, batch: Batch, network_weights: [f32; 2]) -> Vec<f32> {
        let mut sums = vec![0.0; batch.count_candidates()];
        for (network, weight) in
            self.0.iter().zip(network_weights).filter(|(_, weight)| *weight > 0.0)
        {
            let logits = network.compute_logits(batch.clone());
            sums.iter_mut().zip(logits).for_each(|(sum, logit)| *sum += weight * logit);
        }
        sums
    }

    /// Sets the entries of `suspects` at `note_indices`.
    fn rate_notes(
        &self,
        window: ScoreWindow,
        note_indices: &[usize],
        is_exhaustive: bool,
        suspects: &mut [Option<Suspect>],
    ) {
        let (mut batch, mut logits, mut hypotheses) = (Batch::default(), Vec::new(), Vec::new());
        let network_weights = if is_exhaustive { RATING_WEIGHTS } else { SCREENING_WEIGHTS };
        for &note_index in note_indices {
            let context = NoteContext::new(window, note_index, Mask::Note);
            let genre = channel::classify_genre(&context);
            let mut add_hypotheses = |context: &NoteContext, mask| {
                let (written_row, start) =
                    (logits.len() + batch.count_candidates(), hypotheses.len());
                for correction in candidates::iter_corrections(context, mask, is_exhaustive) {
                    if let Some(log_odds) =
                        channel::compute_log_prior(context, mask, genre, correction)
                    {
                        let rows = [written_row, written_row + 1 + hypotheses.len() - start];
                        hypotheses.push(Hypothesis {
                            note_index,
                            rows,
                            correction,
                            log_odds,
                            genre,
                        });
                    }
                }
                let corrections =
                    hypotheses[start..].iter().map(|hypothesis| hypothesis.correction);
                batch.add_note(
                    context,
                    std::iter::once(context.note.pitch).chain(corrections).map(Some),
                );
            };
            add_hypotheses(&context, Mask::Note);
            if genre != Genre::Song && context.has_group() {
                add_hypotheses(&NoteContext::new(window, note_index, Mask::Group), Mask::Group);
            }
            if batch.is_full() {
                logits.extend(self.compute_logits(take(&mut batch), network_weights));
            }
        }
        logits.extend(self.compute_logits(batch, network_weights));
        for Hypothesis { rows: [written, corrected], log_odds, .. } in &mut hypotheses {
            *log_odds += logits[*corrected] - logits[*written];
        }
        for hypotheses in hypotheses.chunk_by_mut(|a, b| a.note_index == b.note_index) {
            hypotheses.sort_by(|a, b| b.log_odds.total_cmp(&a.log_odds));
            suspects[hypotheses[0].note_index] = Suspect::from_hypotheses(hypotheses);
        }
    }
}

impl Parameters for PitchErrorParameters {
    fn is_valid(&self) -> bool {
        self.0.iter().all(Parameters::is_valid)
    }
}

impl Suspect {
    /// `hypotheses` are those of one note, most probable first.
    fn from_hypotheses(hypotheses: &[Hypothesis]) -> Option<Suspect> {
        let best = hypotheses.first().filter(|best| best.log_odds >= MIN_LOG_ODDS)?;
        let mut corrections = [None; MAX_CORRECTION_COUNT];
        for other in hypotheses
            .iter()
            .take_while(|other| best.log_odds - other.log_odds <= MAX_CORRECTION_GAP)
        {
            let is_available =
                |slot: &&mut Option<Pitch>| slot.is_none_or(|pitch| pitch == other.correction);
            if let Some(slot) = corrections.iter_mut().find(is_available) {
                *slot = Some(other.correction);
            }
        }
        Some(Suspect { log_odds: best.log_odds, corrections, genre: best.genre })
    }
}
