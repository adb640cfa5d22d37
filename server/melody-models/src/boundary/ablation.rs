//! Removes one feature group from the input, for ablation studies and for data augmentation.

use humdrum::{MelodyNote, Pitch, Ticks};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FeatureGroup {
    /// Ablation extends each note to the next onset.
    Rests,
    /// Time signatures and barlines.
    Meter,
    Key,
    /// Ablation gives every note the same pitch.
    Pitch,
    Repeats,
    /// The melody's modal phrase length and the positions of its other boundaries.
    SecondPass,
}

impl FeatureGroup {
    pub const ALL: [FeatureGroup; 6] = [
        FeatureGroup::Rests,
        FeatureGroup::Meter,
        FeatureGroup::Key,
        FeatureGroup::Pitch,
        FeatureGroup::Repeats,
        FeatureGroup::SecondPass,
    ];

    /// Removes this group's information from `notes`. A no-op for `Repeats` and `SecondPass`, which are derived features.
    pub fn ablate_notes(self, notes: &mut [MelodyNote]) {
        let mut rest_after = Ticks::ZERO;
        for note in notes.iter_mut().rev() {
            match self {
                FeatureGroup::Rests => {
                    note.duration = note.duration + rest_after;
                    rest_after = std::mem::take(&mut note.rest_before);
                }
                FeatureGroup::Meter => {
                    (note.meter, note.position, note.downbeat_count) = (None, Ticks::ZERO, 0)
                }
                FeatureGroup::Key => note.key = None,
                FeatureGroup::Pitch => (note.key, note.pitch) = (None, Pitch::from_midi(60, 0)),
                FeatureGroup::Repeats | FeatureGroup::SecondPass => {}
            }
        }
    }
}
