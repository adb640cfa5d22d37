//! Reduces each `**kern` track of a chunk to the events that melody extraction needs.

use content_hash::ContentHasher;

use crate::melody_note::MelodyNoteFlags;
use crate::parser::Bar;
use crate::score::track_events::{Event, EventNote, NoteIndex, TrackEvents};
use crate::score::{Chunk, Record, StaffContexts, Token};
use crate::syntax::{Barline, NoteFlags, RecordKind, SpineType, TokenSummary};
use crate::theory::Time;

/// The flags that apply to the melody from any note of a chord or split.
const SHARED_FLAGS: NoteFlags = NoteFlags::PHRASE_START
    .union(NoteFlags::PHRASE_END)
    .union(NoteFlags::SLUR_START)
    .union(NoteFlags::SLUR_END)
    .union(NoteFlags::FERMATA)
    .union(NoteFlags::BREATH);

#[derive(Default)]
struct TrackEventsBuilder {
    events: Vec<Event>,
    note_indices: Vec<NoteIndex>,
}

/// The notes and flags of one track on the current line.
#[derive(Clone, Default)]
struct LineAccumulator {
    spine_count: usize,
    flags: NoteFlags,
    top_note: Option<(EventNote, NoteIndex)>,
    /// The other pitched notes. The allocation is reused from line to line.
    lower_notes: Vec<EventNote>,
}

pub(super) fn get_track_events(chunk: &Chunk) -> &[TrackEvents] {
    chunk.shared.track_events.get_or_init(|| collect_track_events(chunk))
}

fn collect_track_events(chunk: &Chunk) -> Vec<TrackEvents> {
    let data = chunk.get_data();
    let mut tracks: Vec<TrackEventsBuilder> =
        chunk.get_tracks().iter().map(|_| TrackEventsBuilder::default()).collect();
    let mut contexts = StaffContexts::compute_before(chunk);
    let mut accumulators = vec![LineAccumulator::default(); tracks.len()];
    let mut bars = data.bars.iter().peekable();
    // A track that `*+` adds gets no earlier bars, or its notes would depend on the chunk boundaries.
    let mut track_count = if data.starts_piece { 0 } else { data.entry_state.tracks.len() };
    let mut current_bar = None;
    for record in chunk.iter_records() {
        let note_index = NoteIndex { record: record.index as u32, field: 0, chord_index: 0 };
        let mut first_without_bar = track_count;
        if track_count < tracks.len() {
            let counts = record.iter_tokens().filter_map(|token| Some(token.get_track()? + 1));
            track_count = counts.fold(track_count, usize::max);
        }
        if let Some(bar) = bars.next_if(|bar| bar.lines.start <= record.index) {
            (current_bar, first_without_bar) = (Some(bar), 0);
        }
        if let Some(&Bar { onset, start_offset, has_barline, .. }) = current_bar {
            for track in &mut tracks[first_without_bar..track_count] {
                track.push_event(Event::Bar { onset, start_offset, has_barline }, note_index);
            }
        }
        if begins_section(record) {
            tracks[..track_count]
                .iter_mut()
                .for_each(|track| track.push_event(Event::Section, note_index));
        }
        match record.get_kind() {
            RecordKind::Interpretation => {
                for (track, token) in iter_kern_tokens(record) {
                    if contexts.apply_token(token) {
                        tracks[track]
                            .push_event(Event::Context(contexts.get_context(track)), note_index);
                    }
                }
            }
            RecordKind::Data => push_note_events(record, &mut accumulators, &mut tracks),
            _ => {}
        }
    }
    let mut hasher = ContentHasher::default();
    let finish_track = |TrackEventsBuilder { events, note_indices }| {
        let digest = hasher.write_value(&events).take_digest();
        TrackEvents { events, note_indices, digest }
    };
    tracks.into_iter().map(finish_track).collect()
}

fn begins_section(record: Record) -> bool {
    match record.get_kind() {
        RecordKind::Barline => record.parse_barline().is_some_and(Barline::divides_sections),
        RecordKind::Interpretation => record
            .iter_interpretations()
            .next()
            .is_some_and(|(_, interpretation)| interpretation.get_section_label().is_some()),
        _ => false,
    }
}

fn iter_kern_tokens(record: Record<'_>) -> impl Iterator<Item = (usize, Token<'_>)> {
    record
        .iter_tokens()
        .filter(|token| token.is_kern())
        .filter_map(|token| Some((token.get_track()?, token)))
}

