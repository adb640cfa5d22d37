//! Tests the timeline and playback order of small scores.

use humdrum::{Score, Time};
use test_fixtures::{build_piece, expand_compact};

fn parse_valid_score(text: &str) -> Score {
    let score = Score::parse_text(text);
    assert_eq!(score.collect_errors(), []);
    score
}

/// `pitch:duration` for each played note of a one-spine tune.
fn format_played_notes(tokens: &str) -> String {
    let score = parse_valid_score(&build_piece(tokens));
    let piece = score.iter_pieces().next().unwrap();
    let timeline = piece.build_timeline();
    let mut current_time = Time::ZERO;
    let played_notes =
        timeline.play_segments(&piece.compute_played_order()).into_iter().map(|note| {
            assert_eq!(
                std::mem::replace(&mut current_time, note.onset + note.duration),
                note.onset
            );
            format!("{}:{}", timeline.get_notes()[note.index].pitch.unwrap(), note.duration)
        });
    Vec::from_iter(played_notes).join(" ")
}

#[test]
fn playback_order_follows_default_expansion_list() {
    assert_eq!(
        format_played_notes("*>[A,A,B] *>norep[A,B] *>A 4c 4d =2:|! *>B 2e =="),
        "c:1 d:1 c:1 d:1 e:2"
    );
    assert_eq!(format_played_notes("*>norep[A,B] *>[B,A] 4g *>A 4c *>B 4d"), "g:1 d:1 c:1");
}

#[test]
fn playback_order_falls_back_to_repeat_barlines() {
    assert_eq!(format_played_notes("4c =:|!|: 4d =:|! 4e =="), "c:1 c:1 d:1 d:1 e:1");
    assert_eq!(format_played_notes("*>[X] 4c =!|: 4d ==:|!"), "c:1 d:1 d:1");
    assert_eq!(format_played_notes("=1 4c =2a 4d =2b:|! 4e =="), "c:1 d:1 c:1 e:1");
    assert_eq!(format_played_notes("*>A 4c = *>A1 4d =:|! *>A2 4e =="), "c:1 d:1 c:1 e:1");
    assert_eq!(format_played_notes("*thru 4c =:|! 4c =="), "c:1 c:1");
}

#[test]
fn played_order_follows_one_expansion_list_per_strain() {
    for (tokens, expected) in [
        ("*>[A,A] *>A 4c *>[B,B] 4g *>B 4d", "c:1 c:1 g:1 d:1 d:1"),
        ("*>[A,A] *>A 4c *>[A] *>A 4d", "c:1 c:1 d:1"),
        ("*>[A,A] *>A 4c *>B *>[B,B1,B] 4d *>B1 4e", "c:1 c:1 d:1 e:1 d:1"),
        // The second list has an undefined label, so its strain follows the barlines.
        ("*>[A] *>A 4c = *>[B,X] *>B 4d =:|!", "c:1 d:1 d:1"),
        // A restated list is played once.
        ("*>[A,B,A] *>A 4c *>[A,B,A] *>B 4d *>[A,B,A]", "c:1 d:1 c:1"),
    ] {
        assert_eq!(format_played_notes(tokens), expected, "{tokens}");
    }
}

#[test]
fn played_order_takes_repeated_label_in_its_turn() {
    assert_eq!(format_played_notes("*>[A,A,B,A] *>A 4c *>B 4d *>A 4e"), "c:1 c:1 d:1 e:1");
}

#[test]
fn played_order_ignores_labels_of_part_with_another_list() {
    let text = "**kern\t**kern\n*>[A,A,B]\t*>[A,B,C]\n*>A\t*>A\n4C\t4c\n*\t*>B\n4D\t4d\n*>B\t*>C\n4E\t4e\n";
    let segments = Score::parse_text(text).iter_pieces().next().unwrap().compute_played_order();
    assert_eq!(Vec::from_iter(segments.into_iter().map(|segment| segment.lines)), [0..6, 2..8]);
}

#[test]
fn play_segments_keeps_tie_across_empty_section() {
    assert_eq!(format_played_notes("*>[A,C,B] *>A [4c *>B 4c] = *>C"), "c:2");
}

#[test]
fn play_segments_merges_ties_into_each_ending() {
    assert_eq!(
        format_played_notes("*>[A,A1,A,A2] *>A [4c = *>A1 4c] =:|! *>A2 2c] 4d"),
        "c:2 c:3 d:1"
    );
    assert_eq!(format_played_notes("[4c 4c_ 4c]"), "c:3");
}

#[test]
fn timeline_finds_simultaneous_notes_in_chords_and_subspines() {
    let score = parse_valid_score(&expand_compact(
        "**kern | **kern / * | *^ / 1C | 4e 2g | 2cc / . | 4f | . / . | 8qa | . / . | 2r | 2bR / *- | *- | *-",
    ));
    let timeline = score.iter_pieces().next().unwrap().build_timeline();
    let format_notes = |indices: Vec<usize>| {
        let notes = indices.into_iter().map(|index| timeline.get_notes()[index]);
        Vec::from_iter(notes.map(|note| format!("{:?}@{}.{}", note.pitch, note.track, note.layer)))
            .join(" ")
    };
    assert_eq!(timeline.get_notes().len(), 7);
    assert_eq!(
        format_notes(timeline.find_sounding_with(4)),
        "Some(C)@0.0 Some(g)@1.0 Some(cc)@1.1"
    );
    assert_eq!(
        format_notes(timeline.find_sounding_at(Time::from_quarters(2))),
        "Some(C)@0.0 None@1.1"
    );
    assert_eq!(timeline.find_sounding_at(Time::from_quarters(4)), []);
}
