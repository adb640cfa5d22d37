//! The actions that write predicted phrases as braces.

use humdrum::{Position, Span};
use test_fixtures::examples::AU_CLAIR;
use test_fixtures::{build_piece, join_lines};

use crate::actions::{ActionError, ActionId, ActionState};
use crate::fixture::Fixture;
use crate::tests::scores::TWO_PHRASED_VOICES;

#[test]
fn actions_insert_balanced_braces_around_ties_and_chords() {
    let fixture =
        Fixture::with_rest_predictor("**kern\r\n4c\r\n4r\r\n(4e 4g\r\n§[4f)\r\n4f]\r\n*-\r\n");
    assert_eq!(
        fixture.apply_action("Mark this phrase"),
        "**kern\r\n4c\r\n4r\r\n{(4e 4g\r\n[4f)\r\n4f]}\r\n*-\r\n"
    );
    let marked_text = Fixture::with_rest_predictor(&build_piece("§4c 4r {4d 4r 4e} 4f 4r 4g 4a"))
        .apply_action("Mark all phrases");
    assert_eq!(join_lines(&marked_text), "**kern {4c} 4r {4d 4r 4e} {4f} 4r {4g 4a} *-");
}

#[test]
fn mark_all_covers_one_voice_or_every_voice() {
    let fixture = Fixture::with_rest_predictor(TWO_PHRASED_VOICES);
    assert_eq!(fixture.apply_action("Mark all phrases in this voice").matches('{').count(), 3);
    assert_eq!(fixture.apply_action("Mark all phrases in every voice").matches('}').count(), 5);
}

#[test]
fn actions_are_disabled_after_mark_all() {
    let mut fixture = Fixture::new(&Fixture::new(AU_CLAIR).apply_action("Mark all phrases"));
    fixture.select_span(Span::from_position(Position { line: 20, column: 0 }));
    let actions = fixture
        .list_actions()
        .into_iter()
        .filter(|action| matches!(action.id, ActionId::MarkPhrases(_)));
    assert_eq!(
        Vec::from_iter(actions.map(|action| action.state)),
        [ActionError::PhraseMarked, ActionError::AllPhrasesMarked].map(ActionState::Disabled)
    );
}
