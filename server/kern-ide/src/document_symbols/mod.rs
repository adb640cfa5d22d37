//! The outline: for each piece, its sections with their phrases, and then its bars.

mod bars;
mod form;

use std::ops::Range;

use humdrum::{Piece, Record, Score, Span};
use kern_analysis::Analysis;
use kern_analysis::form::PhraseVoices;
use kern_edit::line_edits;
use melody_models::{CancellationCheck, Cancelled};

use crate::settings::Settings;

/// About 10 MB of JSON. Editors request the outline again after each edit.
const MAX_SYMBOL_COUNT: usize = 50_000;

/// An outline entry. Its `span` contains the spans of its `children`.
#[derive(Clone, Debug, PartialEq)]
pub struct DocumentSymbol {
    pub name: String,
    pub detail: String,
    pub kind: SymbolKind,
    pub span: Span,
    pub children: Vec<DocumentSymbol>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    Piece,
    Section,
    Phrase,
    /// The parent of a piece's labels and bars.
    BarList,
    Label,
    Bar,
}

/// A document with a single piece has no symbol for the piece itself.
pub fn compute_document_symbols(
    analysis: &Analysis,
    settings: &Settings,
    check_cancellation: CancellationCheck,
) -> Result<Vec<DocumentSymbol>, Cancelled> {
    let mut symbols = build_outline(analysis, settings.phrases.voices, check_cancellation)?;
    prune_levels(symbols.iter_mut().collect(), MAX_SYMBOL_COUNT);
    Ok(symbols)
}

pub(crate) fn build_outline(
    analysis: &Analysis,
    phrase_voices: PhraseVoices,
    check_cancellation: CancellationCheck,
) -> Result<Vec<DocumentSymbol>, Cancelled> {
    let (score, mut symbols) = (analysis.get_score(), Vec::new());
    let has_several_pieces = score.iter_pieces().nth(1).is_some();
    for piece in score.iter_pieces() {
        let mut children = match analysis
            .iter_forms(piece.get_line_range(), check_cancellation)
            .next()
            .transpose()?
        {
            Some(form) => form::build_form_symbols(
                score,
                &form,
                &form.label_phrases(phrase_voices, check_cancellation)?,
            ),
            None => Vec::new(),
        };
        let (span, bars) = (
            line_edits::get_lines_span(score, get_spined_lines(piece)),
            bars::build_bar_symbols(score, piece),
        );
        if let [first, .., last] | [first @ last] = &bars[..] {
            let (name, span) = ("Bars".into(), first.span.extend_to(last.span));
            children.push(DocumentSymbol {
                name,
                detail: String::new(),
                kind: SymbolKind::BarList,
                span,
                children: bars,
            });
        }
        if !has_several_pieces {
            return Ok(children);
        }
        let name = find_title(score, piece)
            .map_or_else(|| format!("Piece {}", piece.get_index() + 1), str::to_owned);
        symbols.push(DocumentSymbol {
            name,
            detail: String::new(),
            kind: SymbolKind::Piece,
            span,
            children,
        });
    }
    Ok(symbols)
}

/// Removes the deepest levels below `level` until at most `max_count` symbols, or only `level`, remain.
fn prune_levels(level: Vec<&mut DocumentSymbol>, max_count: usize) {
    let remaining_count = max_count.saturating_sub(level.len());
    let child_count: usize = level.iter().map(|symbol| symbol.children.len()).sum();
    if child_count > remaining_count {
        level.into_iter().for_each(|symbol| symbol.children = Vec::new());
    } else if child_count > 0 {
        let children = level.into_iter().flat_map(|symbol| &mut symbol.children);
        prune_levels(children.collect(), remaining_count);
    }
}

/// The line range from the header to the last record with spines.
fn get_spined_lines(piece: Piece) -> Range<usize> {
    let mut spined_lines =
        piece.iter_records().filter(|record| record.iter_tokens().len() > 0).map(Record::get_line);
    let first_line = spined_lines.next().unwrap_or(piece.get_line_range().start);
    first_line..spined_lines.next_back().unwrap_or(first_line) + 1
}

/// The nearest title above the header.
fn find_title<'a>(score: &'a Score, piece: Piece) -> Option<&'a str> {
    let records_above = score.iter_records_in(0..get_spined_lines(piece).start).rev();
    let mut references = records_above
        .take_while(|record| record.iter_tokens().len() == 0)
        .filter_map(Record::parse_reference);
    references
        .find(|reference| reference.key.starts_with("OTL") && !reference.value.is_empty())
        .map(|reference| reference.value)
}
