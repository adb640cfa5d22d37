//! A generated variant: its text, its mean surprisal, and the edits that insert it into the document.

use std::ops::Range;

use humdrum::{Score, Voice};
use kern_edit::TextEdit;
use kern_edit::rewrite::{
    NoteReplacement, NoteValue, RenderedDocument, Rewrite, build_new_piece_edits,
    build_replace_tune_edits, write_melody,
};
use melody_models::{Bits, predict_voice};
use serde::{Deserialize, Serialize};

use super::basic::count_replaced_notes;
use super::composed::Composition;
use super::request::VariantRequest;
use super::source_transform::to_note_values;
use crate::repetition::{MAX_PREVIEW_NOTES, format_preview};

pub struct Variant {
    pub document: RenderedDocument,
    /// The mean surprisal of the notes in scope.
    pub mean_surprisal: Bits,
    /// The notes from the first change on, as kern.
    pub preview: String,
    description: String,
    voice: Voice,
    content: VariantContent,
}

enum VariantContent {
    Replacements(Vec<NoteReplacement>),
    /// A standalone rebarred melody. `is_whole_voice` is true if it is a variant of the entire voice.
    Rebarred {
        is_whole_voice: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Placement {
    Replace,
    InsertSpine,
    Append,
}

impl Variant {
    pub fn format_summary(&self) -> String {
        format!("{}, {} per note", self.description, self.mean_surprisal)
    }

    /// Returns the edits to `score`, the variant's source, or `None` if `placement` is not possible.
    pub fn build_edits(&self, score: &Score, placement: Placement) -> Option<Vec<TextEdit>> {
        let text = &self.document.text;
        match (&self.content, placement) {
            (VariantContent::Replacements(replacements), _) => {
                let rewrite = Rewrite::new(score, &self.voice, replacements).ok()?;
                match placement {
                    Placement::Replace => Some(rewrite.build_replace_edits()),
                    Placement::InsertSpine => rewrite.build_insert_spine_edits("Variant"),
                    Placement::Append => rewrite.build_append_edits(),
                }
            }
            (VariantContent::Rebarred { is_whole_voice: true }, Placement::Replace) => {
                build_replace_tune_edits(score, &self.voice, text)
            }
            (VariantContent::Rebarred { .. }, Placement::Append) => {
                build_new_piece_edits(score, &self.voice, text)
            }
            (VariantContent::Rebarred { .. }, _) => None,
        }
    }

    pub(super) fn from_replacements(
        request: &VariantRequest,
        replacements: Vec<NoteReplacement>,
    ) -> Option<Variant> {
        let (voice, scope) = (request.target.voice, &request.target.notes);
        let document = Rewrite::new(request.analysis.get_score(), voice, &replacements)
            .ok()?
            .render_document();
        let (old_count, first_index) =
            (count_replaced_notes(&replacements), replacements.first()?.notes.start);
        let new_count: usize =
            replacements.iter().map(|replacement| replacement.note_values.len()).sum();
        let new_voices = request.analysis.get_score().reparse_text(&document.text).extract_voices();
        let new_voice =
            new_voices.iter().find(|new_voice| new_voice.get_track() == voice.get_track())?;
        let is_downbeat = |&note_index: &usize| voice.get_notes()[note_index].downbeat_count > 0;
        let bar_start =
            (scope.start..=first_index).rev().take(MAX_PREVIEW_NOTES / 3).find(is_downbeat);
        let notes =
            scope.start..(scope.end + new_count - old_count).min(new_voice.get_notes().len());
        Some(Variant {
            mean_surprisal: compute_mean_surprisal(request, new_voice, notes.clone())?,
            preview: format_voice_preview(new_voice, bar_start.unwrap_or(first_index)..notes.end)?,
            description: format!("{old_count} of {} notes changed", scope.len()),
            document,
            voice: voice.clone(),
            content: VariantContent::Replacements(replacements),
        })
    }

    pub(super) fn from_note_values(
        request: &VariantRequest,
        new_values: Vec<NoteValue>,
    ) -> Option<Variant> {
        let (voice, first_index) = (request.target.voice, request.target.notes.start);
        let old_values = to_note_values(&voice.get_notes()[request.target.notes.clone()]);
        let is_changed = |index: usize| old_values.get(index) != new_values.get(index);
        let changed_count = (0..new_values.len()).filter(|&index| is_changed(index)).count();
        let document = write_melody(
            voice,
            first_index,
            voice.get_notes()[first_index].position,
            &new_values,
            is_changed,
        )?;
        let description = format!("{changed_count} of {} notes new", new_values.len());
        Variant::from_document(request, document, description, request.target.is_whole_voice())
    }

    pub(super) fn from_composition(
        request: &VariantRequest,
        Composition { position, note_values }: Composition,
    ) -> Option<Variant> {
        let document = write_melody(
            request.target.voice,
            request.target.cursor,
            position,
            &note_values,
            |_| false,
        )?;
        Variant::from_document(request, document, format!("{} notes", note_values.len()), false)
    }

    fn from_document(
        request: &VariantRequest,
        document: RenderedDocument,
        description: String,
        is_whole_voice: bool,
    ) -> Option<Variant> {
        let new_voice = Score::parse_text(&document.text).extract_voices().pop()?;
        let all_notes = 0..new_voice.get_notes().len();
        Some(Variant {
            mean_surprisal: compute_mean_surprisal(request, &new_voice, all_notes.clone())?,
            preview: format_voice_preview(&new_voice, all_notes)?,
            description,
            document,
            voice: request.target.voice.clone(),
            content: VariantContent::Rebarred { is_whole_voice },
        })
    }
}

fn compute_mean_surprisal(
    request: &VariantRequest,
    voice: &Voice,
    notes: Range<usize>,
) -> Option<Bits> {
    let model = request.analysis.get_models().get_search_model();
    let context_length = notes.start.min(model.get_window_config().context_before);
    let predictions =
        predict_voice(model, voice.get_notes().get(notes.start - context_length..notes.end)?);
    let scope_predictions = predictions
        .get(context_length..)
        .filter(|scope_predictions| !scope_predictions.is_empty())?;
    Some(Bits(
        scope_predictions.iter().map(|prediction| prediction.surprisal.0).sum::<f32>()
            / scope_predictions.len() as f32,
    ))
}

fn format_voice_preview(voice: &Voice, notes: Range<usize>) -> Option<String> {
    Some(format_preview(&to_note_values(voice.get_notes().get(notes)?)))
}
