//! Decides what sounds and when, independently of the output format.

mod dynamics;
mod grace;
mod instruments;
mod markings;
mod notes;
mod order;
mod players;
mod signatures;
mod tempo;
mod text;
mod ticks;
mod tremolo;

use humdrum::{Piece, Score, SpineType, Timeline};

use self::dynamics::VelocityCurve;
use self::instruments::Instrument;
use self::markings::Markings;
pub(crate) use self::notes::Note;
use self::notes::{Highlight, NotePerformer, PerformedNotes, Staff, is_percussion_note};
use self::order::{PlayedOrder, SkippedMarks};
use self::players::find_players;
use self::signatures::{MidiKey, TimeSignature, compute_time_signatures};
use self::tempo::{Tempo, TempoMap};
use self::text::{decode_name, decode_syllable};
pub use self::ticks::TICKS_PER_QUARTER;
pub(crate) use self::ticks::Tick;
use self::ticks::round_to_tick;
use crate::limits::{EventCounter, PerformanceError};

/// A piece in played order. Every list is sorted by time.
pub struct Performance {
    pub(crate) title: Option<String>,
    /// From the top staff down.
    pub(crate) parts: Vec<Part>,
    pub(crate) notes: Vec<Note>,
    pub(crate) highlights: Vec<Highlight>,
    pub(crate) tempo_map: TempoMap,
    pub(crate) time_signatures: Vec<(Tick, TimeSignature)>,
    pub(crate) keys: Vec<(Tick, Option<MidiKey>)>,
    /// The end of the last bar.
    pub(crate) end: Tick,
    first_unplayed_line: Option<usize>,
}

/// The pitched notes of a player, or its unpitched notes.
pub(crate) struct Part {
    pub name: String,
    pub program: u8,
    pub is_percussion: bool,
    pub syllables: Vec<(Tick, String)>,
}

/// Performs `piece`, which is one of `score`. Lines and tokens with parse errors are left out.
pub fn perform_piece(score: &Score, piece: Piece) -> Result<Performance, PerformanceError> {
    let markings = &Markings::from_piece(piece)?;
    let order = &PlayedOrder::from_piece(piece)?;
    let timeline = &piece.build_timeline();
    let counter = &mut EventCounter::default();

    let tempos =
        order.expand_changes(&markings.tempos, Tempo::DEFAULT, SkippedMarks::Ignore, counter)?;
    let tempo_map = TempoMap::new(tempos);
    let (parts, staves) = build_parts(piece, timeline, markings, order, counter)?;
    let performer =
        NotePerformer { score, timeline, markings, order, tempo_map: &tempo_map, staves: &staves };
    let PerformedNotes { notes, highlights, first_unplayed_line } =
        performer.perform_notes(counter)?;
    Ok(Performance {
        title: find_title(score, piece),
        parts,
        notes,
        highlights,
        tempo_map,
        time_signatures: compute_time_signatures(piece, order, counter)?,
        keys: expand_keys(piece, markings, order, counter)?,
        end: order.end,
        first_unplayed_line,
    })
}

impl Performance {
    pub fn get_note_count(&self) -> usize {
        self.notes.len()
    }

    /// The 0-based line of the first note that the played order never reaches.
    pub fn get_first_unplayed_line(&self) -> Option<usize> {
        self.first_unplayed_line
    }
}

/// Returns the parts, and the staff of each `**kern` track.
fn build_parts(
    piece: Piece,
    timeline: &Timeline,
    markings: &Markings,
    order: &PlayedOrder,
    counter: &mut EventCounter,
) -> Result<(Vec<Part>, Vec<Option<Staff>>), PerformanceError> {
    let tracks = piece.get_tracks();
    let mut notes_by_track = vec![Vec::new(); tracks.len()];
    for note in timeline.get_notes().iter().filter(|note| note.track < tracks.len()) {
        notes_by_track[note.track].push(note);
    }
    let (mut parts, mut staves) = (Vec::new(), Vec::from_iter(tracks.iter().map(|_| None)));
    for player in find_players(tracks, &markings.tracks) {
        let instrument = player.get_instrument();
        let iter_notes = || player.staves.iter().flat_map(|&track| &notes_by_track[track]);
        let has_percussion = iter_notes().any(|note| is_percussion_note(note, instrument));
        let has_pitches = iter_notes().any(|note| !is_percussion_note(note, instrument));
        let create_part = |program, is_percussion| Part {
            name: player.format_name(tracks),
            program,
            is_percussion,
            syllables: Vec::new(),
        };
        let first_part = parts.len();
        if let Instrument::Melodic(program) = instrument
            && (has_pitches || !has_percussion)
        {
            parts.push(create_part(program, false));
        }
        if has_percussion || parts.len() == first_part {
            parts.push(create_part(0, true));
        }
        if let Some(track) = player.lyrics_track {
            let syllables = order.expand_events(&markings.tracks[track].syllables, counter)?;
            let decode = |(onset, token)| (round_to_tick(onset), decode_syllable(token));
            parts[first_part].syllables = syllables.into_iter().map(decode).collect();
        }
        for &track in &player.staves {
            let dynamics = player.collect_dynamics(track, &markings.tracks, order, counter)?;
            staves[track] = Some(Staff {
                instrument,
                melodic_part: first_part,
                percussion_part: parts.len() - 1,
                velocities: VelocityCurve::from_marks(&dynamics),
            });
        }
    }
    Ok((parts, staves))
}

/// The keys of the lowest staff that has any, preferring one that does not transpose.
fn expand_keys(
    piece: Piece,
    markings: &Markings,
    order: &PlayedOrder,
    counter: &mut EventCounter,
) -> Result<Vec<(Tick, Option<MidiKey>)>, PerformanceError> {
    let staff = (markings.tracks.iter().zip(piece.get_tracks()))
        .filter(|(staff, track)| track.spine_type == SpineType::Kern && !staff.keys.is_empty())
        .min_by_key(|(staff, _)| staff.is_transposing);
    let marks = staff.map_or(&[][..], |(staff, _)| &staff.keys);
    order.expand_changes(marks, None, SkippedMarks::Apply, counter)
}

fn find_title(score: &Score, piece: Piece) -> Option<String> {
    let records = score.iter_records_in(score.find_piece_lines_with_title(piece));
    let mut references = records.filter_map(|record| record.parse_reference());
    let title = references
        .find(|reference| reference.key.starts_with("OTL") && !reference.value.is_empty())?;
    Some(decode_name(title.value))
}
