//! Constrained controlled derivation (Thornton, section 3.3): enumerates the states of one construct use.

use bayes_transform::{Node, Symbol};
use rustc_hash::FxHashSet;

use super::basic::Substitution;
use super::beam_search::{BeamSearch, Hypothesis};
use super::cost::CostModel;
use super::source_transform::NoteTransform;

/// Cost per changed note. It dominates the cost model, so each symbol expands as close to the original as possible.
const CHANGE_COST: f32 = 100.0;

/// Returns the uses at `note_index` whose constructs have several states: that of `preferred_level` first,
/// if any, then by ascending level.
pub(super) fn find_variable_uses(
    transform: &NoteTransform,
    note_index: usize,
    preferred_level: usize,
) -> Vec<&Node> {
    let get_construct =
        |node: &Node| node.symbol.as_construct().map(|id| transform.get_construct(id));
    let mut uses = transform.find_path_to(note_index);
    uses.retain(|node| get_construct(node).is_some_and(|construct| construct.count_states() > 1));
    uses.sort_by_key(|node| {
        get_construct(node).map(|construct| (construct.level != preferred_level, construct.level))
    });
    uses
}

/// Returns a substitution for each other state of `node` that fits its duration, by ascending cost.
pub(super) fn enumerate_states(
    cost_model: &CostModel,
    transform: &NoteTransform,
    node: &Node,
) -> Vec<Substitution> {
    let Some(id) = node.symbol.as_construct() else { return Vec::new() };
    let mut search = BeamSearch::new(cost_model, transform, node.span.clone(), CHANGE_COST);
    let mut beams: Vec<Vec<Hypothesis>> = vec![search.create_initial_beam()];
    for options in &transform.get_construct(id).choices {
        let pairs = beams.iter().flat_map(|beam| options.iter().map(move |option| (beam, option)));
        let extended =
            pairs.map(|(beam, option): (_, &Symbol)| search.extend_beam(beam, &[*option]));
        beams = extended.filter(|beam| !beam.is_empty()).collect();
    }
    let find_nearest = |beam: &Vec<Hypothesis>| {
        let expansions = search.collect_completed(beam);
        let changed_expansions =
            expansions.iter().take_while(|replacements| !replacements.is_empty());
        changed_expansions
            .filter_map(|replacements| Substitution::new(cost_model, node, replacements))
            .next()
    };
    let mut seen = FxHashSet::default();
    let mut substitutions: Vec<Substitution> = beams.iter().filter_map(find_nearest).collect();
    substitutions.retain(|substitution| seen.insert(substitution.replacements.clone()));
    substitutions.sort_by(|a, b| a.cost.total_cmp(&b.cost));
    substitutions
}
