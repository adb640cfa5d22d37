//! Abdallah and Gold's experiments: the six models ranked by variational free energy, on a whole
//! corpus and on small subsets of it (their figure 3).

mod plot;

use std::f64::consts::LN_2;
use std::sync::atomic::{AtomicUsize, Ordering};

use humdrum::MelodyNote;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rayon::prelude::*;

pub use self::plot::render_plot;
pub use crate::dirichlet::{Prior, PriorShape};
use crate::pitch_range;
use crate::progress::{Cancelled, ProgressCallback};
use crate::registry::{MODEL_KINDS, ModelKind, Trainer};

/// The subset sizes of the second experiment.
pub const SUBSET_SIZES: [usize; 9] = [1, 2, 3, 5, 7, 10, 15, 20, 30];

/// The number of random subsets per size.
pub const SUBSETS_PER_SIZE: usize = 20;

/// One model's free energy over the grid of priors, in bits per note.
#[derive(Clone, Debug, PartialEq)]
pub struct ModelResult {
    pub model: &'static str,
    pub best: f64,
    pub worst: f64,
    pub best_prior: Prior,
}

/// The results for one corpus, best first.
#[derive(Clone, Debug, PartialEq)]
pub struct Ranking {
    pub corpus: String,
    pub results: Vec<ModelResult>,
}

/// The models' mean free energies over the subsets of one size.
#[derive(Clone, Debug, PartialEq)]
pub struct SubsetRanking {
    pub size: usize,
    pub results: Vec<ModelResult>,
}

/// Each prior of one model's grid, with the bits per note under it.
type PriorGrid = Vec<(Prior, f64)>;

/// Iterates over the paper's six models.
pub fn iter_paper_models() -> impl Iterator<Item = &'static ModelKind> {
    MODEL_KINDS
        .iter()
        .filter(|kind| matches!(kind.trainer, Trainer::Markov(_) | Trainer::Grammar(_)))
}

/// Ranks the models, best first. `melodies` and each melody in it must be non-empty.
pub fn rank_models(
    melodies: &[Vec<MelodyNote>],
    progress: ProgressCallback,
) -> Result<Vec<ModelResult>, Cancelled> {
    Ok(summarize_grids(evaluate_prior_grids(&pitch_range::to_midi_melodies(melodies), progress)?))
}

/// Ranks the models on random subsets of each size up to `melodies.len()`. All models use the same subsets, and
/// each uses the prior with the lowest mean free energy over them. Each melody must be non-empty.
pub fn rank_on_subsets(
    melodies: &[Vec<MelodyNote>],
    seed: u64,
    progress: ProgressCallback,
) -> Result<Vec<SubsetRanking>, Cancelled> {
    let melodies = pitch_range::to_midi_melodies(melodies);
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let sizes = SUBSET_SIZES.into_iter().filter(|&size| size <= melodies.len());
    let total_melody_count = SUBSETS_PER_SIZE * sizes.clone().sum::<usize>();
    let started_melody_count = AtomicUsize::new(0);
    let rankings = sizes.map(|size| {
        let sample_subset = |_| melodies.sample(&mut rng, size).cloned().collect();
        let subsets: Vec<Vec<Vec<i32>>> = (0..SUBSETS_PER_SIZE).map(sample_subset).collect();
        let subset_grids = subsets.par_iter().map(|subset| {
            let fraction = started_melody_count.fetch_add(size, Ordering::Relaxed) as f32
                / total_melody_count as f32;
            evaluate_prior_grids(subset, &|_| progress(fraction))
        });
        let subset_grids: Vec<Vec<PriorGrid>> = subset_grids.collect::<Result<_, _>>()?;
        Ok(SubsetRanking { size, results: summarize_grids(average_grids(&subset_grids)) })
    });
    rankings.collect()
}

