//! One transform over concatenated sequences, so that they share constructs (section 3.5).

use std::hash::Hash;

use crate::refine::TransformOptions;
use crate::transform::{Level, Node, Transform};

/// The maximum number of symbols in a chain.
pub const MAX_CHAIN_LENGTH: usize = 500_000;

/// Concatenated sequences. No use of a construct crosses a sequence boundary.
#[derive(Clone, Debug, PartialEq)]
pub struct Chain<S> {
    transform: Transform<S>,
    ends: Vec<usize>,
    options: TransformOptions,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0} symbols are more than the limit of {MAX_CHAIN_LENGTH} for a transform")]
pub struct SequenceTooLongError(pub usize);

impl SequenceTooLongError {
    pub fn check_length(length: usize) -> Result<(), SequenceTooLongError> {
        if length > MAX_CHAIN_LENGTH { Err(SequenceTooLongError(length)) } else { Ok(()) }
    }
}

impl<S: Clone + Eq + Hash> Chain<S> {
    /// The chain before any refinement.
    pub fn new(
        sequences: &[impl AsRef<[S]>],
        options: TransformOptions,
    ) -> Result<Chain<S>, SequenceTooLongError> {
        let length = sequences.iter().map(|sequence| sequence.as_ref().len()).sum();
        SequenceTooLongError::check_length(length)?;
        let (mut symbols, mut ends) = (Vec::with_capacity(length), Vec::new());
        for sequence in sequences {
            symbols.extend_from_slice(sequence.as_ref());
            ends.push(symbols.len());
        }
        Ok(Chain {
            transform: Transform::new_unrefined(&symbols, options.alphabet_size),
            ends,
            options,
        })
    }

    /// Searches for refinements. `progress` receives the completed fraction; an error from it cancels the search.
    pub fn into_refined<E>(
        mut self,
        progress: &dyn Fn(f32) -> Result<(), E>,
    ) -> Result<Chain<S>, E> {
        self.transform.add_refinements(&self.ends, self.options, progress)?;
        Ok(self)
    }

    pub fn get_transform(&self) -> &Transform<S> {
        &self.transform
    }

    /// The subtrees that cover sequence `sequence_index`, with spans relative to that sequence's start.
    /// Constructs keep their ids, and the alternatives that the other sequences contributed.
    pub fn extract_sub_transform(&self, sequence_index: usize) -> Transform<S> {
        let chain_transform = &self.transform;
        let start =
            sequence_index.checked_sub(1).map_or(0, |previous_index| self.ends[previous_index]);
        let count_nodes_before = |level: usize, index: usize| {
            chain_transform.levels[level].nodes.partition_point(|node| node.span.end <= index)
        };
        let extract_nodes = |level: usize| -> Vec<Node> {
            let node_range = count_nodes_before(level, start)
                ..count_nodes_before(level, self.ends[sequence_index]);
            let shifted_nodes =
                chain_transform.levels[level].nodes[node_range].iter().map(|node| Node {
                    symbol: node.symbol,
                    span: node.span.start - start..node.span.end - start,
                    first_child: node.symbol.as_construct().map_or(0, |id| {
                        node.first_child
                            - count_nodes_before(chain_transform.get_construct(id).level - 1, start)
                    }),
                });
            shifted_nodes.collect()
        };
        let mut sub_transform = Transform {
            originals: chain_transform.originals.clone(),
            constructs: chain_transform.constructs.clone(),
            levels: vec![Level::from_data(extract_nodes(0), chain_transform.alphabet_size)],
            alphabet_size: chain_transform.alphabet_size,
        };
        for (level, Level { search, .. }) in chain_transform.levels.iter().enumerate().skip(1) {
            sub_transform.push_nodes(extract_nodes(level), *search);
        }
        while matches!(&sub_transform.levels[..], [.., previous, top] if previous.nodes == top.nodes)
        {
            sub_transform.levels.pop();
        }
        sub_transform
    }
}
