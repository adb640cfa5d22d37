//! Tokens: the fields of a record.

use std::ops::Range;

use super::record::Record;
use super::staff_contexts::StaffContexts;
use crate::parser::TokenData;
use crate::position::Span;
use crate::syntax::{
    Barline, Interpretation, KernNote, RecordKind, Signifiers, SpineType, StaffContext, Syllable,
    TokenSummary,
};
use crate::theory::Time;

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub(crate) record: Record<'a>,
    pub(crate) index: usize,
}

impl<'a> Token<'a> {
    /// Never empty, and without the spaces around it.
    #[inline]
    pub fn get_text(self) -> &'a str {
        &self.record.chunk.get_data().text
            [self.get_data().start as usize..self.get_data().end as usize]
    }

    pub fn get_record(self) -> Record<'a> {
        self.record
    }

    pub fn get_line(self) -> usize {
        self.record.get_line()
    }

    /// Its 0-based index on the line. Consecutive tabs count as one separator.
    pub fn get_field_index(self) -> usize {
        self.index - self.record.get_data().first_token_index as usize
    }

    pub fn get_span(self) -> Span {
        self.get_subspan(0..(self.get_data().end - self.get_data().start) as usize)
    }

    /// The span of `byte_range` within the token, such as a [`KernNote`]'s range.
    pub fn get_subspan(self, byte_range: Range<usize>) -> Span {
        let column = (self.get_data().start - self.record.get_data().start) as usize;
        Span::from_columns(self.get_line(), column + byte_range.start..column + byte_range.end)
    }

    /// The index of its track in the piece, unless its line has the wrong number of fields.
    pub fn get_track(self) -> Option<usize> {
        self.get_data().track.map(usize::from)
    }

    pub fn get_spine_type(self) -> SpineType {
        self.get_data().spine_type
    }

    pub fn is_kern(self) -> bool {
        self.get_spine_type() == SpineType::Kern
    }

    /// Whether it is a null token: `.`, `*` or `!`.
    #[inline]
    pub fn is_null(self) -> bool {
        !self.is_event() && matches!(self.get_text().as_bytes(), b"." | b"*" | b"!")
    }

    /// Whether it is a note, chord or rest in a `**kern` spine.
    #[inline]
    pub fn is_event(self) -> bool {
        self.get_data().is_event
    }

    /// Its notes and rests in written order; none unless it [`is_event`](Token::is_event).
    pub fn iter_notes(self) -> impl Iterator<Item = KernNote> + use<'a> {
        KernNote::parse_all(if self.is_event() { self.get_text() } else { "" })
    }

    /// Its signifiers in written order; none unless it [`is_event`](Token::is_event).
    pub fn iter_signifiers(self) -> Signifiers<'a> {
        Signifiers::new(if self.is_event() { self.get_text() } else { "" })
    }

    pub fn parse_interpretation(self) -> Option<Interpretation<'a>> {
        Interpretation::parse_token(self.get_text())
    }

    pub fn parse_barline(self) -> Option<Barline<'a>> {
        Barline::parse_token(self.get_text())
    }

    pub fn parse_syllable(self) -> Option<Syllable<'a>> {
        let is_lyric = self.get_spine_type() == SpineType::Lyrics
            && self.record.get_kind() == RecordKind::Data;
        is_lyric.then(|| Syllable::parse_token(self.get_text()))?
    }

    /// Whether it belongs to an ossia, or another variant of a strophe than the main text.
    pub fn is_alternative(self) -> bool {
        self.get_data().is_alternative
    }

    /// The local comments that apply to it, nearest first.
    pub fn iter_local_comments(self) -> impl Iterator<Item = Token<'a>> {
        let preceding_records = self.record.chunk.iter_records().take(self.record.index).rev();
        let is_in_same_spines = |record: &Record| {
            !matches!(record.get_kind(), RecordKind::Data | RecordKind::Barline)
                && !record.has_spine_path()
        };
        preceding_records
            .take_while(is_in_same_spines)
            .filter(|record| record.get_kind() == RecordKind::LocalComment && record.is_aligned())
            .filter_map(move |record| record.get_token(self.get_field_index()))
    }

    /// The duration of an event: that of its first note, zero for a grace note, and a quarter
    /// note if none is written. In a metered track, a rest with no written duration has zero.
    pub fn get_duration(self) -> Option<Time> {
        if self.get_data().is_untimed_rest {
            return Some(Time::ZERO);
        }
        self.is_event().then(|| TokenSummary::from_notes(self.iter_notes()).get_duration())
    }

    /// Whether it is an event other than a grace note.
    pub fn has_nonzero_duration(self) -> bool {
        self.get_duration().is_some_and(|duration| !duration.is_zero())
    }

    pub fn get_onset(self) -> Time {
        let chunk = self.record.chunk;
        let early_grace_notes = &chunk.get_data().early_grace_notes;
        match early_grace_notes.binary_search_by_key(&self.index, |&(token_index, _)| token_index) {
            Ok(grace_index) => {
                self.record.get_onset().max(chunk.onset + early_grace_notes[grace_index].1)
            }
            Err(_) => self.record.get_onset(),
        }
    }

    /// The active key, key signature and meter, including changes on this line.
    pub fn compute_context(self) -> StaffContext {
        let contexts = StaffContexts::compute_after(self.record);
        self.get_track().map_or_else(StaffContext::default, |track| contexts.get_context(track))
    }

    #[inline]
    fn get_data(self) -> &'a TokenData {
        &self.record.chunk.get_data().tokens[self.index]
    }
}
