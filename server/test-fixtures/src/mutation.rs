//! Random edits that imitate half-typed text.

use rand::prelude::*;
use rand::rngs::ChaCha8Rng;

/// Each group is equally likely, so that a longer list of signifiers does not make separators rare.
#[rustfmt::skip]
const FRAGMENT_GROUPS: [&[&str]; 7] = [
    &["", "", "", "\t", "\n", "\r\n", "\r", " ", "  "],
    &["", "é", "𝄞", "♭", "\u{a0}", "\u{feff}", "\u{2028}", "\n!! 𝄞\u{2028}\n", "\n!!!RDF**kern: 𝄞 = marked\n"],
    // Durations and pitches, some at the limits of their types.
    &[
        ".", "4", "8", "0", "%", "1.5", "c", "GG", "#", "-", "n", "r", "q", "4g\n", "2r\n", "999983c", "1%1000000c",
        "999979%999961c", "cccccccccc",
    ],
    &["[", "]", "_", "(", "&)", "{", "}", "L", "/", ";", "y", "yy", "X", "\"", "@", "@16@", "N", "N[", "R"],
    // Record prefixes, barlines and spine paths.
    &["=", "==", "=7", "==9", "=:|3", "=\n", "!", "!!", "!!!", "*", "*^", "*v", "*x", "*+", "*-"],
    &[
        "**kern", "**kern ", "**text", "*M", "*M3/4", "*M0/0", "*M999999999/1", "*M4/999983", "*k[", "*k[b-]",
        "*k[b-X]", "*d:", "*Bb:", "*clef", "*>[", "*>A", "*o",
    ],
    &["", "\t", "\n", "c", "8", "\n*^\n4c\t4e\n*v\t*v\n", "\n*-\n**kern\n"],
];

/// Whole records: the text for the first spine, and the token for each other spine.
const RECORD_FRAGMENTS: [(&str, &str); 10] = [
    ("*^", "*"),
    ("*v\t*v", "*"),
    ("*-", "*-"),
    ("**kern", "**kern"),
    ("**kern", "**text"),
    ("*S/ossia", "*"),
    ("*M6/8", "*M6/8"),
    ("=", "="),
    ("c", "e"),
    ("4c", "4e"),
];

/// Replaces a random range of `text`, which may be empty, with a fragment.
pub fn mutate_text(text: &mut String, rng: &mut ChaCha8Rng) {
    let start = text.floor_char_boundary(rng.random_range(0..=text.len()));
    let end = text.floor_char_boundary(start + choose_deletion_length(rng));
    let fragment = choose_fragment(text, rng);
    text.replace_range(start..end, &fragment);
}

pub fn choose_deletion_length(rng: &mut ChaCha8Rng) -> usize {
    *[0, 0, 0, 0, 1, 1, 1, 2, 3, 20, 30, 400].choose(rng).unwrap()
}

/// Chooses text to insert into `text`. A whole record fits the spine count of the first header.
pub fn choose_fragment(text: &str, rng: &mut ChaCha8Rng) -> String {
    if !rng.random_ratio(1, 8) {
        return FRAGMENT_GROUPS.choose(rng).unwrap().choose(rng).unwrap().to_string();
    }
    let header = text.lines().find(|line| line.starts_with("**"));
    let tab_count = header.map_or(0, |header| header.matches('\t').count());
    let (first, other) = RECORD_FRAGMENTS.choose(rng).unwrap();
    format!("\n{first}{}\n", format!("\t{other}").repeat(tab_count))
}
