//! Prediction by partial matching (PPM), numerically compatible with Pearce's IDyOM 1.7.

mod smoothing;
mod suffix_automaton;

use std::str::FromStr;

use humdrum::MelodyNote;
use serde::{Deserialize, Serialize};

use self::smoothing::{Smoothing, normalize_weights};
use self::suffix_automaton::{Context, SuffixAutomaton, Symbol};
use crate::corpus::MAX_NOTES;
use crate::model_file::Parameters;
use crate::prediction::{Distribution, PitchModel};
use crate::window::WindowConfig;

pub const NAME: &str = "ppm";

/// Terminates each corpus melody. It is never predicted, but it counts as a successor.
const END: Symbol = Symbol::MAX;

/// Exponents of the inverse-entropy weights for merging viewpoints, and for merging long- and short-term models.
const VIEWPOINT_BIAS: i32 = 2;
const MEMORY_BIAS: i32 = 7;

/// The default is IDyOM's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settings {
    pub memory: Memory,
    pub viewpoints: Viewpoints,
    /// The maximum context length. `None` selects PPM*.
    pub order_bound: Option<u32>,
}

/// What the model learns from: the corpus (long term), or the melody so far (short term).
/// With `Plus`, the long-term part learns from the melody so far too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Memory {
    Short,
    Long,
    LongPlus,
    Both,
    #[default]
    BothPlus,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Viewpoints {
    #[default]
    Pitch,
    Interval,
    PitchAndInterval,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ParseSettingError {
    #[error("expected stm, ltm, ltm+, both or both+")]
    UnknownMemory,
    #[error("expected cpitch, cpint or cpitch,cpint")]
    UnknownViewpoints,
}

/// The serialised form of a fitted model: its settings and the MIDI pitches of every training melody.
#[derive(Serialize, Deserialize)]
pub(crate) struct PpmParameters {
    settings: Settings,
    melodies: Vec<Vec<u8>>,
}

pub(crate) struct Ppm {
    settings: Settings,
    /// The distinct MIDI pitches of the corpus, sorted.
    alphabet: Vec<u8>,
    long_term: Vec<(Viewpoint, SuffixAutomaton)>,
}

#[derive(Clone, Copy)]
enum Viewpoint {
    Pitch,
    Interval,
}

/// One viewpoint's current context in the corpus automaton, and its automaton of the melody so far.
struct ViewpointState<'a> {
    viewpoint: Viewpoint,
    corpus: &'a SuffixAutomaton,
    corpus_context: Context,
    melody: SuffixAutomaton,
}

impl PpmParameters {
    /// If `melodies` is empty, only the short-term model is used.
    pub fn new(mut settings: Settings, melodies: &[Vec<MelodyNote>]) -> PpmParameters {
        if melodies.is_empty() {
            settings.memory = Memory::Short;
        }
        PpmParameters {
            settings,
            melodies: melodies.iter().map(|notes| to_midi_pitches(notes)).collect(),
        }
    }
}

impl Parameters for PpmParameters {
    fn is_valid(&self) -> bool {
        let symbol_count: usize = self.melodies.iter().map(|melody| melody.len() + 1).sum();
        symbol_count <= 2 * MAX_NOTES
            && self.melodies.iter().flatten().all(|&midi_pitch| midi_pitch < 128)
    }
}

impl Ppm {
    pub fn new(PpmParameters { settings, melodies }: PpmParameters) -> Ppm {
        let long_term = settings.viewpoints.to_slice().iter().map(|&viewpoint| {
            let symbols = melodies.iter().flat_map(|melody| {
                let symbols = (0..melody.len())
                    .map(move |index| viewpoint.encode_symbol(&melody[..index], melody[index]));
                symbols.flatten().chain([END])
            });
            (viewpoint, SuffixAutomaton::from_symbols(symbols))
        });
        Ppm {
            settings,
            long_term: long_term.collect(),
            alphabet: collect_alphabet(melodies.iter().flatten()),
        }
    }

