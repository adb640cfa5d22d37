//! The trees of the structure view.

use humdrum::Position;
use serde_json::json;

use crate::fixture::Fixture;
use crate::structure::{TreeNode, compute_structure};
use crate::tests::scores::{build_near_repeats, create_repetition_fixture, to_position};

#[test]
fn grammar_tree_nests_nodes_in_long_voice() {
    let bars = ["8c 8d 8e 8c", "8f 8e 4d", "8g 8g 8a 8g", "4e 8d 8B", "8e 8f 8g 8e"];
    let tokens: String = (0..300).map(|n: usize| format!(" = {}", bars[n * n / 7 % 5])).collect();
    let fixture = Fixture::from_tokens(&format!("*M2/4{tokens}"));
    for line in [2, 700, 1300] {
        let structure =
            compute_structure(&fixture.analysis, &fixture.settings, Position { line, column: 0 })
                .unwrap();
        assert!(structure.grammar.len() > structure.notes.len() / 3);
        for a in &structure.grammar {
            assert!(a.first < a.last && a.last < structure.notes.len());
            let is_higher_overlap =
                |b: &&TreeNode| b.first < a.last && a.first < b.last && b.level >= a.level;
            for b in structure.grammar.iter().filter(is_higher_overlap) {
                let contains_node = b.first <= a.first && a.last <= b.last && b.level > a.level;
                assert!(contains_node || a == b, "{a:?} and {b:?}");
            }
        }
    }
}

#[test]
fn transform_tree_has_node_for_each_use() {
    let fixture = create_repetition_fixture(&build_near_repeats(), json!({"level": 1}));
    let tree =
        compute_structure(&fixture.analysis, &fixture.settings, to_position(10)).unwrap().transform;
    let nodes: Vec<_> = tree.iter().map(|node| (node.level, node.first, node.last)).collect();
    assert_eq!(nodes[3..], [(1, 12, 15), (2, 0, 7), (2, 8, 15), (3, 0, 15)]);
}
