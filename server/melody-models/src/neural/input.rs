//! The network's input for a range of notes.

use std::ops::{Range, RangeInclusive};

use humdrum::Pitch;

use super::context_features::{RunningStatistics, extract_context_features};
use super::history_matches::{AttentionValue, HistoryMatcher, to_step_bin};
use super::ngrams::{Ngrams, TABLE_COUNT};
use crate::nn::CategoricalFeatures;
use crate::note_features::NoteFeatures;

/// The candidates are the pitches within this many semitones of the previous note, and those that occur in the
/// last `CANDIDATE_WINDOW_LENGTH` notes.
const CANDIDATE_RADIUS: i32 = 12;
const CANDIDATE_WINDOW_LENGTH: usize = 32;
const FIRST_NOTE_CANDIDATES: RangeInclusive<i32> = 36..=88;
/// Substitutes for the previous pitch at the first note.
const DEFAULT_PREVIOUS_MIDI: i32 = 64;

pub const MAX_INTERVAL: i32 = 25;
const STATISTIC_COUNT: usize = 16;
pub const NUMERIC_FEATURE_COUNT: usize = TABLE_COUNT + STATISTIC_COUNT;

#[derive(Default)]
pub struct NetworkInput {
    /// One example per note, including the warm-up notes before the first predicted one.
    pub contexts: CategoricalFeatures,
    pub queries: Vec<PredictionQuery>,
    pub candidates: Vec<Candidate>,
    pub candidate_features: CategoricalFeatures,
    pub matches: Vec<AttentionValue>,
    pub match_features: CategoricalFeatures,
}

/// A note whose pitch is to be predicted.
pub struct PredictionQuery {
    /// The row in [`NetworkInput::contexts`].
    pub context_index: usize,
    pub candidates: Range<usize>,
    pub matches: Range<usize>,
    pub previous_midi: i32,
}

/// A pitch that the note might have.
pub struct Candidate {
    pub value: AttentionValue,
    /// Semitones from the previous note, plus [`MAX_INTERVAL`].
    pub interval: u8,
    pub degree: u8,
    /// The candidate's frequency in each n-gram table, then features from the running statistics.
    pub numeric_features: [f32; NUMERIC_FEATURE_COUNT],
}

/// The state of one left-to-right pass over a melody.
struct FeatureExtractor<'a> {
    features: &'a [NoteFeatures],
    ngrams: &'a Ngrams,
    matcher: HistoryMatcher<'a>,
    statistics: RunningStatistics,
}

impl NetworkInput {
    /// Builds queries for `features[start_index..]`, with contexts for up to `warm_up_length` earlier notes.
    pub fn from_features(
        features: &[NoteFeatures],
        ngrams: &Ngrams,
        start_index: usize,
        warm_up_length: usize,
    ) -> NetworkInput {
        let mut extractor = FeatureExtractor {
            features,
            ngrams,
            matcher: HistoryMatcher::new(features),
            statistics: RunningStatistics::new(),
        };
        let mut input = NetworkInput::default();
        let first_context = start_index.saturating_sub(warm_up_length);
        input
            .candidates
            .reserve((features.len() - start_index) * (2 * CANDIDATE_RADIUS as usize + 4));
        for note_index in 0..features.len() {
            extractor.matcher.update_rhythm(note_index);
            if note_index >= first_context {
                let longest_match = extractor.matcher.find_longest_match(note_index);
                extract_context_features(
                    features,
                    note_index,
                    &extractor.statistics,
                    longest_match,
                    &mut input.contexts,
                );
            }
            if note_index >= start_index {
                extractor.add_query(note_index, note_index - first_context, &mut input);
            }
            extractor.matcher.update_pitch(note_index);
            extractor.statistics.observe_note(features, note_index);
        }
        input
    }
}