    fn predict_next(&self, states: &[ViewpointState], history: &[u8], alphabet: &[u8]) -> Vec<f64> {
        let Settings { memory, order_bound, .. } = self.settings;
        let by_memory = memory.get_smoothings().iter().map(|&smoothing| {
            let by_viewpoint = states.iter().filter_map(|state| {
                let symbols = alphabet
                    .iter()
                    .map(|&midi_pitch| state.viewpoint.encode_symbol(history, midi_pitch));
                let symbols: Vec<Symbol> = symbols.collect::<Option<_>>()?;
                let corpus = (state.corpus, state.corpus_context);
                let melody = (&state.melody, state.melody.get_longest_repeated_suffix());
                let sources: &[_] = match (smoothing, memory) {
                    (Smoothing::ShortTerm, _) => &[melody],
                    (_, Memory::LongPlus | Memory::BothPlus) => &[corpus, melody],
                    _ => &[corpus],
                };
                Some(smoothing.compute_probabilities(sources, order_bound, &symbols))
            });
            merge_distributions(by_viewpoint.collect(), VIEWPOINT_BIAS, alphabet.len())
        });
        merge_distributions(by_memory.collect(), MEMORY_BIAS, alphabet.len())
    }
}

impl PitchModel for Ppm {
    fn get_window_config(&self) -> WindowConfig {
        WindowConfig { context_before: 1792, context_after: 0, stride: 256 }
    }

    fn visit_distributions(
        &self,
        notes: &[MelodyNote],
        start_index: usize,
        visit: &mut dyn FnMut(usize, &Distribution),
    ) {
        let pitches = to_midi_pitches(notes);
        // As in IDyOM, the alphabet includes the pitches of the whole melody, even those of later notes.
        let alphabet = collect_alphabet(self.alphabet.iter().chain(&pitches));
        let states = self.long_term.iter().map(|(viewpoint, corpus)| ViewpointState {
            viewpoint: *viewpoint,
            corpus,
            corpus_context: Context::default(),
            melody: SuffixAutomaton::from_symbols([]),
        });
        let mut states: Vec<_> = states.collect();
        for (index, &midi_pitch) in pitches.iter().enumerate() {
            let history = &pitches[..index];
            if index >= start_index {
                let mut distribution = [0.0; 128];
                for (&midi_pitch, probability) in
                    alphabet.iter().zip(self.predict_next(&states, history, &alphabet))
                {
                    distribution[usize::from(midi_pitch)] =
                        (probability as f32).max(f32::MIN_POSITIVE);
                }
                visit(index, &distribution);
            }
            for state in &mut states {
                if let Some(symbol) = state.viewpoint.encode_symbol(history, midi_pitch) {
                    state.corpus_context =
                        state.corpus.extend_context(state.corpus_context, symbol);
                    state.melody.push_symbol(symbol);
                }
            }
        }
    }
}

/// Returns the entropy-weighted geometric mean, or the uniform distribution if `distributions` is empty.
fn merge_distributions(
    mut distributions: Vec<Vec<f64>>,
    bias: i32,
    alphabet_size: usize,
) -> Vec<f64> {
    if distributions.len() == 1 {
        return distributions.remove(0);
    }
    let logs = distributions.iter().map(|probabilities| {
        probabilities
            .iter()
            .map(|probability| probability.max(f64::MIN_POSITIVE).ln())
            .collect::<Vec<_>>()
    });
    let (mut sums, mut total_weight) = (vec![0.0; alphabet_size], f64::MIN_POSITIVE);
    for (probabilities, logs) in distributions.iter().zip(logs) {
        // IDyOM divides each entropy by the maximum entropy, which cancels in the weights.
        let entropy: f64 =
            probabilities.iter().zip(&logs).map(|(probability, log)| -probability * log).sum();
        let weight = entropy.max(1e-12).powi(-bias);
        total_weight += weight;
        sums.iter_mut().zip(logs).for_each(|(sum, log)| *sum += weight * log);
    }
    normalize_weights(sums.into_iter().map(|sum| (sum / total_weight).exp()).collect())
}

fn to_midi_pitches(notes: &[MelodyNote]) -> Vec<u8> {
    notes.iter().map(|note| note.pitch.to_midi()).collect()
}

