//! Opens and closes bars: their numbers, pickups and split bars.

use super::Parser;
use super::bar::Bar;
use super::lines::{Line, iter_lines};
use crate::syntax::{Barline, Interpretation, InterpretationKind, SpineType};
use crate::theory::{Meter, Time};

/// The bar being parsed.
#[derive(Clone, Default)]
pub(super) struct OpenBar {
    pub line: usize,
    pub onset: Time,
    written_number: Option<u32>,
    follows_barline: bool,
    follows_section: bool,
    /// Whether a reported error already explains any timing mismatch in this bar.
    pub suppresses_timing_errors: bool,
    pub has_timing_mismatch: bool,
    /// Number of field count errors in this bar, which limits the repair searches.
    pub repair_count: usize,
    /// Index of a token at the first timing mismatch. The error is reported there if no note is identified.
    pub first_mismatch_token: usize,
}

/// The state that bar numbering carries from one bar to the next.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct BarNumberingState {
    /// `None` until the first bar of non-zero duration.
    number: Option<u32>,
    /// Offset of the previous bar's end from its downbeat if that bar was incomplete, otherwise zero.
    incomplete_duration: Time,
}

impl OpenBar {
    pub fn new(line: usize, onset: Time) -> OpenBar {
        OpenBar { line, onset, ..OpenBar::default() }
    }
}

impl Parser<'_> {
    pub(super) fn open_bar(&mut self, token_text: &str) {
        let barline = Barline::parse_token(token_text);
        self.bar = OpenBar {
            written_number: barline.and_then(Barline::parse_number).or(self.bar.written_number),
            follows_barline: true,
            follows_section: barline.is_some_and(Barline::divides_sections),
            ..OpenBar::new(self.records.len() - 1, self.current_time)
        };
    }

    /// Closes the bar at `barline`, or at the end of the piece for `None`. Returns whether no note or
    /// bar number carries over, so that a new chunk can begin.
    pub(super) fn close_bar(&mut self, barline: Option<&Line>) -> bool {
        if self.state.spines.is_empty() {
            return false;
        }
        if !self.durationless_tokens.is_empty() {
            let token_text = barline.and_then(|line| line.iter_fields(self.text).next());
            let ends_section =
                token_text.and_then(Barline::parse_token).is_some_and(Barline::divides_sections);
            self.report_missing_durations(ends_section);
        }
        self.current_time = self.get_earliest_end();
        let mut is_synchronized = self
            .state
            .spines
            .iter()
            .all(|spine| !spine.has_started || spine.end == self.current_time);
        let is_unmeasured = self.state.spines.iter().any(|spine| spine.is_durationless);
        if !is_synchronized
            && (is_unmeasured || !barline.is_some_and(|line| self.has_notes_across_barline(line)))
        {
            self.current_time = self.synchronize_bar_end();
            is_synchronized = true;
        }
        let bar = self
            .build_bar(barline.and_then(|line| Barline::parse_token(line.get_content(self.text))));
        if self.bar.has_timing_mismatch {
            self.report_timing_mismatch(bar.number);
        }
        if bar.duration > Time::ZERO {
            let end_offset = bar.start_offset + bar.duration;
            let is_incomplete =
                bar.meter.is_some_and(|meter| end_offset < meter.get_bar_duration().to_time());
            self.state.bar_numbering.incomplete_duration =
                if is_incomplete { end_offset } else { Time::ZERO };
            self.state.bar_numbering.number = Some(bar.number);
            self.bars.push(bar);
            self.bar = OpenBar::new(self.records.len(), self.current_time);
        }
        for spine in &mut self.state.spines {
            if is_synchronized || !spine.has_started {
                (spine.end, spine.latest_event, spine.is_durationless) =
                    (self.current_time, None, false);
            }
        }
        is_synchronized && self.bar.written_number.is_none()
    }

    /// Whether the notes that extend past `barline` are valid: their spines have null tokens on the next line.
    fn has_notes_across_barline(&self, barline: &Line) -> bool {
        let mut following_lines = iter_lines(self.text, barline.start).skip(1);
        let next_line = following_lines.find(|line| match line.first_byte {
            None | Some(b'!') => false,
            Some(b'*') => line.iter_fields(self.text).filter_map(Interpretation::parse_token).any(
                |interpretation| {
                    interpretation.kind.is_spine_path()
                        || interpretation.kind == InterpretationKind::Exclusive
                },
            ),
            Some(_) => true,
        });
        let Some(next_line) = next_line else { return false };
        let mut pairs = next_line.iter_fields(self.text).zip(&self.state.spines);
        match next_line.first_byte {
            Some(b'=') => true,
            Some(b'*') => !next_line
                .iter_fields(self.text)
                .all(|field| field == "*-" || field.starts_with("**")),
            _ => pairs.all(|(field, spine)| {
                field == "." || !spine.has_started || spine.end <= self.current_time
            }),
        }
    }

    fn build_bar(&self, barline: Option<Barline>) -> Bar {
        let meter = self.get_first_kern_meter();
        let duration = self.current_time - self.bar.onset;
        let BarNumberingState { number: previous_number, incomplete_duration } =
            self.state.bar_numbering;
        let missing_duration =
            meter.map_or(Time::ZERO, |meter| meter.get_bar_duration().to_time() - duration);
        let is_renumbered =
            self.bar.written_number.is_some_and(|number| Some(number) != previous_number);
        let is_continuation = incomplete_duration > Time::ZERO
            && (incomplete_duration == missing_duration
                || incomplete_duration < missing_duration && !is_renumbered);
        let is_pickup = missing_duration > Time::ZERO
            && (previous_number.is_none() || self.bar.follows_section && !is_renumbered)
            && barline.is_some_and(|barline| !barline.is_final());
        let inferred_number = match previous_number {
            Some(previous_number) => {
                previous_number.saturating_add(u32::from(!is_continuation && !is_pickup))
            }
            None => barline
                .and_then(Barline::parse_number)
                .map_or(u32::from(!is_pickup), |next_number| next_number.saturating_sub(1)),
        };
        Bar {
            number: self.bar.written_number.unwrap_or(inferred_number),
            lines: self.bar.line..self.records.len(),
            onset: self.bar.onset,
            duration,
            start_offset: match (is_continuation, is_pickup) {
                (true, _) => incomplete_duration,
                (_, true) => missing_duration,
                _ => Time::ZERO,
            },
            meter,
            has_barline: self.bar.follows_barline || barline.is_some(),
            has_errors: self.bar.suppresses_timing_errors || self.bar.has_timing_mismatch,
        }
    }

    pub(super) fn get_first_kern_meter(&self) -> Option<Meter> {
        let spine = self.state.spines.iter().find(|spine| spine.spine_type == SpineType::Kern)?;
        self.state.tracks[usize::from(spine.track?)].context.meter
    }
}
