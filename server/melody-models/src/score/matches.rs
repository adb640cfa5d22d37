//! Finds the notes whose surroundings resemble a note's: parallel passages, sequences and doubling parts.
//!
//! Each note has a signature of the notes on one side of it. Hash chains retrieve similar signatures
//! from the whole piece. No comparison reads the pitch of the note that is being matched.

use std::array;

use content_hash::impl_content_hash;
use humdrum::{Interval, Pitch, ScoreNote};
use rustc_hash::FxHashMap;
use wide::u8x16;

use super::lines::{LineLinks, Side, get_bar_duration};

pub const MATCH_COUNT: usize = 3;
/// The number of intervals of its line that a signature holds.
const LINE_LENGTH: usize = 8;
/// The number of notes in score order that a signature holds.
const TEXTURE_LENGTH: usize = 16;
/// The number of notes that are retrieved for each hash key.
const CHAIN_DEPTHS: [usize; 6] = [4, 4, 4, 2, 2, 4];
const MISSING_LANE: u8 = 0x80;
const NO_INDEX: u32 = u32::MAX;
/// The score of each pattern of equal intervals. Bit 0 is the nearest.
const LINE_SCORES: [u8; 256] = build_score_table([6, 4, 3, 2, 2, 1, 1, 1], 1);
/// The same for duration, position, chord member and the five nearest inter-onset intervals.
const RHYTHM_SCORES: [u8; 256] = build_score_table([4, 5, 4, 3, 2, 1, 1, 1], 0);
const POPULATION_COUNTS: [u8; 256] = build_score_table([1; 8], 0);

/// A note elsewhere in the piece, as evidence for the pitch of the matched note.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Match {
    /// Not part of the content hash, since it changes with edits elsewhere. Models must not read it.
    pub source_index: u32,
    pub source_pitch: Pitch,
    /// `source_pitch`, transposed as the adjacent note of the line is.
    pub pitch: Pitch,
    /// On the side that was searched.
    pub agreement: Agreement,
    /// On the opposite side, where that exists and does not include the matched note.
    pub opposite_line: Option<u8>,
    pub opposite_texture: Option<u8>,
    /// Whether the adjacent notes on both sides have the same transposition.
    pub is_consistent: bool,
    /// 0 for the same onset, 1 for the same bar, then up to 1, 2, 4, 8, 16 and more bars.
    pub distance_class: u8,
    pub is_same_staff: bool,
    pub score: u8,
    /// The number of retrieved notes that propose `pitch`.
    pub vote_count: u8,
}

impl_content_hash!(Match {
    source_pitch,
    pitch,
    agreement,
    opposite_line,
    opposite_texture,
    is_consistent,
    distance_class,
    is_same_staff,
    score,
    vote_count
} excluding { source_index });

/// The equal lanes of two signatures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Agreement {
    /// Bit masks, as for [`LINE_SCORES`] and [`RHYTHM_SCORES`].
    pub line: u8,
    pub rhythm: u8,
    /// A count, up to [`TEXTURE_LENGTH`].
    pub texture: u8,
}

impl_content_hash!(Agreement { line, rhythm, texture });

/// Proposals of distinct pitches, best first.
pub type Matches = [Option<Match>; MATCH_COUNT];

/// The notes on one side of a note, invariant under transposition.
#[derive(Clone, Copy)]
pub struct Signature {
    /// One byte for each interval of the line, in steps.
    line: u64,
    /// The bytes of [`RHYTHM_SCORES`].
    rhythm: u64,
    /// Semitones from `anchor` to each of the nearest notes in score order.
    texture: [u8; TEXTURE_LENGTH],
    /// The pitch of the adjacent note of the line.
    anchor: Option<Pitch>,
    /// The index of the furthest note of the line that `line` reads.
    reach: u32,
    staff: u16,
}

/// The inputs of a search on one side.
pub struct Matcher<'a> {
    pub notes: &'a [ScoreNote],
    pub onsets: &'a [i64],
    pub side: Side,
    pub links: &'a LineLinks,
    pub signatures: &'a [Signature],
    /// `None` restricts the search to the notes on `side`.
    pub opposite_signatures: Option<&'a [Signature]>,
}

/// For each hash key, the nearest note with an equal key on the searched side and on the opposite side.
type ChainLinks = [[u32; 2]; CHAIN_DEPTHS.len()];