fn push_note_events(
    record: Record,
    accumulators: &mut [LineAccumulator],
    tracks: &mut [TrackEventsBuilder],
) {
    for (track, token) in iter_kern_tokens(record) {
        accumulators[track].spine_count += 1;
        if token.is_event() && !token.is_alternative() {
            accumulators[track].add_token(token);
        }
    }
    for (track, _) in iter_kern_tokens(record) {
        let accumulator = &mut accumulators[track];
        let (spine_count, flags) =
            (std::mem::take(&mut accumulator.spine_count), std::mem::take(&mut accumulator.flags));
        if let Some((mut note, note_index)) = accumulator.top_note.take() {
            note.flags |= flags;
            note.melody_flags.set(
                MelodyNoteFlags::POLYPHONIC,
                spine_count > 1 || note.melody_flags.contains(MelodyNoteFlags::POLYPHONIC),
            );
            note.melody_flags |= compute_syllable_flags(record, note_index.field.into());
            tracks[track].push_event(Event::Note(note), note_index);
            for lower in accumulator.lower_notes.drain(..) {
                if lower.duration > note.duration || lower.flags.opens_tie() {
                    tracks[track].push_event(Event::Sustained(lower), note_index);
                }
            }
        } else if !flags.is_empty() {
            let note_index = NoteIndex { record: record.index as u32, field: 0, chord_index: 0 };
            tracks[track].push_event(Event::Flags(flags), note_index);
        }
    }
}

impl LineAccumulator {
    fn add_token(&mut self, token: Token) {
        let mut summary = TokenSummary::default();
        let mut highest: Option<(EventNote, usize)> = None;
        let (onset, first_lower) = (token.record.get_data().onset, self.lower_notes.len());
        let mut melody_flags = MelodyNoteFlags::empty();
        for (chord_index, kern_note) in token.iter_notes().enumerate().take(u16::MAX.into()) {
            summary.add_note(&kern_note);
            melody_flags.set(MelodyNoteFlags::POLYPHONIC, chord_index > 0);
            let Some(pitch) = kern_note.get_sounding_pitch() else { continue };
            let note = EventNote {
                onset,
                duration: Time::ZERO,
                pitch,
                flags: kern_note.flags,
                melody_flags,
            };
            if highest.is_none_or(|(top, _)| pitch.to_midi() > top.pitch.to_midi()) {
                self.lower_notes
                    .extend(highest.replace((note, chord_index)).map(|(lower, _)| lower));
            } else {
                self.lower_notes.push(note);
            }
        }
        self.flags |= summary.flags & SHARED_FLAGS;
        let duration = summary.get_duration();
        let Some((note, chord_index)) = highest.filter(|_| !duration.is_zero()) else {
            return self.lower_notes.truncate(first_lower);
        };
        self.lower_notes[first_lower..].iter_mut().for_each(|lower| lower.duration = duration);
        let note = EventNote { duration, melody_flags, ..note };
        if self.top_note.is_none_or(|(top, _)| note.pitch.to_midi() > top.pitch.to_midi()) {
            let (record, field) = (token.record.index as u32, token.get_field_index() as u16);
            let previous = self
                .top_note
                .replace((note, NoteIndex { record, field, chord_index: chord_index as u16 }));
            self.lower_notes.extend(previous.map(|(lower, _)| lower));
        } else {
            self.lower_notes.push(note);
        }
    }
}

/// The flags from the first lyrics spine between the track of `field` and the next `**kern` track.
fn compute_syllable_flags(record: Record, field: usize) -> MelodyNoteFlags {
    let track = record.get_token(field).and_then(Token::get_track);
    let mut adjacent_tokens = (field + 1..)
        .map_while(|field| record.get_token(field))
        .take_while(|token| !token.is_kern() || token.get_track() == track);
    let lyrics = adjacent_tokens.find(|token| token.get_spine_type() == SpineType::Lyrics);
    let Some(syllable) = lyrics.and_then(Token::parse_syllable) else {
        return MelodyNoteFlags::empty();
    };
    let mut melody_flags = MelodyNoteFlags::SYLLABLE;
    melody_flags.set(MelodyNoteFlags::MID_WORD, syllable.continues_word());
    melody_flags.set(MelodyNoteFlags::PUNCTUATION, syllable.has_punctuation());
    melody_flags
}

impl TrackEventsBuilder {
    fn push_event(&mut self, event: Event, note_index: NoteIndex) {
        self.events.push(event);
        self.note_indices.push(note_index);
    }
}
