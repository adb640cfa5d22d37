//! The pitch model interface, and the per-note statistics derived from it.

use std::sync::LazyLock;
use std::{array, fmt};

use humdrum::{MelodyNote, Pitch};

use crate::score::ScorePitchModel;
use crate::window::{WindowConfig, split_into_windows};

/// The probability of each MIDI pitch. It may sum to less than 1 if the model reserves
/// probability for the end of the melody.
pub type Distribution = [f32; 128];

pub trait PitchModel: Send + Sync {
    /// Returns the window sizes with which long voices are predicted.
    fn get_window_config(&self) -> WindowConfig;

    /// Calls `visit` in order for each of `notes[start_index..]`, with that note's index and the distribution of
    /// its pitch given the preceding notes. The actual pitch must have a non-zero probability, and must not
    /// influence that distribution (except through `ppm`'s alphabet).
    fn visit_distributions(
        &self,
        notes: &[MelodyNote],
        start_index: usize,
        visit: &mut dyn FnMut(usize, &Distribution),
    );

    /// Returns the surprisal of each duration in `notes[start_index..]`, or `None` if durations are not modelled.
    fn compute_duration_surprisals(
        &self,
        _notes: &[MelodyNote],
        _start_index: usize,
    ) -> Option<Vec<Bits>> {
        None
    }

    /// Returns a faster model of a single line, if this model is built on one. Searches use it.
    fn get_base_model(&self) -> Option<&dyn PitchModel> {
        None
    }

    /// Returns the model that replaces this one's pitch distributions where a piece has several voices.
    fn get_score_model(&self) -> Option<&ScorePitchModel> {
        None
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub struct Bits(pub f32);

/// A model's output for one note.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prediction {
    pub surprisal: Bits,
    pub entropy: Bits,
    pub duration_surprisal: Option<Bits>,
    /// The most probable MIDI pitches with their probabilities, in descending order of probability.
    pub top_pitches: [(u8, f32); 3],
}

/// Predicts every note of a voice, window by window, exactly as the editor does.
pub fn predict_voice(model: &dyn PitchModel, notes: &[MelodyNote]) -> Vec<Prediction> {
    split_into_windows(notes, model.get_window_config())
        .into_iter()
        .flat_map(|window| {
            predict_window(
                model,
                &notes[window.context_range.start..window.output_range.end],
                window.get_output_offset(),
            )
        })
        .collect()
}

/// Predicts `notes[start_index..]`, with the preceding notes as context.
pub fn predict_window(
    model: &dyn PitchModel,
    notes: &[MelodyNote],
    start_index: usize,
) -> Vec<Prediction> {
    let durations = model.compute_duration_surprisals(notes, start_index);
    let mut predictions = Vec::with_capacity(notes.len() - start_index);
    model.visit_distributions(notes, start_index, &mut |index, distribution| {
        predictions.push(Prediction {
            duration_surprisal: durations.as_ref().map(|bits| bits[index - start_index]),
            ..Prediction::from_distribution(distribution, notes[index].pitch)
        });
    });
    predictions
}

/// Gives each MIDI pitch of `candidates` its probability, and divides `other_probability` among the other
/// pitches, decaying with their distance from `reference_midi`.
pub(crate) fn create_distribution(
    candidates: impl Iterator<Item = (u8, f32)> + Clone,
    other_probability: f32,
    reference_midi: i32,
) -> Distribution {
    static FALLOFF: LazyLock<[f32; 128]> =
        LazyLock::new(|| array::from_fn(|distance| 0.8f32.powi(distance.min(60) as i32)));
    let falloff = &*FALLOFF;
    let mut distribution: Distribution =
        array::from_fn(|midi| falloff[midi.abs_diff(reference_midi as usize)]);
    candidates.clone().for_each(|(midi, _)| distribution[usize::from(midi)] = 0.0);
    let scale = other_probability / distribution.iter().sum::<f32>();
    distribution.iter_mut().for_each(|probability| *probability *= scale);
    candidates.for_each(|(midi, probability)| distribution[usize::from(midi)] = probability);
    distribution
}

impl Prediction {
    /// For a note whose actual pitch is `pitch`. The result has no duration surprisal.
    pub fn from_distribution(distribution: &Distribution, pitch: Pitch) -> Prediction {
        Prediction {
            surprisal: Bits::from_probability(distribution[usize::from(pitch.to_midi())]),
            entropy: compute_entropy(distribution),
            duration_surprisal: None,
            top_pitches: find_top_pitches(distribution),
        }
    }
}

impl Bits {
    /// Returns the surprisal of an event with `probability`.
    pub fn from_probability(probability: f32) -> Bits {
        Bits(probability.clamp(f32::MIN_POSITIVE, 1.0).recip().log2())
    }
}

impl fmt::Display for Bits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.1} bits", self.0)
    }
}

fn compute_entropy(distribution: &Distribution) -> Bits {
    // Smaller terms do not affect the fourth decimal, and their logarithms would dominate the run time.
    const MIN_PROBABILITY: f32 = 1e-8;
    let total: f32 = distribution.iter().sum();
    let terms = distribution.iter().filter(|&&p| p > MIN_PROBABILITY).map(|p| p / total);
    Bits(terms.map(|p| -p * p.log2()).sum::<f32>().abs())
}

fn find_top_pitches(distribution: &Distribution) -> [(u8, f32); 3] {
    let mut best = [(0, 0.0); 3];
    for (midi, &probability) in (0..).zip(distribution) {
        if probability > best[2].1 {
            best[2] = (midi, probability);
            best.sort_by(|a, b| b.1.total_cmp(&a.1));
        }
    }
    best
}
