//! Adding and removing spines.

use humdrum::Score;
use kern_edit::apply_edits;
use kern_edit::spines::{add_spine, remove_spine};
use rand::prelude::*;
use test_fixtures::{expand_compact, iter_scores, to_compact};

fn add_kern_spine(text: &str, track: usize) -> String {
    let score = Score::parse_text(text);
    apply_edits(&score, &add_spine(score.iter_pieces().next().unwrap(), track, "**kern").unwrap())
}

fn remove_track(text: &str, track: usize) -> String {
    let score = Score::parse_text(text);
    apply_edits(&score, &remove_spine(&score, score.iter_pieces().next().unwrap(), track).unwrap())
}

#[test]
fn add_spine_follows_splits_and_adds_rest_per_bar() {
    let source = "**kern | **text | **kern / *M3/4 | * | *M3/4 / 4C | a | 4e / =1 | =1 | =1 / *^ | * | * / \
        8qD | . | . | . / 2.C | 2.G | b | 2.e / *v | *v | * | * / *- | *- | *-";
    assert_eq!(
        to_compact(&add_kern_spine(&expand_compact(source), 0)),
        "**kern | **text | **kern | **kern / *M3/4 | * | *M3/4 | *M3/4 / 4C | a | 4r | 4e / \
         =1 | =1 | =1 | =1 / *^ | * | * | * / 8qD | . | . | . | . / 2.C | 2.G | b | 2.r | 2.e / \
         *v | *v | * | * | * / *- | *- | *- | *-"
    );
}

#[test]
fn remove_spine_deletes_null_lines_and_separates_joins() {
    let source = "**kern | **kern | **kern / *^ | * | *^ / 2C | 2E | 4g | 2c | 2e / . | . | 4a | . | . / \
        *v | *v | * | *v | *v / *- | *- | *-";
    assert_eq!(
        to_compact(&remove_track(&expand_compact(source), 1)),
        "**kern | **kern / *^ | *^ / 2C | 2E | 2c | 2e / *v | *v | * | * / * | *v | *v / *- | *-"
    );
}

#[test]
fn remove_spine_preserves_sections_and_tempo() {
    let source =
        "**kern | **kern / *>[A,A] | * / *>A | * / *MM60 | * / *clefF4 | * / 4C | 4e / *- | *-";
    assert_eq!(
        to_compact(&remove_track(&expand_compact(source), 0)),
        "**kern / *>[A,A] / *>A / *MM60 / 4e / *-"
    );
}

#[test]
fn add_and_remove_spine_round_trips() {
    for (text, mut rng) in iter_scores(32) {
        // The lyrics in track 2 stay beside their notes.
        let &(track, added_track) = [(0, 1), (1, 3), (3, 4)].choose(&mut rng).unwrap();
        assert_eq!(remove_track(&add_kern_spine(&text, track), added_track), text);
    }
}
