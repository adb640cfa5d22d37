//! Tracks the active interpretations of each track.

use std::collections::BTreeMap;

use super::chunk::Chunk;
use super::record::Record;
use super::token::Token;
use crate::syntax::{Edition, InterpretationKind, StaffContext};

/// The context of every track, for callers that iterate over the records of a piece.
#[derive(Clone, Default)]
pub struct StaffContexts<'a> {
    by_track: Vec<StaffContext>,
    /// The latest applied token of each persistent kind, by kind and track.
    tokens: BTreeMap<(InterpretationKind, usize), &'a str>,
}

impl<'a> StaffContexts<'a> {
    /// The contexts before the first line of `chunk`.
    pub fn compute_before(chunk: &Chunk) -> StaffContexts<'a> {
        let by_track =
            chunk.get_data().entry_state.tracks.iter().map(|track| track.context).collect();
        StaffContexts { by_track, tokens: BTreeMap::new() }
    }

    /// The contexts after `record`.
    pub fn compute_after(record: Record<'a>) -> StaffContexts<'a> {
        let mut contexts = StaffContexts::compute_before(record.chunk);
        record
            .chunk
            .iter_records()
            .take(record.index + 1)
            .for_each(|record| contexts.apply_record(record));
        contexts
    }

    pub fn get_context(&self, track: usize) -> StaffContext {
        self.by_track.get(track).copied().unwrap_or_default()
    }

    /// The kind, track and text of each persistent interpretation that has been applied and is still
    /// active, in header order.
    pub fn iter_active_tokens(&self) -> impl Iterator<Item = (InterpretationKind, usize, &'a str)> {
        self.tokens.iter().map(|(&(kind, track), &text)| (kind, track, text))
    }

    pub fn apply_record(&mut self, record: Record<'a>) {
        record.iter_interpretations().for_each(|(token, _)| _ = self.apply_token(token));
    }

    /// Returns whether `token` sets the key, key signature or meter of its track.
    pub fn apply_token(&mut self, token: Token<'a>) -> bool {
        let Some((track, interpretation)) = token.get_track().zip(token.parse_interpretation())
        else {
            return false;
        };
        if !interpretation.kind.is_persistent() || interpretation.edition != Edition::Main {
            return false;
        }
        self.tokens.insert((interpretation.kind, track), token.get_text());
        if interpretation.kind == InterpretationKind::Meter {
            self.tokens.remove(&(InterpretationKind::MeterSymbol, track));
        }
        if self.by_track.len() <= track {
            self.by_track.resize(track + 1, StaffContext::default());
        }
        self.by_track[track].apply_interpretation(interpretation)
    }
}
