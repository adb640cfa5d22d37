//! The list of variants that the user chooses from.

use humdrum::Span;
use kern_analysis::Analysis;
use kern_analysis::variants::{MAX_COUNT, Scope, Variant, VariantError, VariantKind};
use melody_models::ProgressCallback;

use crate::settings::Settings;

/// The user picks one state of a controlled derivation, so its default list is longer than for sampling.
const MIN_DEFAULT_STATE_COUNT: usize = 32;

/// `seed`, `count` and `stray` override the settings.
pub struct VariantListParams<'a> {
    pub kind: VariantKind<'a>,
    pub selection: Span,
    pub scope: Option<Scope>,
    pub seed: Option<u64>,
    pub count: Option<usize>,
    pub stray: Option<f32>,
}

pub struct VariantList {
    pub variants: Vec<Variant>,
    /// Whether the memory budget left fewer variants than were requested.
    pub is_truncated: bool,
}

pub fn list_variants(
    analysis: &Analysis,
    settings: &Settings,
    params: VariantListParams,
    progress: ProgressCallback,
) -> Result<VariantList, VariantError> {
    let target = analysis.resolve_variant_target(params.selection, params.scope)?;
    let mut options = settings.variants.clone();
    let requested_count = params.count.unwrap_or(match params.kind {
        VariantKind::Controlled { .. } => options.count.max(MIN_DEFAULT_STATE_COUNT),
        _ => options.count,
    });
    options.count = requested_count;
    // A count above `MAX_COUNT` is passed through, so that variant generation rejects it.
    if requested_count <= MAX_COUNT {
        options.count = requested_count.min(target.compute_max_count(analysis.get_score()));
    }
    options.seed = params.seed.unwrap_or(options.seed);
    options.stray = params.stray.unwrap_or(options.stray).clamp(0.0, 1.0);
    let variants = analysis.generate_variants(&target, params.kind, &options, progress)?;
    let is_truncated = variants.len() == options.count && options.count < requested_count;
    Ok(VariantList { variants, is_truncated })
}
