//! Resynchronizes spines after a timing mismatch, and locates the note with the wrong duration.

use std::ops::Range;

use super::Parser;
use super::error::ParseErrorKind;
use super::spines::Spine;
use crate::syntax::TokenSummary;
use crate::theory::Time;

impl Parser<'_> {
    /// Selects the onset of a data record with a timing mismatch, and aligns the spines to it.
    #[cold]
    pub(super) fn synchronize_onset(&mut self, first_token_index: usize) -> Time {
        let has_event: Vec<bool> =
            self.tokens[first_token_index..].iter().map(|token| token.is_event).collect();
        let spines = self.state.spines.iter().zip(&has_event);
        let onset = self.select_end(spines.filter(|pair| *pair.1).map(|pair| pair.0), None);
        self.adjust_spine_ends(onset, |field, spine| {
            has_event[field] || spine.has_started && spine.end < onset
        });
        onset
    }

    /// Selects the time of a barline, or of the piece's end, where the spines' ends differ, and aligns them to it.
    #[cold]
    pub(super) fn synchronize_bar_end(&mut self) -> Time {
        let started_spines = self.state.spines.iter().filter(|spine| spine.has_started);
        let end = self.select_end(started_spines, self.compute_metrical_end());
        self.adjust_spine_ends(end, |_, spine| spine.has_started);
        end
    }

    /// The most frequent end of `spines`. Notes without a duration are extended to match the other spines.
    fn select_end<'s>(
        &self,
        spines: impl Iterator<Item = &'s Spine>,
        preferred_time: Option<Time>,
    ) -> Time {
        let (durationless_spines, mut measured_spines): (Vec<&Spine>, _) =
            spines.partition(|spine| spine.is_durationless);
        if let Some(latest_end) = durationless_spines.iter().map(|spine| spine.end).max() {
            let latest_event_token =
                self.event_links[self.event_links.len() - 1].token_index as usize;
            let latest_onset = self.records[self.find_token_line(latest_event_token)].onset;
            measured_spines.retain(|spine| spine.end > latest_onset);
            if measured_spines.is_empty() {
                return latest_end.max(self.current_time);
            }
        }
        let ends: Vec<Time> = measured_spines.iter().map(|spine| spine.end).collect();
        find_most_frequent_time(&ends, preferred_time).max(self.current_time)
    }

    /// Returns the spine that results from joining `fields`. It inherits the drift of a mismatched spine.
    pub(super) fn merge_spines(&mut self, fields: Range<usize>) -> Spine {
        let iter_started_spines =
            || self.state.spines[fields.clone()].iter().filter(|spine| spine.has_started);
        if let Some(end) = iter_started_spines().map(|spine| spine.end).next()
            && iter_started_spines().any(|spine| spine.end != end)
        {
            let started_spines = self.state.spines.iter().filter(|spine| spine.has_started);
            let candidate_ends = started_spines
                .map(|spine| spine.end)
                .filter(|&end| iter_started_spines().any(|joined_spine| joined_spine.end == end));
            let end = find_most_frequent_time(
                &candidate_ends.collect::<Vec<_>>(),
                self.compute_metrical_end(),
            );
            self.adjust_spine_ends(end, |field, spine| {
                spine.has_started && fields.contains(&field)
            });
        }
        let joined_spines = &self.state.spines[fields];
        let merged_spine = joined_spines
            .iter()
            .rev()
            .max_by_key(|spine| (spine.has_started, !spine.drift.is_zero()));
        *merged_spine.unwrap_or(&joined_spines[0])
    }

    fn adjust_spine_ends(
        &mut self,
        target_time: Time,
        should_adjust: impl Fn(usize, &Spine) -> bool,
    ) {
        let is_first_mismatch = !std::mem::replace(&mut self.bar.has_timing_mismatch, true);
        for (field, spine) in self.state.spines.iter_mut().enumerate() {
            let excess =
                if should_adjust(field, spine) { spine.end - target_time } else { Time::ZERO };
            if is_first_mismatch {
                spine.suspect_event = spine.latest_event.map(|event_index| (event_index, excess));
            }
            spine.drift += excess;
            spine.end = spine.end - excess;
        }
        if is_first_mismatch {
            self.bar.first_mismatch_token = self.tokens.len().saturating_sub(1);
        }
    }

    /// Reports the bar's timing mismatch once. The majority of spines, or else the meter, gives the expected end.
    pub(super) fn report_timing_mismatch(&mut self, bar_number: u32) {
        let spines = std::mem::take(&mut self.state.spines);
        let iter_started_spines =
            || spines.iter().enumerate().filter(|(_, spine)| spine.has_started);
        // A note that extends past the barline counts only up to the barline.
        let current_time = self.current_time;
        let get_unadjusted_end = |spine: &Spine| current_time + spine.drift;
        self.state.spines = spines
            .iter()
            .map(|spine| Spine { drift: Time::ZERO, suspect_event: None, ..*spine })
            .collect();
        self.bar.has_timing_mismatch = false;
        if self.bar.suppresses_timing_errors {
            return;
        }
        let ends: Vec<Time> =
            iter_started_spines().map(|(_, spine)| get_unadjusted_end(spine)).collect();
        let expected_end = find_most_frequent_time(&ends, self.compute_metrical_end());
        let mismatched_spine =
            iter_started_spines().find(|(_, spine)| get_unadjusted_end(spine) != expected_end);
        let reference_spine =
            iter_started_spines().find(|(_, spine)| get_unadjusted_end(spine) == expected_end);
        let (token_index, kind) = if let (Some((field, spine)), Some((other_field, _))) =
            (mismatched_spine, reference_spine)
        {
            let event_index =
                spine.suspect_event.map(|(event_index, _)| event_index).or(spine.latest_event);
            let (token_index, suggested) = self.find_likeliest_duration_error(
                event_index,
                get_unadjusted_end(spine) - expected_end,
            );
            let kind = ParseErrorKind::DurationMismatch {
                bar: bar_number,
                field: field + 1,
                duration: get_unadjusted_end(spine) - self.bar.onset,
                other_field: other_field + 1,
                other_duration: expected_end - self.bar.onset,
                suggested,
            };
            (token_index, kind)
        } else {
            let mut suspects = iter_started_spines().filter_map(|(_, spine)| spine.suspect_event);
            let Some((event_index, excess)) = suspects.find(|(_, excess)| !excess.is_zero()) else {
                return;
            };
            let kind = ParseErrorKind::OnsetMismatch {
                offset: excess.max(Time::ZERO - excess),
                is_late: excess > Time::ZERO,
            };
            (Some(self.event_links[event_index as usize].token_index as usize), kind)
        };
        self.report_token_error(token_index.unwrap_or(self.bar.first_mismatch_token), kind);
    }

    /// Searches back from `latest_event` to the last line shared with another event, for the note whose duration
    /// minus `excess` has the simplest recip. Returns its token index and that corrected duration.
    fn find_likeliest_duration_error(
        &self,
        latest_event: Option<u32>,
        excess: Time,
    ) -> (Option<usize>, Option<Time>) {
        let count_dots = |text: &str| text.matches('.').count();
        let get_event = |index: u32| self.event_links[index as usize];
        let mut candidates = Vec::new();
        for event in
            std::iter::successors(latest_event.map(get_event), |link| link.previous.map(get_event))
                .take(64)
        {
            let token_index = event.token_index as usize;
            let text = self.get_token_text(token_index);
            let duration = TokenSummary::from_text(text).get_duration();
            let corrected_duration = Some(duration - excess).filter(|&value| value > Time::ZERO);
            if let Some(value) = corrected_duration.filter(|_| !duration.is_zero())
                && let Some(recip) = value.to_plain_recip()
            {
                candidates.push(((count_dots(&recip), count_dots(text) == 0), token_index, value));
            }
            if !duration.is_zero() && self.has_other_event_on_line(token_index) {
                break;
            }
        }
        match candidates.into_iter().min_by_key(|candidate| candidate.0) {
            Some((_, token_index, value)) => (Some(token_index), Some(value)),
            None => (latest_event.map(|index| get_event(index).token_index as usize), None),
        }
    }

    fn has_other_event_on_line(&self, token_index: usize) -> bool {
        let line = self.find_token_line(token_index);
        let end = self
            .records
            .get(line + 1)
            .map_or(self.tokens.len(), |record| record.first_token_index as usize);
        let tokens = &self.tokens[self.records[line].first_token_index as usize..end];
        tokens.iter().filter(|token| token.is_event).count() > 1
    }

    fn compute_metrical_end(&self) -> Option<Time> {
        self.get_first_kern_meter().map(|meter| self.bar.onset + meter.get_bar_duration().to_time())
    }
}

/// The mode of `times`. Ties go to `preferred_time`, then to the first occurrence.
fn find_most_frequent_time(times: &[Time], preferred_time: Option<Time>) -> Time {
    let mut sorted = times.to_vec();
    sorted.sort();
    let count = |time: Time| {
        sorted.partition_point(|&other| other <= time)
            - sorted.partition_point(|&other| other < time)
    };
    let rank = |time: &Time| (count(*time), Some(*time) == preferred_time);
    times.iter().copied().rev().max_by_key(rank).unwrap_or_default()
}
