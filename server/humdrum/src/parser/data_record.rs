//! Parses a data record and advances the time of each spine.

use super::Parser;
use super::error::ParseErrorKind;
use crate::syntax::{
    KernNote, NoteError, NoteFlags, SignifierKind, Signifiers, SpineType, TokenSummary, is_space,
};
use crate::theory::Time;

/// A note, chord or rest, as a node of its spine's linked list of events.
#[derive(Clone, Copy)]
pub(super) struct EventLink {
    pub token_index: u32,
    pub previous: Option<u32>,
}

impl Parser<'_> {
    #[inline]
    pub(super) fn parse_data_record(&mut self, first_token_index: usize) {
        let text = &self.text.as_bytes()[self.start..];
        let (mut onset, mut has_equal_onsets, mut earliest_sustained_end) =
            (None, true, None::<Time>);
        for (token, spine) in self.tokens[first_token_index..].iter_mut().zip(&self.state.spines) {
            if spine.spine_type != SpineType::Kern {
                continue;
            }
            let bytes = &text[token.start as usize..token.end as usize];
            token.is_event = !matches!(bytes, b"." | [b'!' | b'*' | b'=', ..]);
            if token.is_event {
                has_equal_onsets &= *onset.get_or_insert(spine.end) == spine.end;
            } else if spine.has_started && earliest_sustained_end.is_none_or(|end| spine.end < end)
            {
                earliest_sustained_end = Some(spine.end);
            }
        }
        let Some(onset) = onset else { return };
        let is_synchronized = has_equal_onsets
            && onset >= self.current_time
            && earliest_sustained_end.is_none_or(|end| end >= onset);
        self.current_time = if is_synchronized {
            onset
        } else if self.has_only_grace_notes(first_token_index) {
            let spines = (first_token_index..).zip(&self.state.spines);
            let grace_notes = spines.filter(|&(token_index, _)| self.tokens[token_index].is_event);
            self.early_grace_notes
                .extend(grace_notes.map(|(token_index, spine)| (token_index, spine.end)));
            self.get_earliest_end()
        } else {
            self.synchronize_onset(first_token_index)
        };

        for field in 0..self.state.spines.len() {
            let token_index = first_token_index + field;
            if self.tokens[token_index].is_event {
                let (end, is_durationless) = self.parse_event(token_index);
                let spine = &mut self.state.spines[field];
                let previous = spine.latest_event.replace(self.event_links.len() as u32);
                self.event_links.push(EventLink { token_index: token_index as u32, previous });
                (spine.end, spine.has_started) = (end.max(spine.end), true);
                spine.is_durationless = is_durationless;
            }
        }
    }

    /// Grace notes have zero duration, so they may be on any line between the adjacent events.
    #[cold]
    fn has_only_grace_notes(&self, first_token_index: usize) -> bool {
        let mut events = (first_token_index..self.tokens.len())
            .filter(|&token_index| self.tokens[token_index].is_event);
        events.all(|token_index| {
            TokenSummary::from_text(self.get_token_text(token_index))
                .flags
                .contains(NoteFlags::GRACE)
        })
    }

    /// Validates a note, chord or rest. Returns its end time, and whether it has no written duration.
    #[inline]
    fn parse_event(&mut self, token_index: usize) -> (Time, bool) {
        let mut summary = TokenSummary::default();
        let mut first_error = None;
        for note in KernNote::parse_all(self.get_token_text(token_index)) {
            if let Some(error) = note.error.filter(|_| !summary.has_error) {
                first_error = Some((note.range.clone(), error));
            }
            summary.add_note(&note);
        }
        if summary.flags.contains(NoteFlags::BARE_DURATION) && self.is_missing_pitch(token_index) {
            first_error =
                Some((0..self.get_token_text(token_index).len(), NoteError::MissingPitch));
        }
        let mut end = self.current_time.checked_add(summary.get_duration());
        let has_lookalike = summary.flags.contains(NoteFlags::UNKNOWN_SIGNIFIER)
            && self.report_unknown_signifiers(token_index, summary.has_error);
        if let Some((byte_range, error)) = first_error {
            if !has_lookalike {
                self.report_token_range_error(
                    token_index,
                    byte_range,
                    ParseErrorKind::Token(error),
                );
            }
            self.bar.suppresses_timing_errors = true;
        } else if summary.is_durationless() {
            let track = usize::from(self.tokens[token_index].track.unwrap_or_default());
            if summary.flags.contains(NoteFlags::REST)
                && self.state.tracks[track].context.meter.is_some()
            {
                (self.tokens[token_index].is_untimed_rest, end) = (true, Some(self.current_time));
            }
            self.durationless_tokens.push(token_index);
            self.bar.suppresses_timing_errors = true;
        } else if end.is_none() {
            self.report_token_error(token_index, ParseErrorKind::Token(NoteError::InvalidDuration));
            self.bar.suppresses_timing_errors = true;
        }
        (end.unwrap_or(self.current_time), summary.is_durationless())
    }

    /// A duration without a pitch only aligns a spine with others, so in a single spine it is an error unless hidden.
    #[cold]
    fn is_missing_pitch(&self, token_index: usize) -> bool {
        let mut kern_spines =
            self.state.spines.iter().filter(|spine| spine.spine_type == SpineType::Kern);
        kern_spines.nth(1).is_none() && !self.get_token_text(token_index).ends_with("yy")
    }

    /// Declarations are usually at the end of the file, so `collect_errors` removes declared signifiers later.
    /// Returns whether it reported a special space that explains the token's syntax error.
    #[cold]
    fn report_unknown_signifiers(&mut self, token_index: usize, has_error: bool) -> bool {
        const MAX_PER_TOKEN: usize = 16;
        let text = self.get_token_text(token_index);
        let unknown_signifiers =
            Signifiers::new(text).filter(|signifier| signifier.kind == SignifierKind::Unknown);
        let mut explains_error = false;
        for signifier in unknown_signifiers.take(MAX_PER_TOKEN) {
            let Some(character) = signifier.get_core_text(text).chars().next() else { continue };
            let replacement = match character {
                _ if has_error => is_space(character).then_some(" "),
                '♭' | '‐' | '‑' | '‒' | '–' | '−' => Some("-"),
                '𝄫' | '—' => Some("--"),
                '♯' | '＃' => Some("#"),
                '𝄪' => Some("##"),
                '♮' => Some("n"),
                _ => None,
            };
            let kind = match replacement {
                Some(replacement) => ParseErrorKind::LookalikeCharacter { character, replacement },
                None if has_error => continue,
                None => ParseErrorKind::UnknownSignifier(character),
            };
            explains_error = has_error;
            self.report_token_range_error(token_index, signifier.core, kind);
        }
        explains_error
    }

    /// The earliest end of a started spine, and at least `current_time`. It is the onset of a line without events.
    #[inline]
    pub(super) fn get_earliest_end(&self) -> Time {
        let ends =
            self.state.spines.iter().filter(|spine| spine.has_started).map(|spine| spine.end);
        ends.min().map_or(self.current_time, |end| end.max(self.current_time))
    }
}
