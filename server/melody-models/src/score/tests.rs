use humdrum::{KeySignature, Meter, Pitch, Score, ScoreNote, StaffContext, Ticks};
use proptest::prelude::*;
use rand::RngExt;
use test_fixtures::{generate_score, iter_seeds};

use super::{LinkedScore, ScorePitchModel};
use crate::pitch_error::PitchErrorModel;
use crate::prediction::{Distribution, PitchModel};
use crate::registry;
use crate::testing::build_proptest_config;

fn parse_notes(text: &str) -> Vec<ScoreNote> {
    Score::parse_text(text).iter_pieces().next().unwrap().extract_score_notes().get_notes().to_vec()
}

fn predict_range(notes: &[ScoreNote], note_range: std::ops::Range<usize>) -> Vec<Distribution> {
    let default_model = &registry::find_bundled::<dyn PitchModel>("default").unwrap().predictor;
    let (score, mut distributions) = (LinkedScore::new(notes, ScorePitchModel::SIDES), Vec::new());
    let model = default_model.get_score_model().unwrap();
    model.visit_distributions(score.get_window(note_range), |_, distribution| {
        distributions.push(*distribution)
    });
    distributions
}

fn assert_distributions_equal(actual: &Distribution, expected: &Distribution) {
    assert!(
        actual.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5),
        "{actual:?}\n{expected:?}"
    );
}

#[test]
fn distribution_ignores_own_pitch_later_notes_and_window_bounds() {
    for (_, mut rng) in iter_seeds(6) {
        let notes = parse_notes(&generate_score(60, &mut rng));
        let expected = predict_range(&notes, 0..notes.len());
        for _ in 0..12 {
            let index = rng.random_range(0..notes.len());
            let mut changed_notes = notes.clone();
            for note in &mut changed_notes[index..] {
                note.pitch = Pitch::from_midi(rng.random_range(40..90), 0);
            }
            assert_distributions_equal(
                &predict_range(&changed_notes, index..index + 1)[0],
                &expected[index],
            );
            changed_notes
                .truncate(index + usize::from(notes[index].chord_size - notes[index].chord_index));
            assert_distributions_equal(
                &predict_range(&changed_notes, index..index + 1)[0],
                &expected[index],
            );
        }
    }
}

#[test]
fn distribution_follows_simultaneous_notes() {
    let get_probabilities = |chord: &str| {
        let text = format!(
            "**kern\t**kern\n*M4/4\t*M4/4\n=1\t=1\n1C 1G\t1g\n=2\t=2\n{chord}\t1f\n*-\t*-\n"
        );
        let notes = parse_notes(&text);
        let distribution = predict_range(&notes, notes.len() - 1..notes.len())[0];
        [distribution[65], distribution[66]]
    };
    let [natural, sharp] = get_probabilities("1D 1F 1A");
    assert!(natural > 10.0 * sharp);
    let [natural, sharp] = get_probabilities("1D 1F# 1A");
    assert!(sharp > 10.0 * natural);
}

#[test]
fn distribution_copies_passage_beyond_context_radius() {
    let mut rng = test_fixtures::create_rng(1);
    let mut generate_notes = |count: usize| {
        let create_note = |_| ScoreNote {
            pitch: Pitch::from_midi(rng.random_range(60..72), 0),
            delay: Ticks::QUARTER,
            ..ScoreNote::default()
        };
        Vec::from_iter((0..count).map(create_note))
    };
    let (passage, filler) = (generate_notes(40), generate_notes(1000));
    let notes = [&passage[..], &filler, &passage].concat();
    let start = notes.len() - 20;
    let predictions = predict_range(&notes, start..notes.len()).into_iter().zip(&notes[start..]);
    let bits: f32 = predictions
        .map(|(distribution, note)| -distribution[usize::from(note.pitch.to_midi())].log2())
        .sum();
    assert!(bits / 20.0 < 1.0, "{bits}");
}

/// Generates notes with any pitch, rhythm and staff, of which some form chords.
fn generate_notes() -> impl Strategy<Value = Vec<ScoreNote>> {
    let ticks = || prop_oneof![0..4 * Ticks::QUARTER.0, Just(0), Just(1 << 27)].prop_map(Ticks);
    let pitches = prop::collection::vec((prop_oneof![28..35i8, -7..68i8], -3..=3i8), 1..4);
    let token = (pitches, ticks(), ticks(), ticks(), 0..3u16, 0..6u8, any::<(bool, u8)>())
        .prop_map(
            |(pitches, duration, delay, position, staff, layer, (has_context, downbeat_count))| {
                let context = StaffContext {
                    key: None,
                    signature: has_context
                        .then(|| KeySignature::from_fifths(i32::from(downbeat_count % 29) - 14)),
                    meter: Meter::parse_value("3/8").filter(|_| has_context),
                };
                let create_note = |(&(step, alteration), chord_index): (&(i8, i8), u8)| ScoreNote {
                    pitch: Pitch { step, alteration },
                    delay: if chord_index == 0 { delay } else { Ticks::ZERO },
                    chord_size: pitches.len() as u8,
                    staff_count: 3,
                    flags: Default::default(),
                    duration,
                    position,
                    downbeat_count,
                    staff,
                    layer,
                    chord_index,
                    context,
                };
                Vec::from_iter(pitches.iter().zip(0..).map(create_note))
            },
        );
    prop::collection::vec(token, 1..40).prop_map(|tokens| tokens.concat())
}

proptest! {
    #![proptest_config(build_proptest_config(60))]

    #[test]
    fn models_accept_arbitrary_notes(notes in generate_notes(), cut_counts in (0..3usize, 0..3usize)) {
        // A part of a long piece may begin and end within a chord.
        let notes = notes.get(cut_counts.0..notes.len().saturating_sub(cut_counts.1)).unwrap_or(&notes).to_vec();
        for distribution in predict_range(&notes, 0..notes.len()) {
            prop_assert!((distribution.iter().sum::<f32>() - 1.0).abs() < 1e-3);
        }
        let score = LinkedScore::new(&notes, PitchErrorModel::SIDES);
        let suspects = PitchErrorModel::get_bundled().find_suspects(score.get_window(0..notes.len()));
        for (index, error) in crate::pitch_error::select_errors(&score, 0, &suspects) {
            prop_assert!(error.log_odds.is_finite() && !error.corrections.contains(&notes[index].pitch));
        }
    }
}
