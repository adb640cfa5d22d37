//! Distinguishes unmeasured music, such as chant, from notes with a missing duration.

use super::Parser;
use super::error::ParseErrorKind;
use crate::syntax::{KernNote, NoteError, TokenSummary};

/// Minimum note count of a chant intonation in a spine that has a meter.
const MIN_INTONATION_LENGTH: usize = 5;

impl Parser<'_> {
    /// Reports the notes of the open bar that have no duration, unless their track is unmeasured
    /// in this bar.
    #[cold]
    pub(super) fn report_missing_durations(&mut self, ends_section: bool) {
        let mut token_indices = std::mem::take(&mut self.durationless_tokens);
        token_indices.sort_by_key(|&token_index| self.tokens[token_index].track);
        let mut measured_counts = vec![0; self.state.tracks.len()];
        for token_index in self.records[self.bar.line].first_token_index as usize..self.tokens.len()
        {
            let token_data = self.tokens[token_index];
            if let Some(track) = token_data.track.filter(|_| token_data.is_event) {
                let summary = TokenSummary::from_text(self.get_token_text(token_index));
                let is_measured =
                    summary.written_duration.is_some() && !summary.get_duration().is_zero();
                measured_counts[usize::from(track)] += usize::from(is_measured);
            }
        }
        let is_unmeasured_section = ends_section && measured_counts.iter().all(|&count| count == 0);
        let mut invalid_tokens = Vec::new();
        for track_tokens in
            token_indices.chunk_by(|&a, &b| self.tokens[a].track == self.tokens[b].track)
        {
            let track = usize::from(self.tokens[track_tokens[0]].track.unwrap_or_default());
            let has_meter = self.state.tracks[track].context.meter.is_some();
            let is_unmeasured = track_tokens.len() >= 2
                && (!has_meter && track_tokens.len() > measured_counts[track]
                    || is_unmeasured_section && track_tokens.len() >= MIN_INTONATION_LENGTH
                    || self.is_recitation(track_tokens));
            if !is_unmeasured {
                invalid_tokens.extend_from_slice(track_tokens);
            }
        }
        for token_index in invalid_tokens {
            self.report_token_error(token_index, ParseErrorKind::Token(NoteError::MissingDuration));
        }
    }

    /// Whether there are at least three tokens, and most repeat the pitch before them.
    fn is_recitation(&self, token_indices: &[usize]) -> bool {
        let get_pitch = |&token_index: &usize| {
            KernNote::parse_all(self.get_token_text(token_index)).next()?.pitch
        };
        let repeats = token_indices.array_windows().filter(|[a, b]| get_pitch(a) == get_pitch(b));
        2 * repeats.count() > token_indices.len()
    }
}
