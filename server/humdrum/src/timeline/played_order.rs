//! Expands repeats: by the piece's expansion list, or else by its repeat barlines.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::score::{Piece, Record, Token};
use crate::syntax::{InterpretationKind, RecordKind};
use crate::theory::Time;

/// Consecutive lines that are played once.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Segment {
    pub lines: Range<usize>,
    /// The written times that those lines cover.
    pub times: Range<Time>,
}

/// A line and its onset.
type LineOnset = (usize, Time);

/// The sections that have each label, in written order.
type Sections<'a> = FxHashMap<&'a str, Vec<Range<LineOnset>>>;

/// Its scope extends to the next list in force. That of the first also covers the lines above it.
struct ExpansionList<'a> {
    start: LineOnset,
    names: Vec<&'a str>,
}

impl Piece<'_> {
    /// The segments in the order of performance. Adjacent ones are merged.
    pub fn compute_played_order(self) -> Vec<Segment> {
        let end_time =
            self.iter_bars().next_back().map_or(Time::ZERO, |bar| bar.onset + bar.duration);
        let records: Vec<Record> = self.iter_records().collect();
        let piece_lines = self.get_line_range();
        let sections = collect_sections(&records, (piece_lines.end, end_time));
        let lists = select_lists(&records, &sections);
        let mut ranges = Vec::new();
        let mut start = (piece_lines.start, Time::ZERO);
        for index in 0..lists.len().max(1) {
            let end = lists.get(index + 1).map_or((piece_lines.end, end_time), |next| next.start);
            let scope_records = &records[start.0 - piece_lines.start..end.0 - piece_lines.start];
            let scope = start..end;
            let listed_ranges = lists
                .get(index)
                .and_then(|list| expand_list(list, scope_records, &scope, &sections));
            ranges.extend(listed_ranges.unwrap_or_else(|| expand_barlines(scope_records, &scope)));
            start = end;
        }
        let mut segments: Vec<Segment> = Vec::new();
        for Range { start, end } in ranges {
            match segments.last_mut() {
                Some(last) if last.lines.end == start.0 => (last.lines.end, last.times.end) = end,
                _ => segments.push(Segment { lines: start.0..end.0, times: start.1..end.1 }),
            }
        }
        segments
    }
}

/// A part may have a list and labels of its own, so only the labels in the track of the first list
/// count, if they define all of that list.
fn collect_sections<'a>(records: &[Record<'a>], piece_end: LineOnset) -> Sections<'a> {
    let collect_in_track = |track: Option<usize>| {
        let find_label = |&record: &Record<'a>| {
            let interpretations = record.iter_interpretations();
            let name = interpretations
                .filter(|(token, _)| track.is_none() || token.get_track() == track)
                .find_map(|(_, interpretation)| interpretation.get_section_label())?;
            Some((name, to_line_onset(record)))
        };
        let labels: Vec<(&str, LineOnset)> = records.iter().filter_map(find_label).collect();
        let mut sections = Sections::default();
        for (index, &(name, start)) in labels.iter().enumerate() {
            let end = labels.get(index + 1).map_or(piece_end, |next| next.1);
            sections.entry(name).or_default().push(start..end);
        }
        sections
    };
    let Some((token, names)) = records.iter().copied().find_map(find_unnamed_list) else {
        return Sections::default();
    };
    let sections = collect_in_track(token.get_track());
    if names.iter().all(|name| sections.contains_key(name)) {
        sections
    } else {
        collect_in_track(None)
    }
}

fn find_unnamed_list(record: Record<'_>) -> Option<(Token<'_>, Vec<&str>)> {
    record.iter_interpretations().find_map(|(token, interpretation)| {
        let (_, names) = interpretation.parse_expansion_list().filter(|list| list.0.is_empty())?;
        Some((token, names.collect()))
    })
}

/// The first section with the label `name` from `line` on, or else the last one before it.
fn find_section(sections: &Sections, name: &str, line: usize) -> Option<Range<LineOnset>> {
    let ranges = sections.get(name)?;
    let index = ranges.partition_point(|range| range.start.0 < line);
    ranges.get(index).or(ranges.last()).cloned()
}

