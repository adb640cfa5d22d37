//! Hints at the starts of sections and phrases.

use std::ops::Range;

use kern_analysis::Analysis;
use kern_analysis::form::{Form, LabeledPhrase};
use melody_search::intersect_ranges;

use super::LineHint;
use crate::descriptions::phrases::{describe_inner_boundary, describe_phrase_start};
use crate::descriptions::sections::describe_section_start;

pub(super) fn compute_section_hints(
    analysis: &Analysis,
    form: &Form,
    lines: &Range<usize>,
) -> Vec<LineHint> {
    let sections = form
        .iter_sections()
        .filter(|section| form.is_divided() && lines.contains(&section.lines.start));
    let hints = sections.map(|section| LineHint {
        line: section.lines.start,
        label: format!("section {}", section.label),
        tooltip: Some(describe_section_start(analysis.get_score(), form, &section)),
    });
    hints.collect()
}

/// Labels the unmarked phrases of each voice. Within braces, hints appear only where the prediction differs.
pub(super) fn compute_phrase_hints(
    analysis: &Analysis,
    form: &Form,
    phrases_by_voice: &[Vec<LabeledPhrase>],
    lines: &Range<usize>,
) -> Vec<LineHint> {
    let shown_voices = form
        .voices
        .iter()
        .zip(phrases_by_voice)
        .enumerate()
        .filter(|(_, (_, phrases))| !phrases.is_empty());
    let names_voice = shown_voices.clone().count() > 1;
    let mut hints = Vec::new();
    for (voice_index, (voice, phrases)) in shown_voices.rev() {
        let (notes, boundaries) =
            (voice.find_notes_in(lines.clone()), analysis.get_voice_boundaries(voice));
        for labeled_phrase @ LabeledPhrase { phrase, label, .. } in
            LabeledPhrase::find_overlapping(phrases, notes.clone())
        {
            let visible_notes = intersect_ranges(&phrase.notes, &notes);
            for (note_index, &boundary) in
                visible_notes.clone().zip(&boundaries.boundaries[visible_notes])
            {
                let describe_start = || {
                    Some(describe_phrase_start(
                        analysis,
                        (form, voice_index),
                        labeled_phrase,
                        boundary,
                    ))
                };
                let (label, tooltip) = match (
                    note_index == phrase.notes.start,
                    phrase.is_marked,
                    boundary.starts_phrase(),
                ) {
                    (true, false, _) => (format!("phrase {label}"), describe_start()),
                    (true, true, false) => ("same phrase?".into(), describe_start()),
                    (false, true, true) => {
                        ("new phrase?".into(), describe_inner_boundary(analysis, phrase, boundary))
                    }
                    _ => continue,
                };
                hints.push(LineHint::from_note((voice, note_index), names_voice, label, tooltip));
            }
        }
    }
    hints
}
