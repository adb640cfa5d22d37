use std::assert_matches;

use humdrum::{MelodyNoteFlags, Ticks};
use proptest::prelude::*;
use test_fixtures::examples::ODE_TO_JOY;
use test_fixtures::{parse_last_voice, parse_melody};

use super::*;
use crate::corpus::Corpus;
use crate::model_file::ModelFileError;
use crate::prediction::Bits;
use crate::progress::ignore_progress;
use crate::registry::{self, FitError, TrainingInput};
use crate::testing::build_proptest_config;

pub fn load_ode_to_joy() -> LabeledMelody {
    LabeledMelody::new(parse_last_voice(ODE_TO_JOY).get_notes(), &[0, 15, 30, 47]).unwrap()
}

fn predict_starts(model: &BoundaryModel, notes: &[MelodyNote]) -> Vec<usize> {
    let boundaries = model.predict_boundaries(notes);
    (0..notes.len()).filter(|&note_index| boundaries[note_index].starts_phrase()).collect()
}

#[test]
fn predict_boundaries_finds_phrases_with_or_without_meter_and_key() {
    let mut notes = load_ode_to_joy().notes[..30].to_vec();
    // Both two phrases and four half-phrases are valid segmentations.
    let assert_starts = |notes: &[MelodyNote]| {
        let actual = predict_starts(BoundaryModel::get_bundled(), notes);
        assert!(actual == [0, 15] || actual == [0, 8, 15, 23], "{actual:?}");
    };
    assert_starts(&notes);
    FeatureGroup::Meter.ablate_notes(&mut notes);
    FeatureGroup::Key.ablate_notes(&mut notes);
    assert_starts(&notes);
}

#[test]
fn fermata_ends_phrase_and_ranks_as_top_cue() {
    let (model, mut notes) = (BoundaryModel::get_bundled(), load_ode_to_joy().notes);
    assert!(!model.predict_boundaries(&notes)[4].starts_phrase());
    notes[3].flags |= MelodyNoteFlags::FERMATA;
    let boundary = model.predict_boundaries(&notes)[4];
    assert!(boundary.starts_phrase());
    assert_eq!(model.rank_cues(boundary.cues)[0], BoundaryCue::Fermata);
}

#[test]
fn punctuation_raises_and_mid_word_lowers_boundary_probability() {
    let predict_probability = |previous_flags: MelodyNoteFlags, current_flags: MelodyNoteFlags| {
        let mut notes = load_ode_to_joy().notes;
        notes.iter_mut().for_each(|note| note.flags |= MelodyNoteFlags::SYLLABLE);
        notes[3].flags |= previous_flags;
        notes[4].flags |= current_flags;
        BoundaryModel::get_bundled().predict_boundaries(&notes)[4].probability
    };
    let baseline = predict_probability(MelodyNoteFlags::empty(), MelodyNoteFlags::empty());
    assert!(predict_probability(MelodyNoteFlags::PUNCTUATION, MelodyNoteFlags::empty()) > baseline);
    assert!(predict_probability(MelodyNoteFlags::empty(), MelodyNoteFlags::MID_WORD) < baseline);
}

#[test]
fn fit_model_learns_labels_and_round_trips() {
    let (notes, labeled_starts) = (load_ode_to_joy().notes, vec![0, 30]);
    assert_ne!(predict_starts(BoundaryModel::get_bundled(), &notes), labeled_starts);
    let corpus = Corpus {
        name: "halves".into(),
        melodies: vec![notes.clone()],
        marked_starts: vec![labeled_starts.clone()],
        ..Corpus::default()
    };
    let kind = registry::find_kind("phrases").unwrap();
    let fit_model = |corpus| kind.fit_model(&TrainingInput::new(corpus, &ignore_progress));
    let model = registry::decode_model::<BoundaryModel>(&fit_model(&corpus).unwrap()).unwrap();
    assert_eq!(predict_starts(&model.predictor, &notes), labeled_starts);

    let unlabeled = Corpus { marked_starts: vec![vec![]], ..corpus.clone() };
    assert_matches!(fit_model(&unlabeled), Err(FitError::NoLabeledMelodies(_)));
}

#[test]
fn decode_model_rejects_invalid_weights() {
    let mut model = BoundaryModel::get_bundled().clone();
    model.weights[0] = f32::NAN;
    let bytes =
        registry::find_kind("phrases").unwrap().encode_model("", &[load_ode_to_joy()], &model);
    assert_matches!(
        registry::decode_model::<BoundaryModel>(&bytes).err(),
        Some(ModelFileError::Corrupt)
    );
}

/// A failure means that users' existing model files are interpreted differently: see `ModelKind::format_version`.
#[test]
fn weight_layout_is_stable() {
    let mut model = BoundaryModel::get_bundled().clone();
    for (index, weight) in model.weights.iter_mut().enumerate() {
        *weight = ((index * index % 1009) as f32 - 504.0) / 5000.0;
    }
    let boundaries = model.predict_boundaries(&load_ode_to_joy().notes);
    let actual = [5, 15, 30, 50].map(|note_index| boundaries[note_index].probability);
    let expected = [0.569f32, 0.467, 0.406, 0.453];
    assert!(actual.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.002), "{actual:?}");
}

#[test]
fn predict_boundaries_changes_only_near_edit() {
    let mut notes = load_ode_to_joy().notes.repeat(60);
    let before = BoundaryModel::get_bundled().predict_boundaries(&notes);
    notes[100].duration = Ticks::QUARTER + Ticks::QUARTER;
    let after = BoundaryModel::get_bundled().predict_boundaries(&notes);
    assert_ne!(before[..200], after[..200]);
    assert_eq!(before[1200..], after[1200..]);
}

#[test]
fn baselines_detect_rests_and_surprisal_peaks() {
    assert_eq!(
        baselines::predict_from_rests(&parse_melody("4r 4c 4d 8r 4e 4f")),
        [true, false, true, false]
    );
    let peaks = baselines::predict_from_surprisal_peaks(&[3.0, 2.0, 2.2, 1.0, 6.0, 2.0].map(Bits));
    assert_eq!(peaks, [true, false, false, false, true, false]);
}

#[test]
fn metrics_exclude_first_note() {
    let melody = LabeledMelody::new(&parse_melody("4c 4d 4e"), &[0, 1]).unwrap();
    let boundaries = [0.0, 0.75, 0.75]
        .map(|probability| Boundary { probability, cues: BoundaryCueSet::default() });
    let counts = MatchCounts::from_predictions(&boundaries, &melody);
    assert_eq!(
        (counts.compute_precision(), counts.compute_recall(), counts.compute_f1()),
        (0.5, 1.0, 2.0 / 3.0)
    );
    assert_eq!(Calibration::from_predictions(&boundaries, &melody).compute_error(), 0.25);
}

proptest! {
    #![proptest_config(build_proptest_config(128))]

    #[test]
    fn predict_boundaries_returns_valid_probability_per_note(
        tokens in prop::collection::vec(
            r"(4|8|2\.|12|000|1024|1%9999|999999)(c|g#|BB|ccccc|r)[;,()]?|=|=:\|!|\*M(3/4|1/64|999/1)",
            0..90,
        ),
    ) {
        let notes = parse_melody(&format!("{} 4c", tokens.join(" ")));
        let boundaries = BoundaryModel::get_bundled().predict_boundaries(&notes);
        prop_assert_eq!(boundaries.len(), notes.len());
        prop_assert_eq!(boundaries[0].probability, 1.0);
        prop_assert!(boundaries.iter().all(|boundary| (0.0..=1.0).contains(&boundary.probability)));
    }
}
