//! Finds parallel fifths and octaves between any two voices of a piece.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use humdrum::{
    Chunk, Motion, NoteFlags, PerfectInterval, Piece, Pitch, Position, Record, Score, Time,
    Timeline, TimelineNote,
};
use rustc_hash::FxHashSet;

use crate::cache::{Query, QueryCache};

/// A parallel depends only on this many lines before and after it, and so not on chunk boundaries.
const CONTEXT_LINE_COUNT: usize = 64;
/// Bounds the number of pairs at one onset.
const MAX_MOVING_VOICE_COUNT: usize = 64;

/// A doubling is recognised from the notes within this time of the parallel.
const DOUBLING_RADIUS: Time = Time::from_quarters(8);
/// This many octaves among `DOUBLING_WINDOW_SIZE` consecutive shared onsets are a doubling.
const MIN_DOUBLED_COUNT: usize = 4;
const DOUBLING_WINDOW_SIZE: usize = 5;
/// This many octaves are a doubling if the voices share no other onset within `DOUBLING_RADIUS`.
const MIN_SHORT_DOUBLING_COUNT: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parallel {
    pub interval: PerfectInterval,
    pub upper: VoiceMotion,
    pub lower: VoiceMotion,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VoiceMotion {
    pub motion: Motion,
    pub track: usize,
    /// The start of the second note.
    pub position: Position,
}

enum ParallelsQuery {}

impl Query for ParallelsQuery {
    /// The id of the chunk, and the ids of all chunks in its context.
    type Key<'a> = (u64, Vec<u64>);
    /// Lines are relative to the start of the chunk.
    type Output = Vec<Parallel>;
}

/// The parallels of `piece` in order of onset. Octave doublings are omitted, and a parallel between
/// doubled voices is listed once.
pub fn find_parallels(score: &Score, piece: Piece, cache: &QueryCache) -> Vec<Parallel> {
    let piece_lines = piece.get_line_range();
    let mut parallels = Vec::new();
    for chunk in piece.chunks {
        let lines = chunk.get_line_range();
        let context_lines = lines.start.saturating_sub(CONTEXT_LINE_COUNT).max(piece_lines.start)
            ..(lines.end + CONTEXT_LINE_COUNT).min(piece_lines.end);
        let context_ids = score.get_chunks_in(context_lines.clone()).iter().map(Chunk::get_id);
        let key = (chunk.get_id(), context_ids.collect());
        let cached = cache.get_or_compute::<ParallelsQuery>(key, |_| {
            let passage = Passage::new(score.iter_records_in(context_lines).collect());
            let parallels = passage.find_parallels_in(lines.clone()).into_iter();
            parallels.map(|parallel| parallel.map_lines(|line| line - lines.start)).collect()
        });
        parallels
            .extend(cached.iter().map(|parallel| parallel.map_lines(|line| line + lines.start)));
    }
    parallels
}

impl Parallel {
    fn map_lines(mut self, map_line: impl Fn(usize) -> usize) -> Parallel {
        for voice in [&mut self.upper, &mut self.lower] {
            voice.position.line = map_line(voice.position.line);
        }
        self
    }
}

/// A pitched note with a nonzero duration.
#[derive(Clone, Copy)]
struct Note {
    written: TimelineNote,
    pitch: Pitch,
    is_in_chord: bool,
}

/// Two consecutive notes of one voice.
#[derive(Clone, Copy)]
struct NotePair {
    from: Note,
    to: Note,
}

/// Consecutive records of one piece.
struct Passage<'a> {
    records: Vec<Record<'a>>,
    /// By line, then field, and then from the highest pitch.
    notes: Vec<Note>,
    notes_by_end: BTreeMap<Time, Vec<Note>>,
}

impl Note {
    fn get_line(&self) -> usize {
        self.written.position.line
    }

    fn get_spine(&self) -> (usize, usize) {
        (self.written.track, self.written.layer)
    }
}

impl NotePair {
    fn to_voice_motion(self) -> VoiceMotion {
        let TimelineNote { track, position, .. } = self.to.written;
        VoiceMotion { motion: Motion { from: self.from.pitch, to: self.to.pitch }, track, position }
    }
}

