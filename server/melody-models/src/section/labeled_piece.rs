//! Pieces with section labels.

use humdrum::{Time, Voice, find_melodic_voices};

use super::frames::{Frame, FrameSequence};
use crate::boundary::BoundaryModel;

/// A piece with ground-truth sections, for training.
#[derive(Clone, Debug)]
pub struct LabeledPiece {
    pub(super) sequence: FrameSequence,
    /// For each frame, whether a section starts on it.
    pub(super) starts: Vec<bool>,
    /// For each frame, whether a section reaches its cadence on it.
    pub(super) cadences: Vec<bool>,
}

/// The onsets of the first note and of the cadence of each section.
#[derive(Clone, Debug, Default)]
pub struct SectionLabels {
    pub starts: Vec<Time>,
    pub cadences: Vec<Time>,
}

impl SectionLabels {
    /// Each pair of braces in any of `voices` is a section.
    pub fn from_braces(voices: &[&Voice]) -> SectionLabels {
        let mut labels = SectionLabels::default();
        for voice in voices {
            let get_onset = |&note_index: &usize| voice.get_onset(note_index);
            labels.starts.extend(voice.get_marked_starts().iter().map(get_onset));
            labels.cadences.extend(voice.get_marked_ends().iter().map(get_onset));
        }
        labels
    }
}

impl LabeledPiece {
    /// `voices` are all those of one piece. Returns `None` if `labels` has no start.
    pub fn new(
        voices: &[Voice],
        labels: &SectionLabels,
        phrase_model: &BoundaryModel,
    ) -> Option<LabeledPiece> {
        let texture =
            voices.first().filter(|_| !labels.starts.is_empty())?.get_piece().extract_texture();
        let melody = &voices[find_melodic_voices(voices, &texture)[0]];
        let sequence = FrameSequence::new(
            &texture,
            melody,
            &phrase_model.predict_boundaries(melody.get_notes()),
        );
        let onsets = Vec::from_iter(
            sequence.slice_indices.iter().map(|&index| texture.locations[index].onset),
        );
        let last_index = onsets.len().checked_sub(1)?;
        let mark_nearest_frames = |times: &[Time]| {
            let mut is_marked = vec![false; onsets.len()];
            for &time in times {
                let next = onsets.partition_point(|&onset| onset < time).min(last_index);
                let is_previous_nearer = next > 0 && time - onsets[next - 1] <= onsets[next] - time;
                is_marked[next - usize::from(is_previous_nearer)] = true;
            }
            is_marked
        };
        let (starts, cadences) =
            (mark_nearest_frames(&labels.starts), mark_nearest_frames(&labels.cadences));
        Some(LabeledPiece { sequence, starts, cadences })
    }
}

impl AsRef<[Frame]> for LabeledPiece {
    fn as_ref(&self) -> &[Frame] {
        &self.sequence.frames
    }
}
