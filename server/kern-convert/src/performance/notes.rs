//! Turns the written notes into sounding notes and highlights.

use humdrum::{KernNote, NoteOccurrence, Pitch, Score, Timeline, TimelineNote};
use kern_edit::NoteLocation;

use super::dynamics::VelocityCurve;
use super::grace::{TimedNote, TimingKind, schedule_grace_notes};
use super::instruments::Instrument;
use super::markings::Markings;
use super::order::PlayedOrder;
use super::tempo::TempoMap;
use super::ticks::{Tick, round_to_tick};
use super::tremolo::Tremolo;
use crate::limits::{EventCounter, PerformanceError};

#[derive(Clone, Copy)]
pub struct Note {
    pub start: Tick,
    /// After `start`.
    pub end: Tick,
    pub pitch: u8,
    pub velocity: u8,
    /// An index in the performance's parts.
    pub part: usize,
}

/// One pass through a written note or rest.
pub struct Highlight {
    pub start: Tick,
    pub end: Tick,
    pub location: NoteLocation,
}

/// How the notes of one `**kern` track sound.
pub struct Staff {
    pub instrument: Instrument,
    pub melodic_part: usize,
    pub percussion_part: usize,
    pub velocities: VelocityCurve,
}

pub struct NotePerformer<'a> {
    pub score: &'a Score,
    pub timeline: &'a Timeline,
    pub markings: &'a Markings<'a>,
    pub order: &'a PlayedOrder,
    pub tempo_map: &'a TempoMap,
    /// Indexed by track.
    pub staves: &'a [Option<Staff>],
}

pub struct PerformedNotes {
    pub notes: Vec<Note>,
    pub highlights: Vec<Highlight>,
    pub first_unplayed_line: Option<usize>,
}

/// What is the same in every pass through a written note.
struct WrittenNote<'a> {
    staff: &'a Staff,
    location: NoteLocation,
    pitch: u8,
    part: usize,
    timing_kind: TimingKind,
    tremolo: Option<Tremolo>,
}

pub fn is_percussion_note(note: &TimelineNote, instrument: Instrument) -> bool {
    note.pitch.is_none() || !matches!(instrument, Instrument::Melodic(_))
}

impl<'a> NotePerformer<'a> {
    /// Both lists of the result are sorted by start.
    pub fn perform_notes(
        &self,
        counter: &mut EventCounter,
    ) -> Result<PerformedNotes, PerformanceError> {
        let timeline_notes = self.timeline.get_notes();
        for segment in &self.order.segments {
            counter.add_events(self.timeline.find_onset_range(segment.times.clone()).len())?;
        }
        let mut highlights = self.highlight_rests(counter)?;
        let mut occurrences = Vec::new();
        let played_count = (self.timeline)
            .play_segments_with(&self.order.segments, |occurrence| occurrences.push(occurrence))
            .len();
        let written_notes =
            Vec::from_iter(timeline_notes.iter().map(|note| self.resolve_note(note)));
        let timed_notes = self.schedule_occurrences(&occurrences, &written_notes);

        let mut notes: Vec<Note> = Vec::with_capacity(played_count);
        // For each played note, the index in `notes` that its next tied note extends.
        let mut tied_indices: Vec<Option<usize>> = vec![None; played_count];
        let mut is_played = vec![false; timeline_notes.len()];
        for (occurrence, TimedNote { start, end, .. }) in occurrences.iter().zip(timed_notes) {
            let Some(written) = &written_notes[occurrence.index] else { continue };
            is_played[occurrence.index] = true;
            highlights.push(Highlight { start, end, location: written.location });
            let onset = round_to_tick(occurrence.onset);
            let create_note = |start: Tick, end: Tick| Note {
                start,
                end: end.max(start + 1),
                pitch: written.pitch,
                velocity: self.compute_velocity(
                    &timeline_notes[occurrence.index],
                    written,
                    start - onset,
                ),
                part: written.part,
            };
            let tied_index = &mut tied_indices[occurrence.played_index];
            if let Some(tremolo) = written.tremolo {
                let strokes = tremolo.iter_strokes(onset);
                counter.add_events(strokes.len())?;
                notes.extend(strokes.map(|stroke| create_note(stroke.start, stroke.end)));
                *tied_index = None;
            } else if let Some(index) = *tied_index {
                notes[index].end = notes[index].end.max(end);
            } else {
                *tied_index = Some(notes.len());
                notes.push(create_note(start, end));
            }
        }
        notes.sort_by_key(|note| note.start);
        highlights.sort_by_key(|highlight| (highlight.start, highlight.location.field));
        let unplayed_notes =
            timeline_notes.iter().zip(is_played).filter(|(_, is_played)| !is_played);
        let first_unplayed_line = unplayed_notes.map(|(note, _)| note.position.line).min();
        Ok(PerformedNotes { notes, highlights, first_unplayed_line })
    }

