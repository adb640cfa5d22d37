//! Semantic tokens.

use expect_test::expect;

use crate::fixture::Fixture;
use crate::semantic_tokens::collect_semantic_tokens;
use crate::tests::scores::get_span_text;

#[test]
fn semantic_tokens_depend_on_spine_type() {
    let fixture =
        Fixture::new("!!!COM: X\n**kern\t**text\t**dynam\n{4.cc#L 8r\ta\tf\n*-\t*-\t*-\n");
    let semantic_tokens = collect_semantic_tokens(fixture.analysis.get_score(), 0..3).into_iter();
    let actual: Vec<_> = semantic_tokens
        .map(|(span, kind)| format!("{kind:?}({})", get_span_text(&fixture, span)))
        .collect();
    expect!["ReferenceCode(!!!COM:) Text( X) SpineType(**kern) SpineType(**text) SpineType(**dynam) Delimiter({) Duration(4.) Pitch(cc#) Duration(8) Rest(r) Text(a) OtherData(f)"].assert_eq(&actual.join(" "));
}
