//! A piece's notes with their long-range context resolved, so that a model reads only a bounded window.

use std::ops::Range;

use content_hash::impl_content_hash;
use humdrum::{NoteFlags, Pitch, ScoreNote, Ticks};

use super::lines::{LineLinks, Side, get_bar_duration};
use super::matches::{self, MATCH_COUNT, Matcher, Matches};
use super::pitch_sets::to_fifths_index;

/// The number of notes on each side that a note's features read.
pub const CONTEXT_RADIUS: usize = 192;
pub const LINE_NEIGHBOR_COUNT: usize = 4;
/// The search for the note one bar away follows a line for at most this many notes.
const MAX_BAR_NOTE_COUNT: usize = 32;

pub struct LinkedScore {
    pub sides: &'static [Side],
    pub events: Vec<Event>,
    pub notes: Vec<LinkedNote>,
}

/// A note as context for other notes.
#[derive(Clone, Copy)]
pub struct Event {
    /// Running totals of `delay` and `downbeat_count`. They are not hashed, so only their differences may be read.
    pub onset: i64,
    pub bar_index: u32,
    pub delay: Ticks,
    pub downbeat_count: u8,
    pub duration: Ticks,
    pub pitch: Pitch,
    /// Derived from `pitch`.
    pub midi: u8,
    pub fifths: i8,
    pub fifths_index: u8,
    pub letter_index: u8,
    pub staff: u16,
    pub chord_index: u8,
    pub has_fermata: bool,
    /// The adjacent pitch of its line on each side.
    pub adjacent_pitches: [Option<Pitch>; 2],
}

impl_content_hash!(Event {
    delay,
    downbeat_count,
    duration,
    pitch,
    staff,
    chord_index,
    has_fermata,
    adjacent_pitches
} excluding { onset, bar_index, midi, fifths, fifths_index, letter_index });

/// A note whose pitch is rated.
#[derive(Clone, Copy)]
pub struct LinkedNote {
    pub note: ScoreNote,
    /// For each side.
    pub links: [SideLinks; 2],
}

impl_content_hash!(LinkedNote { note, links });

#[derive(Clone, Copy, Default)]
pub struct SideLinks {
    /// Nearest first.
    pub line: [Option<Neighbor>; LINE_NEIGHBOR_COUNT],
    /// The note of the line that is one bar away.
    pub bar_neighbor: Option<Neighbor>,
    pub matches: Matches,
}

impl_content_hash!(SideLinks { line, bar_neighbor, matches });

/// Another note of a note's line.
#[derive(Clone, Copy)]
pub struct Neighbor {
    pub pitch: Pitch,
    pub duration: Ticks,
    /// The time between the two onsets.
    pub distance: Ticks,
    pub is_same_bar: bool,
    pub has_fermata: bool,
}

impl_content_hash!(Neighbor { pitch, duration, distance, is_same_bar, has_fermata });

/// Everything that a model reads to rate consecutive notes.
#[derive(Clone, Copy)]
pub struct ScoreWindow<'a> {
    pub sides: &'static [Side],
    pub notes: &'a [LinkedNote],
    /// The events of `notes`, and up to [`CONTEXT_RADIUS`] more on each of `sides`.
    pub events: &'a [Event],
    /// The index in `events` of the first of `notes`.
    pub offset: usize,
}

impl LinkedScore {
    pub fn get_window(&self, note_range: Range<usize>) -> ScoreWindow<'_> {
        let event_range = self.get_event_range(&note_range);
        ScoreWindow {
            sides: self.sides,
            offset: note_range.start - event_range.start,
            notes: &self.notes[note_range],
            events: &self.events[event_range],
        }
    }

    pub fn get_event_range(&self, note_range: &Range<usize>) -> Range<usize> {
        let after_count = if self.sides.contains(&Side::After) { CONTEXT_RADIUS } else { 0 };
        note_range.start.saturating_sub(CONTEXT_RADIUS)
            ..self.events.len().min(note_range.end + after_count)
    }

    /// Each note's links depend only on the notes on its `sides`.
    pub fn new(notes: &[ScoreNote], sides: &'static [Side]) -> LinkedScore {
        let mut events = create_events(notes);
        let onsets: Vec<i64> = events.iter().map(|event| event.onset).collect();
        let lines = Vec::from_iter(sides.iter().map(|&side| {
            let links = LineLinks::new(notes, &onsets, side);
            let signatures = matches::compute_signatures(notes, &onsets, &links, side);
            (links, signatures)
        }));
        let mut linked_notes =
            Vec::from_iter(notes.iter().map(|&note| LinkedNote { note, links: <_>::default() }));
        for (&side, (links, signatures)) in sides.iter().zip(&lines) {
            let opposite_signatures =
                lines.get(side.get_opposite() as usize).map(|line| &line.1[..]);
            let matcher =
                Matcher { notes, onsets: &onsets, side, links, signatures, opposite_signatures };
            for (index, matches) in matcher.find_matches().into_iter().enumerate() {
                let side_links = SideLinks { matches, ..link_line(notes, &events, links, index) };
                events[index].adjacent_pitches[side as usize] =
                    side_links.line[0].map(|neighbor| neighbor.pitch);
                linked_notes[index].links[side as usize] = side_links;
            }
        }
        LinkedScore { sides, events, notes: linked_notes }
    }
}

impl Event {
    pub fn get_end(&self) -> i64 {
        self.onset + i64::from(self.duration.0)
    }
}

fn create_events(notes: &[ScoreNote]) -> Vec<Event> {
    let (mut onset, mut bar_index) = (0, 0);
    let create_event = |note: &ScoreNote| {
        onset += i64::from(note.delay.0);
        bar_index += u32::from(note.downbeat_count);
        Event {
            onset,
            bar_index,
            delay: note.delay,
            downbeat_count: note.downbeat_count,
            duration: note.duration,
            pitch: note.pitch,
            midi: note.pitch.to_midi(),
            fifths: note.pitch.get_fifths() as i8,
            fifths_index: to_fifths_index(note.pitch.get_fifths()) as u8,
            letter_index: note.pitch.get_letter_index() as u8,
            staff: note.staff,
            chord_index: note.chord_index,
            has_fermata: note.flags.contains(NoteFlags::FERMATA),
            adjacent_pitches: [None; 2],
        }
    };
    notes.iter().map(create_event).collect()
}

/// The result has no matches.
fn link_line(notes: &[ScoreNote], events: &[Event], links: &LineLinks, index: usize) -> SideLinks {
    let event = &events[index];
    let get_distance = |other_index: usize| (events[other_index].onset - event.onset).abs();
    let create_neighbor = |other_index: usize| {
        let other = &events[other_index];
        Neighbor {
            pitch: other.pitch,
            duration: other.duration,
            distance: Ticks(get_distance(other_index).min(i32::MAX.into()) as i32),
            is_same_bar: other.bar_index == event.bar_index,
            has_fermata: other.has_fermata,
        }
    };
    let bar_duration = i64::from(get_bar_duration(&notes[index]).0);
    let bar_neighbor = (links.iter_line(index).take(MAX_BAR_NOTE_COUNT))
        .find(|&other_index| get_distance(other_index) >= bar_duration)
        .filter(|&other_index| get_distance(other_index) == bar_duration);
    let mut line = links.iter_line(index).map(create_neighbor);
    SideLinks {
        line: std::array::from_fn(|_| line.next()),
        bar_neighbor: bar_neighbor.map(create_neighbor),
        matches: [None; MATCH_COUNT],
    }
}
