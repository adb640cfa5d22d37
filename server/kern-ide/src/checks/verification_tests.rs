//! The verification of safe fixes.

use humdrum::{Score, Span};
use kern_edit::TextEdit;
use melody_models::ignore_cancellation;

use super::check::{Fix, Safety};
use super::verification::{collect_verified_edits, is_same_music};

#[test]
fn is_same_music_detects_each_kind_of_change() {
    let text = "!!!OTL: A\n**kern\t**text\n*k[b-]\t*\n=1\t=1\n4b\\ny 4d\tla\n.\tlo\n*-\t*-\n";
    let is_same = |from, to| {
        is_same_music(&Score::parse_text(text), &Score::parse_text(&text.replace(from, to)))
    };
    assert!(is_same("4b\\ny", "4bny\\") && is_same("\t", "\t\t") && is_same("\n", "\r\n\r\n"));
    for (from, to) in [
        ("4b\\ny", "4bn\\y"),
        ("4d", "8d"),
        (" 4d\tla", "\t4d la"),
        ("lo", "l o"),
        ("b-]", "]"),
        ("=1", "=2"),
        ("**kern", "!! **kern"),
        ("!!!OTL", "!! !!!OTL"),
        (".\tlo\n", ""),
    ] {
        assert!(!is_same(from, to), "{from} to {to}");
    }
}

#[test]
fn collect_verified_edits_drops_only_fixes_that_change_music() {
    let score = Score::parse_text(&format!("**kern\n{}*-\n", "4c.\n".repeat(9)));
    let create_fix = |line| {
        let text = if line == 4 { "4c" } else { "4.c" };
        Fix::create_safe("", [TextEdit::replace_span(Span::from_columns(line, 0..3), text)])
    };
    let edits = collect_verified_edits(
        &score,
        (1..=9).map(create_fix).collect(),
        Safety::Safe,
        &ignore_cancellation,
    )
    .unwrap();
    assert_eq!(
        Vec::from_iter(edits.iter().map(|edit| edit.span.start.line)),
        [1, 2, 3, 5, 6, 7, 8, 9]
    );
}
