//! The inputs of one request for variants.

use bayes_transform::RemainderPolicy;
use humdrum::{MelodyNote, Score};
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;

use super::options::{ControlledRest, VariantOptions};
use super::target::VariantTarget;
use crate::analysis::Analysis;

#[derive(Clone, Copy)]
pub enum VariantKind<'a> {
    Basic,
    /// Enumerates the states of the construct at the target's cursor, preferring one of `preferred_level`.
    Controlled {
        preferred_level: usize,
    },
    /// Construct names, and the other files that they may come from, each with its stem.
    Composed {
        schema: &'a str,
        files: &'a [(String, Score)],
    },
    /// The melodies to chain with the target.
    InterOpus(&'a [Vec<MelodyNote>]),
}

pub(super) struct VariantRequest<'a> {
    pub analysis: &'a Analysis,
    pub target: &'a VariantTarget<'a>,
    pub options: &'a VariantOptions,
}

impl VariantRequest<'_> {
    /// Returns how many candidates to rank. A long voice gets few extra ones, since ranking reparses each.
    pub fn get_candidate_count(&self) -> usize {
        const EXTRA_NOTE_BUDGET: usize = 4000;
        let count = self.options.count;
        count + (EXTRA_NOTE_BUDGET / self.target.voice.get_notes().len()).min(count + 3)
    }

    pub fn create_rng(&self) -> ChaCha8Rng {
        ChaCha8Rng::seed_from_u64(self.options.seed)
    }

    pub fn get_remainder_policy(&self) -> RemainderPolicy {
        match self.options.controlled_rest {
            ControlledRest::Close => RemainderPolicy::Close,
            ControlledRest::Far => RemainderPolicy::Far,
        }
    }
}
