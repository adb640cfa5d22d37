//! A transform: its levels, its constructs and the tree that they form.

use std::fmt;
use std::ops::Range;

use crate::search::SearchMethod;

/// A sequence and its refinements (equation 9).
#[derive(Clone, Debug, PartialEq)]
pub struct Transform<S> {
    pub(crate) originals: Vec<S>,
    pub(crate) constructs: Vec<Construct>,
    /// The data first, then each refinement.
    pub(crate) levels: Vec<Level>,
    pub(crate) alphabet_size: usize,
}

/// The data, or one refinement of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Level {
    /// A node outside every construct is copied unchanged from the previous level.
    pub nodes: Vec<Node>,
    /// Bits lost at this level (equation 4).
    pub loss: f64,
    /// The node count plus the positions of each construct that this level introduces (equation 5).
    pub cost: usize,
    /// Bits retained: the previous level's information minus `loss`.
    pub information: f64,
    pub search: SearchMethod,
}

/// One occurrence of an original symbol, or one use of a construct.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Node {
    pub symbol: Symbol,
    /// The original symbols that it covers.
    pub span: Range<usize>,
    /// An index into the level below its construct's.
    pub(crate) first_child: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Symbol {
    /// An index into [`Transform::get_originals`].
    Original(usize),
    Construct(ConstructId),
}

/// Constructs are numbered level by level, in order of first use. Displayed as `$3`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ConstructId(pub usize);

/// A union of subsequences of one length, such as `a b/d c`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Construct {
    /// The refinement that introduces it, counted from 1.
    pub level: usize,
    /// The alternatives at each of its two to four positions, in order of first use.
    pub choices: Vec<Vec<Symbol>>,
}

impl<S> Transform<S> {
    /// The data at index 0, then the first refinement, the second, and so on.
    pub fn get_levels(&self) -> &[Level] {
        &self.levels
    }

    pub fn get_refinements(&self) -> &[Level] {
        &self.levels[1..]
    }

    /// The nodes of the highest level. They cover the sequence.
    pub fn get_roots(&self) -> &[Node] {
        self.get_nodes_at(usize::MAX)
    }

    /// The nodes of `level`, or of the highest level if there are fewer.
    pub fn get_nodes_at(&self, level: usize) -> &[Node] {
        &self.levels[level.min(self.levels.len() - 1)].nodes
    }

    /// The node at each position of the construct that `node` uses. Empty for an original symbol.
    pub fn get_children(&self, node: &Node) -> &[Node] {
        let Some(id) = node.symbol.as_construct() else { return &[] };
        let construct = self.get_construct(id);
        &self.levels[construct.level - 1].nodes[node.first_child..][..construct.choices.len()]
    }

    /// The nodes that cover `index` of the sequence, from the root down to the original symbol.
    pub fn find_path_to(&self, index: usize) -> Vec<&Node> {
        let root = find_covering_node(self.get_roots(), index);
        std::iter::successors(root, |node| find_covering_node(self.get_children(node), index))
            .collect()
    }

    /// Every use of a construct, in order.
    pub fn iter_uses(&self, id: ConstructId) -> impl Iterator<Item = &Node> {
        let nodes = self.get_nodes_at(self.get_construct(id).level);
        nodes.iter().filter(move |node| node.symbol == Symbol::Construct(id))
    }

    /// The first use of each construct that has one, in order of id.
    pub fn iter_first_uses(&self) -> impl Iterator<Item = (ConstructId, &Node)> {
        let mut first_uses = vec![None; self.constructs.len()];
        for node in self.get_refinements().iter().flat_map(|level| &level.nodes) {
            if let Some(id) = node.symbol.as_construct() {
                first_uses[id.0].get_or_insert((id, node));
            }
        }
        first_uses.into_iter().flatten()
    }

    /// The indices at which the uses that `level` introduces start or end, excluding the ends of the
    /// sequence. These are the boundaries of the paper's predict-1, -2 and -3.
    pub fn find_boundaries(&self, level: usize) -> Vec<usize> {
        let nodes = self.levels.get(level).map_or(&[][..], |level| &level.nodes);
        let is_new = |node: &Node| {
            node.symbol.as_construct().is_some_and(|id| self.get_construct(id).level == level)
        };
        let pairs = nodes.array_windows().filter(|[left, right]| is_new(left) || is_new(right));
        pairs.map(|[_, right]| right.span.start).collect()
    }

    pub fn get_construct(&self, id: ConstructId) -> &Construct {
        &self.constructs[id.0]
    }

    /// Indexed by [`ConstructId`].
    pub fn get_constructs(&self) -> &[Construct] {
        &self.constructs
    }

    /// The distinct symbols of the data, in order of first appearance.
    pub fn get_originals(&self) -> &[S] {
        &self.originals
    }

    /// The sequence that was transformed.
    pub fn iter_data(&self) -> impl Iterator<Item = &S> {
        self.levels[0].nodes.iter().filter_map(|node| self.get_original(node.symbol))
    }

    /// The value of a symbol that is not a construct.
    pub fn get_original(&self, symbol: Symbol) -> Option<&S> {
        match symbol {
            Symbol::Original(index) => Some(&self.originals[index]),
            Symbol::Construct(_) => None,
        }
    }

    /// The `n` of equation 1.
    pub fn get_alphabet_size(&self) -> usize {
        self.alphabet_size
    }

    /// [`SearchMethod::Exact`] when every refinement is a proven optimum.
    pub fn get_search_method(&self) -> SearchMethod {
        self.levels.iter().map(|level| level.search).max().unwrap_or(SearchMethod::Exact)
    }
}

impl<S: fmt::Display> Transform<S> {
    /// The text of an original symbol, or the id of a construct.
    pub fn format_symbol(&self, symbol: Symbol) -> String {
        match symbol {
            Symbol::Original(index) => self.originals[index].to_string(),
            Symbol::Construct(id) => id.to_string(),
        }
    }

    /// A construct in the paper's shorthand: `a b/d/e c`.
    pub fn format_construct(&self, id: ConstructId) -> String {
        let format_position = |options: &Vec<Symbol>| {
            options.iter().map(|&symbol| self.format_symbol(symbol)).collect::<Vec<_>>().join("/")
        };
        self.get_construct(id).choices.iter().map(format_position).collect::<Vec<_>>().join(" ")
    }
}

fn find_covering_node(nodes: &[Node], index: usize) -> Option<&Node> {
    nodes.get(nodes.partition_point(|node| node.span.end <= index))
}

impl Level {
    /// Bits per symbol (equation 6).
    pub fn compute_mean_information(&self) -> f64 {
        self.information / self.cost.max(1) as f64
    }
}

impl Construct {
    /// Bits lost by each use (equation 2).
    pub fn compute_loss(&self) -> f64 {
        self.choices.iter().map(|options| (options.len() as f64).log2()).sum()
    }

    /// The number of combinations of choices (the product in equation 3).
    pub fn count_states(&self) -> u128 {
        self.choices.iter().map(|options| options.len() as u128).product()
    }
}

impl Symbol {
    pub fn as_construct(self) -> Option<ConstructId> {
        match self {
            Symbol::Original(_) => None,
            Symbol::Construct(id) => Some(id),
        }
    }
}

impl fmt::Display for ConstructId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "${}", self.0)
    }
}
