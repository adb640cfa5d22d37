//! Summarises the notes around one note, for the features of all its candidate pitches.

use humdrum::{Meter, Pitch, ScoreNote, Ticks};

use super::lines::{Side, get_bar_duration};
use super::linked_score::{CONTEXT_RADIUS, Event, Neighbor, ScoreWindow, SideLinks};
use super::pitch_sets::{FIFTHS_COUNT, MidiSet, Sonority};

/// Further simultaneous pitch classes, and further voices on each side, are ignored.
const MAX_SOUNDING_COUNT: usize = 10;
pub const PARTNER_COUNT: usize = 3;

/// The notes that a context omits.
#[derive(Clone, Copy, PartialEq)]
pub enum Mask {
    /// Only the note itself.
    Note,
    /// Also the notes of its pitch class at its onset, or in its staff and bar. Errors often affect all of them.
    Group,
}

pub struct NoteContext<'a> {
    /// Within [`CONTEXT_RADIUS`] of the note, which is at `own_index`.
    events: &'a [Event],
    own_index: usize,
    pub note: ScoreNote,
    pub side_count: usize,
    pub beat_duration: i64,
    pub bar_duration: i64,
    /// The number of masked notes other than the note itself.
    pub masked_count: usize,
    /// `None` if the piece begins before the context.
    pub bars_since_start: Option<u32>,
    pub time_since_fermata: Option<i64>,
    /// The notes that sound at its onset.
    pub sonority: Sonority,
    pub sounding_pitches: MidiSet,
    /// One entry for each pitch class and timing.
    pub sounding_classes: Vec<SoundingClass>,
    /// The other members of its chord.
    pub chord_pitches: MidiSet,
    /// The number of notes with each MIDI pitch in its staff, and from index 128 in the others.
    pub staff_counts: [u16; 256],
    pub sides: [SideContext; 2],
}

