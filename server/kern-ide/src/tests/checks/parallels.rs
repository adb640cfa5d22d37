//! Parallel fifths and octaves.

use rand::prelude::*;
use rand::rngs::ChaCha8Rng;
use serde_json::json;
use test_fixtures::expand_compact;

use crate::fixture::Fixture;

fn create_fixture(text: &str) -> Fixture {
    let levels = json!({"parallel-fifths": "warning", "parallel-octaves": "warning"});
    Fixture::with_settings(text, json!({"checks": levels}))
}

fn build_duet(records: &str) -> String {
    expand_compact(&format!("**kern | **kern / *I\"Bass | *I\"Alto / {records} / *- | *-"))
}

fn list_messages(records: &str) -> Vec<String> {
    let diagnostics = create_fixture(&build_duet(records)).run_syntax_checks().into_iter();
    let parallels = diagnostics.filter(|diagnostic| diagnostic.code.starts_with("parallel-"));
    parallels.map(|diagnostic| diagnostic.message).collect()
}

#[test]
fn parallels_are_off_by_default_and_mark_upper_note() {
    let text = build_duet("4C | 4e 4g / 4D | 4f 4a");
    assert_eq!(Fixture::new(&text).format_diagnostics(), "");
    let span = create_fixture(&text).run_syntax_checks()[0].span;
    assert_eq!(span, humdrum::Span::from_columns(3, 6..8));
}

#[test]
fn parallels_are_found_across_ties_chords_and_splits() {
    for records in [
        "4C | 4g / 4D | 4a",
        "2C | 4e / . | 4g / =2 | =2 / 4D | 4a",
        "[4C | [4g / 4C] | 4g] / 4D | 4a",
        "4C | 4g / . | 8bq / 4D | 4a",
        "4C | 4g 4e / 4D | 4f 4a",
        "4C | 4e 4g / * | *^ / 4D | 4a | 4f / * | *v | *v",
        "* | *^ / 4C | 4g | 4e / 4D | 4a | 4r / * | *v | *v",
    ] {
        let expected = "Parallel fifths between Alto (g to a) and Bass (C to D).";
        assert_eq!(list_messages(records), [expected], "{records}");
    }
}

#[test]
fn messages_name_interval_and_voices() {
    for (records, expected) in [
        ("4F | 4f / 4G | 4g / 4C | 4e", "octaves between Alto (f to g) and Bass (F to G)."),
        ("4F 4c | 4f 4a / 4G 4B | 4g 4dd", "octaves between Alto (f to g) and Bass (F to G)."),
        ("4c | 4c / 4d | 4d", "unisons between Alto (c to d) and Bass (c to d)."),
        ("4g | 4c / 4a | 4d", "fifths between Bass (g to a) and Alto (c to d)."),
        ("4r | 4c 4g / 4r | 4d 4a", "fifths between two voices of Alto (g to a, and c to d)."),
    ] {
        assert_eq!(list_messages(records), [format!("Parallel {expected}")]);
    }
}

#[test]
fn permitted_motion_is_not_reported() {
    for records in [
        "4C | 4g / 4C | 4g",
        "4C | 4g / 4c | 4gg",
        "4C | 4g / 4BB | 4f",
        "4G | 4c / 4A | 4d",
        "4C | 4g / 4FF | 4cc",
        "4C | 8g / . | 8r / 4D | 4a",
        "4C | 4g; / 4D | 4a",
        "4C | 4g / =:|! | =:|! / 4D | 4a",
        "4C | 4g / *>B | *>B / 4D | 4a",
        "4C | 4e 4g / 4D | 4a",
        "* | *^ / 4C | 4g | 4e / 4D | 4f | 4a / * | *v | *v",
        "4C | 4c / 4D | 4d / 4E | 4e / 4F | 4f / 4G | 4b",
        "4C | 4c / 4D | 4d / 4E | 4g / 4F | 4f / 4G | 4g",
        "4C | 4c / 4E | 4e / 4G | 4g",
        "4C | 4e 4ee / 4BB | 4d 4dd",
        "4FF 4F | 4a 4cc 4ff / 4GG 4G | 4g 4b 4ee",
    ] {
        assert_eq!(list_messages(records), [""; 0], "{records}");
    }
}

#[test]
fn doubled_voices_report_fifths_once() {
    let records = "4CC 4C | 4e 4g 4gg / 4DD 4D | 4f 4a 4aa";
    let expected = "Parallel fifths between Alto (gg to aa) and Bass (CC to DD).";
    assert_eq!(list_messages(records), [expected]);
}

#[test]
fn incremental_parallels_equal_fresh_result() {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let generate_bar = |rng: &mut ChaCha8Rng| {
        let mut generate_record = || {
            let bass = ["C", "D", "G"].choose(rng).unwrap();
            format!("2{bass} | 2{}", ["c", "d", "g", "a"].choose(rng).unwrap())
        };
        format!("{} / {} / = | =", generate_record(), generate_record())
    };
    let mut bars: Vec<_> = (0..500).map(|_| generate_bar(&mut rng)).collect();
    let mut fixture = create_fixture(&build_duet(&bars.join(" / ")));
    assert!(fixture.get_score().get_chunks().len() > 2);
    for _ in 0..20 {
        let start = rng.random_range(0..bars.len() - 20);
        let new_bars: Vec<_> = (0..10).map(|_| generate_bar(&mut rng)).collect();
        bars.splice(start..start + rng.random_range(0..20), new_bars);
        let text = build_duet(&bars.join(" / "));
        fixture = fixture.reparse_text(&text);
        let expected = create_fixture(&text).run_syntax_checks();
        assert!(expected.len() > 10);
        assert_eq!(fixture.run_syntax_checks(), expected);
    }
}