pub fn compute_signatures(
    notes: &[ScoreNote],
    onsets: &[i64],
    links: &LineLinks,
    side: Side,
) -> Vec<Signature> {
    let empty = Signature {
        line: u64::from_le_bytes([MISSING_LANE; 8]),
        rhythm: 0,
        texture: [MISSING_LANE; TEXTURE_LENGTH],
        anchor: None,
        reach: 0,
        staff: 0,
    };
    let hash_ticks = |ticks: i64| u64::from((ticks as u32).wrapping_mul(0x9e37_79b1) >> 24);
    let (mut signatures, mut recent_midis) = (vec![empty; notes.len()], 0u128);
    for index in side.iter_indices(notes.len()) {
        let note = &notes[index];
        let reach = links.iter_line(index).take(LINE_LENGTH + 1).last().unwrap_or(index) as u32;
        let mut signature = Signature { reach, staff: note.staff, ..empty };
        if let Some(link) = links.get_link(index) {
            let (anchor, previous) = (notes[link].pitch, signatures[link]);
            let interval = previous.anchor.map(|pitch| anchor.step.wrapping_sub(pitch.step) as u8);
            signature.line = previous.line << 8 | u64::from(interval.unwrap_or(MISSING_LANE));
            let gaps =
                previous.rhythm >> 24 << 8 | hash_ticks((onsets[index] - onsets[link]).abs());
            signature.rhythm = gaps << 24;
            let anchor_midi = anchor.to_midi();
            signature.texture =
                recent_midis.to_le_bytes().map(|midi| midi.wrapping_sub(anchor_midi));
            signature.anchor = Some(anchor);
        }
        let member = note.chord_index << 4 | note.chord_size & 15;
        signature.rhythm |= hash_ticks(note.duration.0.into())
            | hash_ticks(note.position.0.into()) << 8
            | u64::from(member) << 16;
        signatures[index] = signature;
        recent_midis = recent_midis << 8 | u128::from(note.pitch.to_midi());
    }
    signatures
}

