//! The data that the preview draws on the notation of a range of lines.

mod repeats;

use std::ops::Range;

use humdrum::Voice;
use kern_analysis::Analysis;
use kern_analysis::form::{Form, LabeledPhrase};
use kern_analysis::repetition::VoiceRepeats;
use kern_analysis::surprisal::PredictedNote;
use kern_edit::NoteLocation;
use melody_models::{CancellationCheck, Cancelled, Prediction};
use melody_search::intersect_ranges;
use serde::Serialize;

use crate::settings::Settings;

const LINES_PER_POLL: usize = 32;

#[derive(Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Overlay {
    pub model: String,
    pub voices: Vec<VoiceOverlay>,
    /// The written notes that are in no voice's `notes`.
    pub other_notes: Vec<OverlayNote>,
}

/// `first` and `last` in `phrases`, `repeats` and `sections` are inclusive indices into `notes`.
#[derive(Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct VoiceOverlay {
    pub name: String,
    pub notes: Vec<OverlayNote>,
    pub phrases: Vec<OverlayUnit>,
    pub repeats: Vec<OverlayRepeat>,
    pub sections: Vec<OverlayUnit>,
}

#[derive(Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct OverlayNote {
    /// A tied note has several.
    #[serde(rename = "places")]
    pub locations: Vec<NoteLocation>,
    pub surprisal: f32,
}

/// A phrase or a section.
#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct OverlayUnit {
    pub first: usize,
    pub last: usize,
    pub label: String,
}

#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct OverlayRepeat {
    pub first: usize,
    pub last: usize,
    pub group: usize,
    pub label: String,
    /// Whether all voices repeat here, and so have the same label.
    pub is_passage: bool,
}

pub fn compute_overlay(
    analysis: &Analysis,
    settings: &Settings,
    lines: Range<usize>,
    check_cancellation: CancellationCheck,
) -> Result<Overlay, Cancelled> {
    // This pass runs the pitch model in cancellable steps, so that the voices below read its cached results.
    let (mut other_notes, end_line) =
        (Vec::new(), lines.end.min(analysis.get_score().get_line_count()));
    for line in (lines.start..end_line).step_by(LINES_PER_POLL) {
        check_cancellation()?;
        other_notes.extend(build_other_notes(analysis, line..end_line.min(line + LINES_PER_POLL)));
    }
    let mut voices = Vec::new();
    for form in analysis.iter_forms(lines.clone(), check_cancellation) {
        let form = form?;
        let phrases_by_voice = form.label_phrases(settings.phrases.voices, check_cancellation)?;
        let piece_repeats = VoiceRepeats::from_piece(analysis, form.voices);
        let marks =
            Vec::from_iter(form.voices.iter().zip(&piece_repeats).map(|(voice, repeats)| {
                form.find_repeat_marks(repeats, voice.find_notes_in(lines.clone()))
            }));
        for (voice_index, voice) in form.voices.iter().enumerate() {
            check_cancellation()?;
            let notes = voice.find_notes_in(lines.clone());
            if !notes.is_empty() {
                voices.push(VoiceOverlay {
                    name: voice.get_name(),
                    notes: build_notes(analysis, voice, notes.clone()),
                    phrases: build_phrases(&phrases_by_voice[voice_index], &notes),
                    repeats: repeats::build_repeats(
                        analysis.get_score(),
                        &form,
                        &marks,
                        voice_index,
                        &lines,
                    ),
                    sections: build_sections(&form, voice, &notes, &lines),
                });
            }
        }
    }
    let model = analysis.get_models().pitch_model.provenance.model.clone();
    Ok(Overlay { model, voices, other_notes })
}

fn build_other_notes(analysis: &Analysis, lines: Range<usize>) -> Vec<OverlayNote> {
    let build_note = |note: &PredictedNote| {
        let surprisal = note.prediction?.surprisal.0;
        let tokens = analysis.find_tokens_outside_melody(note).into_iter();
        let locations =
            Vec::from_iter(tokens.map(|(token, member)| NoteLocation::from_token(token, member)));
        (!locations.is_empty()).then_some(OverlayNote { locations, surprisal })
    };
    analysis.predict_lines(lines).iter().filter_map(build_note).collect()
}

fn build_notes(analysis: &Analysis, voice: &Voice, notes: Range<usize>) -> Vec<OverlayNote> {
    let build_note = |(note_index, prediction): (usize, Prediction)| OverlayNote {
        locations: voice
            .iter_tokens(note_index)
            .map(|(token, member)| NoteLocation::from_token(token, member))
            .collect(),
        surprisal: prediction.surprisal.0,
    };
    notes.clone().zip(analysis.predict_notes(voice, notes)).map(build_note).collect()
}

fn build_phrases(phrases: &[LabeledPhrase], notes: &Range<usize>) -> Vec<OverlayUnit> {
    let overlapping = LabeledPhrase::find_overlapping(phrases, notes.clone()).iter();
    overlapping
        .filter_map(|labeled| clip_unit(&labeled.phrase.notes, notes, labeled.label.clone()))
        .collect()
}

fn build_sections(
    form: &Form,
    voice: &Voice,
    notes: &Range<usize>,
    lines: &Range<usize>,
) -> Vec<OverlayUnit> {
    let sections = form
        .iter_sections()
        .filter(|section| form.is_divided() && !intersect_ranges(&section.lines, lines).is_empty());
    sections
        .filter_map(|section| clip_unit(&voice.find_notes_in(section.lines), notes, section.label))
        .collect()
}

/// The part of `range` that lies in `notes`, indexed from `notes.start`.
fn clip_unit(range: &Range<usize>, notes: &Range<usize>, label: String) -> Option<OverlayUnit> {
    let visible = intersect_ranges(range, notes);
    (!visible.is_empty()).then(|| OverlayUnit {
        first: visible.start - notes.start,
        last: visible.end - 1 - notes.start,
        label,
    })
}
