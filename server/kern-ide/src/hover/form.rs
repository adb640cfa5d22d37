//! The section and the phrase of a note.

use kern_analysis::Analysis;
use kern_analysis::form::{Form, LabeledPhrase, PhraseVoices};
use melody_models::ignore_cancellation;

use crate::descriptions::labels::BarRangeLabel;
use crate::descriptions::phrases::{describe_inner_boundary, describe_phrase_start};
use crate::descriptions::sections::describe_section_start;
use crate::markdown::Markdown;

/// `note` is the voice index and the note index of a melody note on `line`.
pub(super) fn describe_form(
    analysis: &Analysis,
    form: &Form,
    phrase_voices: PhraseVoices,
    line: usize,
    note: Option<(usize, usize)>,
) -> Option<Markdown> {
    let score = analysis.get_score();
    let section = form.find_section(line).filter(|_| form.is_divided());
    let section_text = section.map(|section| match section.lines.start == line {
        true => describe_section_start(score, form, &section),
        false => describe_membership(
            "section",
            &section.label,
            BarRangeLabel::from_section(score, &section),
        ),
    });
    let phrase_text = note.and_then(|(voice_index, note_index)| {
        let (voice, phrases) = (
            &form.voices[voice_index],
            form.label_phrases(phrase_voices, &ignore_cancellation).ok()?,
        );
        let labeled_phrase =
            LabeledPhrase::find_overlapping(&phrases[voice_index], note_index..note_index + 1)
                .first()?;
        let LabeledPhrase { phrase, label, .. } = labeled_phrase;
        let boundary = analysis.get_voice_boundaries(voice).boundaries[note_index];
        if phrase.notes.start == note_index {
            return Some(describe_phrase_start(
                analysis,
                (form, voice_index),
                labeled_phrase,
                boundary,
            ));
        }
        let membership = describe_membership(
            "phrase",
            label,
            BarRangeLabel::from_notes(score, voice, &phrase.notes),
        );
        Some(
            describe_inner_boundary(analysis, phrase, boundary)
                .into_iter()
                .fold(membership, Markdown::append_line),
        )
    });
    section_text.into_iter().chain(phrase_text).reduce(Markdown::append_line)
}

fn describe_membership(level: &str, label: &str, bars: BarRangeLabel) -> Markdown {
    Markdown::default()
        .append_text("In ")
        .append_bold(format!("{level} {label}"))
        .append_text(format!(", {bars}"))
}
