//! Repeats, ties, tempos, grace notes and tremolos.

use test_fixtures::build_piece;

use crate::{format_notes, list_pitches, play_compact, play_text, play_tokens, try_perform_text};

#[track_caller]
fn check_notes(tokens: &str, expected: &str) {
    assert_eq!(format_notes(&play_tokens(tokens)), expected);
}

fn list_starts(tokens: &str) -> Vec<f64> {
    play_tokens(tokens).notes.iter().map(|note| note.start).collect()
}

#[test]
fn default_expansion_list_is_played_beside_norep() {
    assert_eq!(list_pitches(&play_text(include_str!("fixtures/norep.krn"))), [60, 62, 60, 62, 64]);
}

#[test]
fn repeat_barlines_are_played_without_list() {
    assert_eq!(list_pitches(&play_tokens("=1 4c =2a 4d =2b:|! 4e ==")), [60, 62, 60, 64]);
}

#[test]
fn first_ending_is_recognized_by_label() {
    for (first, second) in [("1", "2"), ("1st ending", "2nd ending")] {
        let compact = format!("**kern / *>A / 4c / = / *>{first} / 4d / =:|! / *>{second} / 4e");
        assert_eq!(list_pitches(&play_compact(&compact)), [60, 62, 60, 64], "{first}");
    }
}

#[test]
fn numbered_sections_and_split_bars_are_not_endings() {
    for (tokens, expected) in [
        ("*>1 4c =:|! *>2 4d =:|!", vec![60, 60, 62, 62]),
        ("=1a 4c =:|! 4d ==", vec![60, 60, 62]),
        ("=1 4c =2a 4d =2b|| 4e =3:|! 4f", vec![60, 62, 64, 60, 62, 64, 65]),
        ("=1 4c =2a 4d =2b:|!|: 4e =:|!", vec![60, 62, 60, 62, 64, 64]),
    ] {
        assert_eq!(list_pitches(&play_tokens(tokens)), expected, "{tokens}");
    }
}

#[test]
fn ties_merge_across_repeats() {
    check_notes("*>[A,A1,A,A2] *>A [4c = *>A1 4c] =:|! *>A2 2c] 4d", "60@0+2 60@2+3 62@5+1");
}

#[test]
fn highlights_list_each_tied_note_chord_member_and_rest_in_each_pass() {
    let highlights = play_compact("**kern / *MM60 / [4c / 4c] 4e / 4r / =:|! / *-").highlights;
    let actual = highlights.iter().map(|highlight| {
        assert_eq!((highlight.duration, highlight.location.field), (1.0, 1));
        format!("{}.{}@{}", highlight.location.line, highlight.location.member, highlight.start)
    });
    assert_eq!(Vec::from_iter(actual).join(" "), "3.0@0 4.1@1 4.2@1 5.0@2 3.0@3 4.1@4 4.2@4 5.0@5");
}

#[test]
fn tempo_changes_within_bar() {
    let notes = play_text(include_str!("fixtures/tempo-in-bar.krn")).notes;
    assert_eq!(Vec::from_iter(notes.iter().map(|note| note.start)), [0.0, 4.0, 5.0, 6.0, 6.5, 7.0]);
    check_notes("[4c *MM120 4c]", "60@0+1.5");
}

#[test]
fn repeat_restores_tempo() {
    assert_eq!(list_starts("=!|: 4c *MM120 4d =:|! 4e"), [0.0, 1.0, 1.5, 2.5, 3.0]);
}

#[test]
fn second_ending_ignores_tempo_of_first_ending() {
    let start = "*>[A,A1,A,A2] *>A 4c *>A1 *MM30 4d";
    assert_eq!(list_starts(&format!("{start} *>A2 4e 4f")), [0.0, 1.0, 3.0, 4.0, 5.0]);
    assert_eq!(list_starts(&format!("{start} *MM120 *>A2 4e 4f")), [0.0, 1.0, 3.0, 4.0, 4.5]);
}

