//! The command line. Each command parses, calls a library crate, and prints.

mod analyze;
mod check;
mod compare;
mod convert;
mod evaluate;
mod excerpt;
mod fit;
mod form;
mod format;
mod inputs;
mod notes;
mod output;
mod table;
mod transform;
mod vary;

use std::path::Path;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use kern_ide::Settings;
use kern_workspace::Config;

/// A language server and command line for Humdrum **kern. With no command, it serves an editor.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
struct Cli {
    /// Serve the Language Server Protocol on standard input and output
    #[arg(long)]
    stdio: bool,
    /// Stop serving when the process with this id ends
    #[arg(long = "clientProcessId", value_name = "PID")]
    client_process_id: Option<u32>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Report what is wrong with kern files
    Check(check::CheckCommand),
    /// Repair the tabs, spaces and blank lines of kern files
    Format(format::FormatCommand),
    /// List each note and rest with its onset, duration and pitch
    Notes(notes::NotesCommand),
    /// List each melody note, or every note, with its surprisal, and say where phrases begin
    Analyze(analyze::AnalyzeCommand),
    /// List the sections and phrases, with their letters
    Form(form::FormCommand),
    /// Show the Bayes transform of each melody: its levels, constructs and derivations
    Transform(transform::TransformCommand),
    /// Score a pitch model, and the phrase and section predictors against the braces in the files
    Evaluate(evaluate::EvaluateCommand),
    /// Make variants of a tune
    Vary(vary::VaryCommand),
    /// Rank Abdallah and Gold's six models on a corpus
    Compare(compare::CompareCommand),
    /// Fit a model to a corpus and write it to a file
    Fit(fit::FitCommand),
    /// Write a kern file as MIDI
    Convert(convert::ConvertCommand),
}

/// The exit code of a command that has already printed its output and errors.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum ExitStatus {
    #[default]
    Success = 0,
    BadInput = 1,
}

/// Invalid command-line arguments: exit code 2. Any other error gives exit code 1.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct UsageError(String);

pub fn run_cli() -> ExitCode {
    // SAFETY: no other thread exists yet.
    #[expect(unsafe_code)]
    unsafe {
        melody_models::set_thread_count_variable();
    }
    let cli = Cli::parse();
    let result = match cli.command {
        None => crate::server::run_server(cli.client_process_id).map_err(anyhow::Error::from),
        Some(command) => {
            // Like other Unix filters, terminate silently on SIGPIPE when the reader closes the pipe.
            sigpipe::reset();
            command.run_command().map(|status| ExitCode::from(status as u8))
        }
    };
    result.unwrap_or_else(|error| {
        eprintln!("error: {}", output::escape_control_chars(&format!("{error:#}")));
        ExitCode::from(if error.is::<UsageError>() { 2 } else { 1 })
    })
}

impl Command {
    fn run_command(self) -> anyhow::Result<ExitStatus> {
        match self {
            Command::Check(command) => command.run_command(),
            Command::Format(command) => command.run_command(),
            Command::Notes(command) => command.run_command(),
            Command::Analyze(command) => command.run_command(),
            Command::Form(command) => command.run_command(),
            Command::Transform(command) => command.run_command(),
            Command::Evaluate(command) => command.run_command(),
            Command::Vary(command) => command.run_command(),
            Command::Compare(command) => command.run_command(),
            Command::Fit(command) => command.run_command(),
            Command::Convert(command) => command.run_command(),
        }
    }
}

/// Loads the models that `settings` selects.
fn load_config(settings: Settings) -> Result<Config, UsageError> {
    let config = Config::new(settings, Path::new(""), &[]);
    let errors: Vec<_> = config.load_models().iter().map(ToString::to_string).collect();
    if errors.is_empty() { Ok(config) } else { Err(UsageError(errors.join("; "))) }
}
