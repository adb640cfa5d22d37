//! Constrained basic derivation (Thornton, section 3.2): some tree nodes are re-expanded, each with its
//! original duration, and the others are unchanged.

use std::collections::BTreeMap;
use std::ops::Range;

use bayes_transform::{Node, Symbol};
use kern_edit::rewrite::NoteReplacement;
use melody_models::{Cancelled, ProgressCallback};
use rand::RngExt;
use rustc_hash::FxHashSet;

use super::beam_search::BeamSearch;
use super::cost::CostModel;
use super::distinct::take_distinct;
use super::source_transform::NoteTransform;

/// Maximum number of notes in a re-expanded node. Longer nodes change through their descendants.
const MAX_SUBSTITUTION_LENGTH: usize = 16;
/// The target fraction of changed notes when `stray` is 1.
const MAX_CHANGED_FRACTION: f32 = 0.6;
/// Cost per changed note. Negative, so that single-note changes do not displace longer ones from the beam.
const CHANGE_COST: f32 = -1.0;
/// Cost added to a substitution for each candidate that already uses it, in bits per note.
const REUSE_PENALTY: f32 = 0.5;

/// An alternative expansion of one node, applied at every repeat of its notes.
#[derive(Clone)]
pub(super) struct Substitution {
    pub replacements: Vec<NoteReplacement>,
    node_notes: Range<usize>,
    /// In bits per changed note.
    pub cost: f32,
}

/// The available substitutions, each with its accumulated reuse penalty.
pub(super) struct SubstitutionPool<'a> {
    cost_model: &'a CostModel<'a>,
    substitutions: Vec<(Substitution, f32)>,
}

impl Substitution {
    /// Returns `None` if `replacements` cannot be applied at every repeat.
    pub fn new(
        cost_model: &CostModel,
        node: &Node,
        replacements: &[NoteReplacement],
    ) -> Option<Substitution> {
        let replacements = cost_model
            .repeat_classes
            .propagate_replacements(replacements)
            .filter(|replacements| !replacements.is_empty())?;
        let cost = cost_model.compute_total_cost(&replacements)?
            / count_replaced_notes(&replacements) as f32;
        Some(Substitution { replacements, node_notes: node.span.clone(), cost })
    }

    fn iter_claimed_notes(&self) -> impl Iterator<Item = usize> {
        self.replacements
            .iter()
            .flat_map(|replacement| replacement.notes.clone())
            .chain(self.node_notes.clone())
    }
}

