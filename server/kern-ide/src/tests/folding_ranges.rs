//! Folding ranges.

use std::ops::Range;

use melody_models::ignore_cancellation;
use test_fixtures::examples::ASH_GROVE;

use crate::fixture::Fixture;
use crate::folding_ranges::compute_folding_ranges;

fn compute_ranges(fixture: &Fixture) -> Vec<Range<usize>> {
    compute_folding_ranges(&fixture.analysis, &ignore_cancellation).unwrap()
}

#[test]
fn comments_and_pieces_fold() {
    let fixture = Fixture::new("!!!OTL: One\n!! x\n**kern\n=1\n1c\n*-\n**kern\n4c\n*-\n");
    assert_eq!(compute_ranges(&fixture), [0..2, 2..6, 3..6, 6..9]);
}

#[test]
fn phrase_takes_precedence_over_bar_that_it_crosses() {
    let fixture = Fixture::from_tokens("*M2/4 =1 {4c 4d =2 4e} {4f =3 2g} ==");
    let ranges = compute_ranges(&fixture);
    assert!(ranges.contains(&(3..7)) && ranges.contains(&(7..10)), "{ranges:?}");
    assert!(!ranges.contains(&(5..8)), "{ranges:?}");
}

#[test]
fn section_and_each_of_its_phrases_fold() {
    let ranges = compute_ranges(&Fixture::new(ASH_GROVE));
    let first_section = ranges.iter().find(|range| range.start == 9).unwrap();
    assert_eq!(*first_section, 9..45);
    assert!(ranges.contains(&(10..18)) && ranges.contains(&(18..28)), "{ranges:?}");
}
