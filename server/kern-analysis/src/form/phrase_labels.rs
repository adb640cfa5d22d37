//! Assigns small letters to the phrases of a piece. All voices share one alphabet.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use humdrum::Voice;
use melody_models::{CancellationCheck, Cancelled};
use melody_search::{FormUnit, NoteRange, Similarity};
use serde::Deserialize;

use super::labels::assign_labels;
use super::piece_form::Form;
use super::segmentation::Phrase;
use crate::cache::Query;

/// Which voices of a score show their phrases.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "codegen", derive(schemars::JsonSchema, serde::Serialize))]
#[serde(rename_all = "camelCase")]
pub enum PhraseVoices {
    /// Those that carry a melody, and those with braces.
    #[default]
    Melody,
    /// Every voice.
    All,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LabeledPhrase {
    pub phrase: Phrase,
    pub label: String,
    /// The most similar phrase among those that were labeled before it.
    pub source: Option<(NoteRange, Similarity)>,
}

enum PhraseLabelsQuery {}

impl Query for PhraseLabelsQuery {
    /// For each voice, its id, whether it is melodic, and its phrase starts if they are shown.
    type Key<'a> = Vec<(u64, bool, Vec<usize>)>;
    type Output = Vec<Vec<LabeledPhrase>>;
}

impl Form<'_> {
    /// The phrases of each of [`Form::voices`], or none for a voice that `selection` omits. The melodic voices
    /// are labeled first, so that their letters do not depend on `selection`.
    pub fn label_phrases(
        &self,
        selection: PhraseVoices,
        check_cancellation: CancellationCheck,
    ) -> Result<Arc<Vec<Vec<LabeledPhrase>>>, Cancelled> {
        let mut phrases_by_voice = Vec::new();
        let mut key = Vec::new();
        for (voice_index, voice) in self.voices.iter().enumerate() {
            let is_melodic = self.is_melodic(voice_index);
            let phrases = match is_melodic || selection == PhraseVoices::All {
                true => self.segment_voice(voice, check_cancellation)?,
                false => Arc::default(),
            };
            // Another voice's notes must not change the key.
            let id = if phrases.is_empty() { 0 } else { voice.get_id() };
            key.push((
                id,
                is_melodic,
                Vec::from_iter(phrases.iter().map(|phrase| phrase.notes.start)),
            ));
            phrases_by_voice.push(phrases);
        }
        Ok(self.analysis.get_cache().get_or_compute::<PhraseLabelsQuery>(key, |_| {
            self.assign_phrase_labels(&phrases_by_voice)
        }))
    }

    /// Whether the voice carries a melody, or has phrases marked with braces.
    pub fn is_melodic(&self, voice_index: usize) -> bool {
        self.data.melodic_indices.contains(&voice_index)
            || !self.voices[voice_index].get_marked_starts().is_empty()
    }

    /// The index of `voice` in [`Form::voices`].
    pub fn find_voice_index(&self, voice: &Voice) -> usize {
        self.voices.partition_point(|other| other.get_track() < voice.get_track())
    }

    fn assign_phrase_labels(
        &self,
        phrases_by_voice: &[Arc<Vec<Phrase>>],
    ) -> Vec<Vec<LabeledPhrase>> {
        let mut phrases = Vec::new();
        for (voice_index, voice_phrases) in phrases_by_voice.iter().enumerate() {
            phrases.extend(voice_phrases.iter().map(|phrase| (voice_index, phrase)));
        }
        phrases.sort_by_cached_key(|&(voice_index, phrase)| {
            (
                !self.is_melodic(voice_index),
                self.voices[voice_index].get_onset(phrase.notes.start),
                Reverse(voice_index),
            )
        });
        let units = Vec::from_iter(phrases.iter().map(|&(voice_index, phrase)| {
            FormUnit::from_notes(&self.voices[voice_index].get_notes()[phrase.notes.clone()])
        }));
        let get_range = |index: usize| NoteRange {
            voice_index: phrases[index].0,
            notes: phrases[index].1.notes.clone(),
        };
        let mut labeled_phrases = vec![Vec::new(); self.voices.len()];
        for (&(voice_index, phrase), label) in phrases.iter().zip(assign_labels(&units)) {
            labeled_phrases[voice_index].push(LabeledPhrase {
                phrase: phrase.clone(),
                label: label.format_label().to_lowercase(),
                source: label.source.map(|(index, similarity)| (get_range(index), similarity)),
            });
        }
        labeled_phrases
    }
}

impl LabeledPhrase {
    /// Those of `phrases`, which are all of one voice, that overlap `notes`.
    pub fn find_overlapping(phrases: &[LabeledPhrase], notes: Range<usize>) -> &[LabeledPhrase] {
        let end = phrases
            .partition_point(|labeled| !notes.is_empty() && labeled.phrase.notes.start < notes.end);
        &phrases
            [phrases[..end].partition_point(|labeled| labeled.phrase.notes.end <= notes.start)..end]
    }
}