pub struct SoundingClass {
    /// The nearest in score order.
    pub event: Event,
    pub timing: Timing,
    pub count: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Timing {
    Struck,
    Held,
    Entering,
}

pub struct SideContext {
    /// Without masked notes.
    pub links: SideLinks,
    /// The nearest simultaneous notes in score order.
    pub partners: [Option<Event>; PARTNER_COUNT],
    /// The notes that sound just before it, or just after it.
    pub adjacent_sonority: Sonority,
    /// The notes that sound on the nearest beat on this side.
    pub beat_sonority: Sonority,
    /// The notes that begin in its beat, in the adjacent beat, and otherwise within a bar.
    pub bands: [Sonority; 3],
    /// The pitches at the nearest other onset of its staff.
    pub staff_pitches: MidiSet,
    /// By index on the line of fifths, within a bar and in the whole context.
    pub near_counts: [u8; FIFTHS_COUNT],
    pub far_counts: [u8; FIFTHS_COUNT],
    /// The index of the nearest event with each letter, and on each step as for `staff_counts`.
    letters: [u16; 8],
    steps: [u16; 256],
}

#[derive(Clone, Copy)]
pub struct Occurrence {
    pub alteration: i8,
    pub distance_class: usize,
}

pub const DISTANCE_CLASS_COUNT: usize = 8;
/// The distance classes below this are within the note's bar.
const OTHER_BAR_CLASS: usize = 4;

impl Occurrence {
    pub fn is_same_bar(self) -> bool {
        self.distance_class < OTHER_BAR_CLASS
    }
}

impl<'a> NoteContext<'a> {
    /// The context of `window.notes[index]`. It does not depend on the pitch of any masked note,
    /// nor on the bounds of `window`.
    pub fn new(window: ScoreWindow<'a>, index: usize, mask: Mask) -> NoteContext<'a> {
        let (linked_note, event_index) = (&window.notes[index], window.offset + index);
        let (note, own) = (linked_note.note, &window.events[event_index]);
        let beat_duration = note.context.meter.map_or(Ticks::QUARTER, Meter::get_beat_duration);
        let start = event_index.saturating_sub(CONTEXT_RADIUS);
        let after_count = if window.sides.contains(&Side::After) { CONTEXT_RADIUS } else { 0 };
        let mut context = NoteContext {
            events: &window.events[start..window.events.len().min(event_index + after_count + 1)],
            own_index: event_index - start,
            note,
            side_count: window.sides.len(),
            beat_duration: i64::from(beat_duration.0).max(1),
            bar_duration: i64::from(get_bar_duration(&note).0).max(1),
            masked_count: 0,
            bars_since_start: (event_index < CONTEXT_RADIUS)
                .then(|| own.bar_index - window.events[0].bar_index),
            time_since_fermata: None,
            sonority: Sonority::default(),
            sounding_pitches: MidiSet::default(),
            sounding_classes: Vec::with_capacity(MAX_SOUNDING_COUNT),
            chord_pitches: MidiSet::default(),
            staff_counts: [0; 256],
            sides: linked_note.links.map(|links| match mask {
                Mask::Note => SideContext::new(links),
                Mask::Group => SideContext::new(mask_links(links, note.pitch)),
            }),
        };
        for &side in window.sides {
            context.count_events(side, mask);
            context.scan_nearby_events(side, mask);
        }
        context
    }

    pub fn get_sides(&self) -> &[SideContext] {
        &self.sides[..self.side_count]
    }

    /// Whether [`Mask::Group`] would mask any other note.
    pub fn has_group(&self) -> bool {
        let own = &self.events[self.own_index];
        [Side::Before, Side::After].into_iter().any(|side| {
            let events = self.iter_side(side).map(|index| &self.events[index]);
            events
                .take_while(|event| event.bar_index == own.bar_index)
                .any(|event| is_in_group(own, event))
        })
    }

    pub fn count_fermatas(&self) -> usize {
        self.events.iter().filter(|event| event.has_fermata).count()
    }

    /// Whether no two notes of the context overlap.
    pub fn is_monophonic(&self) -> bool {
        self.events.array_windows().all(|[event, next]| event.get_end() <= next.onset)
    }

    /// The nearest note on `side` with the letter of `pitch`, in any staff.
    pub fn find_letter_occurrence(&self, side: usize, pitch: Pitch) -> Option<Occurrence> {
        self.describe_occurrence(self.sides[side].letters[pitch.get_letter_index()])
    }

    /// The nearest note on `side` on the step of `pitch`, in the same staff.
    pub fn find_step_occurrence(&self, side: usize, pitch: Pitch) -> Option<Occurrence> {
        self.describe_occurrence(self.sides[side].steps[usize::from(pitch.step as u8 & 127)])
    }

    #[inline]
    fn describe_occurrence(&self, event_index: u16) -> Option<Occurrence> {
        let (event, own) =
            (self.events.get(usize::from(event_index))?, &self.events[self.own_index]);
        let (beat, bar, offset) =
            (self.beat_duration, self.bar_duration, (event.onset - own.onset).abs());
        let count_below =
            |limits: [i64; 3]| limits.map(|limit| usize::from(limit < offset)).iter().sum();
        let distance_class = match event.bar_index == own.bar_index && offset < 2 * bar {
            true => count_below([0, beat / 2, beat]),
            false => OTHER_BAR_CLASS + count_below([beat, bar, 3 * bar]),
        };
        Some(Occurrence { alteration: event.pitch.alteration, distance_class })
    }

    /// Yields the indices of the events on `side`, nearest first.
    #[inline(always)]
    fn iter_side(&self, side: Side) -> impl DoubleEndedIterator<Item = usize> + use<> {
        let (own_index, direction, count) = match side {
            Side::Before => (self.own_index, -1, self.own_index),
            Side::After => (self.own_index, 1, self.events.len() - self.own_index - 1),
        };
        (1..count as isize + 1)
            .map(move |distance| own_index.wrapping_add_signed(direction * distance))
    }

    /// Goes from far to near, so that the nearest occurrences remain.
    fn count_events(&mut self, side: Side, mask: Mask) {
        let (events, own) = (self.events, &self.events[self.own_index]);
        let masked_fifths = if mask == Mask::Group { own.fifths } else { i8::MIN };
        for index in self.iter_side(side).rev() {
            let (event, context) = (&events[index], &mut self.sides[side as usize]);
            if event.fifths == masked_fifths && is_in_group(own, event) {
                self.masked_count += 1;
                continue;
            }
            context.far_counts[usize::from(event.fifths_index)] += 1;
            context.letters[usize::from(event.letter_index & 7)] = index as u16;
            // Notes of other staves go to spare entries, which avoids an unpredictable branch.
            let spare_offset = usize::from(event.staff != own.staff) << 7;
            context.steps[usize::from(event.pitch.step as u8 & 127) | spare_offset] = index as u16;
            self.staff_counts[usize::from(event.midi & 127) | spare_offset] += 1;
            if event.has_fermata && event.onset < own.onset {
                self.time_since_fermata = Some(own.onset - event.get_end());
            }
        }
    }

    fn scan_nearby_events(&mut self, side: Side, mask: Mask) {
        let (events, own) = (self.events, &self.events[self.own_index]);
        let (beat, bar, end) = (self.beat_duration, self.bar_duration, own.get_end());
        let beat_start = own.onset - i64::from(self.note.position.0).rem_euclid(beat);
        let is_visible = |event: &&Event| mask == Mask::Note || !is_in_group(own, event);
        let (adjacent_time, beat_time, chord_count) = match side {
            Side::Before => {
                let beat_time = beat_start - if beat_start == own.onset { beat } else { 0 };
                (own.onset - 1, beat_time, self.note.chord_index)
            }
            Side::After => {
                // A rest may follow the note.
                let next_onset =
                    events[self.own_index + 1..].iter().filter(is_visible).find_map(|event| {
                        (event.onset >= end && event.duration > Ticks::ZERO).then_some(event.onset)
                    });
                let chord_count = self.note.chord_size - self.note.chord_index - 1;
                (next_onset.unwrap_or(end), beat_start + beat, chord_count)
            }
        };
        let (mut partner_count, mut staff_onset) = (0, None);
        for (distance, index) in self.iter_side(side).enumerate() {
            let event = &events[index];
            let (offset, event_end) = ((event.onset - own.onset).abs(), event.get_end());
            match side {
                Side::Before if offset > bar && event_end <= beat_time => continue,
                Side::After if offset > bar && event.onset > end => break,
                _ if !is_visible(&event) => continue,
                _ => {}
            }
            let (context, is_same_staff) =
                (&mut self.sides[side as usize], event.staff == own.staff);
            context.near_counts[usize::from(event.fifths_index)] += u8::from(offset <= bar);
            if distance < chord_count.into() {
                self.chord_pitches.insert_pitch(event.midi);
            }
            if offset > 0 {
                let time = event.onset - beat_start;
                let band = usize::from(!(0..beat).contains(&time))
                    + usize::from(!(-beat..2 * beat).contains(&time));
                context.bands[band].insert_class(event);
                if is_same_staff && *staff_onset.get_or_insert(event.onset) == event.onset {
                    context.staff_pitches.insert_pitch(event.midi);
                }
            }
            let is_sounding_at = |time: i64| (event.onset..event_end).contains(&time);
            if is_sounding_at(adjacent_time) {
                context.adjacent_sonority.insert_event(event);
            }
            if is_sounding_at(beat_time) {
                context.beat_sonority.insert_event(event);
            }
            let timing = match offset {
                _ if event_end <= own.onset || event.duration == Ticks::ZERO => continue,
                0 => Timing::Struck,
                _ if side == Side::Before => Timing::Held,
                _ if event.onset < end => Timing::Entering,
                _ => continue,
            };
            // In the same staff, the line of a tied or later note may pass through this note.
            let mut event = *event;
            if is_same_staff && (offset > 0 || own.duration == Ticks::ZERO) {
                event.adjacent_pitches[side.get_opposite() as usize] = None;
            }
            if timing != Timing::Entering && partner_count < PARTNER_COUNT {
                context.partners[partner_count] = Some(event);
                partner_count += 1;
            }
            // An earlier note that outlasts this one also belongs to the following sonorities.
            if let (Side::Before, [_, after]) = (side, &mut self.sides[..self.side_count]) {
                if event_end > end {
                    after.adjacent_sonority.insert_event(&event);
                }
                if event_end > beat_start + beat {
                    after.beat_sonority.insert_event(&event);
                }
            }
            self.add_sounding_event(&event, timing);
        }
    }

    fn add_sounding_event(&mut self, event: &Event, timing: Timing) {
        if timing != Timing::Entering {
            self.sonority.insert_event(event);
            self.sounding_pitches.insert_pitch(event.midi);
        }
        let classes = &mut self.sounding_classes;
        let is_equal =
            |class: &SoundingClass| (class.event.fifths, class.timing) == (event.fifths, timing);
        match classes.iter().position(is_equal) {
            Some(index) => classes[index].count += 1,
            None if classes.len() < MAX_SOUNDING_COUNT => {
                classes.push(SoundingClass { event: *event, timing, count: 1 });
            }
            None => {}
        }
    }
}

impl SideContext {
    fn new(links: SideLinks) -> SideContext {
        SideContext {
            links,
            partners: [None; PARTNER_COUNT],
            adjacent_sonority: Sonority::default(),
            beat_sonority: Sonority::default(),
            bands: [Sonority::default(); 3],
            staff_pitches: MidiSet::default(),
            near_counts: [0; FIFTHS_COUNT],
            far_counts: [0; FIFTHS_COUNT],
            letters: [u16::MAX; 8],
            steps: [u16::MAX; 256],
        }
    }