impl<'a> SubstitutionPool<'a> {
    pub fn new(
        cost_model: &'a CostModel<'a>,
        transform: &NoteTransform,
        progress: ProgressCallback,
    ) -> Result<SubstitutionPool<'a>, Cancelled> {
        let scope = &cost_model.constraints.scope;
        let mut pending: Vec<(&Node, &[Symbol])> = transform
            .get_roots()
            .iter()
            .map(|root| (root, std::slice::from_ref(&root.symbol)))
            .collect();
        let mut sites = Vec::new();
        while let Some((node, options)) = pending.pop() {
            if node.span.start < scope.end && scope.start < node.span.end {
                if node.span.len() <= MAX_SUBSTITUTION_LENGTH
                    && !cost_model.repeat_classes.exceeds_search_limit(node.span.start)
                {
                    sites.push((node, options));
                }
                if let Some(id) = node.symbol.as_construct() {
                    let choices = transform.get_construct(id).choices.iter().map(Vec::as_slice);
                    pending.extend(transform.get_children(node).iter().zip(choices));
                }
            }
        }
        // A substitution that several nodes produce is assigned to the smallest, which claims the fewest notes.
        sites.sort_by_key(|(node, _)| (node.span.len(), node.span.start));
        let (mut substitutions, mut seen) = (Vec::new(), FxHashSet::default());
        for (site_index, &(node, options)) in sites.iter().enumerate() {
            progress(site_index as f32 / sites.len() as f32)?;
            for &option in options {
                let mut search =
                    BeamSearch::new(cost_model, transform, node.span.clone(), CHANGE_COST);
                let beam = search.extend_beam(&search.create_initial_beam(), &[option]);
                let expansions = search.collect_completed(&beam).into_iter();
                let candidates = expansions
                    .filter_map(|replacements| Substitution::new(cost_model, node, &replacements));
                substitutions.extend(
                    candidates
                        .filter(|substitution| seen.insert(substitution.replacements.clone()))
                        .map(|substitution| (substitution, 0.0)),
                );
            }
        }
        Ok(SubstitutionPool { cost_model, substitutions })
    }

    /// Samples up to `count` distinct derivations whose number of changed notes is near the target for `stray`.
    pub fn sample_candidates(
        &mut self,
        stray: f32,
        count: usize,
        rng: &mut impl RngExt,
    ) -> Vec<Vec<NoteReplacement>> {
        let changed_fraction = MAX_CHANGED_FRACTION * stray;
        let target_count = ((changed_fraction * self.cost_model.constraints.scope.len() as f32)
            .ceil() as usize)
            .max(1);
        let samples = std::iter::repeat_with(|| self.sample_replacements(stray, target_count, rng));
        let mut candidates = take_distinct(samples, 2 * count, Vec::new());
        // Final ranking favours the smallest changes, so prefer candidates near `target_count` here.
        candidates.sort_by_key(|replacements| {
            3 * count_replaced_notes(replacements).abs_diff(target_count) / target_count.max(6)
        });
        candidates.truncate(count);
        candidates
    }

    /// Samples substitutions, favouring low-cost and unused ones, until `target_count` notes have changed.
    fn sample_replacements(
        &mut self,
        stray: f32,
        target_count: usize,
        rng: &mut impl RngExt,
    ) -> Vec<NoteReplacement> {
        let (temperature, max_cost) = (0.3 + 0.5 * stray, 3.0 + 5.0 * stray);
        let mut order: Vec<(f32, usize)> = (self.substitutions.iter().enumerate())
            .map(|(index, (substitution, reuse_penalty))| {
                // Sorting by Gumbel noise samples without replacement.
                let noise = (-rng.random::<f32>().ln()).ln();
                (substitution.cost + reuse_penalty + temperature * noise, index)
            })
            .collect();
        order.sort_by(|a, b| a.0.total_cmp(&b.0));

        let mut selected = SubstitutionSet::default();
        for (_, index) in order {
            let (substitution, reuse_penalty) = &mut self.substitutions[index];
            let exceeds_target = selected.changed_count
                + count_replaced_notes(&substitution.replacements)
                > 2 * target_count;
            let is_first = selected.changed_count == 0;
            if (is_first || substitution.cost < max_cost && !exceeds_target)
                && selected.can_add(substitution, self.cost_model)
            {
                selected.add_substitution(substitution);
                *reuse_penalty += REUSE_PENALTY;
            }
            if selected.changed_count >= target_count {
                break;
            }
        }
        selected.replacements.into_values().collect()
    }

    /// Greedily builds a derivation that includes `required` and keeps as few original notes as possible.
    pub fn build_farthest_derivation(&self, required: &Substitution) -> Vec<NoteReplacement> {
        let count_unchanged = |substitution: &Substitution| {
            let local_replacements = substitution
                .replacements
                .iter()
                .filter(|replacement| substitution.node_notes.contains(&replacement.notes.start));
            substitution.node_notes.len()
                - local_replacements
                    .map(|replacement| replacement.notes.len())
                    .sum::<usize>()
                    .min(substitution.node_notes.len())
        };
        let mut order: Vec<&Substitution> =
            self.substitutions.iter().map(|(substitution, _)| substitution).collect();
        order.sort_by(|a, b| {
            count_unchanged(a).cmp(&count_unchanged(b)).then(a.cost.total_cmp(&b.cost))
        });
        let mut selected = SubstitutionSet::default();
        selected.add_substitution(required);
        for substitution in order {
            if selected.can_add(substitution, self.cost_model) {
                selected.add_substitution(substitution);
            }
        }
        selected.replacements.into_values().collect()
    }
}

#[derive(Default)]
struct SubstitutionSet {
    /// Keyed by the index of the first replaced note.
    replacements: BTreeMap<usize, NoteReplacement>,
    claimed_notes: FxHashSet<usize>,
    changed_count: usize,
}

impl SubstitutionSet {
    fn add_substitution(&mut self, substitution: &Substitution) {
        self.claimed_notes.extend(substitution.iter_claimed_notes());
        self.changed_count += count_replaced_notes(&substitution.replacements);
        self.replacements.extend(
            substitution
                .replacements
                .iter()
                .map(|replacement| (replacement.notes.start, replacement.clone())),
        );
    }

    /// Whether the notes of `substitution` are unclaimed, and each interval to an adjacent replacement costs
    /// less than `MAX_JOIN_COST`.
    fn can_add(&self, substitution: &Substitution, cost_model: &CostModel) -> bool {
        const MAX_JOIN_COST: f32 = 1.1;
        let is_smooth = |left: &NoteReplacement, right: &NoteReplacement| {
            let previous_pitch = left.note_values.last().map(|note_value| note_value.pitch);
            let position = cost_model.constraints.get_note_start(right.notes.start);
            left.notes.end != position.note_index
                || cost_model.compute_approach_cost(
                    position,
                    previous_pitch,
                    right.note_values[0].pitch,
                ) < MAX_JOIN_COST
        };
        substitution
            .iter_claimed_notes()
            .all(|note_index| !self.claimed_notes.contains(&note_index))
            && substitution.replacements.iter().all(|replacement| {
                let previous = self.replacements.range(..replacement.notes.start).next_back();
                previous.is_none_or(|(_, previous)| is_smooth(previous, replacement))
                    && self
                        .replacements
                        .get(&replacement.notes.end)
                        .is_none_or(|next| is_smooth(replacement, next))
            })
    }
}

/// Returns the number of original notes that are replaced.
pub(super) fn count_replaced_notes(replacements: &[NoteReplacement]) -> usize {
    replacements.iter().map(|replacement| replacement.notes.len()).sum()
}
