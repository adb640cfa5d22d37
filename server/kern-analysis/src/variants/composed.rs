//! Composed derivation (Thornton, section 3.4): generates a new tune from a schema of constructs.

use bayes_transform::{Choice, Schema, Symbol};
use humdrum::{Meter, Score, Ticks, Voice};
use kern_edit::rewrite::NoteValue;
use melody_models::ProgressCallback;
use rand::RngExt;
use rand::seq::IndexedRandom;
use rustc_hash::FxHashMap;

use super::constraints::get_beat_length;
use super::cost::is_dissonant_leap;
use super::distinct::take_distinct;
use super::error::VariantError;
use super::request::VariantRequest;
use super::source_transform::{NoteTransform, decode_symbol, decode_symbols, transpose_notes};
use crate::repetition::{ConstructError, ConstructName, NoteSymbol};

/// The maximum number of constructs in a schema.
const MAX_SCHEMA_LENGTH: usize = 256;
/// The number of expansions sampled for each construct. The one with the lowest cost is used.
const SAMPLES_PER_CONSTRUCT: usize = 32;
/// The cost of ending on a different pitch class than the target voice.
const FINAL_PITCH_PENALTY: i32 = 8;

/// A generated melody, and the offset of its first note from the downbeat.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Composition {
    pub position: Ticks,
    pub note_values: Vec<NoteValue>,
}

/// The voices that a schema references, and its symbols, each with the index of its voice.
type ResolvedSchema = (Vec<(Voice, NoteTransform)>, Vec<(usize, Symbol)>);

pub(super) fn compose_melodies(
    request: &VariantRequest,
    schema: &str,
    files: &[(String, Score)],
    progress: ProgressCallback,
) -> Result<Vec<Composition>, VariantError> {
    let (voices, seeds) = resolve_schema(request, schema, files)?;
    let meter = request.target.voice.get_notes()[request.target.cursor].meter;
    // Start at the bar position of the first construct's first use, to preserve an upbeat.
    let (voice, transform) = &voices[seeds[0].0];
    let first_use = seeds[0].1.as_construct().and_then(|id| transform.iter_uses(id).next());
    let first_note = first_use.map(|node| voice.get_notes()[node.span.start]);
    let position =
        first_note.filter(|note| note.meter == meter).map_or(Ticks::ZERO, |note| note.position);
    let mut rng = request.create_rng();
    if request.options.free {
        let schema: Schema<_> =
            seeds.iter().map(|&(voice_index, symbol)| (&voices[voice_index].1, symbol)).collect();
        let samples = schema
            .sample_derivations(request.options.seed)
            .map(decode_symbols)
            .map(|note_values| Composition { position, note_values });
        return Ok(take_distinct(samples, request.get_candidate_count(), Composition::default()));
    }
    let transpositions: Vec<_> =
        voices.iter().map(|(voice, _)| request.compute_transposition(voice.get_notes())).collect();
    let final_pitch_class =
        request.target.voice.get_notes().last().map(|last| last.pitch.get_fifths());
    let compute_ending_cost = |note_values: &[NoteValue]| {
        FINAL_PITCH_PENALTY
            * i32::from(note_values.last().map(|last| last.pitch.get_fifths()) != final_pitch_class)
    };
    let mut compose = || {
        let mut composition = Composition { position, note_values: Vec::new() };
        let mut expansions = FxHashMap::default();
        for &(voice_index, symbol) in &seeds {
            let schema: Schema<_> = [(&voices[voice_index].1, symbol)].into_iter().collect();
            let end = composition.get_end_time();
            let samples = std::iter::repeat_with(|| {
                let note_values =
                    schema.expand_with(|choice| choose_option(&choice, end, meter, &mut rng));
                transpose_notes(decode_symbols(note_values), transpositions[voice_index])
            });
            let compute_cost = |note_values: &Vec<NoteValue>| {
                let is_last = seeds.last() == Some(&(voice_index, symbol));
                compute_melodic_cost(composition.note_values.last(), end, note_values, meter)
                    + i32::from(is_last) * compute_ending_cost(note_values)
            };
            // Repeated constructs in the schema reuse the same expansion.
            let note_values = expansions.entry((voice_index, symbol)).or_insert_with(|| {
                samples.take(SAMPLES_PER_CONSTRUCT).min_by_key(compute_cost).unwrap_or_default()
            });
            composition.note_values.extend_from_slice(note_values);
        }
        composition.extend_to_barline(meter);
        composition
    };
    let (sample_count, mut status) = (3 * request.get_candidate_count(), Ok(()));
    let samples = (0..).map_while(|index| {
        status = progress((index as f32 / sample_count as f32).min(1.0));
        status.is_ok().then(&mut compose)
    });
    let mut compositions = take_distinct(samples, sample_count, Composition::default());
    status?;
    compositions.sort_by_cached_key(|composition| {
        compute_melodic_cost(None, composition.position, &composition.note_values, meter)
            + compute_ending_cost(&composition.note_values)
    });
    compositions.truncate(request.get_candidate_count());
    Ok(compositions)
}

