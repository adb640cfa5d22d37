//! Branch and bound over every segmentation of a short sequence and every grouping of its parts into unions.

use super::{ConstructUse, MAX_CONSTRUCT_LENGTH, MAX_EXACT_LENGTH, RefinementProblem, TOLERANCE};

/// Returns the first of equal optima. Longer uses and existing constructs are tried first.
pub(super) fn find_optimum(problem: &RefinementProblem) -> Vec<ConstructUse> {
    let mut search = BranchAndBound {
        problem,
        log2_table: std::array::from_fn(|size| (size.max(1) as f64).log2()),
        unions: Vec::new(),
        uses: Vec::new(),
        best_uses: Vec::new(),
        best_mean: f64::NEG_INFINITY,
    };
    search.extend_prefix(0, 0.0, 0);
    search.best_uses
}

struct BranchAndBound<'a> {
    problem: &'a RefinementProblem,
    log2_table: [f64; MAX_EXACT_LENGTH + 1],
    unions: Vec<Union>,
    uses: Vec<ConstructUse>,
    best_uses: Vec<ConstructUse>,
    best_mean: f64,
}

#[derive(Clone, Copy, Default)]
struct Union {
    length: usize,
    /// A bit for each symbol at each position.
    choices: [u32; MAX_CONSTRUCT_LENGTH],
    sizes: [u8; MAX_CONSTRUCT_LENGTH],
    use_count: f64,
    /// The total over all its uses.
    loss: f64,
}

impl BranchAndBound<'_> {
    /// Tries every reconstruction of the symbols from `start`, after a prefix with `loss` and `cost`.
    fn extend_prefix(&mut self, start: usize, loss: f64, cost: usize) {
        let remaining_count = self.problem.symbols.len() - start;
        // Loss never decreases, and the remainder costs at least one symbol per `MAX_CONSTRUCT_LENGTH`.
        let information = self.problem.information - loss;
        let min_cost = cost + remaining_count.div_ceil(MAX_CONSTRUCT_LENGTH);
        if information.max(0.0) <= (self.best_mean + TOLERANCE) * min_cost as f64 {
            return;
        }
        if remaining_count == 0 {
            if !self.uses.is_empty() {
                self.best_mean = information / cost as f64;
                self.best_uses.clone_from(&self.uses);
            }
            return;
        }
        for length in (2..=self.problem.max_lengths[start]).rev() {
            for class in 0..self.unions.len() {
                if self.unions[class].length == length {
                    self.extend_with_use(start, class, loss, cost);
                }
            }
            self.unions.push(Union { length, ..Union::default() });
            self.extend_with_use(start, self.unions.len() - 1, loss, cost + length);
            self.unions.pop();
        }
        self.extend_prefix(start + 1, loss, cost + 1);
    }

    fn extend_with_use(&mut self, start: usize, class: usize, loss: f64, cost: usize) {
        let previous = self.unions[class];
        let nodes = start..start + previous.length;
        let union = &mut self.unions[class];
        let mut bits = 0.0;
        for (position, &symbol) in self.problem.symbols[nodes.clone()].iter().enumerate() {
            union.sizes[position] += u8::from(union.choices[position] >> symbol & 1 == 0);
            union.choices[position] |= 1 << symbol;
            bits += self.log2_table[usize::from(union.sizes[position])];
        }
        union.use_count += 1.0;
        union.loss = union.use_count * bits;
        let loss = loss + union.loss - previous.loss;
        self.uses.push(ConstructUse { nodes, class });
        self.extend_prefix(start + previous.length, loss, cost + 1);
        self.uses.pop();
        self.unions[class] = previous;
    }
}
