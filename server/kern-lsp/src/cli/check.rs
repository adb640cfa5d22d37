//! `kern-lsp check`

use std::fmt::Display;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};

use humdrum::{Score, Span};
use kern_ide::checks::{self, RankedNote};
use kern_ide::{Diagnostic, Settings, Severity};
use kern_workspace::Config;
use melody_models::ignore_cancellation;
use serde_json::json;

use super::excerpt::render_excerpt;
use super::format::{EditPass, rewrite_files};
use super::inputs::{FileOutput, Input, Inputs, process_paths};
use super::output::escape_control_chars;
use super::table::Cell::{self, Empty, Text, Value};
use super::table::{Format, Table};
use super::{ExitStatus, UsageError, load_config};

const COLUMNS: &[&str] = &["line", "field", "severity", "code", "message"];
/// They follow [`COLUMNS`].
const RANK_COLUMNS: &[&str] = &["rank", "log_odds", "bar", "part"];

#[derive(clap::Args)]
pub struct CheckCommand {
    #[command(flatten)]
    inputs: Inputs,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Give a check another level: error, warning, information, hint or off
    #[arg(long, value_name = "CHECK=LEVEL")]
    set: Vec<String>,
    /// Print only errors and warnings
    #[arg(long, short)]
    quiet: bool,
    /// End with exit code 1 on warnings too
    #[arg(long)]
    strict: bool,
    /// First apply the safe fixes, overwriting the files
    #[arg(long)]
    fix: bool,
    /// Instead, list each file's most suspicious notes in order: 20, or COUNT
    #[arg(long, value_name = "COUNT", num_args = 0..=1, require_equals = true)]
    #[arg(conflicts_with_all = ["quiet", "strict", "fix"])]
    rank: Option<Option<NonZeroUsize>>,
}

impl CheckCommand {
    pub fn run_command(self) -> anyhow::Result<ExitStatus> {
        let config = load_config(self.build_settings()?)?;
        if let Some(count) = self.rank {
            let count = count.map_or(checks::DEFAULT_RANK_COUNT, NonZeroUsize::get);
            return self.print_ranking(&config, count);
        }
        let fix_status = match self.fix {
            true => rewrite_files(&self.inputs, &config, EditPass::FixAll)?,
            false => ExitStatus::Success,
        };

        let min_printed_severity = if self.quiet { Severity::Warning } else { Severity::Hint };
        let min_failing_severity = if self.strict { Severity::Warning } else { Severity::Error };
        let (file_count, severity_counts) =
            (AtomicUsize::new(0), [const { AtomicUsize::new(0) }; 4]);
        let selected_checks =
            config.settings.select_checks().with_min_severity(min_printed_severity);
        let paths = self.inputs.list_files()?;
        let status =
            process_paths(&paths, &Table::format_file_header(self.format, COLUMNS), |input| {
                let analysis = config.analyze_score(input.score.clone());
                let diagnostics =
                    checks::compute_diagnostics(&analysis, selected_checks, &ignore_cancellation)?;
                file_count.fetch_add(1, Ordering::Relaxed);
                for diagnostic in &diagnostics {
                    severity_counts[diagnostic.severity as usize].fetch_add(1, Ordering::Relaxed);
                }
                let has_failure = diagnostics
                    .iter()
                    .any(|diagnostic| diagnostic.severity <= min_failing_severity);
                let stdout = match self.format {
                    Format::Tsv => format_rows(&input, &diagnostics),
                    Format::Text => diagnostics
                        .iter()
                        .map(|diagnostic| {
                            format_diagnostic(&input, diagnostic.severity, diagnostic)
                        })
                        .collect(),
                };
                let status = if has_failure { ExitStatus::BadInput } else { ExitStatus::Success };
                Ok(FileOutput { stdout, status, ..FileOutput::default() })
            })?;
        if self.format == Format::Text {
            let (file_count, severity_counts) =
                (file_count.into_inner(), severity_counts.map(AtomicUsize::into_inner));
            eprintln!("{}", format_summary(file_count, paths.len() - file_count, severity_counts));
        }
        Ok(status.max(fix_status))
    }

