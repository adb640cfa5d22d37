//! Tracks the spine layout through headers, splits, joins and lines with a wrong field count.

use std::sync::Arc;

use super::Parser;
use super::bar_tracking::OpenBar;
use super::error::ParseErrorKind;
use super::lines::Line;
use super::track::Track;
use crate::limits::MAX_SPINES;
use crate::syntax::{Interpretation, InterpretationKind, RecordKind, SpineType, is_space};
use crate::theory::Time;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Spine {
    /// `None` between a `*+` and the following exclusive interpretation.
    pub track: Option<u16>,
    pub spine_type: SpineType,
    /// Whether it has had a note or rest. Only such spines take part in timing.
    pub has_started: bool,
    /// Whether it is a strophe's variant other than the main text.
    pub is_alternative: bool,
    /// Whether its latest note or rest has no written duration.
    pub is_durationless: bool,
    /// When its latest note or rest ends.
    pub end: Time,
    /// The total subtracted from `end` in this bar to synchronize it with the other spines.
    pub drift: Time,
    /// Index of its latest event in `Parser::event_links`.
    pub latest_event: Option<u32>,
    /// `latest_event` at the first timing mismatch in this bar, and the time by which that event ended late.
    pub suspect_event: Option<(u32, Time)>,
}

impl Spine {
    fn new_untyped(current_time: Time) -> Spine {
        Spine {
            track: None,
            spine_type: SpineType::Other,
            has_started: false,
            is_alternative: false,
            is_durationless: false,
            end: current_time,
            drift: Time::ZERO,
            latest_event: None,
            suspect_event: None,
        }
    }

    /// Resets the fields that are relative to the start of a chunk.
    pub fn reset_timing(&mut self) {
        let Spine { track, spine_type, has_started, is_alternative, .. } = *self;
        *self = Spine {
            track,
            spine_type,
            has_started,
            is_alternative,
            ..Spine::new_untyped(Time::ZERO)
        };
    }
}

