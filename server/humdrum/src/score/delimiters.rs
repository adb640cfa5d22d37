//! Pairs the two ends of ties, slurs, beams and phrases.

use rustc_hash::FxHashMap;

use super::record::Record;
use super::token::Token;
use crate::position::{Position, Span};
use crate::syntax::{NoteFlags, RecordKind, SignifierKind};
use crate::theory::Time;

/// The number of most recent open delimiters that are considered as a partner.
const MAX_CANDIDATES: usize = 8;
/// The longest gap in a disjunct tie, or in a pair that changes staff.
pub(crate) const MAX_GAP: Time = Time::from_quarters(8);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DelimiterKind {
    Tie {
        midi: u8,
    },
    /// `&(` pairs only with `&)`, so that slurs can overlap.
    Slur {
        elisions: u8,
    },
    Phrase {
        elisions: u8,
    },
    Beam,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Delimiter {
    pub kind: DelimiterKind,
    pub opens: bool,
    /// Whether it is a doubled or linked tie, which may pass over other notes.
    pub is_disjunct: bool,
    /// The signifier with its prefix and modifiers.
    pub span: Span,
    /// The column at which its note starts.
    note_column: usize,
    pub track: usize,
    /// The index of its spine among those of its track.
    pub layer: usize,
    /// When the note that opens a tie ends. For other delimiters, the note's onset.
    pub time: Time,
}

impl Delimiter {
    pub fn is_tie(&self) -> bool {
        matches!(self.kind, DelimiterKind::Tie { .. })
    }

    /// Where its note starts in the text.
    pub fn get_note_start(&self) -> Position {
        Position { line: self.span.start.line, column: self.note_column }
    }
}

/// The delimiters of the tokens that satisfy `predicate`, in the order that pairing needs.
pub fn collect_delimiters<'a>(
    records: impl IntoIterator<Item = Record<'a>>,
    predicate: impl Fn(Token) -> bool,
) -> Vec<Delimiter> {
    let mut delimiters = Vec::new();
    for record in records.into_iter().filter(|record| record.get_kind() == RecordKind::Data) {
        let first_index = delimiters.len();
        for (token, layer) in record.iter_tokens_with_layers() {
            let has_delimiter = |byte| SignifierKind::from_byte(byte).is_delimiter();
            if token.is_event() && predicate(token) && token.get_text().bytes().any(has_delimiter) {
                push_delimiters(token, layer, &mut delimiters);
            }
        }
        // A slur may open and close on one note, but a tie's note first ends the tie before it.
        delimiters[first_index..].sort_by_key(|delimiter| delimiter.opens == delimiter.is_tie());
    }
    delimiters
}

/// Pairs delimiters within each track, and returns the unpaired ones in their order.
pub fn pair_within_tracks(
    delimiters: impl IntoIterator<Item = Delimiter>,
    on_pair: impl FnMut(&Delimiter, &Delimiter),
) -> Vec<Delimiter> {
    let is_near = |opening: &Delimiter, closing: &Delimiter| {
        let is_disjunct = opening.is_disjunct || closing.is_disjunct;
        let max_gap = if is_disjunct { MAX_GAP } else { Time::ZERO };
        !opening.is_tie() || closing.time - opening.time <= max_gap
    };
    pair_by(delimiters, |delimiter| delimiter.track, is_near, on_pair)
}

/// Pairs the delimiters that [`pair_within_tracks`] returns: ties over a gap, and pairs that change staff.
pub fn pair_across_tracks(
    delimiters: Vec<Delimiter>,
    on_pair: impl FnMut(&Delimiter, &Delimiter),
) -> Vec<Delimiter> {
    let is_near = |opening: &Delimiter, closing: &Delimiter| closing.time - opening.time <= MAX_GAP;
    pair_by(delimiters, |_| 0, is_near, on_pair)
}

/// Calls `on_pair` with the opening and the closing delimiter of every pair.
pub fn for_each_pair(
    delimiters: impl IntoIterator<Item = Delimiter>,
    mut on_pair: impl FnMut(&Delimiter, &Delimiter),
) {
    pair_across_tracks(pair_within_tracks(delimiters, &mut on_pair), on_pair);
}

fn pair_by(
    delimiters: impl IntoIterator<Item = Delimiter>,
    get_group: impl Fn(&Delimiter) -> usize,
    is_near: impl Fn(&Delimiter, &Delimiter) -> bool,
    mut on_pair: impl FnMut(&Delimiter, &Delimiter),
) -> Vec<Delimiter> {
    let mut open: FxHashMap<_, Vec<(usize, Delimiter)>> = FxHashMap::default();
    let mut unpaired = Vec::new();
    for (order, delimiter) in delimiters.into_iter().enumerate() {
        let stack = open.entry((get_group(&delimiter), delimiter.kind)).or_default();
        if delimiter.opens {
            stack.push((order, delimiter));
            continue;
        }
        let candidates = stack.len().saturating_sub(MAX_CANDIDATES)..stack.len();
        let candidates = candidates.filter(|&index| is_near(&stack[index].1, &delimiter));
        let partner = candidates.max_by_key(|&index| {
            let opening = &stack[index].1;
            (opening.span.start.line < delimiter.span.start.line, opening.layer == delimiter.layer)
        });
        match partner {
            Some(index) => on_pair(&stack.remove(index).1, &delimiter),
            None => unpaired.push((order, delimiter)),
        }
    }
    unpaired.extend(open.into_values().flatten());
    unpaired.sort_by_key(|&(order, _)| order);
    unpaired.into_iter().map(|(_, delimiter)| delimiter).collect()
}

fn push_delimiters(token: Token, layer: usize, delimiters: &mut Vec<Delimiter>) {
    use SignifierKind::*;
    let (text, onset) = (token.get_text(), token.get_onset());
    let mut token_duration = None;
    for note in token.iter_notes() {
        let note_column = token.get_subspan(note.range.clone()).start.column;
        // A note has at most one tie in each direction: index 0 arrives and index 1 leaves.
        let mut has_tie = [false; 2];
        for signifier in
            note.iter_signifiers(text).filter(|signifier| signifier.kind.is_delimiter())
        {
            let elisions =
                signifier.get_prefix(text).matches('&').count().min(u8::MAX.into()) as u8;
            let kind = match signifier.kind {
                SlurStart | SlurEnd => DelimiterKind::Slur { elisions },
                PhraseStart | PhraseEnd => DelimiterKind::Phrase { elisions },
                BeamStart | BeamEnd => DelimiterKind::Beam,
                _ => {
                    let pitch = note.pitch.filter(|_| !note.is_rest());
                    DelimiterKind::Tie { midi: pitch.map_or(0, |pitch| pitch.to_midi()) }
                }
            };
            let directions: &[bool] = match signifier.kind {
                TieContinuation => &[false, true],
                TieStart | SlurStart | PhraseStart | BeamStart => &[true],
                _ => &[false],
            };
            let is_tie = signifier.kind.is_tie();
            for &opens in directions {
                if is_tie && std::mem::replace(&mut has_tie[usize::from(opens)], true) {
                    continue;
                }
                let mut time = onset;
                if is_tie && opens {
                    let duration = *token_duration.get_or_insert_with(|| token.get_duration());
                    time += duration.max(note.duration).unwrap_or_default();
                }
                delimiters.push(Delimiter {
                    kind,
                    opens,
                    is_disjunct: is_tie && note.flags.contains(NoteFlags::DISJUNCT_TIE),
                    span: token.get_subspan(signifier.range.clone()),
                    note_column,
                    track: token.get_track().unwrap_or_default(),
                    layer,
                    time,
                });
            }
        }
    }
}
