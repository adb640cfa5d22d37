//! Folds a track's events into its melody.

use std::sync::OnceLock;

use content_hash::DigestSequence;

use super::events::get_track_events;
use super::sounding::SoundingNotes;
use crate::melody_note::{MelodyNote, MelodyNoteFlags};
use crate::score::Chunk;
use crate::score::track_events::{Event, EventNote};
use crate::syntax::{NoteFlags, StaffContext};
use crate::theory::{Ticks, Time};

/// Contains no line or field indices, so it stays valid after edits to other tracks.
#[derive(Default)]
pub(super) struct Melody {
    pub notes: Vec<MelodyNote>,
    /// Computed on first use, since only cached analyses need them.
    note_digests: OnceLock<DigestSequence>,
    pub onsets: Vec<Time>,
    /// The index, among the track's events, of each written note. A tied note has several.
    pub event_indices: Vec<u32>,
    /// For each note, the index of its first entry in `event_indices`.
    pub event_offsets: Vec<u32>,
    pub marked_starts: Vec<usize>,
    pub marked_ends: Vec<usize>,
}

#[derive(Default)]
struct MelodyBuilder {
    melody: Melody,
    context: StaffContext,
    sounding_notes: SoundingNotes,
    downbeat: Time,
    has_barline: bool,
    downbeat_count: u8,
    /// The end time of the last note, and whether that note opens a tie.
    end: Time,
    is_tied: bool,
    /// The phrase start and the flags that preceding rests and barlines set on the next note.
    begins_phrase: bool,
    melody_flags: MelodyNoteFlags,
}

impl Melody {
    pub fn from_chunks(chunks: &[Chunk], track: usize, event_count: usize) -> Melody {
        let mut builder = MelodyBuilder::default();
        builder.melody.notes.reserve(event_count);
        builder.melody.onsets.reserve(event_count);
        let events = chunks.iter().flat_map(|chunk| {
            let chunk_events = get_track_events(chunk)
                .get(track)
                .map_or(&[][..], |track_events| &track_events.events);
            chunk_events.iter().map(|event| (chunk.onset, event))
        });
        for (event_index, (chunk_onset, event)) in events.enumerate() {
            match *event {
                Event::Context(context) => builder.context = context,
                Event::Bar { onset, start_offset, has_barline } => {
                    builder.downbeat = chunk_onset + onset - start_offset;
                    builder.has_barline = has_barline;
                    builder.downbeat_count =
                        builder.downbeat_count.saturating_add(start_offset.is_zero().into());
                }
                Event::Section => builder.melody_flags |= MelodyNoteFlags::SECTION_START,
                Event::Flags(flags) => builder.apply_flags_between_notes(flags),
                Event::Note(note) => {
                    let note = EventNote { onset: chunk_onset + note.onset, ..note };
                    builder.add_note(note, event_index);
                    builder.sounding_notes.insert_note(&note);
                }
                Event::Sustained(note) => {
                    builder
                        .sounding_notes
                        .insert_note(&EventNote { onset: chunk_onset + note.onset, ..note });
                }
            }
        }
        builder.melody
    }

    pub fn get_note_digests(&self) -> &DigestSequence {
        self.note_digests.get_or_init(|| DigestSequence::from_values(&self.notes))
    }

    /// If `previous` has computed its note digests, derives this melody's from them, hashing only the edited notes.
    pub fn reuse_note_digests(&mut self, previous: &Melody) {
        if let Some(digests) = previous.note_digests.get() {
            self.note_digests = digests.apply_edit(&previous.notes, &self.notes).into();
        }
    }
}

