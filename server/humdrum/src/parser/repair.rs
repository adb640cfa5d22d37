//! Finds the edits that give a line with a wrong field count one field per spine.
//!
//! Candidates are ranked by the cost of each field in its spine. The best are then parsed with the
//! remainder of their bar, and those that cause a timing mismatch are discarded.

use std::ops::Range;

use super::Parser;
use super::chunk_data::TokenData;
use super::error::{ParseError, ParseErrorKind};
use super::lines::{Line, iter_lines};
use super::repair_cost::{FieldModel, IMPOSSIBLE_COST, MALFORMED_COST};
use crate::position::Span;
use crate::syntax::{RecordKind, is_space, split_at_spaces};

const MAX_LINES_PER_BAR: usize = 4;
const MAX_TRIALS: usize = 6;
const MAX_REPAIRS: usize = 3;
const MAX_LOOKAHEAD_LINES: usize = 48;
/// A longer field is split only at its spaces.
const MAX_SPLIT_BYTES: usize = 256;
/// Alternatives that cost this much more than the best are not offered.
const MAX_EXTRA_COST: f32 = 2.5;

/// A replacement for some columns of a line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LineRepair {
    pub kind: RepairKind,
    pub columns: Range<usize>,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RepairKind {
    ReplaceSpaces,
    InsertTab,
    /// Replaces a tab with a space.
    JoinFields,
    RemoveTab,
    InsertNulls,
    RemoveFields,
}

/// Replaces the fields in `range`.
struct RepairCandidate {
    kind: RepairKind,
    range: Range<usize>,
    fields: Vec<String>,
    cost: f32,
}

/// The search for repairs of one line with a wrong field count.
struct RepairSearch<'a> {
    line: &'a str,
    columns: Vec<Range<usize>>,
    models: Vec<FieldModel>,
    /// The token for a spine that has no content on this line.
    null_token: &'a str,
    /// Cumulative field costs, with the fields aligned to the first and to the last spine.
    left_costs: Vec<f32>,
    right_costs: Vec<f32>,
    /// The best candidates so far, in ascending order of cost.
    candidates: Vec<RepairCandidate>,
}

impl<'t> Parser<'t> {
    /// `is_space_separated` is whether the line has as many space-separated words as there are spines.
    #[cold]
    pub(super) fn report_field_count(
        &mut self,
        kind: RecordKind,
        first_token_index: usize,
        is_space_separated: bool,
    ) {
        let (field_count, spine_count) =
            (self.tokens.len() - first_token_index, self.state.spines.len());
        let record_index = self.records.len() - 1;
        let length = (self.records[record_index].end - self.records[record_index].start) as usize;
        self.bar.repair_count += 1;
        let should_search = !self.is_trial && self.bar.repair_count <= MAX_LINES_PER_BAR;
        let repairs =
            if should_search { self.find_repairs(kind, first_token_index) } else { Vec::new() };
        let best_kind = repairs.first().map(|repair| repair.kind);
        let columns = match best_kind {
            None | Some(RepairKind::InsertNulls | RepairKind::RemoveFields) => 0..length,
            Some(_) => repairs[0].columns.clone(),
        };
        let kind = match best_kind
            .map_or(is_space_separated, |kind| kind == RepairKind::ReplaceSpaces)
        {
            true => ParseErrorKind::SpacesForTabs { expected: spine_count, repairs },
            false => {
                ParseErrorKind::FieldCount { actual: field_count, expected: spine_count, repairs }
            }
        };
        self.errors.push(ParseError { span: Span::from_columns(record_index, columns), kind });
    }

