//! `kern-lsp transform`

use std::convert::Infallible;
use std::fmt::{Display, Write as _};
use std::hash::Hash;
use std::io::{self, Write as _};

use bayes_transform::{
    Chain, ConstructId, Level, SegmentedTransform, SequenceTooLongError, Transform,
    TransformOptions,
};
use humdrum::VoiceSelector;
use kern_analysis::repetition::SymbolEncoding;
use kern_workspace::corpus::LoadedCorpus;
use serde::{Deserialize, Serialize, Serializer};

use super::fit::{get_exit_status, print_file_issues};
use super::inputs::{FileOutput, Input, Inputs};
use super::output::{escape_control_chars, run_with_progress};
use super::{ExitStatus, UsageError};

#[derive(clap::Args)]
#[command(mut_arg("paths", |paths| paths.required(false).required_unless_present("symbols")))]
pub struct TransformCommand {
    #[command(flatten)]
    inputs: Inputs,
    /// Transform these symbols, separated by spaces, instead of files
    #[arg(long, allow_hyphen_values = true, conflicts_with_all = ["paths", "by", "voice", "chain"])]
    symbols: Option<String>,
    /// What counts as the same note: note, pitch, pitchClass, interval or rhythm
    #[arg(long, default_value = "note", value_parser = parse_symbol_encoding)]
    by: SymbolEncoding,
    /// all, top, a number from the left, or a part's name
    #[arg(long, default_value = "all")]
    voice: VoiceSelector,
    /// Search all the melodies as one chain, so that they share constructs
    #[arg(long)]
    chain: bool,
    /// The size of the alphabet [default, and at least: the number of distinct symbols]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    alphabet: Option<u32>,
    /// Stop at a level that raises the mean information by less than this
    #[arg(long, value_name = "BITS", default_value_t, value_parser = parse_bits)]
    min_gain: f64,
    /// Stop at a level that lowers the cost by fewer symbols than this
    #[arg(long, value_name = "N", default_value_t)]
    min_saving: usize,
    /// Also list the first N derivations, up to 10,000
    #[arg(long, value_name = "N", default_value_t, value_parser = clap::value_parser!(u16).range(..=10_000))]
    list: u16,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// For people
    #[default]
    Text,
    /// One object on each line, for each melody
    Json,
}

#[derive(Serialize)]
struct TransformReport {
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    voice: Option<String>,
    length: usize,
    alphabet: usize,
    search: String,
    levels: Vec<LevelReport>,
    derivations: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    listed: Vec<Vec<String>>,
}

#[derive(Serialize)]
struct LevelReport {
    sequence: Vec<String>,
    #[serde(serialize_with = "serialize_as_object")]
    constructs: Vec<(String, Vec<Vec<String>>)>,
    loss: f64,
    cost: usize,
    mean_information: f64,
    search: String,
}

impl TransformCommand {
    pub fn run_command(self) -> anyhow::Result<ExitStatus> {
        let mut status = ExitStatus::Success;
        let report = match &self.symbols {
            Some(symbols) => self.transform_chain(&[split_symbols(symbols)?])?,
            None if self.chain => {
                let files = self.inputs.list_files()?;
                let loaded = LoadedCorpus::read_available(
                    &files,
                    &self.voice,
                    &melody_models::ignore_progress,
                )?;
                print_file_issues(&loaded.file_issues);
                loaded.require_notes()?;
                status = get_exit_status(&loaded.file_issues);
                let melodies =
                    loaded.corpus.melodies.iter().map(|notes| self.by.encode_notes(notes));
                self.transform_chain(&melodies.collect::<Vec<_>>())?
            }
            None => return self.inputs.process_files("", |input| Ok(self.transform_file(&input))),
        };
        io::stdout().write_all(self.format_report(&report).as_bytes())?;
        Ok(status)
    }

    fn transform_file(&self, input: &Input) -> FileOutput {
        let all_voices = input.score.extract_voices();
        let voices = self.voice.select_voices(&all_voices);
        if voices.is_empty() {
            let cause = if all_voices.is_empty() { "no **kern notes" } else { "no such voice" };
            let mut output = FileOutput::from_error(anyhow::anyhow!("{}: {cause}", input.name));
            output.stderr.insert_str(0, &input.build_output(String::new()).stderr);
            return output;
        }
        if let Err(error) = SequenceTooLongError::check_length(
            voices.iter().map(|voice| voice.get_notes().len()).sum(),
        ) {
            return FileOutput::from_error(anyhow::anyhow!("{}: {error}", input.name));
        }
        let formatted_reports = voices.iter().map(|voice| {
            let transform = SegmentedTransform::new(
                &self.by.encode_notes(voice.get_notes()),
                self.build_options(),
            )
            .to_transform();
            let (file, voice) = (Some(input.name.clone()), Some(voice.get_name()));
            self.format_report(&TransformReport { file, voice, ..self.build_report(&transform) })
        });
        input.build_output(formatted_reports.collect())
    }