impl Matcher<'_> {
    pub fn find_matches(&self) -> Vec<Matches> {
        let note_count = self.notes.len();
        let chains = self.build_chains();
        let mut all_matches = vec![[None; MATCH_COUNT]; note_count];
        // For each note, the best source by the searched side alone, and the next note of its line.
        let mut best_sources = vec![NO_INDEX; note_count];
        let mut followers = vec![NO_INDEX; note_count];
        let mut last_visitors = vec![NO_INDEX; note_count];
        let (mut sources, mut proposals) = (Vec::new(), Vec::new());
        if self.opposite_signatures.is_some() {
            (0..note_count).for_each(|index| self.record_follower(index, &mut followers));
        }
        for index in self.side.iter_indices(note_count) {
            let Some(link) = self.links.get_link(index) else { continue };
            sources.clear();
            let mut add_source = |source: usize| {
                let is_eligible = source < note_count && self.is_eligible(index, source);
                if is_eligible
                    && std::mem::replace(&mut last_visitors[source], index as u32) != index as u32
                {
                    sources.push(source);
                }
                is_eligible
            };
            // Continues the alignments of the adjacent notes, so that one difference does not end them.
            if let Some(&follower) = followers.get(best_sources[link] as usize) {
                add_source(follower as usize);
            }
            let adjacent_source =
                self.side.offset_index(index, 1).map(|i| best_sources[i] as usize);
            let opposite_side = self.side.get_opposite();
            adjacent_source.and_then(|i| opposite_side.offset_index(i, 1)).map(&mut add_source);
            self.links.iter_line(index).take(LINE_LENGTH).for_each(|i| _ = add_source(i));
            (1..=TEXTURE_LENGTH)
                .map_while(|distance| self.side.offset_index(index, distance))
                .take_while(|&i| self.onsets.get(i) == Some(&self.onsets[index]))
                .for_each(|i| _ = add_source(i));
            self.visit_chains(&chains, index, &mut add_source);

            let best_source;
            (all_matches[index], best_source) = self.rank_sources(index, &sources, &mut proposals);
            best_sources[index] = best_source;
            if self.opposite_signatures.is_none() {
                self.record_follower(index, &mut followers);
            }
        }
        all_matches
    }

    fn record_follower(&self, index: usize, followers: &mut [u32]) {
        if let Some(link) = self.links.get_link(index) {
            followers[link] = index as u32;
        }
    }

    fn build_chains(&self) -> Vec<ChainLinks> {
        let mut chains = vec![[[NO_INDEX; 2]; CHAIN_DEPTHS.len()]; self.notes.len()];
        let mut last_indices: [FxHashMap<(u64, u64), u32>; CHAIN_DEPTHS.len()] =
            array::from_fn(|_| {
                FxHashMap::with_capacity_and_hasher(chains.len() / 4, <_>::default())
            });
        for index in self.side.iter_indices(self.notes.len()) {
            let Some(keys) = self.signatures[index].compute_keys() else { continue };
            for (chain, key) in keys.into_iter().enumerate() {
                if let Some(previous) = last_indices[chain].insert(key, index as u32) {
                    chains[index][chain][0] = previous;
                    chains[previous as usize][chain][1] = index as u32;
                }
            }
        }
        chains
    }

    /// `visit` returns whether the source was eligible.
    fn visit_chains(
        &self,
        chains: &[ChainLinks],
        index: usize,
        visit: &mut impl FnMut(usize) -> bool,
    ) {
        let direction_count = 1 + usize::from(self.opposite_signatures.is_some());
        for (chain, depth) in CHAIN_DEPTHS.into_iter().enumerate() {
            for direction in 0..direction_count {
                let (mut source, mut remaining_count) = (index, depth / direction_count);
                // Bounds the number of ineligible notes that are skipped.
                for _ in 0..TEXTURE_LENGTH + depth {
                    source = chains[source][chain][direction] as usize;
                    if source >= chains.len() {
                        break;
                    }
                    remaining_count -= usize::from(visit(source));
                    if remaining_count == 0 {
                        break;
                    }
                }
            }
        }
    }

    fn is_eligible(&self, index: usize, source: usize) -> bool {
        let is_on_side = if self.side == Side::Before { source < index } else { source > index };
        is_on_side
            || self.opposite_signatures.is_some()
                && source.abs_diff(index) > TEXTURE_LENGTH
                && !self.signatures[source].may_read(source, index, self.notes[index].staff)
    }

    /// Also returns the best source by the searched side alone.
    fn rank_sources(
        &self,
        index: usize,
        sources: &[usize],
        proposals: &mut Vec<Match>,
    ) -> (Matches, u32) {
        proposals.clear();
        let mut best = (0, NO_INDEX);
        for &source in sources {
            let Some((mut candidate, side_score)) = self.compare_notes(index, source) else {
                continue;
            };
            if side_score > best.0 {
                best = (side_score, candidate.source_index);
            }
            match proposals.iter_mut().find(|proposal| proposal.pitch == candidate.pitch) {
                Some(proposal) if proposal.score >= candidate.score => proposal.vote_count += 1,
                Some(proposal) => {
                    candidate.vote_count += proposal.vote_count;
                    *proposal = candidate;
                }
                None => proposals.push(candidate),
            }
        }
        proposals.sort_by_key(|proposal| u8::MAX - proposal.score - proposal.vote_count.min(8));
        let matches = array::from_fn(|rank| {
            let proposal = *proposals.get(rank)?;
            let distance_class = self.classify_distance(index, proposal.source_index as usize);
            Some(Match { distance_class, ..proposal })
        });
        (matches, best.1)
    }

    /// Also returns the score of the searched side alone.
    #[inline]
    fn compare_notes(&self, index: usize, source: usize) -> Option<(Match, u8)> {
        let (own, other) = (&self.signatures[index], &self.signatures[source]);
        let (anchor, other_anchor) = (own.anchor?, other.anchor?);
        let steps = i32::from(anchor.step) - i32::from(other_anchor.step);
        let source_pitch = self.notes[source].pitch;
        // An anchor that differs only in its accidental does not transpose the passage.
        let (pitch, transposition_score) = match steps % 7 {
            _ if steps == 0 => (source_pitch, 6),
            0 => (source_pitch.transpose_by(Interval { steps, semitones: steps / 7 * 12 })?, 4),
            _ => (source_pitch.transpose_by(other_anchor.compute_interval_to(anchor))?, 0),
        };
        let agreement = own.compare_to(other);
        let side_score = LINE_SCORES[usize::from(agreement.line)]
            + RHYTHM_SCORES[usize::from(agreement.rhythm)]
            + agreement.texture
            + transposition_score;

        let (mut opposite_line, mut opposite_texture, mut is_consistent) = (None, None, false);
        let mut score = side_score;
        if let Some(signatures) = self.opposite_signatures {
            let (own, other) = (&signatures[index], &signatures[source]);
            score += side_score / 3;
            if let Some((anchor, other_anchor)) = own.anchor.zip(other.anchor)
                && !other.may_read(source, index, own.staff)
            {
                let opposite = own.compare_to(other);
                is_consistent = i32::from(anchor.step) - i32::from(other_anchor.step) == steps;
                opposite_line = Some(opposite.line);
                opposite_texture =
                    (source.abs_diff(index) > TEXTURE_LENGTH).then_some(opposite.texture);
                score = side_score
                    + LINE_SCORES[usize::from(opposite.line)]
                    + opposite_texture.unwrap_or(agreement.texture / 2)
                    + 12 * u8::from(is_consistent);
            }
        }
        let candidate = Match {
            source_index: source as u32,
            source_pitch,
            pitch,
            agreement,
            opposite_line,
            opposite_texture,
            is_consistent,
            distance_class: 0,
            is_same_staff: own.staff == other.staff,
            score,
            vote_count: 1,
        };
        Some((candidate, side_score))
    }

    fn classify_distance(&self, index: usize, source: usize) -> u8 {
        let (note, offset) = (&self.notes[index], self.onsets[source] - self.onsets[index]);
        let bar_duration = i64::from(get_bar_duration(note).0);
        match offset {
            0 => 0,
            _ if (0..bar_duration).contains(&(i64::from(note.position.0) + offset)) => 1,
            _ => {
                2 + [1, 2, 4, 8, 16].partition_point(|bars| bars * bar_duration < offset.abs())
                    as u8
            }
        }
    }
}

