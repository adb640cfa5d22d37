//! Resolves a selection to the notes that a variant request may change.

use std::ops::Range;

use humdrum::{Score, Span, Voice};
use serde::{Deserialize, Serialize};

use super::error::VariantError;
use crate::analysis::Analysis;

/// The memory budget for the variants of one request from an editor.
const MAX_TOTAL_BYTES: usize = 64 << 20;
/// Estimated size of a variant's replacements, per note in scope.
const BYTES_PER_NOTE: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Scope {
    Tune,
    Section,
    Phrase,
    Selection,
}

pub struct VariantTarget<'a> {
    pub(super) voice: &'a Voice,
    /// The notes that may change. Never empty.
    pub(super) notes: Range<usize>,
    /// The note whose construct a controlled derivation varies.
    pub(super) cursor: usize,
}

impl Analysis {
    /// Returns the target in the voice where `selection` starts. `scope` defaults to the selected notes,
    /// or to the whole tune if `selection` is empty.
    pub fn resolve_variant_target(
        &self,
        selection: Span,
        scope: Option<Scope>,
    ) -> Result<VariantTarget<'_>, VariantError> {
        let voice = self.find_voice_at(selection.start).ok_or(VariantError::NoVoice)?;
        let default_scope = if selection.is_empty() { Scope::Tune } else { Scope::Selection };
        VariantTarget::new(self, voice, selection.get_line_range(), scope.unwrap_or(default_scope))
    }
}

impl<'a> VariantTarget<'a> {
    pub fn new(
        analysis: &Analysis,
        voice: &'a Voice,
        lines: Range<usize>,
        scope: Scope,
    ) -> Result<VariantTarget<'a>, VariantError> {
        let selected_notes = voice.find_notes_in(lines.clone());
        // A data line without an onset maps to the previous note, and a barline to the next.
        let is_data = (analysis.get_score().get_record(lines.start))
            .is_some_and(|record| record.get_kind() == humdrum::RecordKind::Data);
        let is_sustained = is_data && selected_notes.is_empty();
        let cursor = selected_notes
            .start
            .saturating_sub(is_sustained.into())
            .min(voice.get_notes().len() - 1);
        let notes = match scope {
            Scope::Tune => 0..voice.get_notes().len(),
            Scope::Section => {
                let section = analysis.get_form(voice).find_section(voice.get_line(cursor));
                section.map_or(0..0, |section| voice.find_notes_in(section.lines))
            }
            Scope::Phrase => analysis.find_phrase(voice, cursor).notes,
            Scope::Selection => selected_notes,
        };
        if notes.is_empty() {
            return Err(VariantError::EmptySelection { voice_name: voice.get_name() });
        }
        Ok(VariantTarget { voice, notes, cursor })
    }

    /// How many variants fit in `MAX_TOTAL_BYTES`, since each holds a copy of its piece. At least 1.
    pub fn compute_max_count(&self, score: &Score) -> usize {
        let records =
            score.iter_records_in(score.find_piece_lines_with_title(self.voice.get_piece()));
        let text_bytes: usize = records.map(|record| record.get_text().len() + 1).sum();
        (MAX_TOTAL_BYTES / (text_bytes + BYTES_PER_NOTE * self.notes.len())).max(1)
    }

    pub(super) fn is_whole_voice(&self) -> bool {
        self.notes.len() == self.voice.get_notes().len()
    }
}
