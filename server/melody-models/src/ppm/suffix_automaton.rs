//! A suffix automaton that counts the successors of every context in a sequence, of any length.
//!
//! Contexts with the same set of end positions share a state, so the size is linear in the sequence's length.

use std::iter::successors;

pub(super) type Symbol = u16;

const ROOT: u32 = 0;

pub(super) struct SuffixAutomaton {
    states: Vec<State>,
    edges: Vec<Edge>,
    /// The state of the whole sequence.
    last_state: u32,
}

#[derive(Clone, Copy, Default)]
struct State {
    /// The length of its longest context.
    max_length: u32,
    /// The state of the longest suffix that this state does not hold.
    suffix_link: Option<u32>,
    first_edge: Option<u32>,
    occurrence_count: u32,
    /// The number of distinct symbols, counting the sequence's start as one, that precede its longest context.
    predecessor_count: u32,
}

#[derive(Clone, Copy)]
struct Edge {
    symbol: Symbol,
    target: u32,
    next: Option<u32>,
}

/// One context. The default is the empty one.
#[derive(Clone, Copy, Default)]
pub(super) struct Context {
    state: u32,
    pub length: u32,
}

/// A symbol that followed a context.
pub(super) struct SuccessorCount {
    pub symbol: Symbol,
    pub count: u32,
    /// The count under update exclusion: the occurrences at which the symbol was novel in the next longer context.
    pub novel_count: u32,
}

impl SuffixAutomaton {
    pub fn from_symbols(sequence: impl IntoIterator<Item = Symbol>) -> SuffixAutomaton {
        let mut automaton =
            SuffixAutomaton { states: vec![State::default()], edges: Vec::new(), last_state: ROOT };
        let prefix_states: Vec<u32> =
            sequence.into_iter().map(|symbol| automaton.append_state(symbol)).collect();
        prefix_states
            .into_iter()
            .for_each(|state| automaton.get_state_mut(state).occurrence_count = 1);
        let mut states_by_length: Vec<u32> = (0..automaton.states.len() as u32).collect();
        states_by_length.sort_unstable_by_key(|&state| !automaton.get_state(state).max_length);
        for state in states_by_length {
            let State { suffix_link, occurrence_count, .. } = automaton.get_state(state);
            suffix_link.inspect(|&suffix_link| {
                automaton.get_state_mut(suffix_link).occurrence_count += occurrence_count
            });
        }
        automaton
    }

    pub fn push_symbol(&mut self, symbol: Symbol) {
        let mut suffix = Some(self.append_state(symbol));
        while let Some(state) = suffix {
            self.get_state_mut(state).occurrence_count += 1;
            suffix = self.get_state(state).suffix_link;
        }
    }

    /// Returns the longest suffix of the sequence that also occurs earlier, and so has a successor.
    pub fn get_longest_repeated_suffix(&self) -> Context {
        self.get_longest_context(self.get_state(self.last_state).suffix_link.unwrap_or(ROOT))
    }

    /// Returns the longest suffix of `context` followed by `symbol` that occurs in the sequence.
    pub fn extend_context(&self, context: Context, symbol: Symbol) -> Context {
        let extended = self.iter_suffixes(context).find_map(|Context { state, length }| {
            Some(Context { state: self.find_edge(state, symbol)?.1.target, length: length + 1 })
        });
        extended.unwrap_or_default()
    }

    /// Iterates over `context`, then over the longest context of each state on its suffix-link path.
    pub fn iter_suffixes(&self, context: Context) -> impl Iterator<Item = Context> {
        successors(Some(context), |longer| {
            Some(self.get_longest_context(self.get_state(longer.state).suffix_link?))
        })
    }

    /// Returns the suffix of `context` with `length` symbols, or `None` if `context` is shorter.
    pub fn truncate_context(&self, context: Context, length: u32) -> Option<Context> {
        let enclosing =
            self.iter_suffixes(context).take_while(|suffix| suffix.length >= length).last()?;
        Some(Context { length, ..enclosing })
    }

    pub fn iter_successors(&self, context: Context) -> impl Iterator<Item = SuccessorCount> {
        self.iter_edges(context.state).map(move |(_, Edge { symbol, target, .. })| {
            let State { max_length, occurrence_count, predecessor_count, .. } =
                self.get_state(target);
            let novel_count = if max_length == context.length + 1 { predecessor_count } else { 1 };
            SuccessorCount { symbol, count: occurrence_count, novel_count }
        })
    }