impl Signature {
    #[inline]
    fn compare_to(&self, other: &Signature) -> Agreement {
        let compare_lanes = |own: [u8; 16], other: [u8; 16]| {
            (u8x16::from_array(own).simd_eq(u8x16::from_array(other)).to_bitmask() as u16)
                .to_le_bytes()
        };
        let pack_lanes = |signature: &Signature| {
            (u128::from(signature.rhythm) << 64 | u128::from(signature.line)).to_le_bytes()
        };
        let [line, rhythm] = compare_lanes(pack_lanes(self), pack_lanes(other));
        let texture = compare_lanes(self.texture, other.texture)
            .map(|mask| POPULATION_COUNTS[usize::from(mask)]);
        Agreement { line, rhythm, texture: texture[0] + texture[1] }
    }

    /// Whether the line of this signature, which belongs to `owner_index`, may include the note at `index`.
    fn may_read(&self, owner_index: usize, index: usize, staff: u16) -> bool {
        let reach = self.reach as usize;
        self.staff == staff && (reach.min(owner_index)..=reach.max(owner_index)).contains(&index)
    }

    /// One key for each of [`CHAIN_DEPTHS`].
    fn compute_keys(&self) -> Option<[(u64, u64); CHAIN_DEPTHS.len()]> {
        let anchor = u64::from(self.anchor?.to_midi());
        let staff_anchor = u64::from(self.staff) << 8 | anchor;
        let take_lanes = |lanes: u64, count: u32| lanes & (u64::MAX >> (64 - 8 * count));
        let (line, rhythm) = (self.line, self.rhythm);
        Some([
            (staff_anchor, rhythm >> 16 & 0xff),
            (take_lanes(line, 2) << 8 | anchor, take_lanes(rhythm, 1)),
            (take_lanes(line, 4), take_lanes(rhythm, 2)),
            (u128::from_le_bytes(self.texture) as u64, take_lanes(rhythm, 2)),
            (line, rhythm),
            (staff_anchor << 8 | take_lanes(line, 1), take_lanes(rhythm, 3)),
        ])
    }
}

/// For each bit mask, the sum of the `weights` of its bits, plus `run_weight` for each trailing one.
const fn build_score_table(weights: [u8; 8], run_weight: u8) -> [u8; 256] {
    let (mut table, mut mask) = ([0; 256], 1usize);
    while mask < table.len() {
        table[mask] = table[mask & (mask - 1)] + weights[mask.trailing_zeros() as usize];
        mask += 1;
    }
    while mask > 0 {
        mask -= 1;
        table[mask] += run_weight * mask.trailing_ones() as u8;
    }
    table
}
