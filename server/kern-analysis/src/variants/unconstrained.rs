//! Unconstrained derivations, as in Thornton's paper, which ignore the meter.

use bayes_transform::{BigUint, Node, Schema};
use kern_edit::rewrite::NoteValue;
use melody_models::ProgressCallback;

use super::distinct::take_distinct;
use super::error::VariantError;
use super::options::VariantOptions;
use super::request::{VariantKind, VariantRequest};
use super::source_transform::{NoteTransform, decode_symbols, to_note_values};
use super::target::VariantTarget;
use super::{composed, controlled};
use crate::analysis::Analysis;
use crate::repetition::NoteSymbol;

/// All unconstrained derivations of a target or schema.
pub struct Derivations {
    transforms: Vec<NoteTransform>,
    /// The symbols to expand, each with an index into `transforms`.
    seeds: Vec<(usize, bayes_transform::Symbol)>,
}

impl Analysis {
    pub fn enumerate_derivations(
        &self,
        target: &VariantTarget,
        kind: VariantKind,
        progress: ProgressCallback,
    ) -> Result<Derivations, VariantError> {
        let request = VariantRequest {
            analysis: self,
            target,
            options: &VariantOptions { free: true, ..VariantOptions::default() },
        };
        if let VariantKind::Composed { schema, files } = kind {
            let (voices, seeds) = composed::resolve_schema(&request, schema, files)?;
            return Ok(Derivations {
                transforms: voices.into_iter().map(|(_, transform)| transform).collect(),
                seeds,
            });
        }
        let transform = request.build_transform(kind, progress)?;
        let seeds = iter_covering_nodes(&transform, target).map(|node| (0, node.symbol)).collect();
        Ok(Derivations { transforms: vec![transform], seeds })
    }
}

impl Derivations {
    pub fn count_all(&self) -> BigUint {
        self.build_schema().count_derivations()
    }

    /// Generates the derivations lazily.
    pub fn iter(&self) -> impl Iterator<Item = Vec<NoteValue>> {
        self.build_schema().into_derivations().map(decode_symbols)
    }

    fn build_schema(&self) -> Schema<'_, NoteSymbol> {
        self.seeds
            .iter()
            .map(|&(transform_index, symbol)| (&self.transforms[transform_index], symbol))
            .collect()
    }
}

pub(super) fn derive_basic(
    request: &VariantRequest,
    transform: &NoteTransform,
) -> Vec<Vec<NoteValue>> {
    let schema: Schema<_> = iter_covering_nodes(transform, request.target)
        .map(|node| (transform, node.symbol))
        .collect();
    let original = to_note_values(&request.target.voice.get_notes()[request.target.notes.clone()]);
    take_distinct(
        schema.sample_derivations(request.options.seed).map(decode_symbols),
        request.get_candidate_count(),
        original,
    )
}

pub(super) fn derive_controlled(
    request: &VariantRequest,
    transform: &NoteTransform,
    preferred_level: usize,
) -> Vec<Vec<NoteValue>> {
    let Some(&node) =
        controlled::find_variable_uses(transform, request.target.cursor, preferred_level).first()
    else {
        return Vec::new();
    };
    take_distinct(
        transform
            .iter_controlled_derivations(node, request.get_remainder_policy())
            .map(decode_symbols),
        request.get_candidate_count(),
        to_note_values(request.target.voice.get_notes()),
    )
}

/// Iterates over the highest nodes that exactly cover `target.notes`.
fn iter_covering_nodes<'a>(
    transform: &'a NoteTransform,
    target: &VariantTarget,
) -> impl Iterator<Item = &'a Node> {
    let notes = target.notes.clone();
    let mut pending: Vec<&Node> = transform.get_roots().iter().rev().collect();
    std::iter::from_fn(move || {
        loop {
            let node = pending.pop()?;
            if notes.start <= node.span.start && node.span.end <= notes.end {
                return Some(node);
            } else if node.span.start < notes.end && notes.start < node.span.end {
                pending.extend(transform.get_children(node).iter().rev());
            }
        }
    })
}
