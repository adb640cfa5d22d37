//! Conversions between text positions and musical positions.

use kern_edit::NoteLocation;

use crate::fixture::Fixture;
use crate::navigation::{find_bar, find_note_span, get_musical_position};
use crate::tests::scores::{SONG, get_span_text, get_token_position};

#[test]
fn get_musical_position_counts_additive_meter_beats() {
    let fixture = Fixture::from_tokens("*M2+2+3/8 =1 4c 4d 8e §4f =2");
    assert_eq!(
        get_musical_position(fixture.analysis.get_score(), fixture.cursor).beat.as_deref(),
        Some("3 1/3")
    );
}

#[test]
fn find_bar_stays_in_cursor_part() {
    let song = Fixture::new(SONG);
    let find_position = |name| {
        find_bar(song.analysis.get_score(), get_token_position(&song, 3, 2), name)
            .map_err(|error| error.to_string())
    };
    assert_eq!(find_position("1"), Ok(get_token_position(&song, 11, 2)));
    assert_eq!(find_position(" 2a"), Ok(get_token_position(&song, 17, 2)));
    assert_eq!(find_position("2b"), Err("This piece has no bar 2b. Its last bar is 2.".into()));
    assert_eq!(find_position("x"), Err("Give a bar number, such as 12 or 8a.".into()));
    assert_eq!(
        get_musical_position(song.analysis.get_score(), get_token_position(&song, 17, 2))
            .to_string(),
        "soprn, bar 2a, beat 1"
    );
}

#[test]
fn find_note_span_resolves_token_or_chord_note() {
    let song = Fixture::new(SONG);
    let find_span = |line, member| {
        find_note_span(song.analysis.get_score(), NoteLocation { line, field: 2, member })
    };
    assert_eq!(get_span_text(&song, find_span(11, 0).unwrap()), "(4.f#i' 4.a;");
    assert_eq!(get_span_text(&song, find_span(11, 2).unwrap()), "4.a;");
    assert!(find_span(0, 0).is_err() && find_span(99, 0).is_err());
}