#[test]
fn invalid_tempo_is_ignored_and_extreme_tempo_is_clamped() {
    assert_eq!(list_starts("*MM0 4c *MM[Largo] 4d *MM0.001 4e 4f"), [0.0, 1.0, 2.0, 17.0]);
}

#[test]
fn gruppetto_takes_its_time_from_previous_note() {
    assert_eq!(
        format_notes(&play_text(include_str!("fixtures/gruppetto.krn"))),
        "48@0+0.5 60@0+0.25 62@0.25+0.13 64@0.38+0.13 50@0.5+0.5 65@0.5+0.5 52@1+1 67@1+1"
    );
}

#[test]
fn grace_notes_end_on_beat() {
    check_notes("4c 8qd 8qe 4f", "60@0+0.84 62@0.84+0.08 64@0.92+0.08 65@1+1");
    check_notes("4c [8qd 4d]", "60@0+0.92 62@0.92+1.08");
}

#[test]
fn grace_notes_share_short_previous_note_equally() {
    check_notes("25c qd qe qf 4g", "60@0+0.04 62@0.04+0.04 64@0.08+0.04 65@0.12+0.04 67@0.16+1");
}

#[test]
fn initial_grace_note_delays_only_its_main_note() {
    check_notes("8qd 4c 4e", "62@0+0.08 60@0.08+0.92 64@1+1");
}

#[test]
fn tremolo_markup_is_expanded() {
    let playback = play_text(include_str!("fixtures/tremolo-markup.krn"));
    assert_eq!(list_pitches(&playback), [vec![69; 8], vec![71], [67, 71].repeat(12)].concat());
    assert_eq!((playback.notes[32].start, playback.highlights.len()), (2.9375, 4));
    check_notes("4c 4d@@8@@ 4e", "60@0+1 62@1+0.5 64@1.5+0.5 62@2+0.5 64@2.5+0.5");
    check_notes("4c@@8@@ 4r", "60@0+0.5 60@0.5+0.5");
    assert_eq!(list_pitches(&play_compact("**kern / 4c 4e@8@ / *-")), [60, 64, 60, 64]);
}

#[test]
fn tremolo_covers_only_its_note_of_tie() {
    check_notes("[4c@8@ 4c]", "60@0+0.5 60@0.5+0.5 60@1+1");
    check_notes("[4c 4c]@8@", "60@0+1 60@1+0.5 60@1.5+0.5");
}

#[test]
fn notes_under_rep_and_tremolo_interpretations_are_played() {
    let playback = play_tokens("8cL 8eJ *rep 8cL 8eJ *Xrep *tremolo 8gL 8gJ *Xtremolo");
    assert_eq!(list_pitches(&playback), [60, 64, 60, 64, 67, 67]);
}

#[test]
fn durationless_notes_last_one_quarter() {
    let notes = play_text(include_str!("fixtures/durationless-chant.krn")).notes;
    assert_eq!(notes.len(), 9);
    assert!(
        notes
            .iter()
            .zip(0..)
            .all(|(note, n)| (note.start, note.duration) == (f64::from(n) / 2.0, 0.5))
    );
}

#[test]
fn ossia_is_not_played() {
    assert_eq!(
        list_pitches(&play_text(include_str!("fixtures/strophe-ossia.krn"))),
        [67, 69, 71, 69, 67]
    );
}

#[test]
fn parse_errors_cost_only_their_line_or_token() {
    let playback =
        play_compact("**kern | **kern / 4C | 4c / 4D | 4d | 4e | 4f / 4E | 4# / 4F | 4f / *- | *-");
    assert_eq!(list_pitches(&playback), [48, 60, 52, 53, 65]);
}

#[test]
fn first_unplayed_line_names_section_outside_list() {
    let find_line =
        |tokens| try_perform_text(&build_piece(tokens)).unwrap().get_first_unplayed_line();
    assert_eq!(find_line("*>[A] *>A 4c *>B 4d"), Some(5));
    assert_eq!(find_line("*>[B,A] *>A 4c *>B 4d"), None);
}
