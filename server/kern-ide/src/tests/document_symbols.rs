//! The outline.

use expect_test::expect;
use melody_models::ignore_cancellation;
use test_fixtures::build_piece;
use test_fixtures::examples::build_ternary_duet;

use crate::document_symbols::{DocumentSymbol, SymbolKind, compute_document_symbols};
use crate::fixture::Fixture;
use crate::folding_ranges::compute_folding_ranges;
use crate::tests::scores::SONG;

fn format_outline(text: &str) -> String {
    fn format_symbols(symbols: &[DocumentSymbol]) -> String {
        let format_symbol = |DocumentSymbol { name, span, children, .. }: &DocumentSymbol| {
            format!(
                "{name} {}-{} [{}]",
                span.start.line + 1,
                span.end.line + 1,
                format_symbols(children)
            )
        };
        symbols.iter().map(format_symbol).collect::<Vec<_>>().join(", ").replace(" []", "")
    }
    let Fixture { analysis, settings, .. } = Fixture::new(text);
    format_symbols(&compute_document_symbols(&analysis, &settings, &ignore_cancellation).unwrap())
}

#[test]
fn outline_nests_bars_in_labels_and_pieces() {
    expect!["Phrase a 9-17, Bars 8-19 [Label A 8-14 [Pickup 8-9, Bar 1 10-14], Label B 15-19 [Bar 2a 16-17]]"].assert_eq(&format_outline(SONG));
    expect!["One 3-6 [Phrase a 5-5, Bars 4-6 [Bar 1 4-6]], Piece 2 7-9 [Phrase a 8-8]"]
        .assert_eq(&format_outline("!!!OTL: One\n!! x\n**kern\n=1\n1c\n*-\n**kern\n4c\n*-\n"));
}

#[test]
fn outline_nests_phrases_in_sections() {
    expect!["Section A 5-21 [Phrase a 5-12, Phrase b 13-20], Section B 23-37 [Phrase c 23-29, Phrase d 31-36], Section A′ 39-55 [Phrase a 39-46, Phrase b 47-54]"].assert_eq(format_outline(&build_ternary_duet()).split(", Bars").next().unwrap());
}

#[test]
fn outline_and_folds_follow_braces() {
    let get_outline_ranges = |tokens| {
        let fixture = Fixture::with_rest_predictor(&build_piece(tokens));
        let symbols =
            compute_document_symbols(&fixture.analysis, &fixture.settings, &ignore_cancellation)
                .unwrap()
                .into_iter()
                .filter(|symbol| symbol.kind == SymbolKind::Phrase);
        let lines: Vec<_> = symbols.map(|symbol| symbol.span.get_line_range()).collect();
        assert_eq!(lines, compute_folding_ranges(&fixture.analysis, &ignore_cancellation).unwrap());
        lines
    };
    assert_eq!(get_outline_ranges("4c 4d 4r 4e [4f 4f]"), [1..3, 4..7]);
    assert_eq!(get_outline_ranges("{4c 4r 4d} {4e 4f} 4r 4g 4a"), [1..4, 4..6]);
    assert_eq!(get_outline_ranges("{4c 4d {4e 4f} 4g}"), [1..3, 3..6], "nested");
    assert_eq!(get_outline_ranges("{4c 4d &{4e} 4f 4g&}"), [1..3, 3..6], "elided");
    assert_eq!(get_outline_ranges("{4c 4d} {4e 4r 4f"), [1..3, 3..6], "not yet closed");
}
