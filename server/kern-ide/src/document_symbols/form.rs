//! The symbols of a piece's sections and phrases.

use humdrum::Score;
use kern_analysis::form::{Form, LabeledPhrase, Section};
use kern_edit::line_edits::get_lines_span;

use super::{DocumentSymbol, SymbolKind};
use crate::descriptions::labels::{BarRangeLabel, format_voice_title};
use crate::descriptions::sections::format_section_relation;

/// The sections, each with the phrases that start in it. A piece of one section lists only its phrases.
pub(super) fn build_form_symbols(
    score: &Score,
    form: &Form,
    phrases_by_voice: &[Vec<LabeledPhrase>],
) -> Vec<DocumentSymbol> {
    let mut phrases = build_phrase_symbols(score, form, phrases_by_voice).into_iter().peekable();
    if !form.is_divided() {
        return phrases.collect();
    }
    let create_symbol = |section: Section| {
        let bars = BarRangeLabel::from_section(score, &section);
        let detail = match format_section_relation(score, form, &section) {
            Some(relation) => format!("{bars}; {relation}"),
            None => bars.to_string(),
        };
        let span = get_lines_span(score, section.lines);
        let mut children = Vec::from_iter(std::iter::from_fn(|| {
            phrases.next_if(|phrase| phrase.span.start <= span.end)
        }));
        // A phrase's last note may be tied into the next section.
        for child in &mut children {
            (child.span.start, child.span.end) =
                (child.span.start.max(span.start), child.span.end.clamp(span.start, span.end));
        }
        DocumentSymbol {
            name: format!("Section {}", section.label),
            detail,
            kind: SymbolKind::Section,
            span,
            children,
        }
    };
    form.iter_sections().map(create_symbol).collect()
}

/// In order of their first line, and then from the highest voice down. A voice with braces lists only marked phrases.
fn build_phrase_symbols(
    score: &Score,
    form: &Form,
    phrases_by_voice: &[Vec<LabeledPhrase>],
) -> Vec<DocumentSymbol> {
    let names_voice = phrases_by_voice.iter().filter(|phrases| !phrases.is_empty()).count() > 1;
    let mut symbols = Vec::new();
    for (voice, phrases) in
        form.voices.iter().zip(phrases_by_voice).rev().filter(|(_, phrases)| !phrases.is_empty())
    {
        let prefix = if names_voice { format_voice_title(voice) + ", " } else { String::new() };
        let listed = phrases
            .iter()
            .filter(|labeled| labeled.phrase.is_marked || voice.get_marked_starts().is_empty());
        symbols.extend(listed.map(|LabeledPhrase { phrase, label, .. }| DocumentSymbol {
            name: format!("Phrase {label}"),
            detail: format!("{prefix}{}", BarRangeLabel::from_notes(score, voice, &phrase.notes)),
            kind: SymbolKind::Phrase,
            span: voice.get_range_span(&phrase.notes),
            children: Vec::new(),
        }));
    }
    symbols.sort_by_key(|symbol| symbol.span.start.line);
    symbols
}
