//! The section of the hover that gives a note's section and phrase.

use expect_test::expect;
use test_fixtures::build_piece;
use test_fixtures::examples::{AU_CLAIR, build_ternary_duet};

use crate::fixture::Fixture;
use crate::hover::compute_hover;

/// The text between the syntax section and the surprisal section of the hover.
fn get_hover_text(fixture: &Fixture) -> String {
    let hover = compute_hover(&fixture.analysis, &fixture.settings, fixture.cursor).unwrap();
    let paragraphs = hover.contents.as_plain_text().split("\n\n").skip(2);
    Vec::from_iter(paragraphs.take_while(|text| !text.starts_with("Surprisal"))).join("\n\n")
}

#[test]
fn hover_shows_probability_and_cues_for_default_predictor() {
    let fixture = Fixture::new(&AU_CLAIR.replace("=5\n", "=5\n§"));
    let hover = get_hover_text(&fixture);
    assert!(
        hover.starts_with("Section A starts here (")
            && hover.contains("it repeats bars 1–4.\nPhrase a starts here: bars 5–"),
        "{hover}"
    );
    assert!(hover.contains("% likely") && hover.contains("- it follows a long note"), "{hover}");
}

#[test]
fn hover_omits_probability_for_rule_based_predictor() {
    expect![[r#"
        Phrase a starts here: lines 5–6; it repeats lines 2–3.
        A boundary is predicted (by rests)."#]]
    .assert_eq(&get_hover_text(&Fixture::with_rest_predictor(&build_piece("4c 4d 4r §4c 4d"))));
    assert_eq!(
        get_hover_text(&Fixture::with_rest_predictor(&build_piece("4c 4d 4r 4c §4d"))),
        "In phrase a, lines 5–6"
    );
}

#[test]
fn hover_in_accompaniment_names_section_and_passage_before_chord() {
    expect![[r#"
        In section A′, bars 9–12

        Bars 9–12 repeat 1–4 in all voices, with a difference in bar 10."#]]
    .assert_eq(&get_hover_text(&Fixture::new(&build_ternary_duet().replace("4B\t", "§4B\t"))));
}
