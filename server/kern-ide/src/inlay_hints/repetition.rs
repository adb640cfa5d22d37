//! Hints for repeated passages, for the repeats of one voice, and for construct uses.

use std::ops::Range;

use humdrum::Voice;
use kern_analysis::Analysis;
use kern_analysis::form::{Form, RepeatMark};
use kern_analysis::repetition::{ConstructOptions, VoiceConstructs, VoiceRepeats};

use super::LineHint;
use crate::descriptions::constructs::describe_use;
use crate::descriptions::labels::BarRangeLabel;
use crate::descriptions::passages::{
    describe_difference, describe_passage, format_difference_label, format_passage_label,
};
use crate::descriptions::repeats::{format_figure_label, format_label};
use crate::markdown::Markdown;

/// Returns a hint at the start of each passage that all voices repeat, and one in each bar that differs.
pub(super) fn compute_passage_hints(
    analysis: &Analysis,
    form: &Form,
    lines: &Range<usize>,
) -> Vec<LineHint> {
    let (score, mut hints) = (analysis.get_score(), Vec::new());
    for passage in form.find_passages_in(lines.clone()) {
        let (label, tooltip) =
            (format_passage_label(score, &passage), describe_passage(score, &passage));
        hints.push(LineHint { line: passage.copy.start, label, tooltip: Some(tooltip) });
        let differences = passage.differences.iter().filter(|[line, _]| lines.contains(line));
        hints.extend(differences.map(|&[line, source_line]| LineHint {
            line,
            label: format_difference_label(score, source_line),
            tooltip: Some(describe_difference(score, source_line)),
        }));
    }
    hints
}

/// Returns a hint at the start of each marked repeat, from the highest voice down.
pub(super) fn compute_repeat_hints(
    analysis: &Analysis,
    form: &Form,
    lines: &Range<usize>,
) -> Vec<LineHint> {
    let (score, mut hints) = (analysis.get_score(), Vec::new());
    for (voice, repeats) in
        form.voices.iter().zip(VoiceRepeats::from_piece(analysis, form.voices)).rev()
    {
        for mark in form.find_repeat_marks(&repeats, voice.find_notes_in(lines.clone())) {
            let (notes, label) = match &mark {
                RepeatMark::Repeat(repeat) => {
                    (&repeat.copy.notes, format_label(score, form.voices, repeat))
                }
                RepeatMark::Figure(notes) => (notes, format_figure_label(score, voice, notes)),
            };
            let bars = BarRangeLabel::from_notes(score, voice, notes);
            let tooltip = matches!(mark, RepeatMark::Repeat(_)).then(|| {
                Markdown::default().append_text(format!("{} notes, {bars}: {label}", notes.len()))
            });
            hints.push(LineHint::from_note(
                (voice, notes.start),
                form.voices.len() > 1,
                label,
                tooltip,
            ));
        }
    }
    hints
}

/// Returns a hint for each marked use that starts on `lines`.
pub(super) fn compute_construct_hints(
    analysis: &Analysis,
    voice: &Voice,
    options: ConstructOptions,
    lines: &Range<usize>,
) -> Vec<LineHint> {
    let (notes, mut hints) = (voice.find_notes_in(lines.clone()), Vec::new());
    let names_voice = analysis.get_voices_in(voice.get_piece().get_line_range()).len() > 1;
    for segment in VoiceConstructs::new(analysis, voice, options).iter_segments(notes.clone()) {
        for &(node, id) in &segment.marked_uses {
            let first_note = segment.get_note_range(node).start;
            if notes.contains(&first_note) {
                let tooltip = describe_use(segment.transform, node, id, Markdown::default());
                hints.push(LineHint::from_note(
                    (voice, first_note),
                    names_voice,
                    id.to_string(),
                    Some(tooltip),
                ));
            }
        }
    }
    hints
}
