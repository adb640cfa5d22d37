//! The note representation that models of whole scores take as input.

use std::ops::Range;

use content_hash::impl_content_hash;

use crate::melody_note::{MelodyNote, MelodyNoteFlags};
use crate::position::Position;
use crate::score::{Piece, StaffContexts};
use crate::syntax::{NoteFlags, RecordKind, SpineType, StaffContext};
use crate::theory::{Pitch, Ticks, Time};
use crate::timeline::{Timeline, TimelineNote};

/// The flags that models may read. Phrase braces are labels, so they are not among them.
const MODEL_FLAGS: NoteFlags = NoteFlags::FERMATA
    .union(NoteFlags::SLUR_START)
    .union(NoteFlags::SLUR_END)
    .union(NoteFlags::TIE_START)
    .union(NoteFlags::TIE_END)
    .union(NoteFlags::EXPLICIT_ACCIDENTAL);

/// One pitched note of any chord or split, ties merged. It has no text position and no absolute
/// time, so it compares equal after edits elsewhere in the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ScoreNote {
    pub pitch: Pitch,
    /// Zero for a grace note.
    pub duration: Ticks,
    /// Time since the onset of the previous note of the piece.
    pub delay: Ticks,
    /// Time since the downbeat, as in [`MelodyNote`].
    pub position: Ticks,
    /// Number of downbeats after the previous note's onset, up to and including this note's onset.
    pub downbeat_count: u8,
    /// The index of its track among the `**kern` tracks.
    pub staff: u16,
    pub staff_count: u16,
    /// The index of its spine among those of its track.
    pub layer: u8,
    /// Its index among the notes that its token begins, and their number.
    pub chord_index: u8,
    pub chord_size: u8,
    pub context: StaffContext,
    pub flags: NoteFlags,
}

impl Default for ScoreNote {
    /// A lone quarter note on middle C.
    fn default() -> ScoreNote {
        ScoreNote {
            pitch: Pitch::from_fifths(0),
            duration: Ticks::QUARTER,
            delay: Ticks::ZERO,
            position: Ticks::ZERO,
            downbeat_count: 0,
            staff: 0,
            staff_count: 1,
            layer: 0,
            chord_index: 0,
            chord_size: 1,
            context: StaffContext::default(),
            flags: NoteFlags::empty(),
        }
    }
}

impl ScoreNote {
    /// Converts a melody to a score of one staff.
    pub fn from_melody(notes: &[MelodyNote]) -> Vec<ScoreNote> {
        let flag_pairs = [
            (MelodyNoteFlags::FERMATA, NoteFlags::FERMATA),
            (MelodyNoteFlags::SLUR_START, NoteFlags::SLUR_START),
            (MelodyNoteFlags::SLUR_END, NoteFlags::SLUR_END),
        ];
        let mut previous_duration = Ticks::ZERO;
        let convert_note = |note: &MelodyNote| ScoreNote {
            pitch: note.pitch,
            duration: note.duration,
            delay: std::mem::replace(&mut previous_duration, note.duration) + note.rest_before,
            position: note.position,
            downbeat_count: note.downbeat_count,
            context: StaffContext { key: note.key, signature: note.signature, meter: note.meter },
            flags: flag_pairs
                .iter()
                .filter(|pair| note.flags.contains(pair.0))
                .map(|pair| pair.1)
                .collect(),
            ..ScoreNote::default()
        };
        notes.iter().map(convert_note).collect()
    }

    /// Whether the note shows that its piece is more than one line.
    pub fn is_polyphonic(&self) -> bool {
        self.staff_count > 1 || self.chord_size > 1 || self.layer > 0
    }
}

impl_content_hash!(ScoreNote {
    pitch,
    duration,
    delay,
    position,
    downbeat_count,
    staff,
    staff_count,
    layer,
    chord_index,
    chord_size,
    context,
    flags
});

/// The notes of one piece, by onset and then in written order, with their locations in the text.
/// Notes are identified by their index in [`ScoreNotes::get_notes`].
pub struct ScoreNotes {
    notes: Vec<ScoreNote>,
    timeline: Timeline,
    /// For each note, the index in `timeline` of its first written note.
    first_written_indices: Vec<u32>,
    /// The start of each pitched written note, with the index of its note, in text order.
    written_positions: Vec<(Position, u32)>,
    /// For each written note, the one that its tie ends on.
    tie_targets: Vec<Option<u32>>,
    /// One for each track.
    histories: Vec<StaffHistory>,
}

/// The interpretations of one track, each with the line from which it is in force.
#[derive(Clone, Default)]
struct StaffHistory {
    staff: u16,
    contexts: Vec<(usize, StaffContext)>,
}

