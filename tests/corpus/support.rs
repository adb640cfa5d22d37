//! Locates the test data in `../shared`, and runs the `kern-lsp` binary on it.

use std::assert_matches;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;

use humdrum::{Score, Span};
use kern_analysis::Analysis;
use kern_analysis::models::Models;
use kern_edit::TextEdit;
use kern_ide::actions::{self, Action, ActionContext, ActionError};
use kern_ide::checks::{self, CheckSelection};
use kern_ide::{Diagnostic, Settings};
use kern_workspace::files;
use melody_models::ignore_cancellation;

use crate::corpora::{Corpora, DatasetSplit, extract_archive};

/// The corpora besides Essen.
pub const SCORE_DIRECTORIES: [&str; 7] = [
    "beethoven-sonatas",
    "cantopop",
    "chopin-first-editions",
    "chorales-370",
    "densmore",
    "josquin",
    "polish-scores",
];

static SETTINGS: LazyLock<Settings> = LazyLock::new(Settings::default);

/// Resolves `path` in the shared directory. Panics if it does not exist.
pub fn resolve_shared_path(path: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared").join(path);
    path.canonicalize().unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

/// Lists the kern files under `directory`, recursively. `directory` is relative to the corpora.
pub fn list_corpus_files(directory: &str) -> Vec<PathBuf> {
    let files = files::find_kern_files(&resolve_shared_path("corpora").join(directory)).unwrap();
    assert!(files.first().is_some_and(|file| file.is_file()), "no files in {directory}");
    files
}

/// The 8,501 files of `scores.tar.xz`, unpacked once into the build directory.
pub fn list_archived_scores() -> &'static [PathBuf] {
    static PATHS: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
        let paths = unpack_archive("scores");
        assert_eq!(paths.len(), 8501);
        paths
    });
    &PATHS
}

/// Unpacks `NAME.tar.xz` into the build directory, and lists its kern files.
pub fn unpack_archive(name: &str) -> Vec<PathBuf> {
    let directory = Path::new(env!("CARGO_TARGET_TMPDIR"));
    extract_archive(&resolve_shared_path(&format!("corpora/{name}.tar.xz")), directory).unwrap();
    files::find_kern_files(&directory.join(name)).unwrap()
}

pub fn list_split_files(directory: &str, split: DatasetSplit) -> Vec<PathBuf> {
    Corpora(resolve_shared_path("corpora")).list_files(directory, split).unwrap()
}

pub fn read_score(path: &Path) -> Score {
    Score::parse_text(&files::read_text(path).unwrap())
}

/// Analyses `text` with the default models.
pub fn analyze_text(text: &str) -> Analysis {
    Analysis::new(Score::parse_text(text), Models::default())
}

pub fn analyze_file(path: &Path) -> Analysis {
    Analysis::new(read_score(path), Models::default())
}

/// The diagnostics of the default checks that need no model.
pub fn run_syntax_checks(analysis: &Analysis) -> Vec<Diagnostic> {
    let selection = CheckSelection::from_fn(|check| {
        check.level.to_severity().filter(|_| !check.is_pitch_check())
    });
    checks::compute_diagnostics(analysis, selection, &ignore_cancellation).unwrap()
}

pub fn compute_formatting_edits(analysis: &Analysis) -> Vec<TextEdit> {
    checks::compute_formatting_edits(analysis, &ignore_cancellation).unwrap()
}

pub fn compute_fix_all_edits(analysis: &Analysis) -> Vec<TextEdit> {
    checks::compute_fix_all_edits(analysis, SETTINGS.select_checks(), &ignore_cancellation).unwrap()
}

pub fn list_enabled_actions(analysis: &Analysis, selection: Span) -> Vec<Action> {
    let actions = actions::list_actions(&create_action_context(analysis, selection)).unwrap();
    actions.into_iter().filter(Action::is_enabled).collect()
}

pub fn resolve_action(
    analysis: &Analysis,
    selection: Span,
    action: &Action,
) -> Result<Vec<TextEdit>, ActionError> {
    actions::resolve_action(&create_action_context(analysis, selection), &action.id)
}

fn create_action_context(analysis: &Analysis, selection: Span) -> ActionContext<'_> {
    ActionContext {
        analysis,
        settings: &SETTINGS,
        selection,
        check_cancellation: &ignore_cancellation,
    }
}

/// Runs `kern-lsp` in the corpora directory.
pub fn run_cli(arguments: &[&str]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_kern-lsp"));
    command.args(arguments).current_dir(resolve_shared_path("corpora")).output().unwrap()
}

/// Runs `kern-lsp` and returns its stdout. The exit code must be 0, or 1 for errors in the input.
pub fn capture_stdout(arguments: &[&str]) -> String {
    let output = run_cli(arguments);
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert_matches!(output.status.code(), Some(0 | 1), "{}: {stderr}", output.status);
    String::from_utf8(output.stdout).unwrap()
}