    fn highlight_rests(
        &self,
        counter: &mut EventCounter,
    ) -> Result<Vec<Highlight>, PerformanceError> {
        let rests = self.order.expand_events(&self.markings.rests, counter)?;
        let highlights = rests.into_iter().map(|(onset, (location, duration))| {
            let start = round_to_tick(onset);
            Highlight { start, end: round_to_tick(onset + duration).max(start + 1), location }
        });
        Ok(highlights.collect())
    }

    fn resolve_note(&self, note: &TimelineNote) -> Option<WrittenNote<'a>> {
        let staff = self.staves.get(note.track)?.as_ref()?;
        let token = self.score.get_record(note.position.line)?.get_token(note.field)?;
        let text = &token.get_text()[note.position.column - token.get_span().start.column..];
        let parse_note = || KernNote::parse_all(text).next().unwrap_or_default();
        let (pitch, part) = match note.pitch.map(Pitch::to_midi) {
            Some(pitch) if !is_percussion_note(note, staff.instrument) => {
                (pitch, staff.melodic_part)
            }
            _ => {
                (staff.instrument.select_percussion_key(parse_note().pitch), staff.percussion_part)
            }
        };
        let timing_kind = if note.duration.is_zero() {
            let KernNote { range, duration, .. } = parse_note();
            let duration = duration.filter(|_| text[range].contains('Q'));
            duration.map_or(TimingKind::Grace, |duration| {
                TimingKind::Gruppetto(round_to_tick(duration))
            })
        } else {
            TimingKind::Measured
        };
        let location = NoteLocation::from_token(token, note.chord_index);
        let tremolo = self.markings.tremolos.get_tremolo(note.position.line, note.field);
        Some(WrittenNote { staff, location, pitch, part, timing_kind, tremolo })
    }

    /// The result is parallel to `occurrences`.
    fn schedule_occurrences(
        &self,
        occurrences: &[NoteOccurrence],
        written_notes: &[Option<WrittenNote>],
    ) -> Vec<TimedNote> {
        let mut timed_notes = Vec::from_iter(occurrences.iter().map(|occurrence| {
            let note = &self.timeline.get_notes()[occurrence.index];
            let written = written_notes[occurrence.index].as_ref();
            let start = round_to_tick(occurrence.onset);
            TimedNote {
                voice: (note.track, note.layer),
                line: note.position.line,
                start,
                end: round_to_tick(occurrence.onset + note.duration).max(start + 1),
                kind: written.map_or(TimingKind::Measured, |written| written.timing_kind),
            }
        }));
        schedule_grace_notes(&mut timed_notes, self.tempo_map);
        timed_notes
    }

    /// `offset` is the time from the note's onset to where it sounds, which varies in a tremolo.
    fn compute_velocity(&self, note: &TimelineNote, written: &WrittenNote, offset: Tick) -> u8 {
        let (curve, onset) = (&written.staff.velocities, round_to_tick(note.onset));
        let has_sforzando = self.markings.sforzandi.contains(&(note.position.line, note.field));
        let velocity = match written.timing_kind {
            TimingKind::Measured if written.tremolo.is_some() && offset != 0 => {
                curve.compute_velocity(onset + offset, false)
            }
            TimingKind::Measured => curve.compute_velocity(onset, has_sforzando),
            _ => curve.compute_level(onset),
        };
        velocity as u8
    }
}
