//! Velocities from `**dynam` spines.

use crate::{play_compact, play_tokens};

/// The velocities of one quarter note for each comma-separated mark. A mark that begins with `=` or
/// `*` is a record of its own.
fn list_velocities(marks: &str) -> Vec<u8> {
    let records = marks.split(',').map(|mark| match mark.starts_with(['=', '*']) {
        true => format!("{mark} | {mark} / "),
        false => format!("4c | {mark} / "),
    });
    let playback =
        play_compact(&format!("**kern | **dynam / {}*- | *-", String::from_iter(records)));
    playback.notes.iter().map(|note| note.velocity).collect()
}

/// The velocity of each note, in written order.
fn list_score_velocities(compact: &str) -> Vec<u8> {
    play_compact(compact).notes.iter().map(|note| note.velocity).collect()
}

#[test]
fn level_holds_until_next_level() {
    assert_eq!(
        list_velocities(".,pp,.,p,mp,mf,fy,ff,dolce,sempre"),
        [80, 36, 36, 48, 64, 80, 96, 112, 112, 112]
    );
}

#[test]
fn hairpin_leads_to_following_level() {
    assert_eq!(list_velocities("p <,(,(,[,f"), [48, 64, 80, 96, 96]);
    assert_eq!(list_velocities("f>,.,.,p"), [96, 80, 64, 48]);
    assert_eq!(list_velocities("p cresc.,.,.,f"), [48, 64, 80, 96]);
}

#[test]
fn hairpin_without_matching_level_moves_one_level() {
    assert_eq!(list_velocities("p <,.,[[,.,>,.,],."), [48, 56, 64, 64, 64, 56, 48, 48]);
    assert_eq!(list_velocities("f <,.,p"), [96, 104, 48]);
}

#[test]
fn repeated_diminuendo_does_not_fade_to_silence() {
    assert_eq!(list_velocities("f >,>,>,>,>,>"), [96, 80, 72, 72, 72, 72]);
    assert_eq!(list_velocities("f,>],."), [96, 96, 96]);
}

#[test]
fn sforzando_affects_one_onset() {
    assert_eq!(list_velocities("p,sf,.,f,fz,.,fp,."), [48, 96, 48, 96, 116, 96, 96, 48]);
    assert_eq!(
        Vec::from_iter(play_tokens("4cz 4c").notes.iter().map(|note| note.velocity)),
        [100, 80]
    );
}

#[test]
fn diminuendo_from_sforzando_returns_to_level() {
    assert_eq!(list_velocities("p,sf >,],.,sf >,],."), [48, 96, 48, 48, 96, 48, 48]);
    assert_eq!(list_velocities("f,sf >,],p"), [96, 116, 48, 48]);
}

#[test]
fn mark_during_held_note_affects_only_later_notes() {
    for (records, expected) in [
        ("2c | p / . | f / 2d | .", vec![48, 96]),
        ("2c | p / ! | ! / . | f / ! | ! / = | = / 2d | .", vec![48, 96]),
        ("2c | p / . | sf / 2d | .", vec![48, 48]),
        ("2c | p / = | = / . | f / 2d | .", vec![48, 96]),
        ("2c | p / 2d | . / . | f", vec![48, 48]),
        // The crescendo lasts from beat 1 to beat 4.
        ("2c | p / . | < / 2d | . / 2e | f", vec![48, 64, 96]),
    ] {
        let compact = format!("**kern | **dynam / {records} / *- | *-");
        assert_eq!(list_score_velocities(&compact), expected, "{records}");
    }
}

#[test]
fn repeat_restores_level_and_second_ending_ignores_first() {
    assert_eq!(list_velocities("p,=!|:,.,f,=:|!,."), [48, 48, 96, 48, 96, 96]);
    assert_eq!(list_velocities("=1,f,=2a,p,=2b:|!,."), [96, 48, 96, 96]);
}

#[test]
fn dynamics_reach_every_staff_of_their_part_only() {
    for labels in [
        "*part2 | *part2 | * | *part1",
        "*staff3 | *staff2 | *staff2/3 | *staff1",
        "*Ipiano | *Ipiano | * | *Ivioln",
        "* | * | * | *Ivioln",
    ] {
        let compact = format!("**kern | **kern | **dynam | **kern / {labels} / 4C | 4c | p | 4cc");
        assert_eq!(list_score_velocities(&compact), [48, 48, 80], "{labels}");
    }
    let duet = "**kern | **kern | **dynam / *Icello | *Ivioln | * / 4C | 4c | p";
    assert_eq!(list_score_velocities(duet), [80, 48]);
}

#[test]
fn own_spine_takes_precedence_within_part() {
    let header = "**kern | **dynam | **kern | **dynam / *part1 | * | *part1 | *";
    let compact = format!("{header} / 4C | p | 4c | f / 4C | . | 4c | pp");
    assert_eq!(list_score_velocities(&compact), [48, 96, 36, 36]);
}
