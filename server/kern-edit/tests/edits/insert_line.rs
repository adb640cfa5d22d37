//! Inserting null lines, interpretation lines and barlines.

use humdrum::Score;
use kern_edit::insert_line::{insert_barline, insert_uniform_line};
use kern_edit::{EditError, apply_edits};
use test_fixtures::{expand_compact, to_compact};

use crate::edit_compact;

fn apply_barline(source: &str) -> Result<String, EditError> {
    edit_compact(source, |score, selection| insert_barline(score, selection.start.line))
}

#[test]
fn insert_uniform_line_uses_spine_count_after_line() {
    let score = Score::parse_text(&expand_compact("**kern | **kern / *^ | *"));
    let edited = apply_edits(&score, &[insert_uniform_line(&score, 1, ".").unwrap()]);
    assert_eq!(to_compact(&edited), "**kern | **kern / *^ | * / . | . | .");
}

#[test]
fn insert_uniform_line_preserves_line_ending() {
    let score = Score::parse_text("**kern\r\n4c\r\n*-\r\n");
    let edited = apply_edits(&score, &[insert_uniform_line(&score, 1, "*").unwrap()]);
    assert_eq!(edited, "**kern\r\n4c\r\n*\r\n*-\r\n");
}

#[test]
fn insert_barline_uses_next_free_number() {
    for (source, expected) in [
        ("**kern / *M2/4 / §4c / *-", "**kern / *M2/4 / 4c / =1 / *-"),
        ("**kern / *M2/4 / §2c / *-", "**kern / *M2/4 / 2c / =2 / *-"),
        ("**kern / =7 / §2c / 2d / =8", "**kern / =7 / 2c / = / 2d / =8"),
    ] {
        assert_eq!(apply_barline(source).unwrap(), expected);
    }
}

#[test]
fn insert_barline_rejects_note_that_would_cross_it() {
    assert_eq!(
        apply_barline("**kern | **kern / 2C | §4e / . | 4f / *- | *-"),
        Err(EditError::NoteAcrossBarline { token: "2C".into(), line: 1 })
    );
}
