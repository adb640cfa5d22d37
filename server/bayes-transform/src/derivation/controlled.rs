//! Controlled derivation (section 3.3): each state of one use of a construct.

use super::alignment::find_optimal_expansion;
use crate::transform::{Node, Symbol, Transform};

/// How to expand the symbols that the state does not determine. The paper specifies minimum
/// similarity to the original in one sentence and maximum similarity in the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum RemainderPolicy {
    #[default]
    Close,
    Far,
}

impl<S: Clone> Transform<S> {
    /// Lazily yields one derivation of the whole sequence for each state of `node`.
    ///
    /// Each subtree off the path to `node`, and each symbol of the state, takes the expansion that is
    /// most or least similar, according to `policy`, to the range of the original that it replaces.
    pub fn iter_controlled_derivations<'a>(
        &'a self,
        node: &'a Node,
        policy: RemainderPolicy,
    ) -> impl Iterator<Item = Vec<S>> + use<'a, S> {
        let (mut prefix, mut suffix) = (Vec::new(), Vec::new());
        let mut pending: Vec<&Node> = self.get_roots().iter().rev().collect();
        while let Some(other) = pending.pop() {
            if other.span.end <= node.span.start {
                prefix.extend(self.derive_replacement(other, other.symbol, policy));
            } else if other.span.start >= node.span.end {
                suffix.extend(self.derive_replacement(other, other.symbol, policy));
            } else if other.span != node.span {
                pending.extend(self.get_children(other).iter().rev());
            }
        }
        let positions: Vec<Vec<Vec<S>>> = match node.symbol.as_construct() {
            Some(id) => (self.get_construct(id).choices.iter().zip(self.get_children(node)))
                .map(|(options, child)| {
                    options
                        .iter()
                        .map(|&option| self.derive_replacement(child, option, policy))
                        .collect()
                })
                .collect(),
            None => vec![vec![self.derive_replacement(node, node.symbol, policy)]],
        };
        let state_count: u128 = positions.iter().map(|options| options.len() as u128).product();
        (0..state_count).map(move |mut state| {
            let mut derivation = prefix.clone();
            for options in &positions {
                derivation.extend_from_slice(&options[(state % options.len() as u128) as usize]);
                state /= options.len() as u128;
            }
            derivation.extend_from_slice(&suffix);
            derivation
        })
    }

    fn derive_replacement(&self, node: &Node, symbol: Symbol, policy: RemainderPolicy) -> Vec<S> {
        let replaced = &self.levels[0].nodes[node.span.clone()];
        let mut symbols: Vec<Symbol> = replaced.iter().map(|leaf| leaf.symbol).collect();
        if policy == RemainderPolicy::Far || symbol != node.symbol {
            symbols = find_optimal_expansion(&self.constructs, symbol, &symbols, policy);
        }
        symbols.into_iter().filter_map(|symbol| self.get_original(symbol).cloned()).collect()
    }
}
