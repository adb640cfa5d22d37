//! Backward compatibility and fuzz tests of the model file decoder.
//!
//! `format-N/` holds a file of each kind that users can fit and that has a format N, as the first release with that format wrote it,
//! and that release's predictions. Never regenerate them: if one fails to decode or its predictions change,
//! increment the kind's format version and migrate.

use std::assert_matches;
use std::path::Path;

use humdrum::{MelodyNote, Score};
use melody_models::boundary::BoundaryModel;
use melody_models::model_file::ModelFileError;
use melody_models::pitch_error::PitchErrorModel;
use melody_models::registry::{self, MODEL_KINDS, ModelKind, Task};
use melody_models::score::{LinkedScore, ScorePitchModel};
use melody_models::section::{FrameSequence, SectionModel};
use melody_models::{PitchModel, Prediction, predict_voice};
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use test_fixtures::{build_piece, parse_last_voice};

/// The second has wide leaps, a rest and a fermata, and its opening is in the n-gram tables of `default.model`.
const TEST_MELODIES: [&str; 2] = [
    "*M3/4 *k[f#] *G: 4d = 4g 8a 8b 4g = 4f# 4f# 4dd = 4cc# 4DD 4a = 2.g",
    "*k[f#c#] *D: *M4/4 =1- 4f# 4f# 4g 4a = 4a 4g 4f# 4e = 4d 4d 4e 4f# = 4.f# 8e 4e 4r \
     = 4f# 4f# 4G 4a = 4a 4g 4f 4e = 4d 4d 4ee 4f# = 4.e 8d 2d; = 4e 4e 4f# 4d",
];

/// It has chords, a split, a tie, a grace note and a repeated bar.
const TEST_SCORE: &str = "**kern\t**kern\n*k[b-]\t*k[b-]\n*d:\t*d:\n*M2/4\t*M2/4\n=1\t=1\n4D\t4f 4a\n4A\t4e [4a\n\
    =2\t=2\n*\t*^\n2B-\t4a]\t2d\n.\t4g\t.\n*\t*v\t*v\n=3\t=3\n.\t8qb-\n2A;\t2c#; 2a;\n\
    =4\t=4\n4D\t4f 4a\n4A\t4e 4a\n==\t==\n*-\t*-\n";

/// Allows for the stored values' four decimals, and for floating-point differences among platforms.
const TOLERANCE: f32 = 1e-3;

const VERSION_OFFSET: usize = 8;
const HEADER_LENGTH: usize = 16;

fn iter_fittable_kinds() -> impl Iterator<Item = &'static ModelKind> {
    MODEL_KINDS.iter().filter(|kind| kind.is_user_fittable)
}