    /// Returns the repairs of the current line in ascending order of cost.
    fn find_repairs(&self, kind: RecordKind, first_token_index: usize) -> Vec<LineRepair> {
        let record = &self.records[self.records.len() - 1];
        let start = self.start + record.start as usize;
        let line = &self.text[start..self.start + record.end as usize];
        // This bounds the running time by the text length.
        if self.state.spines.len() > 16 + line.len() {
            return Vec::new();
        }
        let to_columns = |token: &TokenData| {
            (token.start - record.start) as usize..(token.end - record.start) as usize
        };
        let lookahead = self.collect_lookahead(start);
        let models = self.build_field_models(kind, &lookahead);
        let mut search = RepairSearch::new(
            line,
            self.tokens[first_token_index..].iter().map(to_columns).collect(),
            models,
            kind,
        );
        search.enumerate_candidates();

        let mut repairs: Vec<(f32, LineRepair)> = Vec::new();
        for candidate in &search.candidates {
            if repairs
                .first()
                .is_some_and(|(best_cost, _)| candidate.cost > best_cost + MAX_EXTRA_COST)
            {
                break;
            }
            let repair = search.to_repair(candidate);
            let repaired_parts =
                [&line[..repair.columns.start], &repair.text, &line[repair.columns.end..]];
            if let Some(penalty) = self.run_trial(repaired_parts.concat(), &lookahead) {
                repairs.push((candidate.cost + penalty, repair));
                repairs.sort_by(|a, b| a.0.total_cmp(&b.0));
            }
        }
        let max_cost = repairs.first().map_or(0.0, |(best_cost, _)| best_cost + MAX_EXTRA_COST);
        let best_repairs =
            repairs.into_iter().filter(|(cost, _)| *cost <= max_cost).take(MAX_REPAIRS);
        best_repairs.map(|(_, repair)| repair).collect()
    }

    /// The lines with fields after the one at `start`, up to the next barline or header. An edit
    /// beyond those does not cause this line to be reparsed.
    fn collect_lookahead(&self, start: usize) -> Vec<Line> {
        let is_in_bar = |line: &Line| {
            line.first_byte != Some(b'=') && !line.get_content(self.text).starts_with("**")
        };
        let mut lookahead = Vec::from_iter(
            iter_lines(self.text, start).skip(1).take(MAX_LOOKAHEAD_LINES).take_while(is_in_bar),
        );
        lookahead.retain(|line| {
            line.first_byte.is_some() && !line.get_content(self.text).starts_with("!!")
        });
        lookahead
    }

    /// Parses the repaired line `text`, then `lookahead`. Returns an extra cost, or `None` if the
    /// repair causes a structural error or a timing mismatch.
    fn run_trial(&self, mut text: String, lookahead: &[Line]) -> Option<f32> {
        const FIELD_COUNT_MISMATCH_COST: f32 = 8.0;
        for line in lookahead {
            text = text + "\n" + line.get_content(self.text);
        }
        let mut state = self.state.clone();
        state.mismatched_field_count = None;
        for spine in &mut state.spines {
            (spine.latest_event, spine.suspect_event, spine.is_durationless) = (None, None, false);
        }
        let mut trial_parser = Parser::new(&text, 0, state);
        (trial_parser.current_time, trial_parser.is_trial) = (self.current_time, true);
        for (index, line) in iter_lines(&text, 0).enumerate() {
            let is_end = line.iter_fields(&text).all(|field| field == "*-");
            if is_end && index > 0 {
                break;
            }
            trial_parser.parse_line(&line, false);
            if index == 0 {
                // An error that the repair introduces must not suppress a timing mismatch.
                trial_parser.bar.suppresses_timing_errors = !self.has_reliable_timing();
            }
            let mut errors = trial_parser.errors.iter().filter(|error| error.kind.is_error());
            if index == 0
                && errors.any(|error| {
                    !matches!(
                        error.kind,
                        ParseErrorKind::Token(_) | ParseErrorKind::LookalikeCharacter { .. }
                    )
                })
                || trial_parser.bar.has_timing_mismatch
                    && !trial_parser.bar.suppresses_timing_errors
            {
                return None;
            }
            if trial_parser.state.mismatched_field_count.is_some() {
                return Some(FIELD_COUNT_MISMATCH_COST);
            }
        }
        Some(0.0)
    }

    pub(super) fn has_reliable_timing(&self) -> bool {
        !self.bar.suppresses_timing_errors && !self.bar.has_timing_mismatch
    }
}

