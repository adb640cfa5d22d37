//! Recursive refinement (equation 9): builds a transform one level at a time.

use std::convert::Infallible;
use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::search::{self, ConstructUse, RefinementProblem, SearchMethod, TOLERANCE};
use crate::transform::{Construct, ConstructId, Level, Node, Symbol, Transform};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TransformOptions {
    /// The `n` of equation 1. The default and minimum is the number of distinct symbols.
    pub alphabet_size: Option<usize>,
    /// A level must raise the mean information by at least this many bits (section 2.1).
    pub min_gain: f64,
    /// A level must lower the cost by at least this many symbols (section 2.1).
    pub min_saving: usize,
}

impl<S: Clone + Eq + Hash> Transform<S> {
    /// Searches `symbols` as one sequence, without segmentation.
    pub fn new(symbols: &[S], options: TransformOptions) -> Transform<S> {
        let mut transform = Transform::new_unrefined(symbols, options.alphabet_size);
        let Ok(()) =
            transform.add_refinements::<Infallible>(&[symbols.len()], options, &|_| Ok(()));
        transform
    }

    /// A transform with only the data level, to which [`Transform::push_level`] can add refinements.
    pub fn new_unrefined(symbols: &[S], alphabet_size: Option<usize>) -> Transform<S> {
        let (ids, originals) = intern_items(symbols);
        let nodes = ids.iter().enumerate().map(|(index, &id)| Node {
            symbol: Symbol::Original(id),
            span: index..index + 1,
            first_child: 0,
        });
        let alphabet_size = alphabet_size.unwrap_or(0).max(originals.len()).max(1);
        Transform {
            levels: vec![Level::from_data(nodes.collect(), alphabet_size)],
            originals: originals.into_iter().cloned().collect(),
            constructs: Vec::new(),
            alphabet_size,
        }
    }
}

impl<S> Transform<S> {
    /// Adds levels until one is rejected. No use crosses an index in `ends`.
    pub(crate) fn add_refinements<E>(
        &mut self,
        ends: &[usize],
        options: TransformOptions,
        progress: &dyn Fn(f32) -> Result<(), E>,
    ) -> Result<(), E> {
        // Each level is about a third as long as the one below.
        let mut remaining = 1.0;
        loop {
            let share = remaining * 0.7;
            let level_progress = |fraction: f32| progress(1.0 - remaining + share * fraction);
            let Some((uses, search)) =
                search::find_refinement(&self.build_problem(ends), &level_progress)?
            else {
                break;
            };
            if !self.try_push_level(&uses, search, options) {
                break;
            }
            remaining -= share;
        }
        progress(1.0)
    }

    pub(crate) fn try_push_level(
        &mut self,
        uses: &[ConstructUse],
        search: SearchMethod,
        options: TransformOptions,
    ) -> bool {
        let construct_count = self.constructs.len();
        self.push_level(uses, search);
        let [.., previous, level] = &self.levels[..] else { return false };
        let gain = level.compute_mean_information() - previous.compute_mean_information();
        // Equation 8, and the two thresholds.
        let is_accepted = gain > TOLERANCE
            && gain + TOLERANCE >= options.min_gain
            && level.cost.saturating_add(options.min_saving) <= previous.cost;
        if !is_accepted {
            self.levels.pop();
            self.constructs.truncate(construct_count);
        }
        is_accepted
    }

    /// Adds the reconstruction that `uses` describe, optimal or not.
    ///
    /// # Panics
    /// Unless `uses` are sorted, disjoint, and within the highest level.
    pub fn push_level(&mut self, uses: &[ConstructUse], search: SearchMethod) {
        let level = self.levels.len();
        let previous = &self.levels[level - 1];
        let (classes, _) = intern_items(
            uses.iter().map(|construct_use| (construct_use.class, construct_use.nodes.len())),
        );
        let first_id = self.constructs.len();
        let mut seen_choices = FxHashSet::default();
        let mut nodes = Vec::new();
        let mut next_index = 0;
        for (construct_use, class) in uses.iter().zip(classes) {
            let id = ConstructId(first_id + class);
            let children = &previous.nodes[construct_use.nodes.clone()];
            if id.0 == self.constructs.len() {
                self.constructs.push(Construct { level, choices: vec![vec![]; children.len()] });
            }
            for (position, child) in children.iter().enumerate() {
                if seen_choices.insert((id, position, child.symbol)) {
                    self.constructs[id.0].choices[position].push(child.symbol);
                }
            }
            nodes.extend_from_slice(&previous.nodes[next_index..construct_use.nodes.start]);
            nodes.push(Node {
                symbol: Symbol::Construct(id),
                span: children[0].span.start..children[children.len() - 1].span.end,
                first_child: construct_use.nodes.start,
            });
            next_index = construct_use.nodes.end;
        }
        nodes.extend_from_slice(&previous.nodes[next_index..]);
        self.push_nodes(nodes, search);
    }

    /// Computes the loss and cost of `nodes` (equations 4 and 5) and adds them as the next level.
    pub(crate) fn push_nodes(&mut self, nodes: Vec<Node>, search: SearchMethod) {
        let level = self.levels.len();
        let mut seen_ids = FxHashSet::default();
        let (mut loss, mut cost) = (0.0, nodes.len());
        for id in nodes.iter().filter_map(|node| node.symbol.as_construct()) {
            let construct = self.get_construct(id);
            if construct.level == level {
                loss += construct.compute_loss();
                cost += if seen_ids.insert(id) { construct.choices.len() } else { 0 };
            }
        }
        let information = self.levels[level - 1].information - loss;
        self.levels.push(Level { nodes, loss, cost, information, search });
    }

    fn build_problem(&self, ends: &[usize]) -> RefinementProblem {
        let top = &self.levels[self.levels.len() - 1];
        let (symbols, distinct) = intern_items(top.nodes.iter().map(|node| node.symbol));
        let ends = ends.iter().map(|&end| top.nodes.partition_point(|node| node.span.end <= end));
        RefinementProblem::new(symbols, distinct.len(), ends, top.information)
    }
}

impl Level {
    pub(crate) fn from_data(nodes: Vec<Node>, alphabet_size: usize) -> Level {
        // Equation 1.
        let information = nodes.len() as f64 * (alphabet_size as f64).log2();
        Level { cost: nodes.len(), nodes, loss: 0.0, information, search: SearchMethod::Exact }
    }
}

/// Each item's id, assigned in order of first appearance, and the distinct items in that order.
pub(crate) fn intern_items<T: Copy + Eq + Hash>(
    items: impl IntoIterator<Item = T>,
) -> (Vec<usize>, Vec<T>) {
    let mut ids = FxHashMap::default();
    let mut distinct = Vec::new();
    let intern = |item| {
        *ids.entry(item).or_insert_with(|| {
            distinct.push(item);
            distinct.len() - 1
        })
    };
    (items.into_iter().map(intern).collect(), distinct)
}
