//! Constrained derivations, which keep the meter, the repeats and the final note.

use bayes_transform::RemainderPolicy;
use kern_edit::rewrite::NoteReplacement;
use melody_models::ProgressCallback;

use super::basic::SubstitutionPool;
use super::constraints::Constraints;
use super::controlled;
use super::cost::CostModel;
use super::error::VariantError;
use super::request::{VariantKind, VariantRequest};
use super::source_transform::NoteTransform;
use super::target::VariantTarget;

/// Returns derivations that satisfy the [`Constraints`], each as replacements in the voice.
pub(super) fn derive_replacements(
    request: &VariantRequest,
    kind: VariantKind,
    transform: &NoteTransform,
    progress: ProgressCallback,
) -> Result<Vec<Vec<NoteReplacement>>, VariantError> {
    let (score, VariantTarget { voice, notes, .. }) =
        (request.analysis.get_score(), request.target);
    let cost_model =
        CostModel::new(request.analysis, voice, Constraints::new(score, voice, notes.clone()));

    let VariantKind::Controlled { preferred_level } = kind else {
        let mut pool = SubstitutionPool::new(&cost_model, transform, progress)?;
        return Ok(pool.sample_candidates(
            request.options.stray,
            request.get_candidate_count(),
            &mut request.create_rng(),
        ));
    };
    let uses = controlled::find_variable_uses(transform, request.target.cursor, preferred_level)
        .into_iter();
    let mut states = uses.map(|node| controlled::enumerate_states(&cost_model, transform, node));
    let mut states = states.find(|states| !states.is_empty()).unwrap_or_default();
    states.truncate(request.get_candidate_count());
    Ok(match request.get_remainder_policy() {
        RemainderPolicy::Close => states.into_iter().map(|state| state.replacements).collect(),
        RemainderPolicy::Far => {
            let pool = SubstitutionPool::new(&cost_model, transform, progress)?;
            states.iter().map(|state| pool.build_farthest_derivation(state)).collect()
        }
    })
}
