//! Transforms as generative models (sections 3.2 to 3.4).

mod alignment;
mod controlled;

pub use controlled::RemainderPolicy;
use num_bigint::BigUint;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::transform::{ConstructId, Symbol, Transform};

/// The symbols that a derivation starts from.
///
/// A transform's roots give basic derivations. Collecting symbols of any level, from any
/// transforms, gives composed ones.
#[derive(Clone, Debug)]
pub struct Schema<'a, S> {
    seeds: Vec<(&'a Transform<S>, Symbol)>,
}

/// A position with more than one alternative, reached during a derivation.
#[derive(Debug)]
pub struct Choice<'a, S> {
    pub transform: &'a Transform<S>,
    pub construct: ConstructId,
    pub position: usize,
    pub options: &'a [Symbol],
    /// The symbols derived so far.
    pub prefix: &'a [S],
}

impl<S> Transform<S> {
    /// The schema of this transform's basic derivations.
    pub fn to_schema(&self) -> Schema<'_, S> {
        self.get_roots().iter().map(|root| (self, root.symbol)).collect()
    }

    /// The number of derivations of each construct, indexed by [`ConstructId`].
    fn count_construct_derivations(&self) -> Vec<BigUint> {
        let mut counts = Vec::with_capacity(self.constructs.len());
        for construct in &self.constructs {
            let count_options = |options: &Vec<Symbol>| -> BigUint {
                options.iter().map(|&option| get_derivation_count(option, &counts)).sum()
            };
            counts.push(construct.choices.iter().map(count_options).product());
        }
        counts
    }
}

fn get_derivation_count(symbol: Symbol, counts: &[BigUint]) -> BigUint {
    symbol.as_construct().map_or(BigUint::from(1u8), |id| counts[id.0].clone())
}

impl<'a, S> FromIterator<(&'a Transform<S>, Symbol)> for Schema<'a, S> {
    fn from_iter<I: IntoIterator<Item = (&'a Transform<S>, Symbol)>>(seeds: I) -> Self {
        Schema { seeds: seeds.into_iter().collect() }
    }
}

impl<'a, S: Clone> Schema<'a, S> {
    /// The number of combinations of choices. Where constructs overlap, two combinations can
    /// produce the same sequence.
    pub fn count_derivations(&self) -> BigUint {
        let runs = self.seeds.chunk_by(|a, b| std::ptr::eq(a.0, b.0));
        runs.map(|run| -> BigUint {
            let counts = run[0].0.count_construct_derivations();
            run.iter().map(|&(_, symbol)| get_derivation_count(symbol, &counts)).product()
        })
        .product()
    }

    /// The derivation in which `choose` returns the index of the option to take at each choice.
    pub fn expand_with(&self, mut choose: impl FnMut(Choice<'_, S>) -> usize) -> Vec<S> {
        let mut derivation = Vec::new();
        for &(transform, symbol) in &self.seeds {
            expand_into(&mut derivation, transform, symbol, &mut choose);
        }
        derivation
    }

    /// An infinite iterator of derivations, with each choice drawn uniformly at random.
    pub fn sample_derivations(self, seed: u64) -> impl Iterator<Item = Vec<S>> + use<'a, S> {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        std::iter::repeat_with(move || self.expand_with(|c| rng.random_range(0..c.options.len())))
    }

    /// Lazily enumerates every derivation.
    pub fn into_derivations(self) -> impl Iterator<Item = Vec<S>> + use<'a, S> {
        // A mixed-radix counter in which the radices of later digits depend on the earlier digits.
        let mut next_indices = Some(Vec::new());
        std::iter::from_fn(move || {
            let fixed_indices = next_indices.take()?;
            let mut option_indices: Vec<usize> = Vec::new();
            let mut last_incrementable = None;
            let derivation = self.expand_with(|choice| {
                let option_index = fixed_indices.get(option_indices.len()).copied().unwrap_or(0);
                if option_index + 1 < choice.options.len() {
                    last_incrementable = Some(option_indices.len());
                }
                option_indices.push(option_index);
                option_index
            });
            next_indices = last_incrementable.map(|digit| {
                option_indices.truncate(digit + 1);
                option_indices[digit] += 1;
                option_indices
            });
            Some(derivation)
        })
    }
}

fn expand_into<S: Clone>(
    derivation: &mut Vec<S>,
    transform: &Transform<S>,
    symbol: Symbol,
    choose: &mut impl FnMut(Choice<'_, S>) -> usize,
) {
    let Symbol::Construct(construct) = symbol else {
        return derivation.extend(transform.get_original(symbol).cloned());
    };
    for (position, options) in transform.get_construct(construct).choices.iter().enumerate() {
        let option_index = match options.len() {
            1 => 0,
            _ => choose(Choice { transform, construct, position, options, prefix: derivation }),
        };
        expand_into(derivation, transform, options[option_index], choose);
    }
}
