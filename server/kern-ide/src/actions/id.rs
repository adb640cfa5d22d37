//! The ids and arguments of actions. A client sends them back to resolve an action; users never see them.

use kern_analysis::grammar::{Density, ReductionDepth};
use kern_analysis::variants::{Placement, Scope};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "id", content = "arguments", rename_all = "camelCase")]
pub enum ActionId {
    /// The fix at `index` of the violation of the check `code` that starts at `line` and `column`.
    QuickFix {
        code: String,
        line: usize,
        column: usize,
        index: usize,
    },
    FixAll,
    InsertVariant(VariantAction),
    InsertLine(LineKind),
    Transpose(TranspositionStep),
    AddSpine(NewSpine),
    RemoveSpine,
    RenumberBars,
    MarkPhrases(PhraseScope),
    Reduce(ReductionDepth),
    Elaborate(Density),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ActionKind {
    QuickFix,
    FixAll,
    /// Changes the score. Palette commands and key bindings request it by this name, so it must never change.
    Rewrite(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum VariantAction {
    Basic(Scope, Placement),
    Controlled,
    Composed,
    /// Chains the other voices and pieces of the file.
    InterOpus(Scope),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum LineKind {
    Null,
    Interpretation,
    Barline,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum TranspositionStep {
    ToneUp,
    ToneDown,
    SemitoneUp,
    SemitoneDown,
    OctaveUp,
    OctaveDown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum NewSpine {
    Notes,
    Lyrics,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum PhraseScope {
    Phrase,
    Voice,
    Piece,
}

impl ActionId {
    pub fn get_kind(&self) -> ActionKind {
        ActionKind::Rewrite(match self {
            ActionId::QuickFix { .. } => return ActionKind::QuickFix,
            ActionId::FixAll => return ActionKind::FixAll,
            ActionId::InsertVariant(variant) => match variant {
                VariantAction::Basic(_, Placement::InsertSpine) => "variant.beside",
                VariantAction::Basic(_, Placement::Append) => "variant.after",
                VariantAction::Basic(Scope::Section, Placement::Replace) => "variant.section",
                VariantAction::Basic(Scope::Phrase, Placement::Replace) => "variant.phrase",
                VariantAction::Basic(_, Placement::Replace) => "variant",
                VariantAction::Controlled => "variant.controlled",
                VariantAction::Composed => "variant.composed",
                VariantAction::InterOpus(_) => "variant.interOpus",
            },
            ActionId::InsertLine(LineKind::Null) => "nullLine",
            ActionId::InsertLine(LineKind::Interpretation) => "interpretationLine",
            ActionId::InsertLine(LineKind::Barline) => "barline",
            ActionId::Transpose(_) => "transpose",
            ActionId::AddSpine(_) => "addSpine",
            ActionId::RemoveSpine => "removeSpine",
            ActionId::RenumberBars => "renumberBars",
            ActionId::MarkPhrases(PhraseScope::Phrase) => "phrase.one",
            ActionId::MarkPhrases(PhraseScope::Voice | PhraseScope::Piece) => "phrase.all",
            ActionId::Reduce(_) => "reduce",
            ActionId::Elaborate(_) => "elaborate",
        })
    }
}
