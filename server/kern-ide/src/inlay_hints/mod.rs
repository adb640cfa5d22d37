//! Inlay hints. Each stands at the end of its line, where it pushes no spine out of its column.

mod form;
mod repetition;
mod surprisal;

use std::ops::Range;

use humdrum::{Position, Voice};
use kern_analysis::Analysis;
use melody_models::{CancellationCheck, Cancelled};

use crate::construct_visibility::has_construct_hints;
use crate::descriptions::labels::format_voice_name;
use crate::markdown::Markdown;
use crate::settings::{HintMode, Settings};

/// Text that is shown after a line.
#[derive(Clone, Debug, PartialEq)]
pub struct InlayHint {
    pub position: Position,
    pub label: String,
    pub tooltip: Option<Markdown>,
}

/// A hint before its column is known.
struct LineHint {
    line: usize,
    label: String,
    tooltip: Option<Markdown>,
}

pub fn compute_inlay_hints(
    analysis: &Analysis,
    settings: &Settings,
    lines: Range<usize>,
    check_cancellation: CancellationCheck,
) -> Result<Vec<InlayHint>, Cancelled> {
    let mut hints = Vec::new();
    if settings.surprisal.hints {
        hints.extend(surprisal::compute_surprisal_hints(analysis, lines.clone()));
    }
    let shows_repeats = matches!(settings.repetition.hints, HintMode::Repeats | HintMode::Both);
    let form_lines = if settings.phrases.hints || shows_repeats { lines.clone() } else { 0..0 };
    for form in analysis.iter_forms(form_lines, check_cancellation) {
        let form = form?;
        if settings.phrases.hints {
            let phrases = form.label_phrases(settings.phrases.voices, check_cancellation)?;
            hints.extend(form::compute_section_hints(analysis, &form, &lines));
            hints.extend(form::compute_phrase_hints(analysis, &form, &phrases, &lines));
        }
        if shows_repeats {
            hints.extend(repetition::compute_passage_hints(analysis, &form, &lines));
            hints.extend(repetition::compute_repeat_hints(analysis, &form, &lines));
        }
    }
    for voice in analysis.get_voices_in(lines.clone()) {
        if has_construct_hints(analysis, &settings.repetition, voice) {
            let options = settings.repetition.to_construct_options();
            hints.extend(repetition::compute_construct_hints(analysis, voice, options, &lines));
        }
    }
    hints.retain(|hint| lines.contains(&hint.line));
    hints.sort_by_key(|hint| hint.line);
    let mut previous_line = None;
    let position_hint = |LineHint { line, label, tooltip }| {
        let separator = if previous_line.replace(line) == Some(line) { " · " } else { " " };
        let position = analysis.get_score().get_record(line)?.get_span().end;
        Some(InlayHint { position, label: format!("{separator}{label}"), tooltip })
    };
    Ok(hints.into_iter().filter_map(position_hint).collect())
}

impl LineHint {
    /// With `names_voice`, the label begins with the name of `voice`.
    fn from_note(
        (voice, note_index): (&Voice, usize),
        names_voice: bool,
        label: String,
        tooltip: Option<Markdown>,
    ) -> LineHint {
        let label =
            if names_voice { format!("{}: {label}", format_voice_name(voice)) } else { label };
        LineHint { line: voice.get_line(note_index), label, tooltip }
    }
}
