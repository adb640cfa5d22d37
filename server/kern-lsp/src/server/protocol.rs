//! The wire format of the `kern/*` methods, which `docs/protocol.md` specifies.
//!
//! `cargo xtask codegen` generates the extension's types from these.

use kern_analysis::variants::Scope;
use kern_edit::NoteLocation;
use kern_ide::navigation::MusicalPosition;
use kern_workspace::ModelStatus;
use kern_workspace::corpus::FileIssueKind;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tower_lsp::lsp_types::notification::Notification;
use tower_lsp::lsp_types::{Position, ProgressToken, Range, TextEdit, Url};
#[cfg(feature = "codegen")]
use ts_rs::TS;

/// The server's command that resolves and applies an action, for clients without `codeAction/resolve`.
pub const APPLY_ACTION_COMMAND: &str = "kernLsp.applyAction";
/// The client's command that lists a code lens's targets.
pub const SHOW_TARGETS_COMMAND: &str = "kernLsp.showTargets";

pub enum AnalyzedNotification {}

impl Notification for AnalyzedNotification {
    type Params = AnalyzedParams;
    const METHOD: &'static str = "kern/analyzed";
}

/// A version of a document whose diagnostics are complete.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(TS))]
pub struct AnalyzedParams {
    pub uri: Url,
    pub version: i32,
}

/// A result with the version of the document that it was computed for.
#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(TS))]
pub struct Versioned<T> {
    pub version: i32,
    #[serde(flatten)]
    pub result: T,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "codegen", derive(TS))]
pub struct DocumentIdentifier {
    pub uri: Url,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "codegen", derive(TS))]
#[serde(rename_all = "camelCase")]
pub struct PositionParams {
    pub text_document: DocumentIdentifier,
    #[cfg_attr(feature = "codegen", ts(type = "Position"))]
    pub position: Position,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "codegen", derive(TS))]
#[serde(rename_all = "camelCase")]
pub struct FindBarParams {
    pub text_document: DocumentIdentifier,
    #[cfg_attr(feature = "codegen", ts(type = "Position"))]
    pub position: Position,
    pub bar: String,
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(TS), ts(type = "Position"))]
pub struct FindBarResult(pub Position);

#[derive(Deserialize)]
#[cfg_attr(feature = "codegen", derive(TS))]
#[serde(rename_all = "camelCase")]
pub struct FindNoteParams {
    pub text_document: DocumentIdentifier,
    #[serde(rename = "place")]
    pub location: NoteLocation,
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(TS), ts(type = "Range"))]
pub struct FindNoteResult(pub Range);

#[derive(Deserialize)]
#[cfg_attr(feature = "codegen", derive(TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct SuspectsParams {
    pub text_document: DocumentIdentifier,
    pub count: Option<usize>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(TS))]
pub struct SuspectsResult {
    /// Most suspicious first.
    pub notes: Vec<SuspectItem>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(TS))]
#[serde(rename_all = "camelCase")]
pub struct SuspectItem {
    #[cfg_attr(feature = "codegen", ts(type = "Range"))]
    pub range: Range,
    pub code: &'static str,
    pub message: String,
    pub is_finding: bool,
    #[serde(flatten)]
    pub position: MusicalPosition,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "codegen", derive(TS))]
