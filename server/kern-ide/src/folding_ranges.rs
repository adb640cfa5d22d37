//! Folding ranges for pieces, sections, phrases, labels, bars and runs of comments.

use std::collections::BTreeSet;
use std::ops::Range;

use humdrum::{Record, RecordKind, Score};
use kern_analysis::Analysis;
use kern_analysis::form::PhraseVoices;
use melody_models::{CancellationCheck, Cancelled};

use crate::document_symbols::{DocumentSymbol, SymbolKind, build_outline};

/// Line ranges in order of their first line, which stays visible. Where two cross, the one that the outline lists first is kept.
pub fn compute_folding_ranges(
    analysis: &Analysis,
    check_cancellation: CancellationCheck,
) -> Result<Vec<Range<usize>>, Cancelled> {
    let mut ranges = Vec::new();
    collect_symbol_ranges(
        &build_outline(analysis, PhraseVoices::Melody, check_cancellation)?,
        None,
        &mut ranges,
    );
    ranges.extend(find_comment_ranges(analysis.get_score()));
    retain_nested_ranges(&mut ranges);
    ranges.sort_by_key(|range| range.start);
    Ok(ranges)
}

/// `section_lines` is the range of the section that holds `symbols`.
fn collect_symbol_ranges(
    symbols: &[DocumentSymbol],
    section_lines: Option<&Range<usize>>,
    ranges: &mut Vec<Range<usize>>,
) {
    for symbol in symbols {
        let lines = symbol.span.start.line..symbol.span.end.line + 1;
        match section_lines {
            _ if symbol.kind == SymbolKind::BarList || section_lines == Some(&lines) => {}
            // Only one range can start on a line, so a section's first phrase folds from its second.
            Some(section_lines) if section_lines.start == lines.start => {
                ranges.push(lines.start + 1..lines.end)
            }
            _ => ranges.push(lines.clone()),
        }
        collect_symbol_ranges(
            &symbol.children,
            (symbol.kind == SymbolKind::Section).then_some(&lines),
            ranges,
        );
    }
}

fn find_comment_ranges(score: &Score) -> Vec<Range<usize>> {
    let comments =
        score.iter_records().filter(|record| record.get_kind() == RecordKind::GlobalComment);
    let comment_lines: Vec<usize> = comments.map(Record::get_line).collect();
    let runs = comment_lines.chunk_by(|previous_line, next_line| previous_line + 1 == *next_line);
    runs.map(|run| run[0]..run[0] + run.len()).collect()
}

/// Editors require folding ranges to nest. This removes each range that has one line, or that crosses or
/// starts with an earlier one.
fn retain_nested_ranges(ranges: &mut Vec<Range<usize>>) {
    let (mut by_start, mut by_end) = (BTreeSet::new(), BTreeSet::new());
    ranges.retain(|range| {
        if range.len() < 2 {
            return false;
        }
        let mut starting_inside = by_start.range((range.start, 0)..(range.end, 0));
        let mut ending_inside = by_end.range((range.start + 1, 0)..(range.end, 0));
        if starting_inside.any(|&(start, end)| start == range.start || end > range.end)
            || ending_inside.any(|&(_, start)| start < range.start)
        {
            return false;
        }
        by_start.insert((range.start, range.end));
        by_end.insert((range.end, range.start));
        true
    });
}
