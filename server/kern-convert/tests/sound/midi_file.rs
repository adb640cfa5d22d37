//! Meta events, channels and unisons of the MIDI file.

use std::collections::HashSet;

use test_fixtures::{build_piece, expand_compact};

use crate::convert_text;
use crate::midi_reader::MidiFile;

fn format_conductor_events(tokens: &str, kind: &str) -> String {
    let mut events = convert_text(&build_piece(tokens)).meta_events.swap_remove(0);
    events.retain(|event| event.contains(kind));
    events.join(", ").replace(&format!("{kind} "), "")
}

/// One part for each of `codes`, each with two quarter notes on middle C.
fn convert_ensemble(codes: &[&str]) -> MidiFile {
    let format_record = |token: &str| vec![token; codes.len()].join("\t") + "\n";
    let instruments = Vec::from_iter(codes.iter().map(|code| format!("*I{code}"))).join("\t");
    convert_text(&format!(
        "{}{instruments}\n{}",
        format_record("**kern"),
        format_record("4c").repeat(2)
    ))
}

fn list_spans(file: &MidiFile) -> Vec<(i64, i64)> {
    file.notes.iter().map(|note| (note.start, note.end)).collect()
}

#[test]
fn tracks_have_title_signatures_names_and_lyrics() {
    let file = convert_text(&expand_compact(
        "!!!OTL@@DE: Gr&uuml;n / **kern | **text / *I\"Alto | * / *k[b-] | * / *d: | * / *M3/4 | * / *MM90 | * \
         / 4d | A- / 4e | -men / 4r | . / *- | *-",
    ));
    let conductor =
        ["0:name Grün", "0:meter 3/4", "0:key -1 minor", "0:tempo 666667", "2880:EndOfTrack"];
    assert_eq!(file.meta_events[0], conductor);
    assert_eq!(
        file.meta_events[1],
        ["0:name Alto", "0:lyric A-", "960:lyric men", "2880:EndOfTrack"]
    );
}

#[test]
fn pickup_gets_its_own_time_signature() {
    assert_eq!(format_conductor_events("*M3/4 8c =1 2.d =2 2e ==", "meter"), "0:1/8, 480:3/4");
}

#[test]
fn bar_split_by_repeat_stays_one_bar() {
    let expected = "0:1/4, 960:3/4";
    assert_eq!(
        format_conductor_events("*M3/4 4c =1 2.d =2 2e =:|!|: 4f =3 2.g =4 2a ==:|!", "meter"),
        expected
    );
    assert_eq!(
        format_conductor_events("*>[A,A,B] *>A *M3/4 4c =1 2.d =2 2e *>B 4f =3 2.g ==", "meter"),
        expected
    );
}

#[test]
fn irregular_bars_and_units_get_equivalent_signatures() {
    assert_eq!(
        format_conductor_events("*M2/4 =1 2c =2 2.d =3 2e ==", "meter"),
        "0:2/4, 1920:3/4, 4800:2/4"
    );
    assert_eq!(
        format_conductor_events("*M2/4. =1 2.c =2 *M3/0 00.d ==", "meter"),
        "0:6/8, 2880:6/1"
    );
    assert_eq!(format_conductor_events("*M3/3%2 =1 0c ==", "meter"), "0:4/2");
    assert_eq!(format_conductor_events("4c 4d 4e", "meter"), "");
}

#[test]
fn repeat_restores_meter_and_key() {
    let tokens = "*k[f#] *M2/4 =1!|: 2c =2 *k[] *M3/4 2.d =:|!";
    assert_eq!(format_conductor_events(tokens, "meter"), "0:2/4, 1920:3/4, 4800:2/4, 6720:3/4");
    assert_eq!(
        format_conductor_events(tokens, "key"),
        "0:1 major, 1920:0 major, 4800:1 major, 6720:0 major"
    );
}

#[test]
fn fifteen_parts_have_own_channels_beside_percussion() {
    let file = convert_ensemble(&[["violn"; 15].as_slice(), &["sdrum"]].concat());
    assert_eq!(HashSet::<u8>::from_iter(file.notes.iter().map(|note| note.channel)).len(), 16);
    assert!(file.notes.iter().all(|note| (note.channel == 9) == (note.pitch == 38)));
}

#[test]
fn channel_never_has_two_programs() {
    let codes = Vec::from_iter(
        "violn viola cello cbass flt picco oboe cangl clars fagot cor tromp tromb tuba timpa arpa xylo vox".split(' '),
    );
    for (program_count, port_count) in [(7, 1), (15, 1), (18, 2)] {
        let notes = convert_ensemble(&codes[..program_count].repeat(3)).notes;
        let routes = HashSet::<_>::from_iter(notes.iter().map(|note| (note.port, note.channel)));
        let programs = HashSet::<_>::from_iter(
            notes.iter().map(|note| (note.port, note.channel, note.program)),
        );
        assert_eq!((routes.len(), programs.len()), (program_count.max(15), program_count.max(15)));
        assert!(routes.iter().all(|&(port, channel)| port < port_count && channel != 9));
    }
}

#[test]
fn unison_does_not_end_longer_note() {
    let convert_layers =
        |records| convert_text(&expand_compact(&format!("**kern / *^ / {records}")));
    assert_eq!(list_spans(&convert_layers("2c | 4c / . | 4r")), [(0, 1920), (0, 1920)]);
    assert_eq!(list_spans(&convert_layers("2.c | 4r / . | 4c / . | 4r")), [(0, 960), (960, 2880)]);
}

#[test]
fn note_off_precedes_note_on_of_other_track_in_channel() {
    let file = convert_ensemble(&["violn"; 16]);
    let count_ends = |end| file.notes.iter().filter(|note| note.end == end).count();
    assert_eq!([959, 960, 1920].map(count_ends), [2, 14, 16]);
}
