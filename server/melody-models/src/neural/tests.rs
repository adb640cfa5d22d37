use humdrum::{Key, KeySignature, MelodyNote, Meter, Pitch, Ticks};
use proptest::prelude::*;
use rand::{RngExt, SeedableRng};

use crate::corpus::Corpus;
use crate::prediction::{Distribution, PitchModel, predict_voice};
use crate::progress::{Cancelled, ignore_progress};
use crate::registry::{self, TrainingInput};
use crate::testing::{build_proptest_config, parse_melody};

fn get_melody_model() -> &'static dyn PitchModel {
    &*registry::find_bundled::<dyn PitchModel>("melody").unwrap().predictor
}

fn collect_distributions(notes: &[MelodyNote]) -> Vec<Distribution> {
    let mut distributions = Vec::new();
    get_melody_model()
        .visit_distributions(notes, 0, &mut |_, distribution| distributions.push(*distribution));
    distributions
}

fn sum_surprisals(model: &dyn PitchModel, notes: &[MelodyNote]) -> f32 {
    predict_voice(model, notes).iter().map(|prediction| prediction.surprisal.0).sum()
}

/// Generates arbitrary pitches and rhythms, with or without a key, signature and meter.
fn generate_melody() -> impl Strategy<Value = Vec<MelodyNote>> {
    let ticks = || prop_oneof![0..4 * Ticks::QUARTER.0, Just(0), Just(i32::MAX)].prop_map(Ticks);
    let midi = prop_oneof![60..72u8, 0..128u8];
    let note = (midi, ticks(), ticks(), ticks(), any::<u8>(), any::<[bool; 3]>()).prop_map(
        |(midi, duration, rest_before, position, downbeats, is_present)| MelodyNote {
            pitch: Pitch::from_midi(midi, 0),
            duration,
            rest_before,
            position,
            downbeat_count: downbeats,
            key: Key::parse_value("e-:").filter(|_| is_present[0]),
            signature: is_present[1].then(|| KeySignature::from_fifths(2)),
            meter: Meter::parse_value("7/8").filter(|_| is_present[2]),
            ..parse_melody("c")[0]
        },
    );
    prop::collection::vec(note, 1..40)
}

proptest! {
    #![proptest_config(build_proptest_config(48))]

    #[test]
    fn distributions_are_positive_and_sum_to_one(notes in generate_melody()) {
        for distribution in collect_distributions(&notes) {
            prop_assert!(distribution.iter().all(|&probability| probability > 0.0));
            prop_assert!((distribution.iter().sum::<f32>() - 1.0).abs() < 1e-4);
        }
        let durations = get_melody_model().compute_duration_surprisals(&notes, 0).unwrap();
        prop_assert!(durations.iter().all(|bits| bits.0.is_finite()));
    }

    #[test]
    fn prediction_ignores_target_pitch_and_later_notes(
        notes in generate_melody(), index in any::<prop::sample::Index>(), midi in 0..128u8,
    ) {
        let index = index.index(notes.len());
        let mut changed = notes[..=index].to_vec();
        changed[index].pitch = Pitch::from_midi(midi, -3);
        let (before, after) = (collect_distributions(&notes)[index], collect_distributions(&changed)[index]);
        prop_assert!(before.iter().zip(after).all(|(a, b)| (a - b).abs() < 1e-5));
    }
}

#[test]
fn duration_probabilities_sum_to_at_most_one() {
    let mut notes = parse_melody("c d e f g a");
    let probabilities = [1, 2, 3, 4, 6, 8, 12, 16].map(|sixteenths| {
        notes[5].duration = Ticks(Ticks::QUARTER.0 / 4 * sixteenths);
        (-get_melody_model().compute_duration_surprisals(&notes, 5).unwrap()[0].0).exp2()
    });
    assert!((0.9..=1.0).contains(&probabilities.iter().sum::<f32>()), "{probabilities:?}");
    assert!(probabilities[3] > 0.5, "{probabilities:?}");
}

#[test]
fn predict_is_causal_across_windows() {
    let mut rng = rand::rngs::ChaCha8Rng::seed_from_u64(1);
    let letters =
        Vec::from_iter((0..900).map(|_| ["c", "d", "e", "g", "a"][rng.random_range(0..5)]));
    let notes = parse_melody(&letters.join(" "));
    let full_predictions = predict_voice(get_melody_model(), &notes);
    for length in [100, 250, 300, 410, 650] {
        for (prefix_prediction, full_prediction) in
            predict_voice(get_melody_model(), &notes[..length]).iter().zip(&full_predictions)
        {
            assert!(
                (prefix_prediction.surprisal.0 - full_prediction.surprisal.0).abs() < 1e-4,
                "{length}"
            );
        }
    }
}

#[test]
fn predict_gives_repeated_motif_lower_surprisal() {
    let motif = "c f# d b- e g# d- a ";
    let [once, twice] = [1, 2].map(|repeat_count| {
        sum_surprisals(get_melody_model(), &parse_melody(&motif.repeat(repeat_count)))
    });
    assert!(twice - once < once / 2.0, "{once} then {twice}");
}

#[test]
fn fit_model_learns_deterministically_and_supports_cancellation() {
    let notes = parse_melody("c f# d b- e g# d- a c");
    let corpus = Corpus { melodies: vec![notes.clone(); 16], ..Corpus::default() };
    let kind = registry::find_kind("melody").unwrap();
    let file = kind.fit_model(&TrainingInput::new(&corpus, &ignore_progress)).unwrap();
    let fitted = registry::decode_model::<dyn PitchModel>(&file).unwrap().predictor;
    assert!(sum_surprisals(&*fitted, &notes) < 0.7 * sum_surprisals(get_melody_model(), &notes));
    assert!(kind.fit_model(&TrainingInput::new(&corpus, &ignore_progress)).unwrap() == file);
    assert!(kind.fit_model(&TrainingInput::new(&corpus, &|_| Err(Cancelled))).is_err());
}
