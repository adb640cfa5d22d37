//! Predicts each duration from the preceding rhythm and the note's position in the bar.

use std::sync::LazyLock;

use super::history_matches::MAX_NOTE_LAG;
use crate::nn::{CategoricalFeatures, MlpClassifier, compute_log_bucket};
use crate::note_features::{
    DURATION_CLASS_COUNT, METER_CLASS_COUNT, NoteFeatures, POSITION_BIN_COUNT,
};

pub static DURATION_CLASSIFIER: LazyLock<MlpClassifier> = LazyLock::new(|| {
    let sample = extract_features(&[NoteFeatures { bar_length: 1, ..NoteFeatures::default() }], 0);
    MlpClassifier::new(sample.get_vocabulary_size(), 48, DURATION_CLASS_COUNT)
});

/// Returns one example per note of `features[start_index..]`. No example uses the duration that it predicts.
pub fn extract_features(features: &[NoteFeatures], start_index: usize) -> CategoricalFeatures {
    let mut inputs = CategoricalFeatures::default();
    let rhythms: Vec<u16> = features.iter().map(NoteFeatures::get_rhythm_code).collect();
    for (note_index, note) in features.iter().enumerate().skip(start_index) {
        let get_duration_class =
            |index: Option<usize>| index.map_or(0, |index| features[index].duration_class);
        inputs.begin_example();
        for lag in 1..=4 {
            inputs.add_category(
                get_duration_class(note_index.checked_sub(lag)),
                DURATION_CLASS_COUNT,
            );
        }
        inputs.add_pair(
            (note.meter_class, METER_CLASS_COUNT),
            (note.position_bin, POSITION_BIN_COUNT),
        );
        let sixteenths = 4 * note.bar_length / i64::from(humdrum::Ticks::QUARTER.0);
        inputs.add_pair((compute_log_bucket(sixteenths as usize), 13), (note.strength, 5));
        inputs.add_pair((note.bar_index % 4, 4), (note.rest_class, 4));
        inputs.add_category(compute_log_bucket(note_index), 12);
        for bar_lag in [1, 2, 4] {
            let aligned_onset = note.onset - bar_lag * note.bar_length;
            let aligned_index = features[..note_index]
                .binary_search_by_key(&aligned_onset, |earlier| earlier.onset);
            inputs.add_category(get_duration_class(aligned_index.ok()), DURATION_CLASS_COUNT);
        }
        let compute_match_length = |index: usize| {
            let pairs = rhythms[..index].iter().rev().zip(rhythms[..note_index].iter().rev());
            pairs.take(16).take_while(|(earlier, current)| earlier == current).count()
        };
        let longest_match = (note_index.saturating_sub(MAX_NOTE_LAG / 2)..note_index)
            .filter(|&index| features[index].position_bin == note.position_bin)
            .map(|index| (compute_match_length(index), index))
            .max();
        inputs.add_category(
            get_duration_class(longest_match.map(|longest_match| longest_match.1)),
            DURATION_CLASS_COUNT,
        );
        inputs.add_category(
            longest_match.map_or(0, |longest_match| 1 + compute_log_bucket(longest_match.0)),
            10,
        );
    }
    inputs
}
