//! The symbols of a piece's section labels and bars.

use std::ops::Range;

use humdrum::{Bar, Piece, Record, RecordKind, Score};
use kern_edit::line_edits;

use super::{DocumentSymbol, SymbolKind, get_spined_lines};
use crate::descriptions::labels::format_bar_name;

/// Symbols for the bars before the first section label such as `*>A`, then for each label with its bars as children.
pub(super) fn build_bar_symbols(score: &Score, piece: Piece) -> Vec<DocumentSymbol> {
    let interpretation_records =
        piece.iter_records().filter(|record| record.get_kind() == RecordKind::Interpretation);
    let find_label = |record: Record<'_>| {
        let label = record.find_section_label()?;
        Some((record.get_line(), format!("Label {label}")))
    };
    let labels: Vec<(usize, String)> = interpretation_records.filter_map(find_label).collect();
    let spined_lines = get_spined_lines(piece);
    let get_section_start = |section_index: usize| {
        labels.get(section_index).map_or(spined_lines.end, |&(line, _)| line)
    };

    let mut bars = piece.iter_bars().filter(|bar| bar.has_barline).peekable();
    let mut take_bar_symbols = |lines: Range<usize>| -> Vec<DocumentSymbol> {
        // A section label may precede or follow its barline, so a bar belongs to the section of its first data record.
        let is_inside = |bar: &Bar| {
            let mut bar_records =
                score.iter_records_in(bar.lines.start.max(lines.start)..lines.end);
            bar.lines.end <= lines.end
                || bar_records.any(|record| record.get_kind() == RecordKind::Data)
        };
        std::iter::from_fn(|| bars.next_if(is_inside))
            .map(|bar| create_bar_symbol(score, &bar, &lines))
            .collect()
    };
    let mut symbols = take_bar_symbols(spined_lines.start..get_section_start(0));
    for (index, (line, name)) in labels.iter().enumerate() {
        let lines = *line..get_section_start(index + 1);
        let children = take_bar_symbols(lines.clone());
        let detail = match &children[..] {
            [first, .., last] => format!("{} to {}", first.name, last.name).to_lowercase(),
            _ => String::new(),
        };
        let span = line_edits::get_lines_span(score, lines);
        symbols.push(DocumentSymbol {
            name: name.clone(),
            detail,
            kind: SymbolKind::Label,
            span,
            children,
        });
    }
    symbols
}

fn create_bar_symbol(score: &Score, bar: &Bar, section_lines: &Range<usize>) -> DocumentSymbol {
    let lines = bar.lines.start.max(section_lines.start)..bar.lines.end.min(section_lines.end);
    DocumentSymbol {
        name: if bar.number == 0 {
            "Pickup".to_owned()
        } else {
            format!("Bar {}", format_bar_name(score, bar))
        },
        detail: String::new(),
        kind: SymbolKind::Bar,
        span: line_edits::get_lines_span(score, lines),
        children: Vec::new(),
    }
}
