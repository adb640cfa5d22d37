//! How each kind of token is transposed.

use humdrum::{Score, Span};
use kern_edit::apply_edits;
use kern_edit::transpose::transpose_selections;
use rand::prelude::*;
use test_fixtures::iter_scores;

use crate::apply_transposition;

/// Asserts that single-spine `tokens` transpose up by `interval` to `expected`, and back down to `tokens`.
fn check_round_trip(tokens: &str, interval: &str, expected: &str) {
    let to_piece = |tokens: &str| format!("**kern / {} / *-", tokens.replace(", ", " / "));
    assert_eq!(apply_transposition(&to_piece(tokens), &format!("+{interval}")), to_piece(expected));
    assert_eq!(apply_transposition(&to_piece(expected), &format!("-{interval}")), to_piece(tokens));
}

#[test]
fn transpose_piece_updates_keys_and_spells_by_interval() {
    let source =
        "**kern | **harm / *k[b-] | * / *d:dor | *F: / 4bn/ | I / 4c# 4B- | . / 4rb | . / *- | *-";
    assert_eq!(
        apply_transposition(source, "+M2"),
        "**kern | **harm / *k[f#] | * / *e:dor | *G: / 4cc#/ | I / 4d# 4c | . / 4rcc | . / *- | *-"
    );
    assert_eq!(
        apply_transposition("**kern / *k[] / *C: / 4f# / 4e / *-", "-M2"),
        "**kern / *k[b-e-] / *B-: / 4en / 4d / *-"
    );
    assert_eq!(
        apply_transposition("**kern / *k[f#c#] / 4c# / *-", "-M10"),
        "**kern / *k[b-e-] / 4AA / *-"
    );
}

#[test]
fn transpose_preserves_forced_hidden_and_editorial_accidentals() {
    check_round_trip("*k[f#], 4en, 4f#y, 4g", "M2", "*k[f#c#g#], 4f#X, 4g#y, 4a");
    check_round_trip("*k[], 4b-i, 4b-X, =, 4b-", "M2", "*k[f#c#], 4ccni, 4ccn, =, 4ccn");
    assert_eq!(
        apply_transposition("**kern / *k[] / 4e- / 4en / *-", "+M2"),
        "**kern / *k[f#c#] / 4fn / 4f# / *-"
    );
}

#[test]
fn transpose_updates_all_key_and_signature_kinds() {
    check_round_trip("*k[b-e-X], *B-:, 4b-", "P4", "*k[b-e-a-X], *E-:, 4ee-");
    check_round_trip("*k[b-e-X], 4b-", "M2", "*k[fnX], 4cc");
    check_round_trip("*k[b-e-f#], *D:frey, 4d", "M2", "*k[g#], *E:frey, 4e");
    check_round_trip(
        "*vk[b-], *ok[], *yyk[f#], *yyG:, 4c",
        "P5",
        "*vk[], *ok[f#], *yyk[f#c#], *yyD:, 4g",
    );
    check_round_trip("*k[f#], 4g, *k[fnb-], 4f", "P5", "*k[f#c#], 4dd, *k[fncn], 4cc");
    check_round_trip("4c, *custos:B-, *custosG", "M2", "4d, *custos:c, *custosA");
}

#[test]
fn transpose_moves_fingered_harmonics_and_skips_unpitched_notes() {
    check_round_trip("2rB 2re- 2bboy, 4rb, 4eR", "M2", "2rc# 2rf 2ccc#oy, 4rcc, 4eR");
}

#[test]
fn transpose_includes_kern_like_and_chord_symbol_spines() {
    let header = "**kern | **kern-cf | **kernyy | **mens | **mxhm";
    assert_eq!(
        apply_transposition(
            &format!("{header} / 1c | 1e | 1g | sB- | B- major/F / *- | *- | *- | *- | *-"),
            "+M2"
        ),
        format!("{header} / 1d | 1f# | 1a | sc | C major/G / *- | *- | *- | *- | *-")
    );
}

