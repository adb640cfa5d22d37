//! Removes the ornaments of a selection, and adds their durations to the remaining notes.

use std::ops::Range;

use humdrum::{MelodyNote, MelodyNoteFlags, Ticks, Voice};
use kern_edit::rewrite::{NoteEditability, NoteReplacement, NoteValue, compute_editability};
use melody_models::grammar::find_metric_pulse;
use serde::{Deserialize, Serialize};

use super::error::GrammarError;
use super::parse::compute_ornaments;
use crate::analysis::Analysis;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ReductionDepth {
    /// Removes only leaf ornaments (height 1).
    OneLevel,
    Skeleton,
}

struct ReductionNote<'a> {
    melody_note: &'a MelodyNote,
    editability: NoteEditability,
    /// The height in the parse tree, or `usize::MAX` for a skeleton note.
    height: usize,
    is_kept: bool,
    starts_phrase: bool,
}

pub fn reduce_notes(
    analysis: &Analysis,
    voice: &Voice,
    range: Range<usize>,
    depth: ReductionDepth,
) -> Result<Vec<NoteReplacement>, GrammarError> {
    let ornaments = compute_ornaments(analysis, voice, range.clone());
    let editabilities = compute_editability(analysis.get_score(), voice, range.clone());
    let notes = range.clone().zip(ornaments).zip(editabilities).map(
        |((note_index, ornament), editability)| {
            let height = ornament.map_or(usize::MAX, |ornament| ornament.height);
            let ends_phrase = note_index + 1 == range.end
                || voice.get_marked_ends().binary_search(&note_index).is_ok();
            ReductionNote {
                melody_note: &voice.get_notes()[note_index],
                editability,
                height,
                is_kept: ends_phrase
                    || ornament.is_none()
                    || (depth == ReductionDepth::OneLevel && height > 1),
                starts_phrase: voice.get_marked_starts().binary_search(&note_index).is_ok(),
            }
        },
    );
    let notes: Vec<ReductionNote> = notes.collect();

    let (mut replacements, mut start) = (Vec::new(), range.start);
    for run in notes.chunk_by(can_merge_notes) {
        let (note_range, values) = (start..start + run.len(), reduce_run(run, depth));
        start = note_range.end;
        if !run.iter().map(|note| NoteValue::from_note(note.melody_note)).eq(values.iter().copied())
        {
            replacements.push(NoteReplacement { notes: note_range, note_values: values });
        }
    }
    if replacements.is_empty() {
        return Err(GrammarError::NoRemovableOrnament);
    }
    Ok(replacements)
}

/// Durations are never merged across a barline, a rest, a fermata or a phrase boundary.
fn can_merge_notes(note: &ReductionNote, next: &ReductionNote) -> bool {
    note.editability.can_change_rhythm
        && next.editability.can_change_rhythm
        && !note.melody_note.flags.contains(MelodyNoteFlags::FERMATA)
        && next.melody_note.downbeat_count == 0
        && next.melody_note.rest_before == Ticks::ZERO
        && !next.melody_note.flags.contains(MelodyNoteFlags::SECTION_START)
        && !next.starts_phrase
}

fn reduce_run(run: &[ReductionNote], depth: ReductionDepth) -> Vec<NoteValue> {
    let mut kept_indices: Vec<usize> = (0..run.len()).filter(|&index| run[index].is_kept).collect();
    if kept_indices.is_empty() {
        kept_indices.extend((0..run.len()).rev().max_by_key(|&index| run[index].height));
    }
    if depth == ReductionDepth::Skeleton {
        kept_indices.dedup_by_key(|index| run[*index].melody_note.pitch);
    }
    // Each kept note starts on the strongest pulse since the previous one, to avoid creating syncopation.
    let start_indices = kept_indices.array_windows().filter_map(|&[before, after]| {
        (before + 1..=after)
            .max_by_key(|&index| find_metric_pulse(run[index].melody_note, Ticks::ZERO))
    });
    let boundaries: Vec<usize> = [0].into_iter().chain(start_indices).chain([run.len()]).collect();
    let values =
        kept_indices.iter().zip(boundaries.array_windows()).flat_map(|(&index, &[start, end])| {
            // Each syllable still needs a separate note.
            run[start..end].chunk_by(|_, next| next.editability.syllable_count == 0).map(
                move |merged| {
                    let duration = merged
                        .iter()
                        .fold(Ticks::ZERO, |sum, note| sum + note.melody_note.duration);
                    NoteValue { duration, pitch: run[index].melody_note.pitch }
                },
            )
        });
    values.collect()
}
