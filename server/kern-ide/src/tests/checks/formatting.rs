//! Formatting, which repairs only separators.

use rand::prelude::*;
use test_fixtures::iter_scores;

use crate::fixture::Fixture;

#[test]
fn spaces_for_tabs_reports_pasted_score_once_with_one_fix() {
    let pasted =
        "**kern  **kern\n*^      *\n4C  4G  4e 4g\n.   .   .\n\n*v *v *\n! a b   ! c\n*-      *-\n";
    assert_eq!(Fixture::new(pasted).format_diagnostics(), "1:spaces-for-tabs 5:blank-line");
    assert_eq!(
        Fixture::new(pasted).apply_formatting(),
        "**kern\t**kern\n*^\t*\n4C\t4G\t4e 4g\n.\t.\t.\n*v\t*v\t*\n! a b\t! c\n*-\t*-\n"
    );
}

#[test]
fn format_preserves_ambiguous_text() {
    for text in [
        "**kern\t**kern\n2C\t4e\n\t4f\n*-\t*-\n",
        "**kern\t**kern\t**kern\n4C 4G\t4e\n*-\t*-\t*-\n",
        "**kern\t**text\n4c\ttwo  words\n*-\t*-\n!! a comment \n",
        "\u{feff}**kern\r\n4c.\r\n",
    ] {
        assert_eq!(Fixture::new(text).apply_formatting(), text);
    }
}

#[test]
fn format_preserves_empty_cells_on_consecutive_lines() {
    let text = "**kern\t**kern\t**kern\n4C\t2e\t4g\n4D\t\t4a\n4E\t\t4b\n*-\t*-\t*-\n";
    assert_eq!(Fixture::new(text).compute_formatting_edits(), []);
}

#[test]
fn format_preserves_chord_or_lyric_beside_empty_cell() {
    for text in [
        "**kern\t**kern\n4C\t4e\n4d  4f\t\n*-\t*-\n",
        "**kern\t**kern\n4C\t4e\n\t4d  4f\n*-\t*-\n",
        "**kern\t**text\t**text\n4c\ta\tb\n4d\t\tof  the\n*-\t*-\t*-\n",
    ] {
        assert_eq!(Fixture::new(text).apply_formatting(), text);
    }
}

#[test]
fn format_repairs_unambiguous_lines_of_pasted_text() {
    let build_pasted_text =
        |line| format!("**kern  **kern  **kern\n{line}\n4c      4e      4g\n*-      *-      *-\n");
    for (line, expected) in [
        ("4d 4f           4a", "4d 4f           4a"),
        ("4d      4f", "4d      4f"),
        ("4d      8f      4a", "4d\t8f\t4a"),
        ("(4ddd#) 4f      4a", "(4ddd#)\t4f\t4a"),
        ("4d 4f   4a      4cc", "4d 4f\t4a\t4cc"),
    ] {
        let expected = format!("**kern\t**kern\t**kern\n{expected}\n4c\t4e\t4g\n*-\t*-\t*-\n");
        assert_eq!(Fixture::new(&build_pasted_text(line)).apply_formatting(), expected);
    }
}

#[test]
fn format_normalizes_whitespace() {
    let (mut score_count, mut second_pass_count) = (0, 0);
    for (text, mut rng) in iter_scores(64) {
        let mut unformatted = String::new();
        for line in text.split_inclusive('\n') {
            let (content, ending) = line.split_at(line.trim_end().len());
            let mut choose_text = |choices: &[&'static str]| *choices.choose(&mut rng).unwrap();
            let content =
                content.replace('\t', choose_text(&["\t", "\t", "\t\t", " \t", "\t ", "   "]));
            let trailing_whitespace =
                if content.starts_with("!!") { "" } else { choose_text(&["", "", " ", "\t"]) };
            unformatted +=
                &[choose_text(&["", "", " ", "\t"]), &content, trailing_whitespace, ending]
                    .concat();
            unformatted += if choose_text(&["", "", "", "blank"]).is_empty() { "" } else { ending };
        }
        let mut formatted = Fixture::new(&unformatted).apply_formatting();
        score_count += 1;
        // A line with spaces for tabs can make the next bar's timing unknown, which delays a repair there.
        if formatted.contains("   ") {
            formatted = Fixture::new(&formatted).apply_formatting();
            second_pass_count += 1;
        }
        // Trailing whitespace in a comment is part of its text.
        let formatted = formatted.replace("! x ", "! x");
        let first_mismatch =
            formatted.lines().zip(text.lines()).find(|(actual, expected)| actual != expected);
        assert!(formatted == text, "{first_mismatch:?} in\n{unformatted}");
    }
    assert!(
        second_pass_count * 20 <= score_count,
        "{second_pass_count} of {score_count} scores need two passes"
    );
}