#[test]
fn transpose_removes_note_and_respells_ornament_layout_accidentals() {
    assert_eq!(
        apply_transposition("**kern / !LO:N:acc=n#:vis=2 / 4f# / *-", "+m2"),
        "**kern / !LO:N:vis=2 / 4g / *-"
    );
    check_round_trip("*k[], !LO:TR:acc=#, 4eT", "P5", "*k[f#], !LO:TR:acc=#, 4bT");
    check_round_trip("*k[], !LO:TR:acc=-, 4at", "M2", "*k[f#c#], !LO:TR:acc=n, 4bt");
    check_round_trip("*k[], !LO:MOR:acc=#, 4gw", "m3", "*k[b-e-a-], !LO:MOR:acc=n, 4b-w");
    check_round_trip(
        "*k[], !LO:TURN:uacc=-:lacc=#, 4gS",
        "m2",
        "*k[b-e-a-d-g-], !LO:TURN:uacc=--:lacc=n, 4a-S",
    );
}

#[test]
fn transpose_respells_figures_from_their_bass_note() {
    let to_piece = |lines: &str| format!("**kern | **fba / {lines} / *- | *-");
    for (lines, interval, expected) in [
        ("*k[b-] | * / 4G | n / 4D | 6-", "+M2", "*k[f#] | * / 4A | # / 4E | 6n"),
        ("*k[] | * / 2E | 6| 4 / . | 7 #_", "-M2", "*k[b-e-] | * / 2D | 6| 4 / . | 7 #_"),
        ("*k[] | * / 4r | # / 4A 4c | 6:#5r", "-M2", "*k[b-e-] | * / 4r | n / 4G 4B- | 6:#5r"),
        // The sharp cancels the flat of the signature.
        ("*k[b-] | * / 4G | #", "+M2", "*k[f#] | * / 4A | #"),
        ("*k[b-] | * / 4G | #", "+P4", "*k[b-e-] | * / 4c | #"),
    ] {
        let [lines, expected] = [lines, expected].map(|text| to_piece(&text.replace("6|", "6\\")));
        assert_eq!(apply_transposition(&lines, interval), expected);
    }
}

#[test]
fn transpose_error_includes_token() {
    for (source, expected) in [
        ("**kern / *k[b-e] / 4c / *-", "On line 2, *k[b-e] cannot be read"),
        ("**kern / *Bb: / 4c / *-", "On line 2, *Bb: cannot be read"),
        ("**kern / 4c#- / *-", "On line 2, 4c#- cannot be read"),
        ("**kern / 4B♭ / *-", "On line 2, 4B♭ has an error"),
        ("**kern / 4c / *- / 4d / *-", "On line 4, 4d has an error"),
        ("**kern | **violin / 4c | 4e / *- | *-", "On line 1, **violin has an error"),
        ("**kern | **harte / 4c | C:maj / *- | *-", "On line 2, C:maj is in a spine that cannot"),
        ("**kern | **pitch / 4c | C4 / *- | *-", "On line 2, C4 is in a spine that cannot"),
    ] {
        let message = apply_transposition(source, "+M2");
        assert!(message.starts_with(expected), "{message}");
    }
}

#[test]
fn transpose_reports_error_reason() {
    assert!(apply_transposition("**kern / 4c / *-", "+P3").starts_with("Give a direction"));
    assert!(
        apply_transposition("**kern / 4c### / *-", "+A1").starts_with("On line 2, 4c### would")
    );
    assert!(
        apply_transposition("**kern / 4cd / *-", "+M2")
            .starts_with("On line 2, 4cd cannot be read")
    );
    assert!(apply_transposition("!! nothing", "+M2").starts_with("There are no notes"));
}

#[test]
fn transpose_round_trips() {
    for (text, mut rng) in iter_scores(64) {
        let interval =
            ["M2", "m2", "m3", "P4", "A4", "d5", "M7", "P8", "m10", "A1"].choose(&mut rng).unwrap();
        let transpose_text = |text: &str, direction| {
            let score = Score::parse_text(text);
            apply_edits(
                &score,
                &transpose_selections(
                    &score,
                    &[Span::default()],
                    None,
                    &format!("{direction}{interval}"),
                )
                .unwrap(),
            )
        };
        let transposed_text = transpose_text(&text, '+');
        assert_ne!(transposed_text, text);
        // A natural sign that the intermediate key required may remain.
        assert_eq!(
            transpose_text(&transposed_text, '-').replace('n', ""),
            text.replace('n', ""),
            "{interval}"
        );
    }
}
