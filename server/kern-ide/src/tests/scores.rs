//! Scores and helpers that the tests of several requests share.

use humdrum::{Position, Span};
use serde_json::{Value, json};
use test_fixtures::{build_score, build_tune, to_compact};

use crate::fixture::Fixture;

pub const SONG: &str = "!!!OTL@@DE: *Lied*
**kern\t**kern\t**text
*I\"Bass\t*Isoprn\t*
*clefF4\t*clefGv2\t*
*k[b-]\t*d:dor\t*
*M6/8\t*M6/8\t*
*>[A,A]\t*>[A,A]\t*>[A,A]
*>A\t*>A\t*>A
8r\t8a\tO
=1\t=1\t=1
2.D\t(4.f#i' 4.a;\tweh
.\t12g\t.
.\t[6g)\t.
.\t8g]\t.
*>B\t*>B\t*>B
=2a:|!\t=2a:|!\t=2a:|!
2.rC\t2.cc\t.
==\t==\t==
*-\t*-\t*-
!!!RDF**kern: i = editorial
";

/// Rests divide the bass, which has the cursor, into three phrases, and the tune into two.
pub const TWO_PHRASED_VOICES: &str =
    "**kern\t**kern\n*I\"Bass\t*I\"Tune\n§4C\t4c\n4r\t4d\n4C\t4r\n4r\t2g\n4C\t.\n*-\t*-\n";

/// Two-bar sections for [`build_tune`].
pub const A: &str = "4c 4d 4e 4c | 4e 4f 2g";
pub const A_THIRD_HIGHER: &str = "4e 4f 4g 4e | 4g 4a 2b";
pub const B: &str = "8a 8b 4cc 2a | 1f";
pub const C: &str = "2.dd 4B | 4.A 8G 2F";

/// Four figures that differ in one note, so that the transform has `4c 4d 4e/4g/4a/4b 4f`.
pub fn build_near_repeats() -> String {
    build_tune(&["4c 4d 4e 4f", "4c 4d 4g 4f", "4c 4d 4a 4f", "4c 4d 4b 4f"])
}

/// A subject in the bass, and then its answer a fifth higher in the alto.
pub fn build_fugue() -> String {
    let (subject, answer) = ("4c 4d 4e 4c | 4f 4e 4d 4G", "4g 4a 4b 4g | 4cc 4b 4a 4d");
    let rests = "4r 4r 4r 4r | 4r 4r 4r 4r";
    let fugue = build_score(&[&format!("{subject} | {rests}"), &format!("{rests} | {answer}")]);
    fugue.replace("*M4/4\t*M4/4", "*I\"Bass\t*I\"Alto\n*M4/4\t*M4/4")
}

pub fn create_repetition_fixture(text: &str, settings: Value) -> Fixture {
    Fixture::with_settings(text, json!({ "repetition": settings }))
}

pub fn create_surprisal_fixture(source: &str, settings: Value) -> Fixture {
    Fixture::with_settings(source, json!({ "surprisal": settings }))
}

/// `line` and `field` are 1-based.
pub fn get_token_position(fixture: &Fixture, line: usize, field: usize) -> Position {
    let token = fixture.analysis.get_score().get_record(line - 1).unwrap().get_token(field - 1);
    token.map_or(Position { line: line - 1, column: 0 }, |token| token.get_span().start)
}

pub fn get_span_text(fixture: &Fixture, span: Span) -> &str {
    &fixture.analysis.get_score().get_record(span.start.line).unwrap().get_text()
        [span.start.column..span.end.column]
}

/// The first and last line of each span, 1-based.
pub fn to_line_ranges(spans: &[Span]) -> Vec<(usize, usize)> {
    spans.iter().map(|span| (span.start.line + 1, span.end.line + 1)).collect()
}

/// The start of the 1-based `line`.
pub fn to_position(line: usize) -> Position {
    Position { line: line - 1, column: 0 }
}

/// Applies an action to `source`, and returns the result. Both are in the compact notation.
pub fn apply_action(source: &str, title_prefix: &str) -> String {
    to_compact(&Fixture::from_compact(source).apply_action(title_prefix))
}