impl MelodyBuilder {
    fn add_note(&mut self, note: EventNote, event_index: usize) {
        let last_midi = self.melody.notes.last().map(|last_note| last_note.pitch.to_midi());
        let overlaps_previous = note.onset < self.end;
        let continues_tie = note.flags.closes_tie()
            && (self.is_tied || note.onset == self.end)
            && note.onset <= self.end
            && last_midi == Some(note.pitch.to_midi());
        let has_higher_note = self.sounding_notes.has_higher_note(&note);
        if has_higher_note || !continues_tie && self.sounding_notes.has_tie_into(&note) {
            return self.apply_flags_between_notes(note.flags);
        }
        if continues_tie {
            self.begins_phrase |= note.flags.contains(NoteFlags::PHRASE_START);
        } else {
            if overlaps_previous {
                self.end_last_note_at(note.onset);
            }
            self.start_note(note);
        }
        self.melody.event_indices.push(event_index as u32);
        self.end_last_note_at(note.onset + note.duration);
        self.is_tied = note.flags.opens_tie();
        self.apply_flags_to_last_note(note.flags);
    }

    fn start_note(&mut self, note: EventNote) {
        let StaffContext { key, signature, meter } = self.context;
        let mut position = (note.onset - self.downbeat).to_ticks();
        if let Some(bar_ticks) =
            meter.map(|meter| meter.get_bar_duration().0).filter(|_| !self.has_barline)
        {
            let elapsed_bars = position.0 / bar_ticks;
            position = Ticks(position.0 % bar_ticks);
            self.downbeat += Ticks(elapsed_bars * bar_ticks).to_time();
            self.downbeat_count =
                self.downbeat_count.saturating_add(elapsed_bars.clamp(0, 255) as u8);
        }
        let mut melody_flags = note.melody_flags | std::mem::take(&mut self.melody_flags);
        melody_flags.set(
            MelodyNoteFlags::EXPLICIT_ACCIDENTAL,
            note.flags.contains(NoteFlags::EXPLICIT_ACCIDENTAL),
        );
        if note.flags.contains(NoteFlags::SLUR_START) {
            melody_flags |= MelodyNoteFlags::SLUR_START;
        }
        let melody = &mut self.melody;
        if melody.notes.is_empty() {
            melody_flags -= MelodyNoteFlags::SECTION_START;
        }
        if std::mem::take(&mut self.begins_phrase) || note.flags.contains(NoteFlags::PHRASE_START) {
            melody.marked_starts.push(melody.notes.len());
        }
        melody.onsets.push(note.onset);
        melody.event_offsets.push(melody.event_indices.len() as u32);
        melody.notes.push(MelodyNote {
            pitch: note.pitch,
            duration: Ticks::ZERO,
            rest_before: (note.onset - self.end).to_ticks(),
            position,
            downbeat_count: std::mem::take(&mut self.downbeat_count),
            meter,
            key,
            signature,
            flags: melody_flags,
        });
    }

    fn end_last_note_at(&mut self, end: Time) {
        self.end = end;
        if let (Some(note), Some(&onset)) =
            (self.melody.notes.last_mut(), self.melody.onsets.last())
        {
            note.duration = (end - onset).to_ticks().max(Ticks(1));
        }
    }

    fn apply_flags_between_notes(&mut self, flags: NoteFlags) {
        self.apply_flags_to_last_note(flags);
        self.begins_phrase |= flags.contains(NoteFlags::PHRASE_START);
        if flags.contains(NoteFlags::SLUR_START) {
            self.melody_flags |= MelodyNoteFlags::SLUR_START;
        }
    }

    fn apply_flags_to_last_note(&mut self, flags: NoteFlags) {
        let Some(last_index) = self.melody.notes.len().checked_sub(1) else { return };
        let pairs = [
            (NoteFlags::FERMATA, MelodyNoteFlags::FERMATA),
            (NoteFlags::BREATH, MelodyNoteFlags::BREATH),
            (NoteFlags::SLUR_END, MelodyNoteFlags::SLUR_END),
        ];
        for (flag, melody_flag) in pairs {
            if flags.contains(flag) {
                self.melody.notes[last_index].flags |= melody_flag;
            }
        }
        if flags.contains(NoteFlags::PHRASE_END)
            && self.melody.marked_ends.last() != Some(&last_index)
        {
            self.melody.marked_ends.push(last_index);
        }
    }
}
