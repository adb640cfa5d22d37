//! The passages of a score in which all voices repeat earlier bars.

use std::ops::Range;

use humdrum::Texture;
use melody_search::{PassageRepeat, find_passage_repeats, intersect_ranges, split_into_bars};

use super::piece_form::Form;

/// Each range of lines runs from the first data line of a bar to the last of a bar.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RepeatedPassage {
    pub copy: Range<usize>,
    /// Shorter than `copy` if that repeats it several times.
    pub source: Range<usize>,
    /// Signed staff steps from the source to the copy.
    pub steps: i32,
    /// For each bar that differs, the first line that does so in the copy and in the source.
    pub differences: Vec<[usize; 2]>,
}

/// Its lines are relative to the piece.
#[derive(Default)]
pub(super) struct PassageIndex {
    bar_lines: Vec<Range<usize>>,
    repeats: Vec<PassageRepeat>,
    /// For each of `repeats`, the lines of its differences.
    difference_lines: Vec<Vec<[usize; 2]>>,
}

impl PassageIndex {
    pub fn new(texture: &Texture, first_line: usize) -> PassageIndex {
        let get_line = |slice_index: usize| texture.locations[slice_index].line - first_line;
        let bars = split_into_bars(&texture.slices);
        let repeats = find_passage_repeats(&texture.slices, &bars);
        let list_lines = |repeat: &PassageRepeat| {
            repeat.differences.iter().map(|slices| slices.map(get_line)).collect()
        };
        let difference_lines = repeats.iter().map(list_lines).collect();
        let bar_lines =
            bars.iter().map(|bar| get_line(bar.start)..get_line(bar.end - 1) + 1).collect();
        PassageIndex { bar_lines, repeats, difference_lines }
    }

    /// Each bar that is linked with `bar` by repeats, in order, with the statement that holds it. Empty if there is no other.
    fn find_occurrences(&self, bar: usize) -> Vec<(usize, Range<usize>)> {
        let origin =
            self.repeats.iter().rev().fold(bar, |bar, repeat| match repeat.copy.contains(&bar) {
                true => repeat.get_source().start + (bar - repeat.copy.start) % repeat.lag,
                false => bar,
            });
        let mut occurrences = vec![(origin, origin..origin + 1)];
        for repeat in &self.repeats {
            let source = repeat.get_source();
            let index = occurrences.partition_point(|(bar, _)| *bar < source.start);
            let Some((source_bar, bars)) =
                occurrences.get_mut(index).filter(|(bar, _)| source.contains(bar))
            else {
                continue;
            };
            let offset = *source_bar - source.start;
            if index == 0 {
                *bars = bars.start.min(source.start)..bars.end.max(source.end);
            }
            let statements = repeat
                .copy
                .clone()
                .step_by(repeat.lag)
                .map(|start| (start + offset, start..repeat.copy.end.min(start + repeat.lag)));
            occurrences.extend(statements.filter(|(bar, bars)| bars.contains(bar)));
        }
        if occurrences.len() > 1 { occurrences } else { Vec::new() }
    }
}

impl Form<'_> {
    /// The passages whose copies overlap `lines`, in order.
    pub fn find_passages_in(&self, lines: Range<usize>) -> Vec<RepeatedPassage> {
        let PassageIndex { repeats, difference_lines, .. } = &self.data.passages;
        let start =
            repeats.partition_point(|repeat| self.get_bar_lines(&repeat.copy).end <= lines.start);
        let overlapping = repeats[start..]
            .iter()
            .zip(&difference_lines[start..])
            .take_while(|(repeat, _)| self.get_bar_lines(&repeat.copy).start < lines.end);
        let convert_repeat =
            |(repeat, differences): (&PassageRepeat, &Vec<[usize; 2]>)| RepeatedPassage {
                copy: self.get_bar_lines(&repeat.copy),
                source: self.get_bar_lines(&repeat.get_source()),
                steps: repeat.steps,
                differences: differences
                    .iter()
                    .map(|lines| lines.map(|line| line + self.get_first_line()))
                    .collect(),
            };
        overlapping.map(convert_repeat).collect()
    }

    /// The lines of every statement of the passage at `line`, in order. Empty if it is stated once.
    pub fn find_statements(&self, line: usize) -> Vec<Range<usize>> {
        let bar_lines = &self.data.passages.bar_lines;
        let bar_count =
            bar_lines.partition_point(|lines| lines.start + self.get_first_line() <= line);
        let Some(own_bar) = bar_count.checked_sub(1) else { return Vec::new() };
        let occurrences = self.data.passages.find_occurrences(own_bar);
        let Some((_, own_bars)) = occurrences.iter().find(|(bar, _)| *bar == own_bar) else {
            return Vec::new();
        };
        // A longer repeat may enclose the passage.
        let clip_bars = |(bar, bars): &(usize, Range<usize>)| {
            intersect_ranges(
                bars,
                &((bar + own_bars.start).saturating_sub(own_bar)..bar + own_bars.end - own_bar),
            )
        };
        occurrences.iter().map(|occurrence| self.get_bar_lines(&clip_bars(occurrence))).collect()
    }

    fn get_bar_lines(&self, bars: &Range<usize>) -> Range<usize> {
        let (bar_lines, first_line) = (&self.data.passages.bar_lines, self.get_first_line());
        bar_lines[bars.start].start + first_line..bar_lines[bars.end - 1].end + first_line
    }
}