impl Piece<'_> {
    pub fn extract_score_notes(self) -> ScoreNotes {
        let timeline = self.build_timeline();
        let written_notes = timeline.get_notes();
        let (histories, staff_first_lines) = collect_staff_histories(self);
        let mut bars = self.iter_bars().peekable();
        let (mut downbeat, mut has_barline, mut previous_onset) = (Time::ZERO, false, Time::ZERO);

        let mut notes: Vec<ScoreNote> = Vec::with_capacity(written_notes.len());
        let mut first_written_indices: Vec<u32> = Vec::with_capacity(written_notes.len());
        let mut written_positions = Vec::with_capacity(written_notes.len());
        let mut note_indices: Vec<Option<u32>> = vec![None; written_notes.len()];
        let mut tie_targets = vec![None; written_notes.len()];
        let mut downbeat_count = 0u8;
        for (written_index, written) in written_notes.iter().enumerate() {
            let Some(pitch) = written.pitch else { continue };
            let source = written.tied_from.and_then(|source| Some((source, note_indices[source]?)));
            let note_index = source.map_or(notes.len() as u32, |(_, note_index)| note_index);
            note_indices[written_index] = Some(note_index);
            written_positions.push((written.position, note_index));
            if let Some((source, _)) = source {
                tie_targets[source] = Some(written_index as u32);
                let first = &written_notes[first_written_indices[note_index as usize] as usize];
                let note = &mut notes[note_index as usize];
                note.duration = (written.get_end() - first.onset).to_ticks();
                note.flags |= written.flags & (NoteFlags::FERMATA | NoteFlags::SLUR_END);
                continue;
            }

            let line = written.position.line;
            while let Some(bar) = bars.next_if(|bar| bar.lines.start <= line) {
                (downbeat, has_barline) = (bar.onset - bar.start_offset, bar.has_barline);
                downbeat_count = downbeat_count.saturating_add(bar.start_offset.is_zero().into());
            }
            let history = &histories[written.track];
            let context = history.find_context(line);
            let mut position = (written.onset - downbeat).to_ticks();
            if let Some(meter) = context.meter.filter(|_| !has_barline) {
                let bar_ticks = meter.get_bar_duration().0;
                let elapsed_bars = position.0 / bar_ticks;
                position = Ticks(position.0 % bar_ticks);
                downbeat += Ticks(elapsed_bars * bar_ticks).to_time();
                downbeat_count = downbeat_count.saturating_add(elapsed_bars.clamp(0, 255) as u8);
            }
            let is_same_token = first_written_indices.last().is_some_and(|&previous_index| {
                let previous = &written_notes[previous_index as usize];
                (previous.position.line, previous.field) == (line, written.field)
            });
            let previous_in_chord = notes.last().filter(|_| is_same_token);
            notes.push(ScoreNote {
                pitch,
                duration: written.duration.to_ticks(),
                delay: (written.onset - previous_onset).to_ticks(),
                position,
                downbeat_count: std::mem::take(&mut downbeat_count),
                staff: history.staff,
                staff_count: staff_first_lines.partition_point(|&first| first <= line) as u16,
                layer: written.layer.min(u8::MAX.into()) as u8,
                chord_index: previous_in_chord.map_or(0, |note| (note.chord_index + 1) % u8::MAX),
                chord_size: 1,
                context,
                flags: written.flags & MODEL_FLAGS,
            });
            first_written_indices.push(written_index as u32);
            previous_onset = written.onset;
        }
        for chord in notes.chunk_by_mut(|_, next| next.chord_index > 0) {
            let chord_size = chord.len() as u8;
            chord.iter_mut().for_each(|note| note.chord_size = chord_size);
        }
        written_positions.sort_by_key(|&(position, _)| position);
        ScoreNotes {
            notes,
            timeline,
            first_written_indices,
            written_positions,
            tie_targets,
            histories,
        }
    }
}

impl ScoreNotes {
    pub fn get_notes(&self) -> &[ScoreNote] {
        &self.notes
    }

    /// The written note on which a note begins.
    pub fn get_written_note(&self, note_index: usize) -> &TimelineNote {
        &self.timeline.get_notes()[self.first_written_indices[note_index] as usize]
    }

    /// Each written note of a note, several if it is tied.
    pub fn iter_written_notes(&self, note_index: usize) -> impl Iterator<Item = &TimelineNote> {
        let first = Some(self.first_written_indices[note_index]);
        std::iter::successors(first, |&written_index| self.tie_targets[written_index as usize])
            .map(|written_index| &self.timeline.get_notes()[written_index as usize])
    }

    /// The index of the note whose first or tied written note starts at `position`.
    pub fn find_note_starting_at(&self, position: Position) -> Option<usize> {
        let entry = self.written_positions.binary_search_by_key(&position, |&(start, _)| start);
        Some(self.written_positions[entry.ok()?].1 as usize)
    }

    /// The indices of the notes that begin on `lines`, in text order.
    pub fn iter_notes_in(&self, lines: Range<usize>) -> impl Iterator<Item = usize> {
        let start = self.written_positions.partition_point(|(start, _)| start.line < lines.start);
        self.written_positions[start..]
            .iter()
            .take_while(move |(position, _)| position.line < lines.end)
            .filter(|&&(position, index)| {
                self.get_written_note(index as usize).position == position
            })
            .map(|&(_, note_index)| note_index as usize)
    }

