//! The actions that remove and add ornaments.

use expect_test::expect;
use humdrum::Score;
use test_fixtures::{generate_short_tune, iter_seeds};

use crate::actions::{ActionError, ActionId};
use crate::fixture::Fixture;

/// Applies the action whose title starts with `title` to `tokens`, and returns the resulting tokens.
fn apply_action(title: &str, tokens: &str) -> String {
    let text = Fixture::from_tokens(tokens).apply_action(title);
    text["**kern\n".len()..text.len() - "\n*-\n".len()].replace('\n', " ")
}

fn get_action_error(title: &str, tokens: &str) -> String {
    let fixture = Fixture::from_tokens(tokens);
    fixture.resolve_action(&fixture.find_action(title)).unwrap_err().to_string()
}

#[test]
fn reduce_adds_ornament_duration_to_kept_note() {
    let tokens = "*M6/8 =1 {§4cc 8dd 8.ee 16ff 8ee =2 4dd 8b 8.g 16a 8b =3 2.cc} =4 {4e 8f 4.g} ==";
    expect!["*M6/8 =1 {4.cc 4ee 8ee =2 4dd 8b 4g 8b =3 2.cc} =4 {4e 8f 4.g} =="]
        .assert_eq(&apply_action("Reduce this phrase by one level", tokens));
    expect!["*M6/8 =1 {4.cc 4.ee =2 4dd 8b 4.g =3 2.cc} =4 {4e 8f 4.g} =="]
        .assert_eq(&apply_action("Reduce this phrase to its skeleton", tokens));
}

#[test]
fn reduce_preserves_syllables() {
    let song =
        "**kern\t**text\n*M2/4\t*\n=1\t=1\n§8c\tla\n8d\tli\n4e\tlo\n=2\t=2\n2g§\tlu\n*-\t*-\n";
    let reduced = Fixture::new(song).apply_action("Reduce the selection by");
    assert_eq!(reduced, song.replace('§', "").replace("8d", "8c"));
}

#[test]
fn elaborate_uses_pitches_of_key() {
    let tokens = "*k[b-] *d: *M3/4 =1 §4d 4f 4a =2 4.b- 8g 4e =3 2c# 4e =4 2.d§";
    expect!["*k[b-] *d: *M3/4 =1 8d 8B- 8f 8d 8a 8f =2 4b- 8a 8g 8e 8d =3 4c# 4d 8e 8g =4 2.d"]
        .assert_eq(&apply_action("Elaborate the selection throughout", tokens));
}

#[test]
fn actions_return_error_when_nothing_changes() {
    assert!(get_action_error("Reduce", "*M2/4 =1 §2c =2 2g§").contains("nothing to take out"));
    assert!(get_action_error("Elaborate", "*M2/4 =1 §16c 16e 4.g§").contains("no room"));
}

#[test]
fn actions_preserve_barline_onsets_and_line_endings() {
    let list_barline_onsets = |score: &Score| {
        let barlines = score.iter_records().filter(|record| record.get_text().starts_with('='));
        barlines.map(|record| record.get_onset()).collect::<Vec<_>>()
    };
    let (mut reduction_count, mut elaboration_count) = (0, 0);
    for (_, mut rng) in iter_seeds(48) {
        let text = generate_short_tune(&mut rng).replace('\n', "\r\n");
        let fixture = Fixture::new(&format!("§{text}§"));
        for action in fixture.list_enabled_actions() {
            let applied_count = match action.id {
                ActionId::Reduce(_) => &mut reduction_count,
                ActionId::Elaborate(_) => &mut elaboration_count,
                _ => continue,
            };
            let edited = match fixture.resolve_action(&action) {
                Ok(edits) => fixture.apply_edits(&edits),
                Err(ActionError::Grammar(_)) => continue,
                Err(error) => panic!("{}: {error}\n{text}", action.title),
            };
            let score = Score::parse_text(&edited);
            assert!(edited != text && score.collect_errors().is_empty(), "{edited}");
            assert_eq!(
                list_barline_onsets(&score),
                list_barline_onsets(fixture.get_score()),
                "{edited}"
            );
            assert_eq!(edited.matches('\n').count(), edited.matches("\r\n").count(), "{edited}");
            *applied_count += 1;
        }
    }
    assert!(
        reduction_count >= 70 && elaboration_count >= 70,
        "{reduction_count} reductions, {elaboration_count} elaborations"
    );
}