impl<'a> Passage<'a> {
    fn new(records: Vec<Record<'a>>) -> Passage<'a> {
        let timeline = Timeline::from_records(records.clone());
        let timed_notes = timeline.get_notes().iter().filter(|note| !note.duration.is_zero());
        let mut notes: Vec<_> = timed_notes
            .filter_map(|&written| {
                Some(Note { written, pitch: written.pitch?, is_in_chord: false })
            })
            .collect();
        notes.sort_by_key(|note| (note.get_line(), note.written.field, Reverse(note.pitch.step)));
        for chord in notes.chunk_by_mut(is_same_token).filter(|chord| chord.len() > 1) {
            chord.iter_mut().for_each(|note| note.is_in_chord = true);
        }
        let mut notes_by_end: BTreeMap<Time, Vec<Note>> = BTreeMap::new();
        for &note in &notes {
            notes_by_end.entry(note.written.get_end()).or_default().push(note);
        }
        Passage { records, notes, notes_by_end }
    }

    fn find_parallels_in(&self, lines: Range<usize>) -> Vec<Parallel> {
        let onsets = self.get_notes_in(lines).chunk_by(is_same_line);
        onsets.flat_map(|arrivals| self.find_parallels_at(arrivals)).collect()
    }

    /// `arrivals` are the notes of one line.
    fn find_parallels_at(&self, arrivals: &[Note]) -> Vec<Parallel> {
        let (line, onset) = (arrivals[0].get_line(), arrivals[0].written.onset);
        let preceding_lines = line.saturating_sub(CONTEXT_LINE_COUNT)..line;
        let departures = self.notes_by_end.get(&onset).into_iter().flatten().copied();
        let departures: Vec<_> =
            departures.filter(|note| preceding_lines.contains(&note.get_line())).collect();
        if arrivals.len().min(departures.len()) < 2 || self.ends_phrase(&departures, line) {
            return Vec::new();
        }
        // In any other texture, the notes of a chord double other voices freely.
        let is_strict = is_four_part_chord(&departures) && is_four_part_chord(arrivals);
        let mut pairs = self.pair_notes(&departures, arrivals);
        pairs.retain(|pair| pair.from.pitch != pair.to.pitch);
        pairs.truncate(MAX_MOVING_VOICE_COUNT);
        pairs.sort_by_key(|pair| (pair.to.pitch.step, pair.to.written.field));

        let mut parallels: Vec<Parallel> = Vec::new();
        // Outer voices come first, so that they represent the voices that double them.
        for (index, &upper_pair) in pairs.iter().enumerate().rev() {
            for &lower_pair in &pairs[..index] {
                let (upper, lower) = (upper_pair.to_voice_motion(), lower_pair.to_voice_motion());
                let Some(interval) = upper.motion.find_parallel_interval(lower.motion) else {
                    continue;
                };
                let get_classes = |motion: Motion| [motion.from, motion.to].map(Pitch::get_fifths);
                let is_listed = parallels.iter().any(|listed| {
                    listed.interval == interval
                        && get_classes(listed.upper.motion) == get_classes(upper.motion)
                });
                let is_doubling = || {
                    !is_strict && (upper_pair.to.is_in_chord || lower_pair.to.is_in_chord)
                        || self.is_doubling(upper_pair.to, lower_pair.to)
                };
                if !is_listed && (interval == PerfectInterval::Fifth || !is_doubling()) {
                    parallels.push(Parallel { interval, upper, lower });
                }
            }
        }
        parallels
    }

    /// Whether a fermata or a section boundary separates `departures` from the notes on `line`.
    fn ends_phrase(&self, departures: &[Note], line: usize) -> bool {
        let is_boundary = |record: &Record| {
            record.find_section_label().is_some()
                || record
                    .parse_barline()
                    .is_some_and(|barline| barline.divides_sections() || barline.has_fermata())
        };
        let last_line = departures.last().map_or(line, Note::get_line);
        departures.iter().any(|note| note.written.flags.contains(NoteFlags::FERMATA))
            || self.get_records_in(last_line..line).iter().any(is_boundary)
    }

    /// Pairs the notes of each spine in order of pitch, if it has equally many before and after.
    /// Across a split or join, the spines of a track count as one.
    fn pair_notes(&self, departures: &[Note], arrivals: &[Note]) -> Vec<NotePair> {
        let records = self.get_records_in(departures[0].get_line()..arrivals[0].get_line());
        let rearranged_tracks: Vec<_> = records
            .iter()
            .flat_map(|record| record.iter_interpretations())
            .filter(|(_, interpretation)| interpretation.kind.is_spine_path())
            .filter_map(|(token, _)| token.get_track())
            .collect();
        let mut groups: BTreeMap<_, [Vec<Note>; 2]> = BTreeMap::new();
        for (side, notes) in [departures, arrivals].into_iter().enumerate() {
            for &note in notes {
                let (track, layer) = note.get_spine();
                let layer = if rearranged_tracks.contains(&track) { 0 } else { layer };
                groups.entry((track, layer)).or_default()[side].push(note);
            }
        }
        let groups = groups.into_values().filter(|[from, to]| from.len() == to.len());
        groups
            .flat_map(|mut group| {
                group.iter_mut().for_each(|notes| notes.sort_by_key(|note| note.pitch.step));
                let [from, to] = group;
                from.into_iter().zip(to).map(|(from, to)| NotePair { from, to })
            })
            .collect()
    }

    /// Whether the voices of two simultaneous notes are in octaves at most of their shared onsets nearby.
    fn is_doubling(&self, upper: Note, lower: Note) -> bool {
        let (line, onset) = (upper.get_line(), upper.written.onset);
        let notes = self.get_notes_in(line..line + 1);
        let get_rank = |note: Note| {
            let mut chord = notes.iter().filter(|other| is_same_token(other, &note));
            chord.position(|other| other.written.position == note.written.position)
        };
        let voices = [upper, lower].map(|note| (note.get_spine(), get_rank(note).unwrap_or(0)));
        let context_lines = line.saturating_sub(CONTEXT_LINE_COUNT)..line + CONTEXT_LINE_COUNT;
        let times = onset - DOUBLING_RADIUS..=onset + DOUBLING_RADIUS;
        let (mut octave_flags, mut own_index) = (Vec::new(), 0);
        for notes in self.get_notes_in(context_lines).chunk_by(is_same_line) {
            if !times.contains(&notes[0].written.onset) {
                continue;
            }
            let [Some(a), Some(b)] = voices.map(|(spine, rank)| {
                notes.iter().filter(|note| note.get_spine() == spine).nth(rank)
            }) else {
                continue;
            };
            own_index += usize::from(a.get_line() < line);
            octave_flags.push(a.pitch.get_fifths() == b.pitch.get_fifths());
        }
        if octave_flags.len() >= MIN_SHORT_DOUBLING_COUNT && !octave_flags.contains(&false) {
            return true;
        }
        // The windows that contain both onsets of the parallel.
        let mut starts = (own_index + 1).saturating_sub(DOUBLING_WINDOW_SIZE)..own_index;
        starts.any(|start| {
            let window = octave_flags[start..].iter().take(DOUBLING_WINDOW_SIZE);
            window.filter(|&&is_octave| is_octave).count() >= MIN_DOUBLED_COUNT
        })
    }

    fn get_notes_in(&self, lines: Range<usize>) -> &[Note] {
        let count_before = |line| self.notes.partition_point(|note| note.get_line() < line);
        &self.notes[count_before(lines.start)..count_before(lines.end)]
    }

    fn get_records_in(&self, lines: Range<usize>) -> &[Record<'a>] {
        let first_line = self.records[0].get_line();
        &self.records[lines.start - first_line..lines.end - first_line]
    }
}

/// Whether `notes` are four notes of at least three pitch classes.
fn is_four_part_chord(notes: &[Note]) -> bool {
    notes.len() == 4
        && FxHashSet::from_iter(notes.iter().map(|note| note.pitch.get_fifths())).len() >= 3
}

fn is_same_line(a: &Note, b: &Note) -> bool {
    a.get_line() == b.get_line()
}

fn is_same_token(a: &Note, b: &Note) -> bool {
    is_same_line(a, b) && a.written.field == b.written.field
}
