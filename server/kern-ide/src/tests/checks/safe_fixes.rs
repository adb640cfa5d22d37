//! What "fix all" and formatting must preserve.

use humdrum::{Record, Score, Token};
use test_fixtures::{iter_scores, mutate_text};

use crate::fixture::Fixture;

#[test]
fn fix_all_preserves_token_kinds() {
    assert_eq!(Fixture::from_tokens("#*4G \u{8}!4c").compute_fix_all_edits(), []);
}

#[test]
fn fix_all_skips_suggested_fixes() {
    let fixture = Fixture::new("Title\r\n**kern\r\n4c. \r\n1.5d ");
    assert_eq!(fixture.apply_action("Apply all"), "!! Title\r\n**kern\r\n4.c\r\n1.5d\r\n*-");
}

#[test]
fn format_preserves_possible_chords() {
    for line in ["\t4f 4a", "4f 4a", "4f 4a\t"] {
        let fixture = Fixture::new(&format!("**kern\t**kern\n2C\t4e 4g\n{line}\n*-\t*-\n"));
        for edits in [fixture.compute_formatting_edits(), fixture.compute_fix_all_edits()] {
            assert!(fixture.apply_edits(&edits).contains("4f 4a"), "{line:?}");
        }
    }
}

#[test]
fn format_and_safe_fixes_preserve_events() {
    let (mut checked_count, mut edited_counts) = (0, [0; 2]);
    for (mut text, mut rng) in iter_scores(400) {
        (0..3).for_each(|_| mutate_text(&mut text, &mut rng));
        let fixture = Fixture::new(&text);
        // A line with spaces for tabs has no events until it is fixed.
        if fixture.run_syntax_checks().iter().any(|diagnostic| diagnostic.code == "spaces-for-tabs")
        {
            continue;
        }
        checked_count += 1;
        let edit_lists = [fixture.compute_formatting_edits(), fixture.compute_fix_all_edits()];
        for (edits, edited_count) in edit_lists.into_iter().zip(&mut edited_counts) {
            *edited_count += usize::from(!edits.is_empty());
            let edited = fixture.apply_edits(&edits);
            assert_eq!(
                summarize_events(&Score::parse_text(&edited)),
                summarize_events(fixture.get_score()),
                "{text}\n{edited}"
            );
        }
    }
    assert!(
        checked_count >= 350 && edited_counts.iter().all(|&count| count >= 60),
        "of {checked_count} texts, formatting and fix-all changed {edited_counts:?}"
    );
}

fn summarize_events(score: &Score) -> Vec<String> {
    let events =
        score.iter_records().flat_map(Record::iter_tokens).filter(|token| token.is_event());
    let summarize_event = |token: Token| {
        let pitches: Vec<_> = token.iter_notes().map(|note| note.get_sounding_pitch()).collect();
        format!("{:?}", (token.get_track(), token.get_onset(), token.get_duration(), pitches))
    };
    events.map(summarize_event).collect()
}
