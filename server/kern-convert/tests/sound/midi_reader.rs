//! Reads a MIDI file back into notes.

use std::collections::{HashMap, VecDeque};

use midly::{MetaMessage, MidiMessage, Smf, TrackEventKind};

#[derive(Default)]
pub struct MidiFile {
    /// By track, and then by start.
    pub notes: Vec<MidiNote>,
    /// `tick:description` for each meta event of each track.
    pub meta_events: Vec<Vec<String>>,
}

#[derive(Debug)]
pub struct MidiNote {
    pub track: usize,
    pub port: u8,
    pub channel: u8,
    pub program: u8,
    pub pitch: u8,
    pub start: i64,
    pub end: i64,
}

/// Panics unless each note-on has a later note-off in its track, and each note-off a note-on.
pub fn read_midi(bytes: &[u8]) -> MidiFile {
    let mut file = MidiFile::default();
    for (track, events) in Smf::parse(bytes).unwrap().tracks.iter().enumerate() {
        let (mut tick, mut port, mut program, mut meta_events) = (0, 0, None, Vec::new());
        let mut open_notes: HashMap<_, VecDeque<usize>> = HashMap::new();
        for event in events {
            tick += i64::from(event.delta.as_int());
            match event.kind {
                TrackEventKind::Meta(MetaMessage::MidiPort(number)) => port = number.as_int(),
                TrackEventKind::Meta(message) => {
                    meta_events.push(format!("{tick}:{}", format_meta(message)))
                }
                TrackEventKind::Midi { channel, message } => match message {
                    MidiMessage::ProgramChange { program: number } => {
                        program = Some(number.as_int())
                    }
                    MidiMessage::NoteOn { key, vel } => {
                        assert!(vel > 0);
                        open_notes.entry((channel, key)).or_default().push_back(file.notes.len());
                        let (channel, pitch, program) =
                            (channel.as_int(), key.as_int(), program.unwrap());
                        file.notes.push(MidiNote {
                            track,
                            port,
                            channel,
                            program,
                            pitch,
                            start: tick,
                            end: tick,
                        });
                    }
                    MidiMessage::NoteOff { key, .. } => {
                        let index =
                            open_notes.get_mut(&(channel, key)).and_then(VecDeque::pop_front);
                        file.notes[index.expect("a note-off has no note-on")].end = tick;
                    }
                    message => panic!("unexpected message {message:?}"),
                },
                kind => panic!("unexpected event {kind:?}"),
            }
        }
        assert!(meta_events.last().unwrap().ends_with(":EndOfTrack"));
        file.meta_events.push(meta_events);
    }
    assert!(file.notes.iter().all(|note| note.start < note.end), "a note-on has no later note-off");
    file
}

fn format_meta(message: MetaMessage) -> String {
    match message {
        MetaMessage::TrackName(text) => format!("name {}", str::from_utf8(text).unwrap()),
        MetaMessage::Lyric(text) => format!("lyric {}", str::from_utf8(text).unwrap()),
        MetaMessage::Tempo(tempo) => format!("tempo {tempo}"),
        MetaMessage::TimeSignature(count, exponent, ..) => {
            format!("meter {count}/{}", 1 << exponent)
        }
        MetaMessage::KeySignature(fifths, is_minor) => {
            format!("key {fifths} {}", if is_minor { "minor" } else { "major" })
        }
        message => format!("{message:?}"),
    }
}
