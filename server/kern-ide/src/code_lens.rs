//! Code lenses with the sections and the phrases of each piece, above its header.

use humdrum::{RecordKind, Span};
use kern_analysis::Analysis;
use kern_analysis::form::Form;
use kern_edit::line_edits::get_lines_span;
use melody_models::{CancellationCheck, Cancelled};

use crate::descriptions::labels::format_voice_title;
use crate::settings::Settings;

/// Maximum number of labels in a title.
const MAX_TITLE_LABELS: usize = 24;

/// Text that is shown above a line. Clicking it lists the `targets`.
#[derive(Clone, Debug, PartialEq)]
pub struct CodeLens {
    pub line: usize,
    pub title: String,
    pub targets: Vec<Span>,
}

/// In file order. Within a piece the sections come first, and then the phrases from the highest voice down.
pub fn compute_code_lenses(
    analysis: &Analysis,
    settings: &Settings,
    check_cancellation: CancellationCheck,
) -> Result<Vec<CodeLens>, Cancelled> {
    if !settings.phrases.code_lens {
        return Ok(Vec::new());
    }
    let (score, mut lenses) = (analysis.get_score(), Vec::new());
    for form in analysis.iter_forms(0..score.get_line_count(), check_cancellation) {
        let form = form?;
        if form.is_divided() {
            let sections = form
                .iter_sections()
                .map(|section| (section.label, get_lines_span(score, section.lines)));
            lenses.push(build_lens(&form, "Form", sections));
        }
        let phrases_by_voice = form.label_phrases(settings.phrases.voices, check_cancellation)?;
        let voices = form.voices.iter().zip(phrases_by_voice.iter()).rev();
        for (voice, phrases) in voices.filter(|(_, phrases)| !phrases.is_empty()) {
            // VS Code renders `$(name)` in a code lens as an icon; a zero-width space prevents that.
            let name = match form.voices {
                [_] => "Phrases".into(),
                _ => format_voice_title(voice).replace("$(", "$\u{200b}("),
            };
            let entries = phrases.iter().map(|labeled| {
                (labeled.label.clone(), voice.get_range_span(&labeled.phrase.notes))
            });
            lenses.push(build_lens(&form, &name, entries));
        }
    }
    Ok(lenses)
}

/// `entries` yields the label and the span of each unit.
fn build_lens(form: &Form, name: &str, entries: impl Iterator<Item = (String, Span)>) -> CodeLens {
    let (labels, targets): (Vec<String>, Vec<Span>) = entries.unzip();
    let ellipsis = if labels.len() > MAX_TITLE_LABELS { " …" } else { "" };
    let piece = form.get_piece();
    let header =
        piece.iter_records().find(|record| record.get_kind() == RecordKind::Interpretation);
    CodeLens {
        line: header.map_or(piece.get_line_range().start, |record| record.get_line()),
        title: format!(
            "{name}: {}{ellipsis}",
            labels[..labels.len().min(MAX_TITLE_LABELS)].join(" ")
        ),
        targets,
    }
}
