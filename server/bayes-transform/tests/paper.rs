//! The worked examples of Thornton's paper.

use std::collections::BTreeSet;

use bayes_transform::{
    ConstructId, ConstructUse, RemainderPolicy, Schema, SearchMethod, Symbol, Transform,
    TransformOptions,
};

const EG1: &str = "b c d b e d b f d b g d";
const CZECH27: &str = "4b 2dd 4b 2dd 4ee 2dd 4cc 2b 4d 2g 4a 2b 4cc 2b 4a 2g";

fn split_symbols(text: &str) -> Vec<&str> {
    text.split(' ').collect()
}

fn build_options(alphabet_size: usize) -> TransformOptions {
    TransformOptions { alphabet_size: Some(alphabet_size), ..TransformOptions::default() }
}

fn format_level(transform: &Transform<&str>, level: usize) -> String {
    let names =
        transform.get_nodes_at(level).iter().map(|node| transform.format_symbol(node.symbol));
    names.collect::<Vec<_>>().join(" ")
}

fn format_means(transform: &Transform<&str>) -> Vec<String> {
    transform
        .get_refinements()
        .iter()
        .map(|level| format!("{:.2}", level.compute_mean_information()))
        .collect()
}

/// Figure 7. It is not the optimum, so its levels are specified explicitly.
fn build_czech27() -> Transform<&'static str> {
    let uses = |uses: &[(usize, usize, usize)]| -> Vec<ConstructUse> {
        uses.iter().map(|&(start, end, class)| ConstructUse { nodes: start..end, class }).collect()
    };
    let mut transform = Transform::new_unrefined(&split_symbols(CZECH27), None);
    let first = [(0, 2, 0), (2, 4, 0), (5, 8, 1), (8, 10, 2), (11, 14, 1), (14, 16, 2)];
    transform.push_level(&uses(&first), SearchMethod::Heuristic);
    transform.push_level(&uses(&[(2, 5, 0), (5, 8, 0)]), SearchMethod::Heuristic);
    transform
}

#[test]
fn information_of_five_letters_is_23_5_bits() {
    let transform = Transform::new_unrefined(&split_symbols("X Y X Y Z"), Some(26));
    assert_eq!(format!("{:.1}", transform.get_levels()[0].information), "23.5");
}

#[test]
fn mean_information_of_three_near_repeats_is_3_71_bits() {
    let transform = Transform::new(&split_symbols("a b c a d c a e c"), build_options(8));
    let first = &transform.get_refinements()[0];
    assert_eq!(format_level(&transform, 1), "$0 $0 $0");
    assert_eq!(transform.format_construct(ConstructId(0)), "a b/d/e c");
    assert_eq!((format!("{:.2}", first.loss).as_str(), first.cost), ("4.75", 6));
    assert_eq!(format_means(&transform)[0], "3.71");
    assert_eq!(transform.get_search_method(), SearchMethod::Exact);
}

#[test]
fn transform_of_eg1_has_three_refinements() {
    let transform = Transform::new(&split_symbols(EG1), build_options(8));
    assert_eq!(format_means(&transform), ["4.00", "7.00", "9.33"]);
    assert_eq!(transform.format_construct(ConstructId(0)), "b c/e/f/g d");
    assert_eq!(
        [1, 2, 3].map(|level| format_level(&transform, level)),
        ["$0 $0 $0 $0", "$1 $1", "$2"]
    );
}

#[test]
fn thresholds_limit_refinement_count() {
    let count_refinements =
        |options| Transform::new(&split_symbols(EG1), options).get_refinements().len();
    let gains = [1.0, 1.01]
        .map(|min_gain| count_refinements(TransformOptions { min_gain, ..build_options(8) }));
    let savings = [1, 3, 5, 6]
        .map(|min_saving| count_refinements(TransformOptions { min_saving, ..build_options(8) }));
    assert_eq!((gains, savings), ([3, 0], [3, 2, 1, 0]));
}

#[test]
fn transform_of_mozart_theme_starts_with_three_uses_of_one_construct() {
    let theme = split_symbols("Eb D D Eb D D Eb D D Bb Bb A G G F Eb Eb D C C");
    let transform = Transform::new(&theme, TransformOptions::default());
    assert!(
        format_level(&transform, 1).starts_with("$0 $0 $0 "),
        "{}",
        format_level(&transform, 1)
    );
    assert_eq!(transform.find_boundaries(1)[..3], [3, 6, 9]);
}

#[test]
fn find_boundaries_splits_czech30_into_four_equal_groups() {
    let tune = split_symbols("4d 4g 4a 4g 4d 4g 4a 4b 4cc 4b 4a 4g 4cc 4b 4a 4g");
    assert_eq!(Transform::new(&tune, TransformOptions::default()).find_boundaries(1), [4, 8, 12]);
}

#[test]
fn schema_of_czech27_has_64_derivations() {
    let transform = build_czech27();
    assert_eq!(format_level(&transform, 2), "$0 $0 $3 $3");
    assert_eq!(transform.format_construct(ConstructId(3)), "4ee/4a $1 $2");
    assert_eq!(transform.to_schema().count_derivations(), 64u32.into());
    let derivations: BTreeSet<_> = transform.to_schema().into_derivations().collect();
    assert_eq!(derivations.len(), 64);
    assert!(derivations.contains(&split_symbols(CZECH27)));
    assert_eq!(
        transform.to_schema().sample_derivations(1).take(1000).collect::<BTreeSet<_>>(),
        derivations
    );
}

#[test]
fn controlled_derivations_cover_each_state_and_follow_remainder_policy() {
    let transform = build_czech27();
    let derive = |policy| -> Vec<String> {
        let derivations = transform.iter_controlled_derivations(&transform.get_roots()[2], policy);
        derivations.map(|notes| notes[4..].join(" ")).collect()
    };
    let close = "2dd 4cc 2b 4d 2g 4a 2b 4cc 2b 4a 2g";
    let far = "2b 4cc 2b 4a 2g 4ee 2dd 4cc 2b 4d 2g";
    assert_eq!(derive(RemainderPolicy::Close), [format!("4ee {close}"), format!("4a {close}")]);
    assert_eq!(derive(RemainderPolicy::Far), [format!("4ee {far}"), format!("4a {far}")]);
}

#[test]
fn schema_composes_constructs_of_several_transforms() {
    let (tune, letters) = (build_czech27(), Transform::new(&split_symbols(EG1), build_options(8)));
    let construct_symbol = |id| Symbol::Construct(ConstructId(id));
    let seeds = [
        (&tune, construct_symbol(2)),
        (&letters, construct_symbol(0)),
        (&tune, construct_symbol(0)),
    ];
    let schema: Schema<_> = seeds.into_iter().collect();
    assert_eq!(schema.count_derivations(), 8u32.into());
    assert_eq!(schema.into_derivations().last().unwrap().join(" "), "4a 2g b g d 4b 2dd");
}

#[test]
fn large_schema_counts_exactly_and_enumerates_lazily() {
    let letters = Transform::new(&split_symbols(EG1), build_options(8));
    let schema: Schema<_> = [(&letters, letters.get_roots()[0].symbol); 10].into_iter().collect();
    assert_eq!(schema.count_derivations().to_string(), (1u128 << 80).to_string());
    assert_eq!(schema.into_derivations().take(3).collect::<BTreeSet<_>>().len(), 3);
}
