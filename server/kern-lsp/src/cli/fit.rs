//! `kern-lsp fit`

use std::io::{self, Write};
use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use humdrum::VoiceSelector;
use kern_workspace::OutputError;
use kern_workspace::corpus::{FileIssue, FileIssueKind};
use kern_workspace::files::OverwritePolicy;
use kern_workspace::training::{self, TrainingError, list_model_names};
use melody_models::corpus::Corpus;
use melody_models::ppm::{self, Memory, Viewpoints};

use super::inputs::Inputs;
use super::output::{escape_control_chars, run_with_progress};
use super::{ExitStatus, UsageError};

#[derive(clap::Args)]
pub struct FitCommand {
    #[command(flatten)]
    inputs: Inputs,
    /// The kind of model
    #[arg(long, default_value = "default", value_parser = PossibleValuesParser::new(list_model_names()))]
    model: String,
    /// The model file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Replace that file if it exists
    #[arg(long)]
    force: bool,
    /// The voices to take: all, top, a number from the left, or a part's name
    #[arg(long, default_value = "all")]
    voice: VoiceSelector,
    /// For ppm: stm, ltm, ltm+, both or both+ [default: both+]
    #[arg(long)]
    memory: Option<Memory>,
    /// For ppm: cpitch, cpint or cpitch,cpint [default: cpitch]
    #[arg(long)]
    viewpoints: Option<Viewpoints>,
    /// For ppm: the longest context, in notes [default: no bound]
    #[arg(long, value_name = "N")]
    order: Option<u32>,
}

impl FitCommand {
    pub fn run_command(self) -> anyhow::Result<ExitStatus> {
        self.inputs.list_files()?;
        let has_ppm_options =
            self.memory.is_some() || self.viewpoints.is_some() || self.order.is_some();
        if has_ppm_options && self.model != ppm::NAME {
            anyhow::bail!(UsageError("--memory, --viewpoints and --order need --model ppm".into()));
        }
        let job = training::TrainingJob {
            paths: self.inputs.paths,
            voices: self.voice,
            model: self.model,
            ppm: ppm::Settings {
                memory: self.memory.unwrap_or_default(),
                viewpoints: self.viewpoints.unwrap_or_default(),
                order_bound: self.order,
            },
            output_path: self.out,
            overwrite_policy: OverwritePolicy::from_overwrite_flag(self.force),
        };
        let mut file_issues = Vec::new();
        let result = run_with_progress(|progress| job.train_model(progress, &mut file_issues));
        print_file_issues(&file_issues);
        let corpus = result.map_err(|error| match error {
            TrainingError::Output(error) => convert_output_error(error),
            error => error.into(),
        })?;
        let output_path = job.output_path.to_string_lossy();
        writeln!(
            io::stdout(),
            "Fitted {} to {}, and wrote {}",
            job.model,
            format_corpus_size(&corpus),
            escape_control_chars(&output_path)
        )?;
        Ok(get_exit_status(&file_issues))
    }
}

/// Converts an invalid or existing output path to a `UsageError`. A write failure stays a runtime error.
pub fn convert_output_error(error: OutputError) -> anyhow::Error {
    match error {
        OutputError::Unwritable { .. } => error.into(),
        OutputError::Exists(_) => UsageError(format!("{error}; add --force to replace it")).into(),
        _ => UsageError(error.to_string()).into(),
    }
}

pub fn print_file_issues(issues: &[FileIssue]) {
    for issue in issues {
        let level = if issue.get_kind() == FileIssueKind::Unreadable { "error" } else { "warning" };
        eprintln!("{level}: {}", escape_control_chars(&issue.to_string()));
    }
}

/// An unreadable file fails the command, although the result for the other files is still output.
pub(super) fn get_exit_status(issues: &[FileIssue]) -> ExitStatus {
    match issues.iter().any(|issue| issue.get_kind() == FileIssueKind::Unreadable) {
        true => ExitStatus::BadInput,
        false => ExitStatus::Success,
    }
}

/// `185 melodies (9227 notes)`
pub fn format_corpus_size(corpus: &Corpus) -> String {
    let melody_count = corpus.melodies.len();
    let noun = if melody_count == 1 { "melody" } else { "melodies" };
    format!("{melody_count} {noun} ({} notes)", corpus.count_notes())
}
