//! Writes a performance as a Standard MIDI File.

mod channels;
mod unisons;

use midly::{
    Format, Header, MetaMessage, MidiMessage, Smf, Timing, Track, TrackEvent, TrackEventKind,
};

use self::channels::{Route, assign_channels};
use self::unisons::resolve_unisons;
use crate::performance::{Note, Part, Performance, TICKS_PER_QUARTER, Tick};

const CLOCKS_PER_QUARTER: i64 = 24;
const THIRTY_SECONDS_PER_QUARTER: u8 = 8;
/// MIDI's value for an instrument that does not sense release velocity.
const RELEASE_VELOCITY: u8 = 64;

type Events<'a> = Vec<(Tick, TrackEventKind<'a>)>;

/// A file of format 1: a track with the title, tempos and signatures, then a track for each part.
pub fn encode_midi(performance: &Performance) -> Vec<u8> {
    let routes = assign_channels(&performance.parts);
    let mut notes = performance.notes.clone();
    resolve_unisons(&mut notes, &routes);
    let mut notes_by_part = vec![Vec::new(); routes.len()];
    notes.into_iter().for_each(|note| notes_by_part[note.part].push(note));

    let timing = Timing::Metrical((TICKS_PER_QUARTER as u16).into());
    let mut file = Smf::new(Header::new(Format::Parallel, timing));
    file.tracks.push(build_track(list_conductor_events(performance), performance.end));
    for ((part, notes), &route) in performance.parts.iter().zip(&notes_by_part).zip(&routes) {
        let events = list_part_events(part, notes, route, &routes);
        file.tracks.push(build_track(events, performance.end));
    }
    let mut bytes = Vec::new();
    file.write_std(&mut bytes).expect("the limits keep the track count and sizes within MIDI's");
    bytes
}

fn list_conductor_events(performance: &Performance) -> Events<'_> {
    let title = performance.title.iter().map(|title| (0, MetaMessage::TrackName(title.as_bytes())));
    let time_signatures = performance.time_signatures.iter().map(|&(tick, signature)| {
        let clocks_per_beat = signature.beat_duration * CLOCKS_PER_QUARTER / TICKS_PER_QUARTER;
        let message = MetaMessage::TimeSignature(
            signature.numerator,
            signature.denominator_exponent,
            clocks_per_beat.clamp(1, u8::MAX.into()) as u8,
            THIRTY_SECONDS_PER_QUARTER,
        );
        (tick, message)
    });
    let keys = performance.keys.iter().filter(|(tick, key)| key.is_some() || *tick > 0);
    let keys = keys.map(|&(tick, key)| {
        let (fifths, is_minor) = key.map_or((0, false), |key| (key.fifths, key.is_minor));
        (tick, MetaMessage::KeySignature(fifths, is_minor))
    });
    let tempos = performance.tempo_map.changes.iter();
    let tempos = tempos.map(|&(tick, tempo)| (tick, MetaMessage::Tempo(tempo.0.into())));
    let messages = title.chain(time_signatures).chain(keys).chain(tempos);
    messages.map(|(tick, message)| (tick, TrackEventKind::Meta(message))).collect()
}

/// Simultaneous events keep this order: note-offs, syllables, note-ons.
fn list_part_events<'a>(
    part: &'a Part,
    notes: &[Note],
    route: Route,
    all_routes: &[Route],
) -> Events<'a> {
    let to_event = |message| TrackEventKind::Midi { channel: route.channel.into(), message };
    let program_change = to_event(MidiMessage::ProgramChange { program: part.program.into() });
    let mut events = vec![(0, TrackEventKind::Meta(MetaMessage::TrackName(part.name.as_bytes())))];
    if all_routes.iter().any(|other| other.port > 0) {
        events.push((0, TrackEventKind::Meta(MetaMessage::MidiPort(route.port.into()))));
    }
    events.push((0, program_change));
    events.extend(notes.iter().map(|note| {
        let message = MidiMessage::NoteOff { key: note.pitch.into(), vel: RELEASE_VELOCITY.into() };
        (note.end, to_event(message))
    }));
    for (tick, syllable) in &part.syllables {
        events.push((*tick, TrackEventKind::Meta(MetaMessage::Lyric(syllable.as_bytes()))));
    }
    // A player that ignores ports has several programs in this channel, so each chord selects its own.
    let is_shared =
        all_routes.iter().any(|other| other.channel == route.channel && other.port != route.port);
    for chord in notes.chunk_by(|a, b| a.start == b.start) {
        if is_shared {
            events.push((chord[0].start, program_change));
        }
        events.extend(chord.iter().map(|note| {
            let message = MidiMessage::NoteOn { key: note.pitch.into(), vel: note.velocity.into() };
            (note.start, to_event(message))
        }));
    }
    events
}

/// The track ends at `end`, so that final rests are kept, or at its last event if that is later.
fn build_track(mut events: Events, end: Tick) -> Track {
    events.sort_by_key(|event| event.0);
    let end = events.last().map_or(end, |event| event.0.max(end));
    events.push((end, TrackEventKind::Meta(MetaMessage::EndOfTrack)));
    let mut previous_tick = 0;
    let to_track_event = |(tick, kind)| {
        let delta = tick - std::mem::replace(&mut previous_tick, tick);
        TrackEvent { delta: (delta as u32).into(), kind }
    };
    events.into_iter().map(to_track_event).collect()
}