    /// One step of Blumer's online construction. Returns the new last state, without counting its occurrence.
    fn append_state(&mut self, symbol: Symbol) -> u32 {
        let max_length = self.get_state(self.last_state).max_length + 1;
        let new_state =
            self.add_state(State { max_length, predecessor_count: 1, ..State::default() });
        let mut suffix = Some(std::mem::replace(&mut self.last_state, new_state));
        let mut suffix_link = ROOT;
        while let Some(state) = suffix {
            if let Some((_, edge)) = self.find_edge(state, symbol) {
                suffix_link = self.split_state(state, edge);
                break;
            }
            self.add_edge(state, symbol, new_state);
            suffix = self.get_state(state).suffix_link;
        }
        self.get_state_mut(new_state).suffix_link = Some(suffix_link);
        self.get_state_mut(suffix_link).predecessor_count += 1;
        new_state
    }

    /// Returns the state whose longest context is that of `source` plus `symbol`, cloning `target` if necessary.
    fn split_state(&mut self, source: u32, Edge { symbol, target, .. }: Edge) -> u32 {
        let (max_length, original) =
            (self.get_state(source).max_length + 1, self.get_state(target));
        if original.max_length == max_length {
            return target;
        }
        let clone_state = self.add_state(State {
            max_length,
            first_edge: None,
            predecessor_count: 1,
            ..original
        });
        let mut edge_index = original.first_edge;
        while let Some(edge) = edge_index.map(|index| self.edges[index as usize]) {
            self.add_edge(clone_state, edge.symbol, edge.target);
            edge_index = edge.next;
        }
        self.get_state_mut(target).suffix_link = Some(clone_state);
        let mut suffix = Some(source);
        while let Some(state) = suffix
            && let Some((index, edge)) = self.find_edge(state, symbol)
            && edge.target == target
        {
            self.edges[index].target = clone_state;
            suffix = self.get_state(state).suffix_link;
        }
        clone_state
    }

    fn add_state(&mut self, state: State) -> u32 {
        self.states.push(state);
        self.states.len() as u32 - 1
    }

    fn add_edge(&mut self, source: u32, symbol: Symbol, target: u32) {
        let index = self.edges.len() as u32;
        let next = self.get_state_mut(source).first_edge.replace(index);
        self.edges.push(Edge { symbol, target, next });
    }

    fn find_edge(&self, state: u32, symbol: Symbol) -> Option<(usize, Edge)> {
        self.iter_edges(state).find(|(_, edge)| edge.symbol == symbol)
    }

    fn iter_edges(&self, state: u32) -> impl Iterator<Item = (usize, Edge)> {
        successors(self.get_state(state).first_edge, |&index| self.edges[index as usize].next)
            .map(|index| (index as usize, self.edges[index as usize]))
    }

    fn get_longest_context(&self, state: u32) -> Context {
        Context { state, length: self.get_state(state).max_length }
    }

    fn get_state(&self, index: u32) -> State {
        self.states[index as usize]
    }

    fn get_state_mut(&mut self, state: u32) -> &mut State {
        &mut self.states[state as usize]
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;

    use super::*;

    /// Returns each successor's `count` and `novel_count`, computed by brute force.
    fn count_successors_naively(
        sequence: &[Symbol],
        context: &[Symbol],
    ) -> BTreeMap<Symbol, (u32, u32)> {
        let mut counts = BTreeMap::<_, (u32, u32)>::new();
        for index in (0..sequence.len()).filter(|&index| sequence[..index].ends_with(context)) {
            let longer = index.checked_sub(context.len() + 1).map(|start| &sequence[start..=index]);
            let is_repeat = longer
                .is_some_and(|longer| sequence[..index].windows(longer.len()).any(|w| w == longer));
            let (count, novel_count) = counts.entry(sequence[index]).or_default();
            *count += 1;
            *novel_count += u32::from(!is_repeat);
        }
        counts
    }

    proptest! {
        #![proptest_config(crate::testing::build_proptest_config(200))]

        #[test]
        fn successor_counts_match_naive_counts(sequence in prop::collection::vec(0..3u16, 1..40)) {
            let mut incremental = SuffixAutomaton::from_symbols([]);
            sequence.iter().for_each(|&symbol| incremental.push_symbol(symbol));
            for automaton in [incremental, SuffixAutomaton::from_symbols(sequence.iter().copied())] {
                for length in 0..=sequence.len() {
                    let context = automaton.truncate_context(automaton.get_longest_repeated_suffix(), length as u32);
                    let successors = context.into_iter().flat_map(|context| automaton.iter_successors(context));
                    let actual: BTreeMap<_, _> =
                        successors.map(|successor| (successor.symbol, (successor.count, successor.novel_count))).collect();
                    prop_assert_eq!(actual, count_successors_naively(&sequence, &sequence[sequence.len() - length..]));
                }
            }
        }
    }
}
