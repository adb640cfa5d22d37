//! The similarity of two phrases or two sections.

use content_hash::mix_hash;
use humdrum::{MelodyNote, Slice, SliceFlags};

use crate::edit_distance::compare_notes;
use crate::fingerprint::{Fingerprint, Search};

/// Phrases with a lower agreement on the beats get an edit distance only if they are near each other.
const MIN_KAPPA_FOR_EDIT_DISTANCE: f32 = 0.4;
/// The cost of a variant that is found by its fingerprint is this at a kappa of 1, and twice this at 0.5.
const FINGERPRINT_COST: f32 = 20.0;
/// Added if it is transposed, so that a statement at the same pitch is preferred as the source.
const TRANSPOSED_COST: u32 = 6;
/// The cost of a variant that only begins alike, which exceeds all others.
const OPENING_COST: u32 = 100;
/// The opening of a section has this many notes, or lasts this many quarters of a bar if that is more.
const MIN_OPENING_NOTES: usize = 6;
const MIN_OPENING_QUARTER_BARS: i64 = 7;

/// Ordered from most to least similar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Similarity {
    Identical,
    /// `steps` are the signed staff steps by which the later unit is transposed.
    Variant {
        cost: u32,
        steps: i32,
    },
}

/// A phrase or a section, prepared for many comparisons.
pub struct FormUnit<'a> {
    /// Equal for the same pitches in the same rhythm. It ignores the last duration, which is often shortened
    /// before a pickup or a rest.
    pub identity: u64,
    fingerprint: Fingerprint,
    /// `None` for a section.
    notes: Option<&'a [MelodyNote]>,
    /// For a section, the result of `hash_opening`.
    opening: Option<(u64, i32)>,
}

impl FormUnit<'_> {
    /// `notes` must not be empty.
    pub fn from_notes(notes: &[MelodyNote]) -> FormUnit<'_> {
        let add_note = |hash, (index, note): (usize, &MelodyNote)| {
            let duration = if index + 1 < notes.len() { note.duration.0 } else { 0 };
            mix_hash(hash, (duration as u64) << 16 | u64::from(note.pitch.to_bits()))
        };
        let identity = notes.iter().enumerate().fold(0, add_note);
        FormUnit {
            identity,
            fingerprint: Fingerprint::from_notes(notes),
            notes: Some(notes),
            opening: None,
        }
    }

    /// `slices` must not be empty.
    pub fn from_slices(slices: &[Slice]) -> FormUnit<'static> {
        let mut attacks = slices.iter().filter(|slice| slice.has_attack());
        let last =
            attacks.next_back().map_or(0, |last| Slice { shape_hash: 0, ..*last }.hash_attacks());
        let identity = attacks.map(Slice::hash_attacks).fold(last, mix_hash);
        FormUnit {
            identity,
            fingerprint: Fingerprint::from_slices(slices),
            notes: None,
            opening: hash_opening(slices),
        }
    }

    /// `None` if `later` is unrelated. `is_near` asks for a slower comparison of phrases, which allows for a shifted rhythm.
    pub fn compute_similarity(&self, later: &FormUnit, is_near: bool) -> Option<Similarity> {
        if self.identity == later.identity {
            return Some(Similarity::Identical);
        }
        let search = match self.notes {
            None => Search::BarOffsets,
            Some(_) if is_near => Search::AllLines,
            Some(_) => Search::TopLines,
        };
        let agreement = self.fingerprint.compute_agreement(&later.fingerprint, search);
        let by_beats = agreement.is_significant.then(|| Similarity::Variant {
            cost: (FINGERPRINT_COST / agreement.kappa) as u32
                + TRANSPOSED_COST * u32::from(agreement.steps != 0),
            steps: agreement.steps,
        });
        let by_opening =
            self.opening.zip(later.opening).filter(|(earlier, later)| earlier.0 == later.0).map(
                |(earlier, later)| Similarity::Variant {
                    cost: OPENING_COST,
                    steps: later.1 - earlier.1,
                },
            );
        let notes = self
            .notes
            .zip(later.notes)
            .filter(|_| is_near || agreement.kappa >= MIN_KAPPA_FOR_EDIT_DISTANCE);
        let by_notes = notes.and_then(|(earlier, later)| {
            compare_notes(earlier, later, (agreement.kappa > 0.0).then_some(agreement.steps))
        });
        by_notes
            .map(|(cost, steps)| Similarity::Variant { cost, steps })
            .into_iter()
            .chain(by_beats)
            .chain(by_opening)
            .min()
    }
}

/// A hash of the letters and the rhythm of the top line after any upbeat, and its first staff step. It relates
/// sections that begin with repeated notes, which tell a fingerprint little.
fn hash_opening(slices: &[Slice]) -> Option<(u64, i32)> {
    let (mut hash, mut first_step, mut note_count, mut elapsed_ticks) = (0, None, 0, 0);
    for slice in slices.iter().skip_while(|slice| 2 * slice.position.0 >= slice.bar_duration.0) {
        if note_count >= MIN_OPENING_NOTES
            && 4 * elapsed_ticks >= MIN_OPENING_QUARTER_BARS * i64::from(slice.bar_duration.0)
        {
            return Some((hash, first_step?));
        }
        if let Some((_, highest)) =
            slice.range.filter(|_| slice.flags.contains(SliceFlags::HIGHEST_ATTACKED))
        {
            hash = mix_hash(hash, (elapsed_ticks as u64) << 3 | highest.get_letter_index() as u64);
            first_step.get_or_insert(i32::from(highest.step));
            note_count += 1;
        }
        elapsed_ticks += i64::from(slice.duration.0);
    }
    None
}