#[serde(rename_all = "camelCase")]
pub struct MultiRangeParams {
    pub text_document: DocumentIdentifier,
    #[cfg_attr(feature = "codegen", ts(type = "Range"))]
    pub range: Range,
    #[cfg_attr(feature = "codegen", ts(optional, type = "Array<Range>"))]
    pub other_ranges: Option<Vec<Range>>,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "codegen", derive(TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct TransposeParams {
    #[serde(flatten)]
    pub selections: MultiRangeParams,
    pub parts: Option<Vec<usize>>,
    pub interval: String,
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(TS))]
pub struct TransposeResult {
    #[cfg_attr(feature = "codegen", ts(type = "Array<TextEdit>"))]
    pub edits: Vec<TextEdit>,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "codegen", derive(TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct PagesParams {
    pub text: String,
    #[serde(rename = "notes")]
    pub notes_per_page: Option<usize>,
    /// The 1-based lines at which pages should begin.
    pub break_lines: Option<Vec<usize>>,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "codegen", derive(TS), ts(optional_fields))]
pub struct PerformanceParams {
    pub text: String,
    /// A 1-based line of the piece to play. The default is the first piece.
    pub line: Option<usize>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(TS))]
pub struct MidiResult {
    /// A Standard MIDI File.
    pub base64: String,
}

/// The line numbers are 1-based and inclusive.
#[derive(Deserialize)]
#[cfg_attr(feature = "codegen", derive(TS))]
#[serde(rename_all = "camelCase")]
pub struct OverlayParams {
    pub text_document: DocumentIdentifier,
    pub first_line: usize,
    pub last_line: usize,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "codegen", derive(TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct VariantsParams {
    pub text_document: DocumentIdentifier,
    #[cfg_attr(feature = "codegen", ts(optional, type = "Range"))]
    pub range: Option<Range>,
    pub kind: Option<VariantKindParam>,
    pub scope: Option<Scope>,
    pub seed: Option<u64>,
    pub count: Option<usize>,
    pub stray: Option<f32>,
    pub schema: Option<String>,
    pub files: Option<Vec<Url>>,
    #[serde(rename = "folder")]
    pub corpus_directory: Option<Url>,
    #[cfg_attr(feature = "codegen", ts(optional, type = "ProgressToken"))]
    pub work_done_token: Option<ProgressToken>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[cfg_attr(feature = "codegen", derive(TS))]
#[serde(rename_all = "camelCase")]
pub enum VariantKindParam {
    #[default]
    Basic,
    Controlled,
    Composed,
    InterOpus,
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(TS))]
#[serde(rename_all = "camelCase")]
pub struct VariantsResult {
    // Serialized one at a time, to limit their total size.
    #[cfg_attr(feature = "codegen", ts(as = "Vec<VariantItem>"))]
    pub variants: Vec<Box<RawValue>>,
    /// Whether a size limit left fewer variants than were requested.
    pub is_truncated: bool,
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(TS))]
pub struct VariantItem {
    pub title: String,
    pub summary: String,
    pub notes: String,
    pub text: String,
    pub changed: Vec<NoteLocation>,
    pub edits: VariantEdits,
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(TS))]
pub struct VariantEdits {
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "codegen", ts(optional, type = "Array<TextEdit>"))]
    pub replace: Option<Vec<TextEdit>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "codegen", ts(optional, type = "Array<TextEdit>"))]
    pub beside: Option<Vec<TextEdit>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "codegen", ts(optional, type = "Array<TextEdit>"))]
    pub after: Option<Vec<TextEdit>>,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "codegen", derive(TS))]
#[serde(rename_all = "camelCase")]
pub struct ConstructsParams {
    pub files: Vec<Url>,
    #[cfg_attr(feature = "codegen", ts(optional, type = "ProgressToken"))]
    pub work_done_token: Option<ProgressToken>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(TS))]
pub struct ConstructItem {
    pub name: String,
    pub file: Url,
    pub level: usize,
    pub notes: String,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "codegen", derive(TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct FitParams {
    #[serde(rename = "folder")]
    pub corpus_directory: Url,
    #[serde(rename = "out")]
    pub output_file: Url,
    pub model: String,
    pub overwrite: Option<bool>,
    #[cfg_attr(feature = "codegen", ts(optional, type = "ProgressToken"))]
    pub work_done_token: Option<ProgressToken>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(TS))]
#[serde(rename_all = "camelCase")]
pub struct FitResult {
    #[serde(rename = "melodies")]
    pub melody_count: usize,
    #[serde(rename = "notes")]
    pub note_count: usize,
    pub file_issues: Vec<FileIssue>,
}

/// The `data` of the error of a failed `kern/fit`.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "codegen", derive(TS))]
#[serde(rename_all = "camelCase")]
pub struct FitErrorData {
    pub file_issues: Vec<FileIssue>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "codegen", derive(TS))]
pub struct FileIssue {
    pub uri: Url,
    pub kind: FileIssueKind,
    pub cause: String,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "codegen", derive(TS))]
pub struct ModelsParams {}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(TS))]
pub struct ModelsResult {
    #[serde(rename = "surprisal.model")]
    pub pitch_model: ModelStatus,
    #[serde(rename = "phrases.model")]
    pub phrase_model: ModelStatus,
    #[serde(rename = "sections.model")]
    pub section_model: ModelStatus,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "codegen", derive(TS))]
pub struct CheckModelParams {
    pub setting: ModelSetting,
    pub value: String,
}

#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(feature = "codegen", derive(TS))]
pub enum ModelSetting {
    #[serde(rename = "surprisal.model")]
    Pitch,
    #[serde(rename = "phrases.model")]
    Phrase,
    #[serde(rename = "sections.model")]
    Section,
}