pub(super) fn resolve_schema(
    request: &VariantRequest,
    schema: &str,
    files: &[(String, Score)],
) -> Result<ResolvedSchema, VariantError> {
    let (mut voices, mut seeds): ResolvedSchema = Default::default();
    let names: Vec<&str> = schema
        .split(|c: char| c.is_whitespace() || c == ',')
        .filter(|name| !name.is_empty())
        .collect();
    if !(1..=MAX_SCHEMA_LENGTH).contains(&names.len()) {
        return Err(VariantError::InvalidSchemaLength { max_length: MAX_SCHEMA_LENGTH });
    }
    let mut voice_indices = FxHashMap::default();
    for name in names {
        let name: ConstructName = name.parse()?;
        let index =
            *voice_indices.entry((name.tune.clone(), name.voice_index)).or_insert(voices.len());
        if index == voices.len() {
            let voice = find_named_voice(request, &name, files)?;
            let transform = request.get_voice_transform(&voice);
            voices.push((voice, transform));
        }
        let construct_count = voices[index].1.get_constructs().len();
        if name.id.0 >= construct_count {
            return Err(VariantError::UnknownConstruct { name, construct_count });
        }
        seeds.push((index, Symbol::Construct(name.id)));
    }
    Ok((voices, seeds))
}

fn find_named_voice(
    request: &VariantRequest,
    name: &ConstructName,
    files: &[(String, Score)],
) -> Result<Voice, VariantError> {
    if name.tune.is_empty() && name.voice_index == 0 {
        return Ok(request.target.voice.clone());
    }
    let mut matching_files =
        files.iter().filter(|(stem, _)| ConstructName::sanitize_stem(stem) == name.tune);
    let voice = matching_files
        .next()
        .and_then(|(_, score)| score.extract_voices().into_iter().nth(name.voice_index));
    if matching_files.next().is_some() {
        return Err(ConstructError::DuplicateTune(name.tune.clone()).into());
    }
    voice.ok_or_else(|| VariantError::UnknownTune(name.clone()))
}

/// Samples an option index with weight `0.5^cost`, favouring metrical fit and small intervals.
fn choose_option(
    choice: &Choice<NoteSymbol>,
    start: Ticks,
    meter: Option<Meter>,
    rng: &mut impl RngExt,
) -> usize {
    let onset = choice
        .prefix
        .iter()
        .filter_map(decode_symbol)
        .fold(start, |onset, note_value| onset + note_value.duration);
    let previous = choice.prefix.last().and_then(decode_symbol);
    let compute_weight = |&index: &usize| {
        let note_value =
            choice.transform.get_original(choice.options[index]).and_then(decode_symbol);
        let cost = note_value.map_or(0, |note_value| {
            compute_melodic_cost(previous.as_ref(), onset, &[note_value], meter)
        });
        0.5f64.powi(cost.min(40))
    };
    let option_indices: Vec<usize> = (0..choice.options.len()).collect();
    option_indices.choose_weighted(rng, compute_weight).copied().unwrap_or(0)
}

/// Sums penalties for leaps, syncopations, notes across barlines, and an end between beats.
fn compute_melodic_cost<'a>(
    mut previous: Option<&'a NoteValue>,
    start: Ticks,
    note_values: &'a [NoteValue],
    meter: Option<Meter>,
) -> i32 {
    let (beat_length, bar_length) =
        (get_beat_length(meter).0, meter.map_or(i32::MAX, |meter| meter.get_bar_duration().0));
    let (mut onset, mut cost) = (start.0 % bar_length, 0);
    for note_value in note_values {
        let end = onset.saturating_add(note_value.duration.0);
        cost += 3 * i32::from(
            onset % beat_length > 0 && onset / beat_length != (end - 1) / beat_length,
        ) + 4 * i32::from(end > bar_length);
        if let Some(from) = previous.replace(note_value) {
            let steps = from.pitch.compute_interval_to(note_value.pitch).steps.abs();
            cost += (steps - 2).clamp(0, 3)
                + 3 * i32::from(is_dissonant_leap(from.pitch, note_value.pitch));
        }
        onset = end % bar_length;
    }
    cost + i32::from(note_values.len() > 1 && onset % beat_length > 0)
}

impl Composition {
    fn get_end_time(&self) -> Ticks {
        self.note_values.iter().fold(self.position, |onset, note_value| onset + note_value.duration)
    }

    /// Extends the last note to the end of its bar.
    fn extend_to_barline(&mut self, meter: Option<Meter>) {
        let end = self.get_end_time();
        if let (Some(last), Some(meter)) = (self.note_values.last_mut(), meter) {
            last.duration = last.duration + Ticks((-end.0).rem_euclid(meter.get_bar_duration().0));
        }
    }
}
