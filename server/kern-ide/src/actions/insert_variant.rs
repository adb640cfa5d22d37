//! Inserts the best variant. Listing these actions inspects only the cursor.

use humdrum::{MelodyNote, RecordKind, SpineType};
use kern_analysis::variants::{ControlledRest, Placement, Scope, VariantKind};
use kern_edit::TextEdit;

use super::action::{Action, ActionContext};
use super::error::ActionError;
use super::id::{ActionId, VariantAction};
use crate::variants::{VariantListParams, list_variants};

/// Prefix of a global comment that contains a schema of the current tune's constructs.
const SCHEMA_COMMENT: &str = "!!schema";

pub(super) fn list_actions(context: &ActionContext) -> Vec<Action> {
    let Some(record) = context.get_score().get_record(context.selection.start.line) else {
        return Vec::new();
    };
    let titles = if record.get_text().starts_with(SCHEMA_COMMENT) {
        vec![(VariantAction::Composed, "Compose a tune from this schema")]
    } else if context.selection.get_line_range().len() > 1 {
        list_titles(context, Scope::Selection)
    } else if matches!(record.get_kind(), RecordKind::Data | RecordKind::Barline) {
        list_titles(context, Scope::Tune)
    } else {
        Vec::new()
    };
    let create_action =
        |(variant, title)| Action::create_deferred(ActionId::InsertVariant(variant), title);
    titles.into_iter().map(create_action).collect()
}

fn list_titles(context: &ActionContext, scope: Scope) -> Vec<(VariantAction, &'static str)> {
    let replace_in = |scope| VariantAction::Basic(scope, Placement::Replace);
    let mut titles = match scope {
        Scope::Selection => vec![(replace_in(scope), "Insert a variant of the selection")],
        _ => vec![
            (replace_in(scope), "Insert a variant of the tune"),
            (replace_in(Scope::Section), "Insert a variant of this section"),
            (replace_in(Scope::Phrase), "Insert a variant of this phrase"),
            (VariantAction::Controlled, "Insert a variant of this figure"),
        ],
    };
    if !context.settings.variants.free {
        titles.push((
            VariantAction::Basic(scope, Placement::InsertSpine),
            "Add a variant as a new spine",
        ));
    }
    titles.push((VariantAction::Basic(scope, Placement::Append), "Add a variant after the tune"));
    let tracks = context.get_score().iter_pieces().flat_map(|piece| piece.get_tracks());
    if tracks.filter(|track| track.spine_type == SpineType::Kern).nth(1).is_some() {
        let title = "Insert a variant that borrows from the other melodies here";
        titles.push((VariantAction::InterOpus(scope), title));
    }
    titles
}

pub(super) fn compute_edits(
    context: &ActionContext,
    action: VariantAction,
) -> Result<Vec<TextEdit>, ActionError> {
    let &ActionContext { analysis, settings, selection, check_cancellation } = context;
    let score = analysis.get_score();
    let melodies: Vec<Vec<MelodyNote>>;
    let (kind, scope, placement) = match action {
        VariantAction::Basic(scope, placement) => (VariantKind::Basic, scope, placement),
        VariantAction::Controlled => {
            let kind = VariantKind::Controlled { preferred_level: settings.repetition.level };
            (kind, Scope::Tune, Placement::Replace)
        }
        VariantAction::Composed => {
            let comment =
                score.get_record(selection.start.line).map_or("", |record| record.get_text());
            let schema = comment.trim_start_matches(SCHEMA_COMMENT).trim_start_matches(':');
            (VariantKind::Composed { schema, files: &[] }, Scope::Tune, Placement::Append)
        }
        VariantAction::InterOpus(scope) => {
            melodies =
                analysis.get_voices().iter().map(|voice| voice.get_notes().to_vec()).collect();
            (VariantKind::InterOpus(&melodies), scope, Placement::Replace)
        }
    };
    let options = &settings.variants;
    let params = VariantListParams {
        kind,
        selection,
        scope: Some(scope),
        seed: None,
        count: Some(options.count),
        stray: None,
    };
    let mut variants =
        list_variants(analysis, settings, params, &|_| check_cancellation())?.variants;
    if action == VariantAction::Controlled && options.controlled_rest == ControlledRest::Close {
        variants.sort_by_key(|variant| variant.document.changed_notes.len());
    }
    variants[0].build_edits(score, placement).ok_or(match placement {
        Placement::Replace => ActionError::UnreplaceableTune,
        Placement::InsertSpine => ActionError::UncopyablePart,
        Placement::Append => ActionError::UnterminatedPiece,
    })
}