    fn transform_chain<S: Clone + Eq + Hash + Display>(
        &self,
        sequences: &[Vec<S>],
    ) -> Result<TransformReport, SequenceTooLongError> {
        let chain = Chain::new(sequences, self.build_options())?;
        let Ok(chain) = run_with_progress(|progress| {
            chain.into_refined::<Infallible>(&|fraction| progress(fraction).or(Ok(())))
        });
        Ok(self.build_report(chain.get_transform()))
    }

    fn build_options(&self) -> TransformOptions {
        TransformOptions {
            alphabet_size: self.alphabet.map(|size| size as usize),
            min_gain: self.min_gain,
            min_saving: self.min_saving,
        }
    }

    fn build_report<S: Clone + Display>(&self, transform: &Transform<S>) -> TransformReport {
        let derivations = transform.to_schema().into_derivations().take(self.list.into());
        let levels = (1..).zip(transform.get_refinements());
        TransformReport {
            file: None,
            voice: None,
            length: transform.iter_data().count(),
            alphabet: transform.get_alphabet_size(),
            search: transform.get_search_method().to_string(),
            levels: levels
                .map(|(level_number, level)| build_level_report(transform, level_number, level))
                .collect(),
            derivations: transform.to_schema().count_derivations().to_string(),
            listed: derivations.map(|symbols| symbols.iter().map(S::to_string).collect()).collect(),
        }
    }

    fn format_report(&self, report: &TransformReport) -> String {
        match self.format {
            Format::Json => serde_json::to_string(report).expect("the keys are strings") + "\n",
            Format::Text => format_text(report).expect("writing to a String cannot fail"),
        }
    }
}

fn build_level_report<S: Display>(
    transform: &Transform<S>,
    level_number: usize,
    level: &Level,
) -> LevelReport {
    let format_symbols = |alternatives: &Vec<_>| {
        alternatives.iter().map(|&symbol| transform.format_symbol(symbol)).collect()
    };
    let constructs = transform.get_constructs().iter().enumerate();
    let level_constructs = constructs.filter(|(_, construct)| construct.level == level_number);
    LevelReport {
        sequence: level.nodes.iter().map(|node| transform.format_symbol(node.symbol)).collect(),
        constructs: level_constructs
            .map(|(id, construct)| {
                (
                    ConstructId(id).to_string(),
                    construct.choices.iter().map(format_symbols).collect(),
                )
            })
            .collect(),
        loss: level.loss,
        cost: level.cost,
        mean_information: level.compute_mean_information(),
        search: level.search.to_string(),
    }
}

fn format_text(report: &TransformReport) -> Result<String, std::fmt::Error> {
    let TransformReport { length, alphabet, derivations, .. } = report;
    let mut text = String::new();
    if let (Some(file), Some(voice)) = (&report.file, &report.voice) {
        writeln!(text, "{file}, {}", escape_control_chars(voice))?;
    }
    let bits = (*alphabet as f64).log2();
    writeln!(text, "Symbols: {length}, from an alphabet of {alphabet} ({bits:.2} bits each)")?;
    for (level_number, level) in (1..).zip(&report.levels) {
        let LevelReport { mean_information, loss, cost, search, .. } = level;
        write!(text, "Level {level_number}: {mean_information:.2} bits per symbol ")?;
        writeln!(text, "(loss {loss:.2}, cost {cost}, {search} search)")?;
        writeln!(text, "  {}", escape_control_chars(&level.sequence.join(" ")))?;
        for (name, choices) in &level.constructs {
            let positions: Vec<_> =
                choices.iter().map(|alternatives| alternatives.join("/")).collect();
            writeln!(text, "  {name} = {}", escape_control_chars(&positions.join(" ")))?;
        }
    }
    if report.levels.is_empty() {
        writeln!(text, "No refinement stands ({} search)", report.search)?;
    }
    writeln!(text, "Derivations: {derivations}")?;
    for symbols in &report.listed {
        writeln!(text, "  {}", escape_control_chars(&symbols.join(" ")))?;
    }
    Ok(text + if report.file.is_some() { "\n" } else { "" })
}

fn serialize_as_object<S: Serializer>(
    pairs: &[(String, Vec<Vec<String>>)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(name, choices)| (name, choices)))
}

fn split_symbols(symbols: &str) -> Result<Vec<&str>, UsageError> {
    let symbols: Vec<&str> = symbols.split_whitespace().collect();
    let is_construct_name = |symbol: &&&str| {
        symbol.strip_prefix('$').is_some_and(|digits| digits.parse::<u64>().is_ok())
    };
    match symbols.iter().find(is_construct_name) {
        Some(name) => Err(UsageError(format!("the symbol {name} would be taken for a construct"))),
        None if symbols.is_empty() => Err(UsageError("--symbols holds no symbols".to_owned())),
        None => Ok(symbols),
    }
}

fn parse_symbol_encoding(name: &str) -> Result<SymbolEncoding, serde::de::value::Error> {
    SymbolEncoding::deserialize(serde::de::value::StrDeserializer::new(name))
}

fn parse_bits(text: &str) -> Result<f64, &'static str> {
    let bits = text.parse().ok().filter(|bits: &f64| bits.is_finite() && *bits >= 0.0);
    bits.ok_or("expected a number of bits, 0 or more")
}
