//! The forward pass, shared by inference and training.

use super::ablation::FeatureGroup;
use super::network::{StageActivations, WIDTH};
use super::notation_cues::{self, NotationCue};
use super::second_pass_features::{self, PhraseLengthHistogram};
use super::self_similarity::SelfSimilarity;
use super::semi_crf::{Lattice, Potentials};
use super::timing::TimedNotes;
use super::{NETWORK, local_features};
use crate::nn::{Matrix, SeededRng, SparseFeatures, compute_sigmoid};

/// Notes whose local boundary probability is below this are pruned from the lattice.
const MIN_CANDIDATE_PROBABILITY: f32 = 0.003;

pub struct ForwardPass {
    pub similarity: Option<SelfSimilarity>,
    pub cues: Vec<(usize, NotationCue)>,
    pub stages: Vec<StageOutput>,
    pub potentials: Potentials,
    pub lattice: Lattice,
}

pub struct StageOutput {
    pub activations: StageActivations,
    /// Each note's local boundary probability, without the semi-CRF.
    pub probabilities: Vec<f32>,
}

/// The additional inputs of a training pass.
pub struct TrainingInput<'a> {
    /// The labeled boundaries, which the lattice must contain.
    pub starts: &'a [bool],
    /// For dropout.
    pub rng: &'a mut SeededRng,
}

pub fn run_forward_pass(
    weights: &[f32],
    ablated_group: Option<FeatureGroup>,
    timed_notes: &TimedNotes<'_>,
    mut training_input: Option<TrainingInput<'_>>,
) -> ForwardPass {
    let similarity = (ablated_group != Some(FeatureGroup::Repeats))
        .then(|| SelfSimilarity::from_notes(timed_notes));
    let uses_second_pass = ablated_group != Some(FeatureGroup::SecondPass);
    let cues = notation_cues::find_cues(timed_notes.notes);
    let mut stages: Vec<StageOutput> = Vec::new();
    let mut logits = Vec::new();
    for stage in &NETWORK.stages {
        let features = match stages.last() {
            None => local_features::extract_features(timed_notes, similarity.as_ref()),
            Some(previous_stage) if uses_second_pass => second_pass_features::extract_features(
                timed_notes,
                similarity.as_ref(),
                &previous_stage.probabilities,
            ),
            Some(_) => SparseFeatures::new_empty(timed_notes.len()),
        };
        let create_zero_states = || Matrix::zeros((timed_notes.len(), WIDTH));
        let states = stages.last().map_or_else(create_zero_states, |previous_stage| {
            previous_stage.activations.states.clone()
        });
        let rng = training_input.as_mut().map(|training_input| &mut *training_input.rng);
        let activations;
        (logits, activations) = stage.run_forward_pass(weights, features, states, rng);
        for &(note_index, cue) in &cues {
            logits[note_index] +=
                cue.get_initial_weight() + weights[NETWORK.cue_offsets.start + cue as usize];
        }
        let mut probabilities: Vec<f32> =
            logits.iter().map(|&logit| compute_sigmoid(logit)).collect();
        probabilities[0] = f32::from(timed_notes.is_voice_start);
        stages.push(StageOutput { activations, probabilities });
    }
    logits[0] = 0.0;

    let StageOutput { activations, probabilities: local_probabilities } = &stages[stages.len() - 1];
    let potentials = Potentials {
        boundary: logits,
        start_scores: NETWORK.start_head.run_forward_pass(weights, &activations.states),
        end_scores: NETWORK.end_head.run_forward_pass(weights, &activations.states),
        frequency_scores: weights[NETWORK.frequency_scores.clone()].to_vec(),
    };
    let starts = training_input.map(|training_input| training_input.starts);
    let is_labeled = |note_index: usize| starts.is_some_and(|starts| starts[note_index]);
    let is_candidate = |note_index: usize| {
        note_index == 0
            || note_index == timed_notes.len()
            || local_probabilities[note_index] >= MIN_CANDIDATE_PROBABILITY
            || is_labeled(note_index)
    };
    let candidates: Vec<usize> =
        (0..=timed_notes.len()).filter(|&note_index| is_candidate(note_index)).collect();
    let histogram =
        uses_second_pass.then(|| PhraseLengthHistogram::new(timed_notes, local_probabilities));
    let find_labeled_start = |end: usize| {
        starts.map(|starts| starts[..end].iter().rposition(|&is_start| is_start).unwrap_or(0))
    };
    let lattice = Lattice::new(timed_notes, histogram.as_ref(), &candidates, find_labeled_start);
    ForwardPass { similarity, cues, stages, potentials, lattice }
}

impl ForwardPass {
    pub fn get_last_stage(&self) -> &StageOutput {
        &self.stages[self.stages.len() - 1]
    }

    /// Returns each note's marginal probability of starting a phrase. Pruned notes keep their local probability.
    pub fn compute_marginals(&self) -> Vec<f32> {
        let local_probabilities = &self.get_last_stage().probabilities;
        let keep_if_pruned = |&probability: &f32| {
            if probability < MIN_CANDIDATE_PROBABILITY { probability } else { 0.0 }
        };
        let mut probabilities: Vec<f32> = local_probabilities.iter().map(keep_if_pruned).collect();
        let (marginals, _) = self.lattice.compute_marginals(&self.potentials);
        for (segment, marginal) in self.lattice.segments.iter().zip(marginals) {
            probabilities[segment.start] = (probabilities[segment.start] + marginal).min(1.0);
        }
        probabilities[0] = local_probabilities[0];
        probabilities
    }
}