    fn print_ranking(&self, config: &Config, count: usize) -> anyhow::Result<ExitStatus> {
        let header = Table::format_file_header(self.format, &[COLUMNS, RANK_COLUMNS].concat());
        self.inputs.process_files(&header, |input| {
            let (analysis, levels) =
                (config.analyze_score(input.score.clone()), &config.settings.checks);
            let notes = checks::rank_suspect_notes(&analysis, levels, count, &ignore_cancellation)?;
            Ok(input.build_output(match self.format {
                Format::Tsv => format_ranking_rows(&input, &notes),
                Format::Text if notes.is_empty() => {
                    format!("{}: no suspicious notes\n", input.name)
                }
                Format::Text => (1..)
                    .zip(&notes)
                    .map(|(rank, note)| format_ranked_note(&input, rank, note))
                    .collect(),
            }))
        })
    }

    fn build_settings(&self) -> Result<Settings, UsageError> {
        let mut levels = serde_json::Map::new();
        for assignment in &self.set {
            let (name, level) = assignment.split_once('=').ok_or_else(|| {
                UsageError(format!("--set {assignment}: write CHECK=LEVEL, as in bar-length=off"))
            })?;
            levels.insert(name.to_owned(), level.into());
        }
        serde_json::from_value(json!({ "checks": levels }))
            .map_err(|error| UsageError(format!("--set: {error}")))
    }
}

fn format_rows(input: &Input, diagnostics: &[Diagnostic]) -> String {
    let mut table = Table::for_file(Format::Tsv, COLUMNS, &input.name);
    for diagnostic in diagnostics {
        add_row(&mut table, &input.score, diagnostic, &[]);
    }
    table.into_string()
}

fn format_ranking_rows(input: &Input, notes: &[RankedNote]) -> String {
    let mut table = Table::for_file(Format::Tsv, &[COLUMNS, RANK_COLUMNS].concat(), &input.name);
    for (rank, RankedNote { diagnostic, log_odds, position, .. }) in (1..).zip(notes) {
        let [bar, part] =
            [&position.bar, &position.part].map(|label| label.as_deref().map_or(Empty, Text));
        let log_odds = format!("{log_odds:.2}");
        add_row(&mut table, &input.score, diagnostic, &[Value(&rank), Value(&log_odds), bar, part]);
    }
    table.into_string()
}

fn add_row(table: &mut Table, score: &Score, diagnostic: &Diagnostic, extra_cells: &[Cell]) {
    let Diagnostic { span, severity, code, message, .. } = diagnostic;
    let (line, field) = (span.start.line + 1, find_field_number(score, *span));
    let cells = [Value(&line), Value(&field), Value(severity), Value(code), Text(message)];
    table.add_row(&[&cells, extra_cells].concat());
}

fn format_ranked_note(input: &Input, rank: usize, note: &RankedNote) -> String {
    let bar = note.position.bar.as_ref().map(|bar| format!("bar {bar}"));
    let labels = [Some(format!("rank {rank}")), bar, note.position.part.clone()];
    let label = Vec::from_iter(labels.into_iter().flatten()).join(", ");
    format_diagnostic(input, escape_control_chars(&label), &note.diagnostic)
}

/// `label` is printed between the position and the message.
fn format_diagnostic(input: &Input, label: impl Display, diagnostic: &Diagnostic) -> String {
    let (Input { name, score }, Diagnostic { span, code, message, .. }) = (input, diagnostic);
    let (line, field) = (span.start.line + 1, find_field_number(score, *span));
    format!(
        "{name}:{line}:{field}: {label}: {} [{code}]\n{}",
        escape_control_chars(message),
        render_excerpt(score, diagnostic).unwrap_or_default()
    )
}

fn find_field_number(score: &Score, span: Span) -> usize {
    score.find_token_at(span.start).map_or(1, |token| token.get_field_index() + 1)
}

/// `2 files checked: 1 error, 3 hints.`
fn format_summary(
    file_count: usize,
    unreadable_count: usize,
    severity_counts: [usize; 4],
) -> String {
    let format_count =
        |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let kinds =
        severity_counts.into_iter().zip(["error", "warning", "information message", "hint"]);
    let kinds = [(unreadable_count, "unreadable file")].into_iter().chain(kinds);
    let count_labels: Vec<String> = kinds
        .filter(|&(count, _)| count > 0)
        .map(|(count, noun)| format_count(count, noun))
        .collect();
    let summary =
        if count_labels.is_empty() { "no problems".to_owned() } else { count_labels.join(", ") };
    format!("{} checked: {summary}.", format_count(file_count + unreadable_count, "file"))
}
