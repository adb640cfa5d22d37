//! The files that a command reads.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use humdrum::{ParseError, Score};
use kern_analysis::Analysis;
use kern_workspace::files;
use rayon::prelude::*;

use super::output::{create_progress_bar, escape_control_chars};
use super::{ExitStatus, UsageError};

/// Files per parallel batch: enough to use every core, while their buffered output fits in memory.
const BATCH_SIZE: usize = 128;

#[derive(clap::Args)]
pub struct Inputs {
    /// Files, folders, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
}

pub struct Input {
    /// The path as it is printed.
    pub name: String,
    pub score: Score,
}

/// A command's output and exit status for one file.
#[derive(Default)]
pub struct FileOutput {
    pub stdout: String,
    pub stderr: String,
    pub status: ExitStatus,
}

impl Inputs {
    /// Returns `paths`, with each directory expanded to the kern files that it contains.
    pub fn list_files(&self) -> anyhow::Result<Vec<PathBuf>> {
        let mut file_paths = Vec::new();
        for path in &self.paths {
            if files::is_stdin(path) {
                file_paths.push(path.clone());
                continue;
            }
            let to_usage_error =
                |cause: &dyn std::fmt::Display| UsageError(format!("{}: {cause}", path.display()));
            path.metadata().map_err(|error| to_usage_error(&error))?;
            let matching_paths =
                files::find_kern_files(path).with_context(|| path.display().to_string())?;
            if matching_paths.is_empty() {
                return Err(
                    to_usage_error(&"the folder holds no .krn, .kern, .hmd or .hum files").into()
                );
            }
            file_paths.extend(matching_paths);
        }
        Ok(file_paths)
    }

    /// Prints `header`, runs `process` on the files in parallel, and prints the outputs in file order.
    pub fn process_files(
        &self,
        header: &str,
        process: impl Fn(Input) -> anyhow::Result<FileOutput> + Sync,
    ) -> anyhow::Result<ExitStatus> {
        process_paths(&self.list_files()?, header, process)
    }
}

/// Like [`Inputs::process_files`], for `paths` that are already expanded.
pub fn process_paths(
    paths: &[PathBuf],
    header: &str,
    process: impl Fn(Input) -> anyhow::Result<FileOutput> + Sync,
) -> anyhow::Result<ExitStatus> {
    let progress_bar = create_progress_bar(paths.len() as u64);
    let mut status = ExitStatus::Success;
    io::stdout().write_all(header.as_bytes())?;
    for batch in paths.chunks(BATCH_SIZE) {
        let process_path = |path: &PathBuf| {
            let output =
                Input::from_path(path).and_then(&process).unwrap_or_else(FileOutput::from_error);
            progress_bar.inc(1);
            output
        };
        let outputs: Vec<FileOutput> = batch.par_iter().map(process_path).collect();
        progress_bar.suspend(|| {
            outputs.iter().try_for_each(|output| {
                status = status.max(output.status);
                io::stdout().write_all(output.stdout.as_bytes())?;
                io::stderr().write_all(output.stderr.as_bytes())
            })
        })?;
    }
    Ok(status)
}

impl Input {
    pub fn from_path(path: &Path) -> anyhow::Result<Input> {
        let score = Score::parse_text(&files::decode_text(&read_bytes(path)?));
        Ok(Input { name: escape_control_chars(&path.to_string_lossy()).into_owned(), score })
    }

    /// Combines `stdout` with messages for the parse errors that drop or alter notes.
    pub fn build_output(&self, stdout: String) -> FileOutput {
        let mut errors = self.score.collect_errors();
        errors.retain(|error| error.kind.affects_music());
        FileOutput { stdout, ..FileOutput::from_parse_errors(&self.name, &errors) }
    }

    /// As [`Input::build_output`], and says so if `analysis` found nothing to analyse.
    pub fn build_analysis_output(&self, analysis: &Analysis, stdout: String) -> FileOutput {
        let mut output = self.build_output(stdout);
        if analysis.get_voices().is_empty() && output.stderr.is_empty() {
            output.stderr += &format!("{}: note: no **kern notes\n", self.name);
        }
        output
    }
}

impl FileOutput {
    pub fn from_parse_errors(file_name: &str, errors: &[ParseError]) -> FileOutput {
        let format_error = |error: &ParseError| {
            let level = error.kind.get_level_name();
            let (line, message) = (error.span.start.line + 1, error.kind.to_string());
            format!("{file_name}:{line}: {level}: {}\n", escape_control_chars(&message))
        };
        let has_error = errors.iter().any(|error| error.kind.is_error());
        let status = if has_error { ExitStatus::BadInput } else { ExitStatus::Success };
        FileOutput {
            stdout: String::new(),
            stderr: errors.iter().map(format_error).collect(),
            status,
        }
    }

    pub fn from_error(error: anyhow::Error) -> FileOutput {
        let stderr = format!("error: {}\n", escape_control_chars(&format!("{error:#}")));
        FileOutput { stdout: String::new(), stderr, status: ExitStatus::BadInput }
    }
}

pub fn read_bytes(path: &Path) -> anyhow::Result<Vec<u8>> {
    files::read_bytes(path).with_context(|| path.display().to_string())
}
