//! `kern-lsp format`

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, bail};
use humdrum::{ParseError, ParseErrorKind, Score};
use kern_edit::apply_edits;
use kern_ide::{Settings, checks};
use kern_workspace::Config;
use kern_workspace::files::{self, LosslessText, OverwritePolicy, is_stdin};
use melody_models::ignore_cancellation;

use super::inputs::{FileOutput, Inputs, read_bytes};
use super::output::{create_progress_bar, escape_control_chars};
use super::{ExitStatus, UsageError, load_config};

/// The edits that a command applies to each file.
#[derive(Clone, Copy, PartialEq)]
pub enum EditPass {
    Format,
    FixAll,
}

#[derive(clap::Args)]
pub struct FormatCommand {
    #[command(flatten)]
    inputs: Inputs,
    /// Overwrite the files instead of printing the result
    #[arg(long, short)]
    write: bool,
    /// Only list the files that would change, and end with exit code 1 if there are any
    #[arg(long, conflicts_with = "write")]
    check: bool,
}

impl FormatCommand {
    pub fn run_command(self) -> anyhow::Result<ExitStatus> {
        let config = load_config(Settings::default())?;
        if self.write {
            return rewrite_files(&self.inputs, &config, EditPass::Format);
        }
        if self.check {
            return process_changed_files(&self.inputs, &config, EditPass::Format, |path, _| {
                writeln!(io::stdout(), "{}", escape_control_chars(&path.to_string_lossy()))?;
                Ok(ExitStatus::BadInput)
            });
        }
        let [path] = &self.inputs.list_files()?[..] else {
            bail!(UsageError("to format several files, add --write or --check".into()));
        };
        let result = edit_bytes(&read_bytes(path)?, &config, EditPass::Format);
        let (bytes, unrepaired) = result.with_context(|| path.display().to_string())?;
        io::stdout().write_all(&bytes)?;
        Ok(report_unrepaired(path, &unrepaired))
    }
}

/// Overwrites the files that `pass` changes, and prints their paths.
pub fn rewrite_files(
    inputs: &Inputs,
    config: &Config,
    pass: EditPass,
) -> anyhow::Result<ExitStatus> {
    if inputs.paths.iter().any(|path| is_stdin(path)) {
        bail!(UsageError("standard input cannot be overwritten".into()));
    }
    process_changed_files(inputs, config, pass, |path, bytes| {
        files::write_atomically(path, bytes, OverwritePolicy::Replace)?;
        eprintln!("changed {}", escape_control_chars(&path.to_string_lossy()));
        Ok(ExitStatus::Success)
    })
}

/// Calls `on_change` for each file that `pass` changes. A failing file is reported, and processing continues.
fn process_changed_files(
    inputs: &Inputs,
    config: &Config,
    pass: EditPass,
    on_change: impl Fn(&Path, &[u8]) -> io::Result<ExitStatus>,
) -> anyhow::Result<ExitStatus> {
    let paths = inputs.list_files()?;
    let progress_bar = create_progress_bar(paths.len() as u64);
    let process_file = |path: &Path| -> anyhow::Result<ExitStatus> {
        let format_path = || path.display().to_string();
        let original_bytes = read_bytes(path)?;
        let (edited_bytes, unrepaired) =
            edit_bytes(&original_bytes, config, pass).with_context(format_path)?;
        let mut status = ExitStatus::Success;
        if edited_bytes != original_bytes {
            status = progress_bar
                .suspend(|| on_change(path, &edited_bytes))
                .with_context(format_path)?;
        }
        if !unrepaired.is_empty() {
            status = progress_bar.suspend(|| report_unrepaired(path, &unrepaired));
        }
        Ok(status)
    };
    let statuses = progress_bar.wrap_iter(paths.iter()).map(|path| {
        process_file(path).unwrap_or_else(|error| {
            progress_bar.suspend(|| eprint!("{}", FileOutput::from_error(error).stderr));
            ExitStatus::BadInput
        })
    });
    Ok(statuses.max().unwrap_or_default())
}

/// Applies `pass`, preserving the bytes of unedited text in any encoding. Also returns the remaining
/// field separator errors after formatting.
fn edit_bytes(
    bytes: &[u8],
    config: &Config,
    pass: EditPass,
) -> anyhow::Result<(Vec<u8>, Vec<ParseError>)> {
    let source = LosslessText::new(bytes)?;
    let analysis = config.analyze_score(Score::parse_text(&source.text));
    let is_unreadable = |error: &ParseError| {
        matches!(error.kind, ParseErrorKind::TooLarge | ParseErrorKind::ForeignFormat(_))
    };
    if let Some(error) = analysis.get_score().collect_errors().into_iter().find(is_unreadable) {
        bail!("{}", error.kind);
    }
    let edits = match pass {
        EditPass::Format => checks::compute_formatting_edits(&analysis, &ignore_cancellation)?,
        EditPass::FixAll => checks::compute_fix_all_edits(
            &analysis,
            config.settings.select_checks(),
            &ignore_cancellation,
        )?,
    };
    let text = apply_edits(analysis.get_score(), &edits);
    // `check --fix` reports every problem afterwards.
    if pass == EditPass::FixAll {
        return Ok((source.encode_text(&text), Vec::new()));
    }
    let mut errors = analysis.get_score().reparse_text(&text).collect_errors();
    errors.retain(|error| {
        matches!(
            error.kind,
            ParseErrorKind::FieldCount { .. } | ParseErrorKind::SpacesForTabs { .. }
        )
    });
    Ok((source.encode_text(&text), errors))
}

fn report_unrepaired(path: &Path, errors: &[ParseError]) -> ExitStatus {
    let output =
        FileOutput::from_parse_errors(&escape_control_chars(&path.to_string_lossy()), errors);
    eprint!("{}", output.stderr);
    output.status
}