impl FeatureExtractor<'_> {
    fn add_query(&self, note_index: usize, context_index: usize, input: &mut NetworkInput) {
        let (first_candidate, first_match) = (input.candidates.len(), input.matches.len());
        let previous_midi = note_index
            .checked_sub(1)
            .map_or(DEFAULT_PREVIOUS_MIDI, |previous_index| self.features[previous_index].midi);
        let nearby_pitches = if note_index == 0 {
            FIRST_NOTE_CANDIDATES
        } else {
            previous_midi - CANDIDATE_RADIUS..=previous_midi + CANDIDATE_RADIUS
        };
        let mut rows = [None; 128];
        for midi in 0..128 {
            if nearby_pitches.contains(&midi)
                || self.statistics.count_notes_since(midi, note_index) <= CANDIDATE_WINDOW_LENGTH
            {
                rows[midi as usize] = Some(input.candidates.len() as u32);
                let candidate =
                    self.build_candidate(note_index, midi, &mut input.candidate_features);
                input.candidates.push(candidate);
            }
        }
        self.ngrams.visit_continuations(self.features, note_index, |table, interval, frequency| {
            if let Some(&Some(row)) = rows.get((previous_midi + interval) as usize) {
                input.candidates[row as usize].numeric_features[table] = frequency;
            }
        });
        self.matcher.extract_features(note_index, &mut input.matches, &mut input.match_features);
        input.queries.push(PredictionQuery {
            context_index,
            candidates: first_candidate..input.candidates.len(),
            matches: first_match..input.matches.len(),
            previous_midi,
        });
    }

    #[inline]
    fn build_candidate(
        &self,
        note_index: usize,
        midi: i32,
        inputs: &mut CategoricalFeatures,
    ) -> Candidate {
        let (note, statistics) = (&self.features[note_index], &self.statistics);
        let previous = note_index.checked_sub(1).map(|index| &self.features[index]);
        let step = statistics
            .get_step(midi)
            .unwrap_or_else(|| Pitch::from_midi(midi as u8, note.fifths).step.into());
        let interval = previous.map(|previous| midi - previous.midi);
        let is_in_scale = |tonic: i32| 0b1010_1011_0101 >> (midi - tonic).rem_euclid(12) & 1 == 1;
        let to_indicator = |condition: bool| f32::from(u8::from(condition));
        let scale_excess = |semitones: i32| semitones.clamp(0, 8) as f32 / 4.0;
        let centre_offset =
            statistics.get_centre().map_or(0.0, |centre| (midi as f32 - centre) / 8.0);
        let occurrence_lag = statistics.count_notes_since(midi, note_index);
        let [pitch_frequency, class_frequency, recent_class_frequency, stressed_frequency] =
            statistics.get_frequencies(midi);

        inputs.begin_example();
        // The first note has no interval, so use its offset from `DEFAULT_PREVIOUS_MIDI`.
        let (interval_category, category_count) = CategoricalFeatures::encode_signed(
            interval.or(Some(midi - DEFAULT_PREVIOUS_MIDI)),
            MAX_INTERVAL,
        );
        inputs.add_pair((usize::from(note_index == 0), 2), (interval_category, category_count));
        let (degree, degree_count) = note.get_tonal_degree(Some(midi));
        inputs.add_category(degree, degree_count);

        let mut numeric_features = [0.0; NUMERIC_FEATURE_COUNT];
        numeric_features[TABLE_COUNT..].copy_from_slice(&[
            statistics.get_range().map_or(0.0, |(_, highest)| scale_excess(midi - highest)),
            statistics.get_range().map_or(0.0, |(lowest, _)| scale_excess(lowest - midi)),
            centre_offset.clamp(-3.0, 3.0),
            centre_offset.abs().min(3.0),
            to_indicator(occurrence_lag > note_index),
            2.0 / (1.0 + occurrence_lag as f32),
            pitch_frequency.sqrt() * 2.0,
            class_frequency.sqrt() * 2.0,
            recent_class_frequency.sqrt() * 2.0,
            stressed_frequency.sqrt() * 2.0,
            to_indicator(class_frequency == 0.0),
            to_indicator(statistics.has_conflicting_accidental(step, midi)),
            to_indicator(is_in_scale(7 * note.fifths)),
            to_indicator(is_in_scale(note.local_tonic)),
            to_indicator(note_index > 0 && midi == self.features[0].midi),
            ((midi - 68) as f32 / 12.0).clamp(-3.0, 3.0),
        ]);
        Candidate {
            value: AttentionValue {
                midi: midi as u8,
                step_bin: to_step_bin(previous.map_or(0, |previous| step - previous.step)),
            },
            interval: (interval_category - 1) as u8,
            degree: note.get_degree(midi) as u8,
            numeric_features,
        }
    }
}