fn evaluate_prior_grids(
    melodies: &[Vec<i32>],
    progress: ProgressCallback,
) -> Result<Vec<PriorGrid>, Cancelled> {
    let nats_per_bit_per_note = LN_2 * melodies.iter().map(Vec::len).sum::<usize>() as f64;
    // The Markov models take negligible time, so each of the two grammars is half of the progress.
    let mut finished_grammar_count = 0.0;
    let grids = iter_paper_models().map(|kind| {
        let mut grid = match kind.trainer {
            Trainer::Markov(config) => config.compute_free_energies(melodies),
            Trainer::Grammar(parameterisation) => {
                let grid = parameterisation.compute_free_energies(melodies, &|fraction| {
                    progress((finished_grammar_count + fraction) / 2.0)
                });
                finished_grammar_count += 1.0;
                grid?
            }
            Trainer::Function(_) => unreachable!("the paper has only Markov models and grammars"),
        };
        grid.iter_mut().for_each(|(_, energy)| *energy /= nats_per_bit_per_note);
        Ok(grid)
    });
    grids.collect()
}

fn average_grids(subset_grids: &[Vec<PriorGrid>]) -> Vec<PriorGrid> {
    let mut means = subset_grids[0].clone();
    for (model_index, grid) in means.iter_mut().enumerate() {
        for (prior_index, (_, bits)) in grid.iter_mut().enumerate() {
            let total: f64 =
                subset_grids.iter().map(|grids| grids[model_index][prior_index].1).sum();
            *bits = total / subset_grids.len() as f64;
        }
    }
    means
}

fn summarize_grids(grids: Vec<PriorGrid>) -> Vec<ModelResult> {
    let results = iter_paper_models().zip(grids).map(|(kind, mut grid)| {
        grid.sort_by(|a, b| a.1.total_cmp(&b.1));
        let ((best_prior, best), (_, worst)) = (grid[0], grid[grid.len() - 1]);
        ModelResult { model: kind.name, best, worst, best_prior }
    });
    let mut results: Vec<_> = results.collect();
    results.sort_by(|a, b| a.best.total_cmp(&b.best));
    results
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::progress::ignore_progress;
    use crate::testing::parse_melody;

    fn build_scale_corpus() -> Vec<Vec<MelodyNote>> {
        ["c d e f g f e d c", "G A B c d c B A G", "ff gg aa bb- ccc bb- aa gg ff"]
            .map(parse_melody)
            .into()
    }

    #[test]
    fn rank_models_prefers_interval_models_on_transposed_melodies() {
        let results =
            rank_models(&[build_scale_corpus(), build_scale_corpus()].concat(), &ignore_progress)
                .unwrap();
        let find_rank = |model| results.iter().position(|result| result.model == model).unwrap();
        assert_eq!(results.len(), 6);
        assert!(
            find_rank("i2gram") < find_rank("p2gram") && find_rank("i1gram") < find_rank("p1gram")
        );
        assert!(results.iter().all(|result| 0.0 < result.best && result.best < result.worst));
    }

    #[test]
    fn rank_on_subsets_matches_rank_models_at_full_size() {
        let subsets = rank_on_subsets(&build_scale_corpus(), 1, &ignore_progress).unwrap();
        assert_eq!(subsets.iter().map(|subset| subset.size).collect::<Vec<_>>(), [1, 2, 3]);
        for (subset_result, corpus_result) in subsets[2]
            .results
            .iter()
            .zip(rank_models(&build_scale_corpus(), &ignore_progress).unwrap())
        {
            assert_eq!(subset_result.model, corpus_result.model);
            assert!((subset_result.best - corpus_result.best).abs() < 1e-6);
        }
    }

    #[test]
    fn rank_models_penalises_out_of_range_notes() {
        let results =
            rank_models(&[parse_melody("CCC ccccc CCC ccccc CCC ccccc")], &ignore_progress)
                .unwrap();
        assert!(results.iter().all(|result| (20.0..25.0).contains(&result.best)), "{results:?}");
    }

    #[test]
    fn ranking_supports_cancellation() {
        assert_eq!(rank_models(&build_scale_corpus(), &|_| Err(Cancelled)), Err(Cancelled));
        assert_eq!(rank_on_subsets(&build_scale_corpus(), 1, &|_| Err(Cancelled)), Err(Cancelled));
    }
}
