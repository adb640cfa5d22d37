//! `kern-lsp convert`, `kern/playback` and `kern/midi`.

use std::fs;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use crate::as_array;
use crate::client::Client;
use crate::command_line::{create_directory_with, run_cli};

const SONG: &str = "!!!OTL: Grün\n**kern\t**text\n*I\"Ténor\t*\n4c\tFüh-\n4d\t-len\n*-\t*-\n";
const TWO_PIECES: &str = "**kern\n4c\n*-\n!!!OTL: Second\n**kern\n4g\n*-\n";

/// Converts `input` from standard input. Returns the exit code, stderr and the file, if it was written.
fn convert_bytes(input: &[u8], options: &str) -> (i32, String, Option<Vec<u8>>) {
    let directory = create_directory_with(&[]);
    let output = run_cli(directory.path(), &format!("convert - --out a.mid{options}"), input);
    assert_eq!(output.stdout, "");
    (output.code, output.stderr, fs::read(directory.path().join("a.mid")).ok())
}

#[test]
fn convert_writes_same_bytes_for_any_encoding_and_as_midi_request() {
    let result = Client::start_server().send_request("kern/midi", json!({"text": SONG}));
    let expected = BASE64_STANDARD.decode(result["base64"].as_str().unwrap()).unwrap();
    assert!(expected.starts_with(b"MThd"));
    for input in [
        SONG.into(),
        SONG.replace('\n', "\r\n").into_bytes(),
        format!("\u{feff}{SONG}").into_bytes(),
        SONG.chars().map(|character| u8::try_from(character).unwrap()).collect(),
    ] {
        assert_eq!(convert_bytes(&input, ""), (0, String::new(), Some(expected.clone())));
    }
}

#[test]
fn convert_replaces_file_only_with_force() {
    let directory = create_directory_with(&[("a.krn", SONG.as_bytes()), ("a.MIDI", b"old")]);
    let read_output = || fs::read(directory.path().join("a.MIDI")).unwrap();
    let output = run_cli(directory.path(), "convert a.krn --out a.MIDI", b"");
    assert_eq!(
        (output.code, &*output.stderr),
        (2, "error: a.MIDI exists; add --force to replace it\n")
    );
    assert_eq!(read_output(), b"old");
    assert_eq!(run_cli(directory.path(), "convert a.krn --out a.MIDI --force", b"").code, 0);
    assert!(read_output().starts_with(b"MThd"));
}

#[test]
fn convert_rejects_invalid_arguments_without_writing() {
    let directory = create_directory_with(&[("a.krn", TWO_PIECES.as_bytes()), ("a.xml", b"<a/>")]);
    for (arguments, expected) in [
        ("a.krn --out b.musicxml", "cannot convert to b.musicxml"),
        ("a.krn --out -", "cannot convert to -"),
        ("a.xml --out b.mid", "cannot convert from a.xml"),
        ("missing.krn --out b.mid", "missing.krn: "),
        (". --out b.mid", "is a directory"),
        ("a.krn --out missing/b.mid", "the directory missing does not exist"),
        ("a.krn --out b.mid", "a.krn has 2 pieces; choose one with --piece"),
        ("a.krn --out b.mid --piece 3", "--piece 3 is out of range"),
        ("a.krn --out b.mid --piece 0", "--piece"),
    ] {
        let output = run_cli(directory.path(), &format!("convert {arguments}"), b"");
        assert!(
            output.code == 2 && output.stderr.contains(expected),
            "{arguments}: {}",
            output.stderr
        );
    }
    assert_eq!(fs::read_dir(directory.path()).unwrap().count(), 2);
}

#[test]
fn convert_selects_piece_and_ignores_errors_in_others() {
    let expected = convert_bytes(b"!!!OTL: Second\n**kern\n4g\n*-\n", "");
    assert_eq!(convert_bytes(TWO_PIECES.replace("4c", "4cd").as_bytes(), " --piece 2"), expected);
}

#[test]
fn convert_names_omitted_music_and_writes_remainder() {
    for (input, expected_code, expected_prefix) in [
        ("**kern\n4c\n4#\n4e\n*-\n", 1, "-:3: error: "),
        ("**kern\n*>[A]\n*>A\n4c\n*>B\n4d\n*-\n", 0, "-:6: warning: "),
    ] {
        let (code, stderr, file) = convert_bytes(input.as_bytes(), "");
        assert!(
            code == expected_code && stderr.starts_with(expected_prefix) && file.is_some(),
            "{stderr}"
        );
    }
}

#[test]
fn convert_and_midi_request_fail_without_notes_or_past_limit() {
    let mut client = Client::start_server();
    for (text, expected) in [
        ("", "no notes to play"),
        ("**kern\n4r\n*-\n", "no notes to play"),
        ("**kern\n1%50000c@9999@\n*-\n", "exceeds the limit of 1000000 notes"),
    ] {
        let (code, stderr, file) = convert_bytes(text.as_bytes(), "");
        assert!(code == 1 && stderr.contains(expected) && file.is_none(), "{stderr}");
        let error = client.try_request("kern/midi", json!({"text": text})).unwrap_err();
        assert!(
            error["code"] == -32803 && error["message"].as_str().unwrap().contains(expected),
            "{error}"
        );
    }
}

#[test]
fn playback_selects_piece_by_line() {
    let mut client = Client::start_server();
    for (line, expected_pitch, expected_line) in
        [(None, 60, 2), (Some(0), 60, 2), (Some(3), 60, 2), (Some(4), 67, 6), (Some(99), 67, 6)]
    {
        let playback =
            client.send_request("kern/playback", json!({"text": TWO_PIECES, "line": line}));
        let expected = json!({
            "parts": [{"name": "Spine 1", "program": 0, "isPercussion": false}],
            "notes": [{"start": 0.0, "duration": 0.5, "pitch": expected_pitch, "velocity": 80, "part": 0}],
            "highlights": [{"start": 0.0, "duration": 0.5, "line": expected_line, "field": 1, "member": 0}],
        });
        assert_eq!(playback, expected, "line {line:?}");
    }
    assert!(
        as_array(&client.send_request("kern/playback", json!({"text": ""}))["notes"]).is_empty()
    );
}