    /// The line that sets the key signature of a note.
    pub fn find_signature_line(&self, note_index: usize) -> Option<usize> {
        let written = self.get_written_note(note_index);
        let signature = self.notes[note_index].context.signature?;
        let contexts = self.histories[written.track].get_contexts_until(written.position.line);
        let entries =
            contexts.iter().rev().take_while(|entry| entry.1.signature == Some(signature));
        entries.last().map(|&(line, _)| line)
    }

    /// The other notes that sound during the first written note of a note, in order.
    pub fn find_sounding_with(&self, note_index: usize) -> Vec<usize> {
        let written_index = self.first_written_indices[note_index] as usize;
        let written_indices = self.timeline.find_sounding_with(written_index).into_iter();
        let mut indices: Vec<usize> = written_indices
            .filter_map(|index| {
                self.find_note_starting_at(self.timeline.get_notes()[index].position)
            })
            .collect();
        indices.sort_unstable();
        indices.dedup();
        indices
    }
}

impl StaffHistory {
    fn find_context(&self, line: usize) -> StaffContext {
        let contexts = self.get_contexts_until(line);
        contexts.last().map_or_else(StaffContext::default, |&(_, context)| context)
    }

    fn get_contexts_until(&self, line: usize) -> &[(usize, StaffContext)] {
        &self.contexts[..self.contexts.partition_point(|&(first_line, _)| first_line <= line)]
    }
}

/// Returns the history of each track, and the line on which each staff begins, in ascending order.
fn collect_staff_histories(piece: Piece) -> (Vec<StaffHistory>, Vec<usize>) {
    let staff_count =
        piece.get_tracks().iter().filter(|track| track.spine_type == SpineType::Kern).count();
    let create_history = |staff| StaffHistory { staff: staff as u16, contexts: Vec::new() };
    let mut histories = Vec::from_iter(piece.list_staff_indices().into_iter().map(create_history));
    let (mut contexts, mut first_lines) = (StaffContexts::default(), Vec::new());
    let is_relevant = |kind, first_lines: &[usize]| {
        kind == RecordKind::Interpretation || first_lines.len() < staff_count
    };
    for record in piece.iter_records() {
        if !is_relevant(record.get_kind(), &first_lines) {
            continue;
        }
        for token in record.iter_tokens().filter(|token| token.is_kern()) {
            let Some(track) = token.get_track() else { continue };
            let history = &mut histories[track];
            if contexts.apply_token(token) || history.contexts.is_empty() {
                first_lines.extend(history.contexts.is_empty().then(|| record.get_line()));
                history.contexts.push((record.get_line(), contexts.get_context(track)));
            }
        }
    }
    (histories, first_lines)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::score::Score;

    const TEXT: &str = "**kern\t**text\t**kern\n*M2/4\t*\t*M2/4\n*\t*\t*k[f#]\n4C\tla\t{4e [4g\n=1\t=1\t=1\n\
        4r\t.\t4d 4g];\n.\t.\t8qb\n4D\t.\t4a\n*-\t*-\t*-\n";

    fn extract_notes() -> ScoreNotes {
        Score::parse_text(TEXT).iter_pieces().next().unwrap().extract_score_notes()
    }

    #[test]
    fn extract_score_notes_merges_ties_and_numbers_staves() {
        let format_note = |note: &ScoreNote| {
            let [duration, delay, position] =
                [note.duration, note.delay, note.position].map(Ticks::to_quarters);
            format!(
                "{} {duration} +{delay} @{position} staff {}/{} chord {}/{} sharps {}",
                note.pitch,
                note.staff,
                note.staff_count,
                note.chord_index,
                note.chord_size,
                note.context.get_signature_fifths()
            )
        };
        let notes = extract_notes();
        assert_eq!(
            Vec::from_iter(notes.get_notes().iter().map(format_note)),
            [
                "C 1 +0 @1 staff 0/2 chord 0/1 sharps 0",
                "e 1 +0 @1 staff 1/2 chord 0/2 sharps 1",
                "g 2 +0 @1 staff 1/2 chord 1/2 sharps 1",
                "d 1 +1 @0 staff 1/2 chord 0/1 sharps 1",
                "b 0 +1 @1 staff 1/2 chord 0/1 sharps 1",
                "D 1 +0 @1 staff 0/2 chord 0/1 sharps 0",
                "a 1 +0 @1 staff 1/2 chord 0/1 sharps 1",
            ]
        );
        assert_eq!(notes.get_notes()[1].flags, NoteFlags::empty());
        assert!(notes.get_notes()[2].flags.contains(NoteFlags::FERMATA));
    }

    #[test]
    fn find_note_starting_at_resolves_tied_notes() {
        let notes = extract_notes();
        let positions = Vec::from_iter(notes.iter_written_notes(2).map(|note| note.position));
        assert_eq!(Vec::from_iter(positions.iter().map(|position| position.line)), [3, 5]);
        assert_eq!(notes.find_note_starting_at(positions[1]), Some(2));
        assert_eq!(Vec::from_iter(notes.iter_notes_in(5..7)), [3, 4]);
        assert_eq!(notes.find_sounding_with(3), [2]);
    }
}
