//! The entry point: derives the candidates of the requested kind, and ranks them by surprisal.

use melody_models::ProgressCallback;

use super::error::{NoChoicesError, VariantError};
use super::options::{MAX_COUNT, VariantOptions};
use super::request::{VariantKind, VariantRequest};
use super::target::VariantTarget;
use super::variant::Variant;
use super::{composed, constrained, unconstrained};
use crate::analysis::Analysis;

impl Analysis {
    /// Returns 1 to `options.count` distinct variants, by ascending mean surprisal.
    pub fn generate_variants(
        &self,
        target: &VariantTarget,
        kind: VariantKind,
        options: &VariantOptions,
        progress: ProgressCallback,
    ) -> Result<Vec<Variant>, VariantError> {
        if !(1..=MAX_COUNT).contains(&options.count) {
            return Err(VariantError::InvalidCount);
        }
        let scale_progress =
            |from: f32, to: f32| move |fraction: f32| progress(from + (to - from) * fraction);
        let transform_share = if matches!(kind, VariantKind::InterOpus(_)) { 0.8 } else { 0.1 };
        let (derivation_progress, ranking_progress) = (
            scale_progress(transform_share, transform_share + 0.1),
            scale_progress(transform_share + 0.1, 1.0),
        );
        let request = VariantRequest { analysis: self, target, options };
        let build_transform =
            || request.build_transform(kind, &scale_progress(0.0, transform_share));
        let variants = match kind {
            VariantKind::Composed { schema, files } => request.rank_candidates(
                composed::compose_melodies(&request, schema, files, &derivation_progress)?,
                Variant::from_composition,
                &ranking_progress,
            )?,
            VariantKind::Controlled { preferred_level } if options.free => request
                .rank_candidates(
                    unconstrained::derive_controlled(
                        &request,
                        &build_transform()?,
                        preferred_level,
                    ),
                    Variant::from_note_values,
                    &ranking_progress,
                )?,
            _ if options.free => request.rank_candidates(
                unconstrained::derive_basic(&request, &build_transform()?),
                Variant::from_note_values,
                &ranking_progress,
            )?,
            _ => request.rank_candidates(
                constrained::derive_replacements(
                    &request,
                    kind,
                    &build_transform()?,
                    &derivation_progress,
                )?,
                Variant::from_replacements,
                &ranking_progress,
            )?,
        };
        if variants.is_empty() {
            return Err(VariantError::NoChoices(NoChoicesError {
                is_controlled: matches!(kind, VariantKind::Controlled { .. }),
                is_inter_opus: matches!(kind, VariantKind::InterOpus(_)),
                is_whole_voice: target.is_whole_voice(),
                is_free: options.free,
            }));
        }
        Ok(variants)
    }
}

impl VariantRequest<'_> {
    fn rank_candidates<T>(
        &self,
        candidates: Vec<T>,
        build_variant: impl Fn(&VariantRequest, T) -> Option<Variant>,
        progress: ProgressCallback,
    ) -> Result<Vec<Variant>, VariantError> {
        let candidate_count = candidates.len() as f32;
        let mut variants = Vec::new();
        for (index, candidate) in candidates.into_iter().enumerate() {
            progress(index as f32 / candidate_count)?;
            variants.extend(build_variant(self, candidate));
        }
        variants.sort_by(|a, b| a.mean_surprisal.0.total_cmp(&b.mean_surprisal.0));
        variants.truncate(self.options.count);
        Ok(variants)
    }
}
