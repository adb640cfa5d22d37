//! Invariants that hold for any sequence.

use std::cell::Cell;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use bayes_transform::*;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

fn build_seeded_config(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

/// Concatenates motifs drawn from a small set, so that the sequence contains repeats.
fn arbitrary_tune(motif_count: std::ops::Range<usize>) -> impl Strategy<Value = Vec<u8>> {
    (vec(vec(0..9u8, 1..6), 2..9), vec(any::<Index>(), motif_count)).prop_map(
        |(motifs, indices)| indices.iter().flat_map(|index| index.get(&motifs).clone()).collect(),
    )
}

/// The maximum mean information of any reconstruction with a use, computed directly from equations 2 to 6.
fn search_brute_force<T: Ord>(
    remaining: &[T],
    bits: f64,
    node_count: usize,
    unions: &[Vec<&[T]>],
) -> f64 {
    if remaining.is_empty() {
        let count_choices = |union: &[&[T]], position| {
            union.iter().map(|u| &u[position]).collect::<BTreeSet<_>>().len()
        };
        let loss = unions.iter().map(|union| {
            let state_count: usize =
                (0..union[0].len()).map(|position| count_choices(union, position)).product();
            union.len() as f64 * (state_count as f64).log2()
        });
        let cost = node_count + unions.iter().map(|union| union[0].len()).sum::<usize>();
        return if unions.is_empty() { f64::MIN } else { (bits - loss.sum::<f64>()) / cost as f64 };
    }
    let mut best = search_brute_force(&remaining[1..], bits, node_count + 1, unions);
    for length in 2..=remaining.len().min(4) {
        for class in 0..=unions.len() {
            let mut unions = unions.to_vec();
            unions.resize(unions.len().max(class + 1), Vec::new());
            unions[class].push(&remaining[..length]);
            if unions[class][0].len() == length {
                best = best.max(search_brute_force(
                    &remaining[length..],
                    bits,
                    node_count + 1,
                    &unions,
                ));
            }
        }
    }
    best
}

fn assert_valid(transform: &Transform<u8>, symbols: &[u8]) {
    assert!(transform.iter_data().eq(symbols));
    for node in transform.get_levels().iter().flat_map(|level| &level.nodes) {
        let Some(id) = node.symbol.as_construct() else { continue };
        let (children, choices) =
            (transform.get_children(node), &transform.get_construct(id).choices);
        assert!((2..=4).contains(&choices.len()));
        assert!(children.iter().flat_map(|child| child.span.clone()).eq(node.span.clone()));
        assert!(
            children.iter().zip(choices).all(|(child, options)| options.contains(&child.symbol))
        );
    }
    for level in transform.get_levels() {
        assert!(level.nodes.iter().flat_map(|node| node.span.clone()).eq(0..symbols.len()));
    }
}

fn is_mean_increasing(transform: &Transform<u8>) -> bool {
    transform
        .get_levels()
        .is_sorted_by(|a, b| a.compute_mean_information() < b.compute_mean_information())
}

/// Caches each segment by its content, as an editor does.
#[derive(Default)]
struct SegmentCache(HashMap<Vec<u8>, Arc<Segment<u8>>>);

impl SegmentCache {
    fn build_segmented(&mut self, symbols: &[u8]) -> SegmentedTransform<u8> {
        SegmentedTransform::with_cache(symbols, TransformOptions::default(), |segment| {
            let new_segment = || Arc::new(Segment::new(segment, TransformOptions::default()));
            self.0.entry(segment.to_vec()).or_insert_with(new_segment).clone()
        })
    }
}

proptest! {
    #![proptest_config(build_seeded_config(150))]

    #[test]
    fn exact_search_equals_brute_force(symbols in vec(0..4u8, 0..12), alphabet in 1..40usize) {
        let options = TransformOptions { alphabet_size: Some(alphabet), ..TransformOptions::default() };
        let transform = Transform::new(&symbols, options);
        prop_assert_eq!(transform.get_search_method(), SearchMethod::Exact);
        for (level_index, previous) in transform.get_levels().iter().enumerate() {
            let data: Vec<Symbol> = previous.nodes.iter().map(|node| node.symbol).collect();
            let best = search_brute_force(&data, previous.information, 0, &[]);
            match transform.get_levels().get(level_index + 1) {
                Some(level) => prop_assert!((level.compute_mean_information() - best).abs() < 1e-6),
                None => prop_assert!(best < previous.compute_mean_information() + 1e-6),
            }
        }
    }

    #[test]
    fn derivations_match_count_and_include_original(symbols in arbitrary_tune(1..5)) {
        let transform = Transform::new(&symbols, TransformOptions::default());
        prop_assume!(transform.to_schema().count_derivations() < 5000u32.into());
        let derivations: Vec<_> = transform.to_schema().into_derivations().collect();
        prop_assert_eq!(BigUint::from(derivations.len()), transform.to_schema().count_derivations());
        prop_assert!(derivations.contains(&symbols));
        for node in transform.find_path_to(0) {
            let states = node.symbol.as_construct().map_or(1, |id| transform.get_construct(id).count_states());
            let close: Vec<_> = transform.iter_controlled_derivations(node, RemainderPolicy::Close).collect();
            prop_assert_eq!(close.len() as u128, states);
            prop_assert!(close.contains(&symbols));
            let far = transform.iter_controlled_derivations(node, RemainderPolicy::Far);
            prop_assert!(far.chain(close).all(|derivation| derivations.contains(&derivation)));
        }
    }
}

proptest! {
    #![proptest_config(build_seeded_config(16))]

    #[test]
    fn levels_cover_data_and_increase_mean_information(symbols in arbitrary_tune(0..200)) {
        let searched = Transform::new(&symbols, TransformOptions::default());
        let joined = SegmentedTransform::new(&symbols, TransformOptions::default()).to_transform();
        for transform in [searched, joined] {
            assert_valid(&transform, &symbols);
            prop_assert!(is_mean_increasing(&transform));
            prop_assert_eq!(transform.get_search_method() == SearchMethod::Exact, symbols.len() <= MAX_EXACT_LENGTH);
        }
    }

    #[test]
    fn incremental_transform_equals_full_recomputation(
        mut symbols in arbitrary_tune(60..250),
        edits in vec((any::<Index>(), 0..30usize, vec(0..12u8, 0..30)), 1..6),
    ) {
        let mut cache = SegmentCache::default();
        let mut edited = cache.build_segmented(&symbols).to_transform();
        for (index, removed, inserted) in edits {
            let start = index.index(symbols.len() + 1);
            symbols.splice(start..symbols.len().min(start + removed), inserted);
            edited = cache.build_segmented(&symbols).to_transform();
        }
        prop_assert_eq!(edited, SegmentedTransform::new(&symbols, TransformOptions::default()).to_transform());
    }

    #[test]
    fn edit_invalidates_at_most_three_segments(mut symbols in vec(0..12u8, 10_000), index: Index) {
        let mut cache = SegmentCache::default();
        cache.build_segmented(&symbols);
        let previous_count = cache.0.len();
        symbols.insert(index.index(symbols.len()), 99);
        cache.build_segmented(&symbols);
        prop_assert!((1..=3).contains(&(cache.0.len() - previous_count)));
        prop_assert!(cache.0.keys().all(|segment| segment.len() <= MAX_SEGMENT_LENGTH));
    }

    #[test]
    fn sub_transform_is_valid_for_each_sequence(tunes in vec(arbitrary_tune(0..15), 1..6)) {
        let chain = Chain::new(&tunes, TransformOptions::default()).unwrap();
        let chain = chain.into_refined::<()>(&|_| Ok(())).unwrap();
        prop_assert!(is_mean_increasing(chain.get_transform()));
        for (index, tune) in tunes.iter().enumerate() {
            assert_valid(&chain.extract_sub_transform(index), tune);
        }
    }
}

#[test]
fn sub_transform_includes_alternatives_of_other_sequences() {
    let tunes = [b"abcdabcd", b"abxdabxd"];
    let options = TransformOptions { alphabet_size: Some(26), ..TransformOptions::default() };
    let chain = Chain::new(&tunes, options).unwrap().into_refined::<()>(&|_| Ok(())).unwrap();
    assert!(
        chain
            .extract_sub_transform(0)
            .to_schema()
            .into_derivations()
            .any(|derivation| derivation.contains(&b'x'))
    );
}

#[test]
fn chain_reports_progress_and_supports_cancellation() {
    let tunes = vec![(0..100).map(|n| n * n % 17).collect::<Vec<u32>>(); 5];
    let last_fraction = Cell::new(0.0);
    let result =
        Chain::new(&tunes, TransformOptions::default()).unwrap().into_refined(&|fraction| {
            assert!(fraction >= last_fraction.replace(fraction));
            if fraction < 0.5 { Ok(()) } else { Err("stopped") }
        });
    assert_eq!(result.err(), Some("stopped"));
    assert!(last_fraction.get() < 0.6);
}

#[test]
fn chain_rejects_length_over_limit() {
    let chain_error = |length| Chain::new(&[vec![0u8; length]], TransformOptions::default()).err();
    assert_eq!(chain_error(MAX_CHAIN_LENGTH), None);
    assert_eq!(chain_error(MAX_CHAIN_LENGTH + 1), Some(SequenceTooLongError(MAX_CHAIN_LENGTH + 1)));
}
