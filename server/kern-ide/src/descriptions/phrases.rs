//! Descriptions of phrases and their boundaries.

use kern_analysis::Analysis;
use kern_analysis::form::{Form, LabeledPhrase, Phrase};
use kern_analysis::models::PhrasePredictor;
use melody_models::boundary::Boundary;

use super::labels::BarRangeLabel;
use super::repeats::format_location;
use super::sections::{format_likelihood, format_relation};
use crate::markdown::Markdown;

/// Within a phrase, a boundary that is not predicted and has a lower probability is not reported.
const MIN_BOUNDARY_PROBABILITY: f32 = 0.15;

const MAX_CUES: usize = 3;

/// Describes the first note of a phrase.
pub fn describe_phrase_start(
    analysis: &Analysis,
    (form, voice_index): (&Form, usize),
    labeled_phrase: &LabeledPhrase,
    boundary: Boundary,
) -> Markdown {
    let LabeledPhrase { phrase, label, source } = labeled_phrase;
    let (score, voice) = (analysis.get_score(), &form.voices[voice_index]);
    let relation = source.as_ref().map_or(String::new(), |(source_range, similarity)| {
        let location = format_location(score, form.voices, voice_index, source_range);
        format!("; it {}", format_relation(*similarity, &location))
    });
    let heading = Markdown::default().append_bold(format!("Phrase {label}")).append_text(format!(
        " starts here: {}{relation}.",
        BarRangeLabel::from_notes(score, voice, &phrase.notes)
    ));
    if phrase.notes.start == 0 {
        return heading;
    }
    let prediction_text = match (phrase.is_marked, boundary.starts_phrase()) {
        (true, true) => "The prediction agrees with the braces",
        (true, false) => "The braces say so, but no boundary is predicted",
        (false, true) => "A boundary is predicted",
        (false, false) if voice.get_marked_ends().contains(&(phrase.notes.start - 1)) => {
            "It follows a closing brace, but no boundary is predicted"
        }
        (false, false) => {
            return heading
                .start_line()
                .append_text("A section starts here, or where this music recurs.");
        }
    };
    append_explanation(heading.start_line().append_text(prediction_text), analysis, boundary)
}

/// Describes any other note of `phrase`, if `boundary` is predicted or reaches `MIN_BOUNDARY_PROBABILITY`.
pub fn describe_inner_boundary(
    analysis: &Analysis,
    phrase: &Phrase,
    boundary: Boundary,
) -> Option<Markdown> {
    let heading = match phrase.is_marked && boundary.starts_phrase() {
        true => Markdown::default()
            .append_bold("A new phrase")
            .append_text(" is predicted within the braces"),
        false if boundary.probability < MIN_BOUNDARY_PROBABILITY => return None,
        false => Markdown::default().append_text("A new phrase could start here"),
    };
    Some(append_explanation(heading, analysis, boundary))
}

/// Completes `sentence` with the probability and top cues, or with the description of a rule-based predictor.
fn append_explanation(sentence: Markdown, analysis: &Analysis, boundary: Boundary) -> Markdown {
    let predictor = &analysis.get_models().phrase_predictor;
    let Some(model) = predictor.get_model() else {
        return sentence.append_text(format!(" ({}).", describe_method(predictor)));
    };

    let cues = model.rank_cues(boundary.cues);
    let punctuation = if cues.is_empty() { '.' } else { ':' };
    let sentence = sentence
        .append_text(format!(" ({}){punctuation}", format_likelihood(boundary.probability)));
    let top_cues = cues.into_iter().take(MAX_CUES);
    top_cues.fold(sentence, |text, cue| text.start_list_item().append_text(cue.get_description()))
}

fn describe_method(predictor: &PhrasePredictor) -> String {
    match predictor {
        PhrasePredictor::Bundled | PhrasePredictor::Fitted(_) => "by a learned model".into(),
        PhrasePredictor::Constructs(level) => format!("by the constructs of refinement {level}"),
        PhrasePredictor::Surprisal => "by peaks of surprisal".into(),
        PhrasePredictor::Rests => "by rests".into(),
    }
}