    pub fn get_neighbor_pitch(&self, rank: usize) -> Option<Pitch> {
        self.links.line[rank].map(|neighbor| neighbor.pitch)
    }
}

/// Whether [`Mask::Group`] masks `event` in the context of `own`.
#[inline]
fn is_in_group(own: &Event, event: &Event) -> bool {
    event.fifths == own.fifths
        && (event.onset == own.onset
            || (event.staff, event.bar_index) == (own.staff, own.bar_index))
}

/// Removes the links that read a note of the group of a note with `pitch`.
fn mask_links(links: SideLinks, pitch: Pitch) -> SideLinks {
    let is_same_class = |other: Pitch| other.get_fifths() == pitch.get_fifths();
    let is_visible = |neighbor: &Neighbor| !(neighbor.is_same_bar && is_same_class(neighbor.pitch));
    let has_masked_anchor = links.line[0].is_some_and(|anchor| !is_visible(&anchor));
    let mut line = links.line.into_iter().flatten().filter(is_visible);
    let mut matches = links.matches.into_iter().flatten().filter(|found| {
        let is_in_scope = found.distance_class <= u8::from(found.is_same_staff);
        let is_transposed = found.pitch != found.source_pitch;
        !(is_in_scope && is_same_class(found.source_pitch) || has_masked_anchor && is_transposed)
    });
    SideLinks {
        line: std::array::from_fn(|_| line.next()),
        bar_neighbor: links.bar_neighbor,
        matches: std::array::from_fn(|_| matches.next()),
    }
}
