//! Builds the transform that variants are derived from: that of the tune, or its sub-transform in a chain.

use bayes_transform::{Chain, Transform, TransformOptions};
use humdrum::{Interval, MelodyNote, Voice};
use kern_edit::rewrite::NoteValue;
use melody_models::ProgressCallback;

use super::error::VariantError;
use super::request::{VariantKind, VariantRequest};
use crate::repetition::{NoteSymbol, SymbolEncoding};

pub(super) type NoteTransform = Transform<NoteSymbol>;

impl VariantRequest<'_> {
    pub(super) fn build_transform(
        &self,
        kind: VariantKind,
        progress: ProgressCallback,
    ) -> Result<NoteTransform, VariantError> {
        let notes = self.target.voice.get_notes();
        let VariantKind::InterOpus(others) = kind else {
            return Ok(self.get_voice_transform(self.target.voice));
        };
        let target_symbols = SymbolEncoding::Note.encode_notes(notes);
        let others = others
            .iter()
            .filter(|other| SymbolEncoding::Note.encode_notes(other) != target_symbols);
        let transpose_melody = |other: &Vec<MelodyNote>| {
            let note_values =
                transpose_notes(to_note_values(other), self.compute_transposition(other));
            note_values
                .iter()
                .map(|note_value| NoteSymbol::Note(note_value.duration, note_value.pitch))
                .collect()
        };
        let mut sequences: Vec<Vec<NoteSymbol>> = others.map(transpose_melody).collect();
        if sequences.is_empty() {
            return Err(VariantError::NoOtherMelody);
        }
        sequences.push(target_symbols);
        let chain = Chain::new(&sequences, TransformOptions::default())
            .map_err(VariantError::ChainTooLong)?;
        Ok(chain.into_refined(progress)?.extract_sub_transform(sequences.len() - 1))
    }

    pub(super) fn get_voice_transform(&self, voice: &Voice) -> NoteTransform {
        self.analysis.get_voice_transform(voice, SymbolEncoding::Note).to_transform()
    }

    /// Returns the interval that transposes `other` to the target's key and register.
    /// It is zero for unconstrained variants, because the paper does not transpose.
    pub(super) fn compute_transposition(&self, other: &[MelodyNote]) -> Interval {
        let target_notes = &self.target.voice.get_notes()[self.target.notes.clone()];
        let (Some(first), false) = (other.first(), self.options.free) else {
            return Interval::default();
        };
        let compute_mean_pitch = |notes: &[MelodyNote]| {
            notes.iter().map(|note| f64::from(note.pitch.to_midi())).sum::<f64>()
                / notes.len() as f64
        };
        let fifths = target_notes[0].get_signature_fifths() - first.get_signature_fifths();
        let octaves =
            ((compute_mean_pitch(target_notes) - compute_mean_pitch(other) - f64::from(7 * fifths))
                / 12.0)
                .round() as i32;
        Interval { steps: 4 * fifths + 7 * octaves, semitones: 7 * fifths + 12 * octaves }
    }
}

pub(super) fn decode_symbol(symbol: &NoteSymbol) -> Option<NoteValue> {
    let &NoteSymbol::Note(duration, pitch) = symbol else { return None };
    Some(NoteValue { duration, pitch })
}

pub(super) fn decode_symbols(symbols: Vec<NoteSymbol>) -> Vec<NoteValue> {
    symbols.iter().filter_map(decode_symbol).collect()
}

pub(super) fn to_note_values(notes: &[MelodyNote]) -> Vec<NoteValue> {
    notes.iter().map(NoteValue::from_note).collect()
}

/// A pitch whose transposition cannot be spelled is left unchanged.
pub(super) fn transpose_notes(
    mut note_values: Vec<NoteValue>,
    interval: Interval,
) -> Vec<NoteValue> {
    note_values.iter_mut().for_each(|note_value| {
        note_value.pitch = note_value.pitch.transpose_by(interval).unwrap_or(note_value.pitch)
    });
    note_values
}