impl<'a> RepairSearch<'a> {
    fn new(
        line: &'a str,
        columns: Vec<Range<usize>>,
        models: Vec<FieldModel>,
        kind: RecordKind,
    ) -> RepairSearch<'a> {
        let first_field = &line[columns[0].clone()];
        let null_token = match kind {
            _ if kind == RecordKind::Barline || first_field == "*-" => first_field,
            _ => kind.get_null_token(),
        };
        let iter_fields = || columns.iter().map(|columns| &line[columns.clone()]);
        let accumulate = |pairs: &mut dyn Iterator<Item = (&str, &FieldModel)>| {
            let sums = pairs.scan(0.0, |sum, (field, model)| {
                *sum += model.compute_cost(field);
                Some(*sum)
            });
            std::iter::once(0.0).chain(sums).collect()
        };
        let left_costs = accumulate(&mut iter_fields().zip(&models));
        let right_costs = accumulate(&mut iter_fields().rev().zip(models.iter().rev()));
        RepairSearch {
            line,
            columns,
            models,
            null_token,
            left_costs,
            right_costs,
            candidates: Vec::new(),
        }
    }

    fn get_field(&self, index: usize) -> &'a str {
        &self.line[self.columns[index].clone()]
    }

    fn iter_nearby_fields(&self, index: usize) -> impl Iterator<Item = &'a str> {
        const MAX_DISTANCE: usize = 6;
        let end = self.columns.len().min(index + MAX_DISTANCE + 1);
        (index.saturating_sub(MAX_DISTANCE)..end).map(|index| self.get_field(index))
    }

    fn enumerate_candidates(&mut self) {
        let (field_count, spine_count) = (self.columns.len(), self.models.len());
        if field_count < spine_count {
            self.add_empty_cells();
            self.add_space_splits();
            let null_tokens = vec![self.null_token; spine_count - field_count];
            for index in
                (0..=field_count).rev().take(if null_tokens.len() == 1 { usize::MAX } else { 1 })
            {
                self.add_candidate(RepairKind::InsertNulls, index..index, &null_tokens, 3.0);
            }
            if field_count + 1 == spine_count {
                (0..field_count).for_each(|index| self.add_single_splits(index));
            }
            return;
        }
        let extra_field_count = field_count - spine_count;
        for index in (0..=spine_count).rev() {
            let is_null_token = |index| self.get_field(index) == self.null_token;
            if (index..index + extra_field_count).all(is_null_token) {
                self.add_candidate(
                    RepairKind::RemoveFields,
                    index..index + extra_field_count,
                    &[],
                    2.0,
                );
            }
            if extra_field_count == 1 && index > 0 {
                let pair = [self.get_field(index - 1), self.get_field(index)];
                // A null token is unlikely to be part of another token.
                let extra_cost = if pair.contains(&self.null_token) { 4.0 } else { 0.0 };
                let range = index - 1..index + 1;
                self.add_candidate(
                    RepairKind::JoinFields,
                    range.clone(),
                    &[&pair.join(" ")],
                    1.0 + extra_cost,
                );
                self.add_candidate(
                    RepairKind::RemoveTab,
                    range,
                    &[&pair.concat()],
                    2.0 + extra_cost,
                );
            }
        }
    }

    /// Adds a candidate that fills each empty cell between tabs with a null token.
    fn add_empty_cells(&mut self) {
        let cells = self.line.split('\t').map(|cell| cell.trim_matches(is_space));
        let mut fields: Vec<&str> =
            cells.map(|cell| if cell.is_empty() { self.null_token } else { cell }).collect();
        if fields.len() > self.columns.len() && fields.len() <= self.models.len() {
            let cost = if fields.len() == self.models.len() { 0.0 } else { 2.5 };
            fields.resize(self.models.len(), self.null_token);
            self.add_candidate(RepairKind::InsertNulls, 0..self.columns.len(), &fields, cost);
        }
    }

    /// Splits at every run of two or more spaces, and at every space.
    fn add_space_splits(&mut self) {
        let fields = Vec::from_iter((0..self.columns.len()).map(|index| self.get_field(index)));
        for (min_width, cost) in [(2, 0.0), (1, 0.5)] {
            let split_fields: Vec<&str> =
                fields.iter().flat_map(|field| split_at_spaces(field, min_width)).collect();
            // `add_single_splits` finds a single split, with a narrower range.
            if split_fields.len() == self.models.len() && split_fields.len() > fields.len() + 1 {
                self.add_candidate(RepairKind::ReplaceSpaces, 0..fields.len(), &split_fields, cost);
            }
        }
    }

    fn add_single_splits(&mut self, index: usize) {
        let field = self.get_field(index);
        let is_short = field.len() <= MAX_SPLIT_BYTES;
        let mut space_count = 0;
        for (offset, character) in field.char_indices().skip(1) {
            let (left, right) = field.split_at(offset);
            if left.ends_with(is_space) {
                continue;
            }
            if is_space(character) && space_count < MAX_SPLIT_BYTES / 8 {
                space_count += 1;
                let trimmed = right.trim_start_matches(is_space);
                let cost = if right.len() - trimmed.len() > 1 { -MAX_EXTRA_COST } else { 0.5 };
                self.add_candidate(
                    RepairKind::ReplaceSpaces,
                    index..index + 1,
                    &[left, trimmed],
                    cost,
                );
            } else if !is_space(character)
                && (is_short || matches!(character, '!' | '*') && right.len() <= MAX_SPLIT_BYTES)
            {
                let has_null = left == self.null_token || right == self.null_token;
                let is_inside_word = left.ends_with(char::is_lowercase) && character.is_lowercase();
                // Neighbouring parts often have the same note or syllable.
                let has_duplicate =
                    |part| self.iter_nearby_fields(index).any(|other| other == part);
                let cost = if has_null { 1.0 } else { 2.0 } + 0.5 * f32::from(is_inside_word)
                    - 0.4 * (f32::from(has_duplicate(left)) + f32::from(has_duplicate(right)));
                self.add_candidate(RepairKind::InsertTab, index..index + 1, &[left, right], cost);
            }
        }
    }

    fn add_candidate(
        &mut self,
        kind: RepairKind,
        range: Range<usize>,
        fields: &[&str],
        base_cost: f32,
    ) {
        if fields.iter().any(|field| field.is_empty()) {
            return;
        }
        let models = fields.iter().zip(&self.models[range.start..]);
        let replacement_cost: f32 = models.map(|(field, model)| model.compute_cost(field)).sum();
        if replacement_cost >= MALFORMED_COST && range.len() <= 2 && kind != RepairKind::InsertNulls
        {
            return;
        }
        let cost = base_cost
            + self.left_costs[range.start]
            + replacement_cost
            + self.right_costs[self.columns.len() - range.end];
        let rank = self.candidates.partition_point(|other| other.cost <= cost);
        if cost >= IMPOSSIBLE_COST || rank >= MAX_TRIALS {
            return;
        }
        let fields = fields.iter().map(|&field| field.to_owned()).collect();
        let candidate = RepairCandidate { kind, range, fields, cost };
        let is_same = |other: &RepairCandidate| {
            self.iter_repaired_fields(other).eq(self.iter_repaired_fields(&candidate))
        };
        match self.candidates.iter().position(is_same) {
            Some(index) if index < rank => return,
            Some(index) => _ = self.candidates.remove(index),
            None => {}
        }
        self.candidates.insert(rank, candidate);
        self.candidates.truncate(MAX_TRIALS);
    }

    fn iter_repaired_fields<'s>(
        &'s self,
        candidate: &'s RepairCandidate,
    ) -> impl Iterator<Item = &'s str> {
        let get_field = |index| self.get_field(index);
        ((0..candidate.range.start).map(get_field))
            .chain(candidate.fields.iter().map(String::as_str))
            .chain((candidate.range.end..self.columns.len()).map(get_field))
    }

    fn to_repair(&self, candidate: &RepairCandidate) -> LineRepair {
        let RepairCandidate { kind, range, fields, .. } = candidate;
        let (columns, text) = match kind {
            RepairKind::InsertNulls | RepairKind::RemoveFields => {
                let start = self.line.len() - self.line.trim_start_matches('\u{feff}').len();
                (
                    start..self.line.len(),
                    Vec::from_iter(self.iter_repaired_fields(candidate)).join("\t"),
                )
            }
            _ => (
                self.columns[range.start].start..self.columns[range.end - 1].end,
                fields.join("\t"),
            ),
        };
        LineRepair { kind: *kind, columns, text }
    }
}
