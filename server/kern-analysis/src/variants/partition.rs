//! Partitions a range of note indices into classes, by union-find.

use std::ops::Range;

use rustc_hash::FxHashMap;

pub(super) struct UnionFind {
    start: usize,
    /// Indices are relative to `start`. A root is the smallest index of its class.
    parents: Vec<usize>,
}

pub(super) struct Partition {
    start: usize,
    roots: Vec<usize>,
    /// Keyed by root.
    classes: FxHashMap<usize, Vec<usize>>,
}

impl UnionFind {
    pub fn new(indices: Range<usize>) -> UnionFind {
        UnionFind { start: indices.start, parents: (0..indices.len()).collect() }
    }

    pub fn merge_classes(&mut self, a: usize, b: usize) {
        let (a, b) = (self.find_root(a), self.find_root(b));
        self.parents[a.max(b)] = a.min(b);
    }

    pub fn into_partition(mut self) -> Partition {
        let indices = self.start..self.start + self.parents.len();
        let roots: Vec<usize> = indices.clone().map(|index| self.find_root(index)).collect();
        let mut classes: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
        for (index, &root) in indices.zip(&roots) {
            classes.entry(root).or_default().push(index);
        }
        Partition { start: self.start, roots, classes }
    }

    fn find_root(&mut self, index: usize) -> usize {
        let (mut offset, parents) = (index - self.start, &mut self.parents);
        while parents[offset] != offset {
            parents[offset] = parents[parents[offset]];
            offset = parents[offset];
        }
        offset
    }
}

impl Partition {
    /// Returns the members of the class of `index`, in ascending order.
    pub fn get_class(&self, index: usize) -> &[usize] {
        &self.classes[&self.roots[index - self.start]]
    }
}