fn read_fixture(format_version: u32, file_name: &str) -> Vec<u8> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join(format!("tests/format-{format_version}/{file_name}"));
    std::fs::read(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

fn read_stored_model(kind: &ModelKind, format_version: u32) -> Vec<u8> {
    read_fixture(format_version, &format!("{}.model", kind.name))
}

/// Each row of `predictions.tsv` is a kind's name and its result of [`compute_predictions`].
fn read_stored_predictions(kind: &ModelKind, format_version: u32) -> Vec<f32> {
    let table = String::from_utf8(read_fixture(format_version, "predictions.tsv")).unwrap();
    let row = table.lines().find_map(|row| row.strip_prefix(kind.name)?.strip_prefix('\t'));
    let row = row.unwrap_or_else(|| panic!("predictions.tsv has no row for {}", kind.name));
    row.split(' ').map(|value| value.parse().unwrap()).collect()
}

fn parse_melody(tokens: &str) -> Vec<MelodyNote> {
    test_fixtures::parse_melody(&format!("{tokens} =="))
}

/// Decodes `bytes`, and returns the model's outputs for each note of [`TEST_MELODIES`] as one list.
fn compute_predictions(kind: &ModelKind, bytes: &[u8]) -> Result<Vec<f32>, ModelFileError> {
    let melodies = TEST_MELODIES.map(parse_melody);
    let mut values = Vec::new();
    match kind.task {
        Task::Pitch(_) => {
            let model = registry::decode_model::<dyn PitchModel>(bytes)?.predictor;
            for prediction in melodies.iter().flat_map(|notes| predict_voice(&*model, notes)) {
                values.push(prediction.surprisal.0);
                values.extend(prediction.duration_surprisal.map(|bits| bits.0));
            }
            if let Some(score_model) = model.get_score_model() {
                let notes = Score::parse_text(TEST_SCORE)
                    .iter_pieces()
                    .next()
                    .unwrap()
                    .extract_score_notes();
                let score = LinkedScore::new(notes.get_notes(), ScorePitchModel::SIDES);
                score_model.visit_distributions(
                    score.get_window(0..score.notes.len()),
                    |index, distribution| {
                        values.push(
                            Prediction::from_distribution(
                                distribution,
                                notes.get_notes()[index].pitch,
                            )
                            .surprisal
                            .0,
                        );
                    },
                );
            }
        }
        Task::Boundary(_) => {
            let model = registry::decode_model::<BoundaryModel>(bytes)?.predictor;
            for boundary in melodies.iter().flat_map(|notes| model.predict_boundaries(notes)) {
                values.push(boundary.probability);
                let cues = model.rank_cues(boundary.cues);
                values.extend(cues.into_iter().map(|cue| f32::from(cue as u8)));
            }
        }
        Task::Section(_) => {
            let model = registry::decode_model::<SectionModel>(bytes)?.predictor;
            // The stored phrase model, so that retraining the bundled one changes no value.
            let phrase_model =
                registry::decode_model::<BoundaryModel>(&read_fixture(1, "phrases.model"))?
                    .predictor;
            for text in [build_piece(TEST_MELODIES[1]), TEST_SCORE.to_owned()] {
                let melody = parse_last_voice(&text);
                let boundaries = phrase_model.predict_boundaries(melody.get_notes());
                let FrameSequence { frames, is_monophonic, .. } =
                    FrameSequence::new(&melody.get_piece().extract_texture(), &melody, &boundaries);
                let predictions = model.predict_window(&frames, 0..frames.len(), is_monophonic);
                values.extend(
                    predictions
                        .iter()
                        .flat_map(|prediction| [prediction.start, prediction.cadence]),
                );
            }
        }
        Task::PitchError(_) => unreachable!("users store no proofreader"),
    }
    Ok(values)
}

#[test]
fn every_kind_and_format_version_has_stored_file_with_unchanged_predictions() {
    for kind in iter_fittable_kinds() {
        for format_version in 1..=kind.format_version {
            let bytes = read_stored_model(kind, format_version);
            assert!(bytes[VERSION_OFFSET..].starts_with(&format_version.to_le_bytes()));
            let actual = compute_predictions(kind, &bytes).unwrap();
            let expected = read_stored_predictions(kind, format_version);
            let is_close = |(actual, expected): (&f32, &f32)| (actual - expected).abs() < TOLERANCE;
            assert!(
                actual.len() == expected.len() && actual.iter().zip(&expected).all(is_close),
                "{}, format {format_version}: expected {expected:?}, got {actual:?}",
                kind.name
            );
        }
    }
}

#[test]
fn every_kind_has_built_in_model_with_its_name() {
    for kind in &MODEL_KINDS {
        let provenance = match kind.task {
            Task::Pitch(_) => &kind.get_bundled::<dyn PitchModel>().unwrap().provenance,
            Task::Boundary(_) => &kind.get_bundled::<BoundaryModel>().unwrap().provenance,
            Task::Section(_) => &kind.get_bundled::<SectionModel>().unwrap().provenance,
            Task::PitchError(_) => &kind.get_bundled::<PitchErrorModel>().unwrap().provenance,
        };
        assert_eq!(provenance.model, kind.name);
        assert!(std::ptr::eq(registry::find_kind(kind.name).unwrap(), kind), "duplicate name");
    }
}

#[test]
fn decode_model_distinguishes_error_kinds() {
    let kind = registry::find_kind("gilbert2").unwrap();
    let valid_bytes = read_stored_model(kind, kind.format_version);
    let replace_byte = |offset: usize, byte: u8| {
        [&valid_bytes[..offset], &[byte], &valid_bytes[offset + 1..]].concat()
    };
    let get_decode_error =
        |bytes: &[u8]| registry::decode_model::<dyn PitchModel>(bytes).err().unwrap();
    assert_matches!(get_decode_error(b"**kern\n4c\n*-\n"), ModelFileError::BadMagic);
    assert_matches!(
        get_decode_error(&replace_byte(VERSION_OFFSET, kind.format_version as u8 + 1)),
        ModelFileError::UnsupportedVersion { .. }
    );
    assert_matches!(get_decode_error(&replace_byte(VERSION_OFFSET, 0)), ModelFileError::Corrupt);
    assert_matches!(
        registry::decode_model::<BoundaryModel>(&valid_bytes).err(),
        Some(ModelFileError::OtherKind(name)) if name == "gilbert2"
    );
    assert_matches!(
        get_decode_error(&replace_byte(900, !valid_bytes[900])),
        ModelFileError::Corrupt
    );
    for length in 8..valid_bytes.len() {
        assert_matches!(get_decode_error(&valid_bytes[..length]), ModelFileError::Corrupt);
    }
}

/// Mutates the body and recomputes the checksum, so that the mutation reaches the decoder.
fn corrupt_body(bytes: &mut Vec<u8>, rng: &mut impl RngExt) {
    for _ in 0..rng.random_range(1..4) {
        // Sizes and settings come early, so small offsets are as likely as large ones.
        let body_length = bytes.len() - HEADER_LENGTH;
        let offset = HEADER_LENGTH + (body_length as f64).powf(rng.random()) as usize % body_length;
        match rng.random_range(0..5) {
            0 => bytes[offset] = rng.random(),
            1 => bytes[offset] ^= 1 << rng.random_range(0..8),
            2 => drop(
                bytes.splice(offset..offset, [0xff; 9].into_iter().take(rng.random_range(1..10))),
            ),
            3 => bytes.truncate(offset + 1),
            _ => {
                let extremes = [0.0, -1.0, 1e-20, 1e-9, 9e14, f64::NAN, f64::INFINITY];
                let number = extremes.choose(rng).unwrap().to_le_bytes();
                let chunks = bytes[offset..].rchunks_exact_mut(8).take(rng.random_range(1..400));
                chunks.filter(|_| rng.random()).for_each(|chunk| chunk.copy_from_slice(&number));
            }
        }
    }
    let checksum = crc32fast::hash(&bytes[HEADER_LENGTH..]);
    bytes[HEADER_LENGTH - 4..HEADER_LENGTH].copy_from_slice(&checksum.to_le_bytes());
}

#[test]
fn corrupt_file_is_rejected_or_gives_finite_predictions() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for kind in iter_fittable_kinds() {
        let (name, valid_bytes) = (kind.name, read_stored_model(kind, kind.format_version));
        let case_count = if valid_bytes.len() > 100_000 { 60 } else { 600 };
        let mut decoded_count = 0;
        for case in 0..case_count {
            let mut bytes = valid_bytes.clone();
            corrupt_body(&mut bytes, &mut rng);
            let Ok(predictions) = compute_predictions(kind, &bytes) else { continue };
            decoded_count += 1;
            assert!(predictions.iter().all(|value| value.is_finite()), "{name}, case {case}");
        }
        assert!(
            0 < decoded_count && decoded_count < case_count,
            "{name}: {decoded_count} of {case_count} decoded"
        );
    }
}
