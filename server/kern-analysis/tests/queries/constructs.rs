//! The symbols and the names of constructs.

use humdrum::Score;
use kern_analysis::repetition::{ConstructName, SymbolEncoding, list_constructs};
use melody_models::ignore_progress;
use test_fixtures::build_tune;

#[test]
fn encode_notes_keeps_selected_attributes() {
    let voices = Score::parse_text("**kern\n4c\n[8.ff#\n16ff#]\n8B-\n8B-\n*-\n").extract_voices();
    let format_symbols = |encoding: SymbolEncoding| {
        encoding
            .encode_notes(voices[0].get_notes())
            .iter()
            .map(ToString::to_string)
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(format_symbols(SymbolEncoding::Note), "4c 4ff# 8B- 8B-");
    assert_eq!(format_symbols(SymbolEncoding::Pitch), "c ff# B- B-");
    assert_eq!(format_symbols(SymbolEncoding::PitchClass), "c f# b- b-");
    assert_eq!(format_symbols(SymbolEncoding::Interval), "start +18 -20 0");
    assert_eq!(format_symbols(SymbolEncoding::Rhythm), "4 4 8 8");
}

#[test]
fn list_constructs_returns_parsable_names() {
    let tune = build_tune(&["4c 4d 4e 4f", "4c 4d 4g 4f", "4c 4d 4a 4f", "4c 4d 4b 4f"]);
    let file = ("my tune".to_owned(), Score::parse_text(&tune.repeat(2)));
    let constructs = list_constructs(std::slice::from_ref(&file), &ignore_progress).unwrap();
    let names: Vec<_> = constructs.iter().map(|construct| construct.name.to_string()).collect();
    assert_eq!(names[2..4], ["my_tune$2", "my_tune:2$0"]);
    assert_eq!((constructs[0].level, constructs[0].notes.as_str()), (1, "4c 4d 4e 4f"));
    assert!(
        constructs
            .iter()
            .zip(&names)
            .all(|(construct, name)| name.parse() == Ok(construct.name.clone()))
    );
    assert!(
        ["tune", "tune$", "tune:0$1"]
            .iter()
            .all(|invalid_name| invalid_name.parse::<ConstructName>().is_err())
    );
    assert!(list_constructs(&[file.clone(), file], &ignore_progress).is_err());
}