/// The unnamed lists in force. Some editions give each strain a list of its own, so a later list
/// counts if it follows all labels of the previous one, and names a label below itself.
fn select_lists<'a>(records: &[Record<'a>], sections: &Sections) -> Vec<ExpansionList<'a>> {
    let (mut lists, mut last_listed_line) = (Vec::new(), 0);
    for &record in records {
        let Some((_, names)) = find_unnamed_list(record) else { continue };
        let label_starts =
            names.iter().filter_map(|name| find_section(sections, name, last_listed_line + 1));
        let label_starts =
            label_starts.map(|section| section.start).filter(|start| start.0 > last_listed_line);
        let last_line = label_starts.clone().map(|start| start.0).max().unwrap_or(0);
        if lists.is_empty() || (last_listed_line + 1..last_line).contains(&record.get_line()) {
            let start = label_starts.fold(to_line_onset(record), Ord::min);
            lists.push(ExpansionList { start, names });
            last_listed_line = last_line.max(record.get_line());
        }
    }
    lists
}

/// `None` unless all labels of `list` are defined. `records` are those of `scope`.
fn expand_list(
    list: &ExpansionList,
    records: &[Record],
    scope: &Range<LineOnset>,
    sections: &Sections,
) -> Option<Vec<Range<LineOnset>>> {
    let first_label = records.iter().find(|record| record.find_section_label().is_some())?;
    let introduction = scope.start..to_line_onset(*first_label);
    let mut ranges = vec![introduction];
    for name in &list.names {
        // A label that is written again marks a written-out return, which is played in its turn.
        let next_line = ranges.last()?.end.0;
        let section = find_section(sections, name, next_line)
            .filter(|section| section.start.0 == next_line && next_line < scope.end.0)
            .or_else(|| find_section(sections, name, scope.start.0))
            .filter(|section| section.start < scope.end)?;
        ranges.push(section.start..section.end.min(scope.end));
    }
    (ranges.len() > 1).then_some(ranges)
}

/// Plays each repeat twice. A first ending begins at a bar lettered `a` or at an ending's label.
fn expand_barlines(records: &[Record], scope: &Range<LineOnset>) -> Vec<Range<LineOnset>> {
    let mut ranges = Vec::new();
    let (mut played_end, mut repeat_start) = (scope.start, scope.start);
    let (mut labelled_ending, mut lettered_ending) = (None, None);
    let mut previous_label = "";
    for &record in records {
        if record
            .iter_interpretations()
            .any(|(_, interpretation)| interpretation.kind == InterpretationKind::Expanded)
        {
            return vec![scope.clone()];
        }
        if let Some(label) = record.find_section_label() {
            if is_first_ending_label(label, previous_label) && record.get_onset() > repeat_start.1 {
                labelled_ending.get_or_insert(to_line_onset(record));
            }
            previous_label = label;
        }
        let Some(barline) =
            record.parse_barline().filter(|_| record.get_kind() == RecordKind::Barline)
        else {
            continue;
        };
        let line_onset = to_line_onset(record);
        // The letters mark the halves of a split bar, unless a second ending begins at `b`.
        if barline.letter == "b" && (!barline.ends_repeat() || barline.starts_repeat()) {
            lettered_ending = None;
        }
        if barline.ends_repeat() && line_onset.1 > repeat_start.1 {
            let first_ending = labelled_ending.into_iter().chain(lettered_ending).min();
            ranges
                .extend([played_end..line_onset, repeat_start..first_ending.unwrap_or(line_onset)]);
            played_end = line_onset;
        }
        if barline.has_repeat() || barline.is_final() {
            (repeat_start, labelled_ending, lettered_ending) = (line_onset, None, None);
        } else if barline.letter == "a" && line_onset.1 > repeat_start.1 {
            lettered_ending.get_or_insert(line_onset);
        }
    }
    ranges.push(played_end..scope.end);
    ranges
}

/// Whether `label` is `A1` after `A`, or is `1`, `1st ending` or `first ending`.
fn is_first_ending_label(label: &str, previous_label: &str) -> bool {
    label.strip_suffix('1') == Some(previous_label)
        || ["1", "1st ending", "first ending"].iter().any(|name| label.eq_ignore_ascii_case(name))
}

fn to_line_onset(record: Record) -> LineOnset {
    (record.get_line(), record.get_onset())
}
