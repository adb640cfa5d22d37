//! `kern-lsp compare`

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use humdrum::VoiceSelector;
use kern_workspace::OutputFile;
use kern_workspace::corpus::LoadedCorpus;
use kern_workspace::files::OverwritePolicy;
use melody_models::comparison::{self, ModelResult, Ranking, SubsetRanking};
use melody_models::corpus::Corpus;

use super::ExitStatus;
use super::fit::{convert_output_error, format_corpus_size, get_exit_status, print_file_issues};
use super::inputs::Inputs;
use super::output::{escape_control_chars, run_with_progress};
use super::table::Cell::{Text, Value};
use super::table::{Format, Table};

#[derive(clap::Args)]
pub struct CompareCommand {
    #[command(flatten)]
    inputs: Inputs,
    /// The voices to take: all, top, a number from the left, or a part's name
    #[arg(long, default_value = "all")]
    voice: VoiceSelector,
    /// Treat each path as a corpus of its own
    #[arg(long)]
    each: bool,
    /// Take at most this many melodies of a corpus, at random
    #[arg(long, value_name = "N")]
    sample: Option<NonZeroUsize>,
    /// Also rank the models on random subsets of 1 to 30 melodies of the first corpus
    #[arg(long)]
    subsets: bool,
    /// The seed for the sample and the subsets
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Draw the results as SVG, like the paper's figure 3
    #[arg(long, value_name = "FILE")]
    figure: Option<PathBuf>,
    /// Replace the figure if it exists
    #[arg(long)]
    force: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl CompareCommand {
    pub fn run_command(self) -> anyhow::Result<ExitStatus> {
        self.inputs.list_files()?;
        let overwrite_policy = OverwritePolicy::from_overwrite_flag(self.force);
        let figure_file = self.figure.as_ref().map(|path| OutputFile::new(path, overwrite_policy));
        let figure_file = figure_file.transpose().map_err(convert_output_error)?;
        let paths = &self.inputs.paths;
        let corpora = paths
            .chunks(if self.each { 1 } else { paths.len() })
            .map(|paths| self.read_corpus(paths));
        let (corpora, statuses): (Vec<_>, Vec<_>) = corpora.collect::<anyhow::Result<_>>()?;

        let (mut rankings, mut subsets) = (Vec::new(), Vec::new());
        for corpus in &corpora {
            let results =
                run_with_progress(|progress| comparison::rank_models(&corpus.melodies, progress))?;
            rankings.push(Ranking { corpus: corpus.name.clone(), results });
        }
        if self.subsets {
            subsets = run_with_progress(|progress| {
                comparison::rank_on_subsets(&corpora[0].melodies, self.seed, progress)
            })?;
        }

        let table = match self.format {
            Format::Text => format_text(&corpora, &rankings, &subsets),
            Format::Tsv => format_tsv(&corpora, &rankings, &subsets),
        };
        // Attempt both writes before returning an error, so that one failure does not lose the other output.
        let figure_result = figure_file
            .map(|file| file.write_bytes(comparison::render_plot(&rankings, &subsets).as_bytes()));
        io::stdout().write_all(table.as_bytes())?;
        figure_result.transpose()?;
        Ok(statuses.into_iter().max().unwrap_or_default())
    }

    fn read_corpus(&self, paths: &[PathBuf]) -> anyhow::Result<(Corpus, ExitStatus)> {
        let loaded = run_with_progress(|progress| {
            LoadedCorpus::read_available(paths, &self.voice, progress)
        })?;
        print_file_issues(&loaded.file_issues);
        loaded.require_notes()?;
        let corpus = match self.sample {
            Some(size) => loaded.corpus.sample_melodies(size, self.seed),
            None => loaded.corpus,
        };
        Ok((corpus, get_exit_status(&loaded.file_issues)))
    }
}

fn format_text(corpora: &[Corpus], rankings: &[Ranking], subsets: &[SubsetRanking]) -> String {
    let mut sections = Vec::new();
    for (corpus, ranking) in corpora.iter().zip(rankings) {
        let mut table =
            Table::new(Format::Text, &["model", "bits per note", "at worst", "best prior"]);
        for ModelResult { model, best, worst, best_prior } in &ranking.results {
            table.add_row(&[
                Value(model),
                Value(&format_args!("{best:.3}")),
                Value(&format_args!("{worst:.3}")),
                Value(best_prior),
            ]);
        }
        let (name, size) = (escape_control_chars(&corpus.name), format_corpus_size(corpus));
        sections.push(format!("{name}: {size}\n{}", table.into_string()));
    }
    if !subsets.is_empty() {
        let models: Vec<_> = rankings[0].results.iter().map(|result| result.model).collect();
        let mut table = Table::new(Format::Text, &[&["melodies"], &models[..], &["best"]].concat());
        for SubsetRanking { size, results } in subsets {
            let ordered_results = models
                .iter()
                .filter_map(|&model| results.iter().find(|result| result.model == model));
            let bits: Vec<_> =
                ordered_results.map(|result| format!("{:.3}", result.best)).collect();
            let bit_cells = bits.iter().map(|bits| Value(bits)).collect();
            table.add_row(&[vec![Value(size)], bit_cells, vec![Value(&results[0].model)]].concat());
        }
        let name = escape_control_chars(&corpora[0].name);
        sections
            .push(format!("Random subsets of {name}: mean bits per note\n{}", table.into_string()));
    }
    sections.join("\n")
}

fn format_tsv(corpora: &[Corpus], rankings: &[Ranking], subsets: &[SubsetRanking]) -> String {
    let corpus_rows =
        corpora.iter().zip(rankings).map(|(corpus, ranking)| (corpus, None, &ranking.results));
    let subset_rows =
        subsets.iter().map(|subset| (&corpora[0], Some(subset.size), &subset.results));
    let mut table = Table::new(
        Format::Tsv,
        &["model", "bits_per_note", "worst", "best_prior", "corpus", "subset"],
    );
    for (corpus, subset, results) in corpus_rows.chain(subset_rows) {
        let subset = subset.map_or_else(|| "all".into(), |size| size.to_string());
        for ModelResult { model, best, worst, best_prior } in results {
            table.add_row(&[
                Value(model),
                Value(&format_args!("{best:.4}")),
                Value(&format_args!("{worst:.4}")),
                Value(best_prior),
                Text(&corpus.name),
                Value(&subset),
            ]);
        }
    }
    table.into_string()
}
