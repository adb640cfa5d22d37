//! Gradient checks of the pitch network and the duration classifier, with a fixed dropout mask.

use humdrum::MelodyNote;
use rand::SeedableRng;
use test_fixtures::parse_melody;

use super::duration_model::{self, DURATION_CLASSIFIER};
use super::input::NetworkInput;
use super::network::NETWORK;
use super::ngrams::{NgramOccurrences, Ngrams};
use crate::nn::SeededRng;
use crate::nn::gradient_check::{assert_gradient_matches, create_random_weights};
use crate::note_features::NoteFeatures;

/// The notes before this index are context only, and the last `WARM_UP_LENGTH` of them enter the recurrence.
const START_INDEX: usize = 5;
const WARM_UP_LENGTH: usize = 3;

/// Has an exact and a transposed repeat for the copy attention, and a leap beyond the candidate pitches.
fn parse_test_melody() -> Vec<MelodyNote> {
    parse_melody("*M3/4 *k[f#] *G: 4g 8a 8b 4g = 2d 4r = 4g 8a 8b 4g = 4a 8b 8cc# 4a = 4DD 2g ==")
}

fn create_dropout_rng() -> SeededRng {
    SeededRng::seed_from_u64(1)
}

fn compute_cross_entropy(target_probabilities: impl Iterator<Item = f32>) -> f64 {
    target_probabilities.map(|probability| -f64::from(probability).ln()).sum()
}

#[test]
fn pitch_gradient_matches_finite_differences() {
    let notes = parse_test_melody();
    let prefixes = (1..=notes.len()).map(|length| NoteFeatures::from_notes(&notes[..length]));
    let ngrams =
        NgramOccurrences::from_melodies(prefixes).count_ngrams(|_| true, &Ngrams::default());
    let features = NoteFeatures::from_notes(&notes);
    let input = NetworkInput::from_features(&features, &ngrams, START_INDEX, WARM_UP_LENGTH);
    let target_pitches = notes[START_INDEX..].iter().map(|note| note.pitch.to_midi());
    let target_indices: Vec<Option<usize>> = (input.queries.iter().zip(target_pitches.clone()))
        .map(|(query, midi)| {
            let candidates = &input.candidates[query.candidates.clone()];
            candidates.iter().position(|candidate| candidate.value.midi == midi)
        })
        .collect();
    assert!(target_indices.contains(&None), "the loss must cover a pitch that is no candidate");

    let run_forward =
        |weights: &[f32]| NETWORK.run_forward(weights, &input, Some(&mut create_dropout_rng()));
    let weights = create_random_weights(&NETWORK.layout);
    let mut gradient = vec![0.0; weights.len()];
    NETWORK.run_backward(&weights, &mut gradient, &input, run_forward(&weights), target_pitches);
    assert_gradient_matches(&NETWORK.layout, &weights, &gradient, |weights| {
        let pass = run_forward(weights);
        compute_cross_entropy(input.queries.iter().enumerate().map(|(query_index, query)| {
            let (probabilities, other_probability) = pass.get_probabilities(query_index, query);
            target_indices[query_index].map_or(other_probability, |index| probabilities[index])
        }))
    });
}

#[test]
fn duration_gradient_matches_finite_differences() {
    let features = NoteFeatures::from_notes(&parse_test_melody());
    let inputs = duration_model::extract_features(&features, START_INDEX);
    let classes: Vec<usize> =
        features[START_INDEX..].iter().map(|note| note.duration_class).collect();

    let classifier = &*DURATION_CLASSIFIER;
    let weights = create_random_weights(&classifier.layout);
    let mut gradient = vec![0.0; weights.len()];
    let mut rng = create_dropout_rng();
    classifier.accumulate_gradient(&weights, &mut gradient, &inputs, &classes, &mut rng);
    assert_gradient_matches(&classifier.layout, &weights, &gradient, |weights| {
        let pass = classifier.run_forward(weights, &inputs, Some(&mut create_dropout_rng()));
        compute_cross_entropy(
            classes.iter().enumerate().map(|(row, &class)| pass.probabilities[(row, class)]),
        )
    });
}
