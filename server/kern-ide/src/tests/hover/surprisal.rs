//! The section of the hover that gives a note's surprisal.

use humdrum::Position;
use serde_json::json;
use test_fixtures::examples::build_twinkle;

use crate::fixture::Fixture;
use crate::hover::compute_hover;
use crate::structure::compute_structure;
use crate::tests::scores::create_surprisal_fixture;

#[test]
fn hover_hints_and_overlay_report_same_surprisal() {
    let fixture = create_surprisal_fixture(&build_twinkle("§4b-"), json!({"hints": true}));
    let line = fixture.cursor.line..fixture.cursor.line + 1;
    let bits = format!("{:.1}", fixture.compute_overlay(line.clone()).voices[0].notes[0].surprisal);
    let hover =
        compute_hover(&fixture.analysis, &fixture.settings, fixture.cursor).unwrap().contents;
    let expected = format!("Surprisal {bits} bits for b-, a chance of under 1%\nExpected g ");
    assert!(hover.as_plain_text().contains(&expected), "{}", hover.as_plain_text());
    assert!(fixture.compute_hints(line).iter().any(|hint| hint.label.trim() == bits));
    assert_eq!(
        format!(
            "{:.1}",
            compute_structure(&fixture.analysis, &fixture.settings, fixture.cursor).unwrap().notes
                [8]
            .surprisal
        ),
        bits
    );
}

/// A melody note that is tied under a higher note, a tied inner note, a grace note and a split.
const CHORDS: &str = "**kern\n*k[b-e-]\n[4B- [4e-\n4B-] 4e-] 4g\n8qa\n*^\n4cc\t4f\n*v\t*v\n*-\n";

fn create_chord_fixture(model: &str) -> Fixture {
    let settings =
        json!({"surprisal": {"model": model, "hints": true}, "phrases": {"hints": false}});
    Fixture::with_settings(CHORDS, settings)
}

fn get_hover_text(fixture: &Fixture, position: Position) -> String {
    let hover = compute_hover(&fixture.analysis, &fixture.settings, position).unwrap();
    hover.contents.as_plain_text().to_owned()
}

#[test]
fn hover_and_overlay_report_own_surprisal_of_every_written_note() {
    let fixture = create_chord_fixture("default");
    let overlay = fixture.compute_overlay(0..99);
    let mut pitches = Vec::new();
    for note in overlay.voices[0].notes.iter().chain(&overlay.other_notes) {
        for location in &note.locations {
            let record = fixture.get_score().get_record(location.line - 1).unwrap();
            let token = record.get_token(location.field - 1).unwrap();
            let member = token.iter_notes().nth(location.member.saturating_sub(1)).unwrap();
            let (pitch, span) = (member.pitch.unwrap(), token.get_subspan(member.range));
            for position in [span.start, span.end] {
                let text = get_hover_text(&fixture, position);
                let expected = format!("Surprisal {:.1} bits for {pitch},", note.surprisal);
                assert!(text.contains(&expected), "{expected} in {text}");
                assert!(!text.contains("A#") && !text.contains("d#"), "{text}");
                let hover = compute_hover(&fixture.analysis, &fixture.settings, position);
                assert_eq!(hover.unwrap().span, span);
            }
            pitches.push(pitch.to_string());
        }
    }
    assert_eq!(pitches, ["e-", "g", "cc", "B-", "B-", "e-", "a", "f"]);
}

#[test]
fn surprisal_hints_give_chord_one_value() {
    let fixture = create_chord_fixture("default");
    let hints = fixture.compute_hints(0..99);
    let lines = Vec::from_iter(hints.iter().map(|hint| hint.position.line));
    assert_eq!(lines, [2, 3, 4, 6, 6]);
    let chord = fixture.analysis.predict_lines(2..3);
    let [low, high] = [0, 1].map(|index| chord[index].prediction.unwrap().surprisal);
    assert_eq!(
        hints[0].label,
        if low.0 > high.0 { format!(" B- {:.1}", low.0) } else { format!(" e- {:.1}", high.0) }
    );
    let tooltip = hints[0].tooltip.as_ref().unwrap().as_plain_text();
    assert!(
        tooltip.starts_with(&format!("B- {low}")) && tooltip.contains(&format!("\ne- {high}")),
        "{tooltip}"
    );
    assert!(hints[3].label.starts_with(" cc ") && hints[4].label.starts_with(" · f "));
}

#[test]
fn melody_model_reports_only_melody_notes() {
    let fixture = create_chord_fixture("melody");
    assert!(get_hover_text(&fixture, Position { line: 2, column: 1 }).contains("bits for e-,"));
    assert!(!get_hover_text(&fixture, Position { line: 4, column: 1 }).contains("Surprisal"));
    let hints = fixture.compute_hints(0..99);
    assert_eq!(Vec::from_iter(hints.iter().map(|hint| hint.position.line)), [2, 3, 6]);
}
