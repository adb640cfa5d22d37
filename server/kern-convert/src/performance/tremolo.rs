//! Expands the markup `@16@` and `@@32@@`. Notes under `*tremolo` are already written out.

use std::ops::Range;

use humdrum::{SignifierKind, Time, Token};
use rustc_hash::FxHashMap;

use super::ticks::{TICKS_PER_QUARTER, Tick, round_to_tick};

/// The strokes of one token.
#[derive(Clone, Copy)]
pub struct Tremolo {
    /// The reciprocal duration of a stroke: 16 for sixteenth notes.
    reciprocal: i64,
    /// The duration of both tokens of an alternation.
    duration: Tick,
    role: Role,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Single,
    First,
    /// `offset` is the duration of the first token.
    Second {
        offset: Tick,
    },
}

/// A token's line and field.
type TokenKey = (usize, usize);

#[derive(Default)]
pub struct Tremolos {
    by_token: FxHashMap<TokenKey, Tremolo>,
    /// For each track and layer, the first token of an alternation and its end.
    unpaired_tokens: FxHashMap<(usize, usize), (TokenKey, Time)>,
}

impl Tremolos {
    /// Call it for each event in written order.
    pub fn add_token(&mut self, token: Token, track: usize, layer: usize) {
        if self.unpaired_tokens.is_empty() && !token.get_text().contains('@') {
            return;
        }
        let Some(duration) = token.get_duration().filter(|duration| !duration.is_zero()) else {
            return;
        };
        let key = (token.get_line(), token.get_field_index());
        let unpaired_token = self.unpaired_tokens.remove(&(track, layer));
        if token.iter_notes().all(|note| note.is_rest()) {
            return;
        }
        if let Some((first_key, first_end)) = unpaired_token
            && first_end == token.get_onset()
            && let Some(first) = self.by_token.get_mut(&first_key)
        {
            let offset = first.duration;
            (first.duration, first.role) = (offset + round_to_tick(duration), Role::First);
            let second = Tremolo { role: Role::Second { offset }, ..*first };
            self.by_token.insert(key, second);
        } else if let Some(signifier) =
            token.iter_signifiers().find(|signifier| signifier.kind == SignifierKind::Tremolo)
            && let markup = signifier.get_core_text(token.get_text())
            && let Ok(reciprocal @ 1..) = markup.trim_matches('@').parse()
        {
            let tremolo =
                Tremolo { reciprocal, duration: round_to_tick(duration), role: Role::Single };
            self.by_token.insert(key, tremolo);
            if markup.starts_with("@@") {
                self.unpaired_tokens.insert((track, layer), (key, token.get_onset() + duration));
            }
        }
    }

    pub fn get_tremolo(&self, line: usize, field: usize) -> Option<Tremolo> {
        self.by_token.get(&(line, field)).copied()
    }
}

impl Tremolo {
    /// The strokes of the token that is played at `onset`. They divide the duration evenly, so a
    /// tuplet gets the nearest whole number of them.
    pub fn iter_strokes(self, onset: Tick) -> impl ExactSizeIterator<Item = Range<Tick>> {
        let (start, first_index, token_count) = match self.role {
            Role::Single => (onset, 0, 1),
            Role::First => (onset, 0, 2),
            Role::Second { offset } => ((onset - offset).max(0), 1, 2),
        };
        let whole_note_count = self.duration as f64 / (4 * TICKS_PER_QUARTER) as f64;
        let stroke_count = (whole_note_count * self.reciprocal as f64).round() as i64;
        let stroke_count = stroke_count.min(self.duration).max(token_count as i64);
        let get_boundary = move |index| start + self.duration * index as i64 / stroke_count;
        let indices = (first_index..stroke_count as usize).step_by(token_count);
        indices.map(move |index| get_boundary(index)..get_boundary(index + 1))
    }
}