impl Parser<'_> {
    #[inline]
    pub(super) fn is_header(&self, line: &Line) -> bool {
        line.first_byte == Some(b'*')
            && line.get_content(self.text).starts_with("**")
            && (self.state.spines.is_empty()
                || self.state.spines.iter().all(|spine| spine.track.is_some())
                    && line.iter_fields(self.text).all(|field| field.starts_with("**"))
                    && !line.iter_fields(self.text).all(is_merged_interpretation))
    }

    pub(super) fn open_piece(&mut self, first_token_index: usize) {
        self.starts_piece = true;
        let line = self.records.len() - 1;
        self.bar = OpenBar::new(line, Time::ZERO);
        let field_count = self.tokens.len() - first_token_index;
        self.state.spines = vec![Spine::new_untyped(Time::ZERO); field_count.min(MAX_SPINES + 1)];
        let words = (first_token_index..first_token_index + field_count)
            .flat_map(|token_index| self.get_token_text(token_index).split(is_space));
        let expected = words.filter(|word| word.starts_with("**")).count();
        if expected > field_count {
            self.report_line_error(
                line,
                ParseErrorKind::SpacesForTabs { expected, repairs: Vec::new() },
            );
        }
        self.parse_interpretations(first_token_index);
    }

    /// Closes the open bar and spines. Returns whether a piece had started.
    pub(super) fn close_piece(&mut self) -> bool {
        if !self.state.spines.is_empty() {
            // In an unterminated piece, unequal spine ends mean incomplete input, not a timing error.
            let end = self.get_earliest_end();
            let has_unequal_ends =
                self.state.spines.iter().any(|spine| spine.has_started && spine.end != end);
            self.bar.suppresses_timing_errors |= has_unequal_ends && !self.bar.has_timing_mismatch;
            self.close_bar(None);
            let kind = ParseErrorKind::Unterminated { spine_count: self.state.spines.len() };
            if let Some(token_index) = self.tokens.len().checked_sub(1) {
                self.report_line_error(self.find_token_line(token_index), kind);
            }
            self.state.spines.clear();
        }
        !self.state.tracks.is_empty()
    }

    /// Assigns tracks to the line's tokens. Returns false if the field count prevents that.
    #[inline]
    pub(super) fn assign_spines(&mut self, kind: RecordKind, first_token_index: usize) -> bool {
        let field_count = self.tokens.len() - first_token_index;
        if field_count != self.state.spines.len()
            && !self.recover_field_count(kind, first_token_index)
        {
            return false;
        }
        self.state.mismatched_field_count = None;
        let text = &self.text.as_bytes()[self.start..];
        let mut is_mixed = false;
        for (token, spine) in self.tokens[first_token_index..].iter_mut().zip(&self.state.spines) {
            token.track = spine.track;
            token.spine_type = spine.spine_type;
            token.is_alternative = spine.is_alternative;
            is_mixed |= RecordKind::from_first_byte(text[token.start as usize]) != kind;
        }
        if is_mixed {
            self.report_mixed_record(kind, first_token_index);
        }
        true
    }

    /// Handles a line with a wrong field count, and returns whether it can be parsed. The first such line is
    /// skipped. If the next has the same shortfall, the parser drops spines and continues.
    #[cold]
    fn recover_field_count(&mut self, kind: RecordKind, first_token_index: usize) -> bool {
        let (field_count, spine_count) =
            (self.tokens.len() - first_token_index, self.state.spines.len());
        if field_count == self.state.saved_spines.len() {
            let current_time = self.get_earliest_end();
            self.state.spines = std::mem::take(&mut self.state.saved_spines);
            self.state.spines.iter_mut().for_each(|spine| spine.end = current_time);
            self.bar.suppresses_timing_errors = true;
            return true;
        }
        let iter_token_texts = || {
            (first_token_index..self.tokens.len())
                .map(|token_index| self.get_token_text(token_index))
        };
        let iter_words = || {
            iter_token_texts().flat_map(|text| text.split(is_space)).filter(|word| !word.is_empty())
        };
        let is_end = iter_words().all(|word| word.split("*-").all(str::is_empty));
        let is_space_separated = field_count < spine_count
            && kind != RecordKind::LocalComment
            && iter_words().count() == spine_count;
        let is_repeated_mismatch =
            self.state.mismatched_field_count.replace(field_count) == Some(field_count);
        if !is_repeated_mismatch {
            self.report_field_count(kind, first_token_index, is_space_separated);
        }
        self.bar.suppresses_timing_errors |= kind == RecordKind::Data;
        if is_end {
            self.close_bar(None);
            self.state.spines.clear();
        } else if is_repeated_mismatch && field_count < spine_count && !is_space_separated {
            self.drop_spines(field_count);
            return true;
        }
        false
    }

    /// Undoes splits from the right, then drops the last spines, until `target_count` remain.
    fn drop_spines(&mut self, target_count: usize) {
        let spines = &mut self.state.spines;
        if self.state.saved_spines.is_empty() {
            self.state.saved_spines.clone_from(spines);
            self.state.saved_spines.iter_mut().for_each(Spine::reset_timing);
        }
        for index in (1..spines.len()).rev() {
            if spines.len() > target_count && spines[index].track == spines[index - 1].track {
                spines.remove(index);
            }
        }
        spines.truncate(target_count);
        self.bar.suppresses_timing_errors = true;
    }

    /// Reports the first token whose kind differs from the line's most frequent kind.
    #[cold]
    fn report_mixed_record(&mut self, kind: RecordKind, first_token_index: usize) {
        use RecordKind::{Barline, Data, Interpretation, LocalComment};
        let get_token_kind = |token_index: usize| {
            let text = self.get_token_text(token_index);
            let token_kind = RecordKind::from_first_byte(text.as_bytes()[0]);
            let is_opaque = self.tokens[token_index].spine_type != SpineType::Kern;
            // Parts may differ in their barlines, and other types may begin data with `=`.
            let is_allowed = matches!((kind, token_kind), (Barline, Data) if text == ".")
                || matches!((kind, token_kind), (Data, Barline) if is_opaque || self.get_token_text(first_token_index) == ".");
            if is_allowed { kind } else { token_kind }
        };
        let token_indices = first_token_index..self.tokens.len();
        let count = |kind: &RecordKind| {
            token_indices
                .clone()
                .filter(|&token_index| get_token_kind(token_index) == *kind)
                .count()
        };
        let kinds = [LocalComment, Interpretation, Barline, Data, kind];
        let majority_kind = kinds.into_iter().max_by_key(count).unwrap_or(kind);
        let Some(mismatched_token) =
            token_indices.clone().find(|&token_index| get_token_kind(token_index) != majority_kind)
        else {
            return;
        };
        let get_kind_names = |kind| match kind {
            LocalComment => ("a comment", "comments"),
            Interpretation => ("an interpretation", "interpretations"),
            Barline => ("a barline", "barlines"),
            _ => ("data", "data"),
        };
        let (actual, expected) =
            (get_kind_names(get_token_kind(mismatched_token)).0, get_kind_names(majority_kind).1);
        self.report_token_error(mismatched_token, ParseErrorKind::MixedRecord { actual, expected });
        self.bar.suppresses_timing_errors = true;
    }

    pub(super) fn parse_interpretations(&mut self, first_token_index: usize) {
        let (mut has_spine_path, mut has_strophe) = (false, false);
        for field in 0..self.state.spines.len() {
            use InterpretationKind::*;
            let interpretation =
                Interpretation::parse_token(self.get_token_text(first_token_index + field));
            match (self.state.spines[field].track, interpretation) {
                (None, _) => self.begin_track(field, first_token_index + field),
                (_, None) => {}
                (Some(track), Some(interpretation)) => match interpretation.kind {
                    Null => {}
                    Exclusive => self.begin_track(field, first_token_index + field),
                    Strophe | StropheVariant | StropheVariantEnd => has_strophe = true,
                    kind if kind.is_spine_path() => has_spine_path = true,
                    _ => Arc::make_mut(&mut self.state.tracks)[usize::from(track)]
                        .apply_interpretation(interpretation),
                },
            }
        }
        if has_strophe {
            self.parse_strophes(first_token_index);
        }
        if has_spine_path {
            self.apply_spine_paths(first_token_index);
        }
        if self.state.spines.len().max(self.state.tracks.len()) > MAX_SPINES {
            self.close_bar(None);
            self.report_line_error(self.records.len() - 1, ParseErrorKind::TooManySpines);
            self.state.spines.clear();
        }
    }

    fn begin_track(&mut self, field: usize, token_index: usize) {
        let header = self.get_token_text(token_index);
        if !header.starts_with("**") || header == "**" {
            self.report_token_error(token_index, ParseErrorKind::MissingSpineType);
        }
        let track = Track::new(header.split(is_space).next().unwrap_or(header));
        let (index, spine_type) = (Some(self.state.tracks.len() as u16), track.spine_type);
        Arc::make_mut(&mut self.state.tracks).push(track);
        self.state.spines[field] =
            Spine { track: index, spine_type, ..Spine::new_untyped(self.current_time) };
        self.tokens[token_index].track = index;
        self.tokens[token_index].spine_type = spine_type;
    }

    fn apply_spine_paths(&mut self, first_token_index: usize) {
        let spine_count = self.state.spines.len();
        let count_consecutive = |parser: &Self, start_field: usize, text: &str| {
            (start_field..spine_count)
                .take_while(|field| parser.get_token_text(first_token_index + field) == text)
                .count()
        };
        if count_consecutive(self, 0, "*-") == spine_count {
            self.close_bar(None);
        }
        let mut new_spines: Vec<Spine> = Vec::with_capacity(spine_count + 2);
        let mut pending_exchange = None;
        let mut field = 0;
        while field < spine_count {
            let spine = self.state.spines[field];
            let mut consumed_count = 1;
            match self.get_token_text(first_token_index + field) {
                "*^" => new_spines.extend([spine, spine]),
                "*+" => new_spines.extend([spine, Spine::new_untyped(self.current_time)]),
                "*-" => {}
                "*v" => {
                    consumed_count = count_consecutive(self, field, "*v");
                    new_spines
                        .push(self.join_spines(field..field + consumed_count, first_token_index));
                }
                "*x" => {
                    new_spines.push(spine);
                    let spine_index = new_spines.len() - 1;
                    match pending_exchange.take() {
                        Some((_, other_index)) => new_spines.swap(other_index, spine_index),
                        None => pending_exchange = Some((field, spine_index)),
                    }
                }
                _ => new_spines.push(spine),
            }
            field += consumed_count;
        }
        if let Some((field, _)) = pending_exchange {
            self.report_token_error(first_token_index + field, ParseErrorKind::UnpairedExchange);
        }
        self.state.spines = new_spines;
        self.state.saved_spines.clear();
    }

    fn join_spines(&mut self, fields: std::ops::Range<usize>, first_token_index: usize) -> Spine {
        let Spine { track, spine_type, .. } = self.state.spines[fields.start];
        let get_header = |track: Option<u16>| {
            track.map(|track_index| &self.state.tracks[usize::from(track_index)].header)
        };
        let other_track_field =
            fields.clone().find(|&field| self.state.spines[field].track != track);
        if let Some(field) = other_track_field {
            let is_same_type = get_header(self.state.spines[field].track) == get_header(track);
            let kind = if is_same_type {
                ParseErrorKind::JoinAcrossTracks
            } else {
                ParseErrorKind::JoinOfDifferentTypes
            };
            self.report_token_error(first_token_index + field, kind);
        } else if fields.len() == 1 {
            self.report_token_error(first_token_index + fields.start, ParseErrorKind::UnpairedJoin);
        }
        let is_alternative =
            self.state.spines[fields.clone()].iter().all(|spine| spine.is_alternative);
        let merged_spine = self.merge_spines(fields);
        Spine {
            track,
            spine_type,
            is_alternative,
            has_started: merged_spine.has_started && spine_type == SpineType::Kern,
            ..merged_spine
        }
    }
}

/// Whether a field such as `**clefG2` is a null interpretation and another, with no tab between.
fn is_merged_interpretation(field: &str) -> bool {
    Interpretation::parse_token(&field[1..]).is_some_and(|interpretation| {
        !matches!(interpretation.kind, InterpretationKind::Unknown | InterpretationKind::Exclusive)
    })
}