fn collect_alphabet<'a>(pitches: impl Iterator<Item = &'a u8>) -> Vec<u8> {
    let bitset = pitches.fold(0u128, |bitset, midi_pitch| bitset | 1 << midi_pitch);
    (0..128).filter(|midi_pitch| bitset >> midi_pitch & 1 == 1).collect()
}

impl Memory {
    fn get_smoothings(self) -> &'static [Smoothing] {
        match self {
            Memory::Short => &[Smoothing::ShortTerm],
            Memory::Long | Memory::LongPlus => &[Smoothing::LongTerm],
            Memory::Both | Memory::BothPlus => &[Smoothing::LongTerm, Smoothing::ShortTerm],
        }
    }
}

impl Viewpoints {
    fn to_slice(self) -> &'static [Viewpoint] {
        match self {
            Viewpoints::Pitch => &[Viewpoint::Pitch],
            Viewpoints::Interval => &[Viewpoint::Interval],
            Viewpoints::PitchAndInterval => &[Viewpoint::Pitch, Viewpoint::Interval],
        }
    }
}

impl Viewpoint {
    /// Returns the symbol for `midi_pitch` after `history`. It increases with `midi_pitch`.
    fn encode_symbol(self, history: &[u8], midi_pitch: u8) -> Option<Symbol> {
        match self {
            Viewpoint::Pitch => Some(midi_pitch.into()),
            Viewpoint::Interval => {
                Some(128 + Symbol::from(midi_pitch) - Symbol::from(*history.last()?))
            }
        }
    }
}

/// IDyOM's names.
impl FromStr for Memory {
    type Err = ParseSettingError;

    fn from_str(name: &str) -> Result<Memory, Self::Err> {
        match name.to_ascii_lowercase().as_str() {
            "stm" => Ok(Memory::Short),
            "ltm" => Ok(Memory::Long),
            "ltm+" => Ok(Memory::LongPlus),
            "both" => Ok(Memory::Both),
            "both+" => Ok(Memory::BothPlus),
            _ => Err(ParseSettingError::UnknownMemory),
        }
    }
}

/// IDyOM's names.
impl FromStr for Viewpoints {
    type Err = ParseSettingError;

    fn from_str(names: &str) -> Result<Viewpoints, Self::Err> {
        match names {
            "cpitch" => Ok(Viewpoints::Pitch),
            "cpint" => Ok(Viewpoints::Interval),
            "cpitch,cpint" | "cpint,cpitch" => Ok(Viewpoints::PitchAndInterval),
            _ => Err(ParseSettingError::UnknownViewpoints),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::prediction::predict_voice;
    use crate::testing::parse_melody;

    fn compute_surprisals(memory: Memory, corpus: &[&str], kern_pitches: &str) -> Vec<f32> {
        let corpus: Vec<_> = corpus.iter().map(|kern_pitches| parse_melody(kern_pitches)).collect();
        let model =
            Ppm::new(PpmParameters::new(Settings { memory, ..Settings::default() }, &corpus));
        predict_voice(&model, &parse_melody(kern_pitches))
            .iter()
            .map(|note| note.surprisal.0)
            .collect()
    }

    #[test]
    fn predict_gives_unseen_pitch_escape_probability() {
        let bits = compute_surprisals(Memory::Short, &[], "c d e f g");
        assert!((bits[0] - 5f32.log2()).abs() < 1e-5);
        assert!((bits[1] - 7.5f32.log2()).abs() < 1e-5);
    }

    #[test]
    fn long_term_model_uses_corpus_and_updates_only_with_plus() {
        let corpus = ["c d e f g", "g f e d c"];
        let get_fifth_surprisal =
            |kern_pitches| compute_surprisals(Memory::Long, &corpus, kern_pitches)[4];
        assert!(get_fifth_surprisal("c d e f g") + 1.0 < get_fifth_surprisal("c d e f d"));
        let get_last_surprisal = |memory| compute_surprisals(memory, &corpus, "c g d f c g d f")[7];
        assert!(get_last_surprisal(Memory::LongPlus) + 1.0 < get_last_surprisal(Memory::Long));
    }

    #[test]
    fn predict_gives_zero_surprisal_for_single_pitch_alphabet() {
        assert_eq!(compute_surprisals(Memory::BothPlus, &["c c"], "c c c"), [0.0; 3]);
    }
}
