//! Small texts that would expand to huge performances.

use kern_convert::PerformanceError::{TooLong, TooManyEvents, TooManyLabels};
use kern_convert::limits::MAX_LABEL_COUNT;
use test_fixtures::build_piece;

use crate::{convert_text, try_perform_text};

fn build_repeated_piece(pass_count: usize, tokens: &str) -> String {
    build_piece(&format!("*>[{}] *>A {tokens}", vec!["A"; pass_count].join(",")))
}

#[test]
fn long_piece_is_played_with_its_repeats() {
    assert_eq!(
        convert_text(&build_repeated_piece(2, &"16c 16d = ".repeat(10_000))).notes.len(),
        40_000
    );
}

#[test]
fn expansions_past_limits_are_refused() {
    for (text, expected) in [
        (build_repeated_piece(MAX_LABEL_COUNT + 1, "4c"), TooManyLabels { line: 1 }),
        (build_repeated_piece(MAX_LABEL_COUNT, &"256c ".repeat(1_000)), TooManyEvents),
        (build_repeated_piece(MAX_LABEL_COUNT, &"qc ".repeat(1_000)), TooManyEvents),
        (build_repeated_piece(MAX_LABEL_COUNT, &"256r ".repeat(1_000)), TooManyEvents),
        (build_repeated_piece(MAX_LABEL_COUNT, &"*MM60 ".repeat(1_000)), TooManyEvents),
        (build_repeated_piece(MAX_LABEL_COUNT, "000c"), TooLong),
        (build_piece("1%50000c@999999@"), TooManyEvents),
        (build_piece("1%1000000c"), TooLong),
    ] {
        assert_eq!(try_perform_text(&text).err(), Some(expected), "{}", &text[text.len() - 20..]);
    }
}

#[test]
fn longest_note_fits_in_delta_time() {
    assert_eq!(convert_text(&build_piece("1%62500c")).notes[0].end, 250_000 * 960);
}
