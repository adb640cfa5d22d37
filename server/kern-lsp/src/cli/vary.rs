//! `kern-lsp vary`

use std::io::{self, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail};
use humdrum::{RecordKind, Score, VoiceSelector};
use kern_analysis::Analysis;
use kern_analysis::variants::{
    ControlledRest, MAX_COUNT, Scope, Variant, VariantKind, VariantOptions, VariantTarget,
};
use kern_edit::rewrite::format_note_values;
use kern_ide::Settings;
use kern_workspace::corpus::LoadedCorpus;
use kern_workspace::files::{self, LosslessText, OverwritePolicy, is_stdin};

use super::inputs::{Input, Inputs, read_bytes};
use super::output::{escape_control_chars, run_with_progress};
use super::{ExitStatus, UsageError, load_config};

#[derive(clap::Args)]
pub struct VaryCommand {
    /// A kern file, or - for standard input
    file: PathBuf,
    /// How many variants to make [default: 5]
    #[arg(long, value_parser = clap::value_parser!(u64).range(1..))]
    count: Option<u64>,
    /// The same seed gives the same variants
    #[arg(long, default_value_t = VariantOptions::default().seed)]
    seed: u64,
    /// The folder to write them to, as NAME-1.krn and so on. Without it they are printed
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Replace files of those names
    #[arg(long, requires = "out")]
    force: bool,
    /// From 0, for one figure changed, to 1, for most of the notes
    #[arg(long, default_value_t = VariantOptions::default().stray)]
    stray: f32,
    /// Give the paper's raw derivations, barred anew
    #[arg(long)]
    free: bool,
    /// The voice to vary: top, a number from the left, or a part's name
    #[arg(long, default_value = "top")]
    voice: VoiceSelector,
    /// Vary only the notes on these lines
    #[arg(long, value_name = "FIRST-LAST", value_parser = parse_line_range)]
    lines: Option<Range<usize>>,
    /// The surprisal model that ranks the variants: a name or a model file
    #[arg(long, default_value = "default")]
    model: String,
    /// Controlled derivation: give the states of the construct on this line
    #[arg(long, value_name = "LINE", value_parser = parse_line_range, group = "kind", conflicts_with_all = ["lines", "raw"])]
    controlled: Option<Range<usize>>,
    /// Change the rest of the tune as much as possible, not as little
    #[arg(long, requires = "controlled")]
    far: bool,
    /// Composed derivation: constructs such as '$2 czech27$3 $2'
    #[arg(long, group = "kind", conflicts_with = "lines")]
    schema: Option<String>,
    /// The files or folders of the other tunes that the schema names
    #[arg(long, value_name = "PATH", requires = "schema", num_args = 1..)]
    from: Vec<PathBuf>,
    /// Inter-opus derivation: chain the tune with those in a folder
    #[arg(long, value_name = "DIR", group = "kind")]
    inter_opus: Option<PathBuf>,
    /// Print the exact number of raw derivations instead
    #[arg(long, group = "raw", conflicts_with = "out")]
    total: bool,
    /// Print the raw derivations in order instead, one on each line, up to any --count
    #[arg(long, group = "raw", conflicts_with = "out")]
    enumerate: bool,
}

impl VaryCommand {
    pub fn run_command(self) -> anyhow::Result<ExitStatus> {
        let settings = self.build_settings()?;
        if self.file.is_dir() {
            bail!(UsageError(format!("{} is a folder: name one file", self.file.display())));
        }
        Inputs { paths: vec![self.file.clone()] }.list_files()?;
        let bytes = read_bytes(&self.file)?;
        // Non-UTF-8 input is written back with its original bytes.
        let source = str::from_utf8(&bytes).is_err().then(|| LosslessText::new(&bytes));
        let source = source.transpose().with_context(|| self.file.display().to_string())?;
        let score = match &source {
            Some(source) => Score::parse_text(&source.text),
            None => Score::parse_text(&files::decode_text(&bytes)),
        };
        let name = escape_control_chars(&self.file.to_string_lossy()).into_owned();
        let parse_output = Input { name, score: score.clone() }.build_output(String::new());
        eprint!("{}", parse_output.stderr);

        let config = load_config(settings)?;
        let analysis = config.analyze_score(score);
        let target = self.find_target(&analysis)?;
        let (tunes, loaded_corpus);
        let kind = if let Some(schema) = &self.schema {
            tunes = self.read_tunes(&analysis)?;
            VariantKind::Composed { schema, files: &tunes }
        } else if let Some(directory) = &self.inter_opus {
            let files = Inputs { paths: vec![directory.clone()] }.list_files()?;
            loaded_corpus = run_with_progress(|progress| {
                LoadedCorpus::read_strict(&files, &VoiceSelector::All, progress)
            })?;
            super::fit::print_file_issues(&loaded_corpus.file_issues);
            VariantKind::InterOpus(&loaded_corpus.corpus.melodies)
        } else if self.controlled.is_some() {
            VariantKind::Controlled { preferred_level: config.settings.repetition.level }
        } else {
            VariantKind::Basic
        };
        if self.total || self.enumerate {
            self.print_derivations(&analysis, &target, kind)?;
        } else {
            let options = &config.settings.variants;
            let variants = run_with_progress(|progress| {
                analysis.generate_variants(&target, kind, options, progress)
            })?;
            self.write_variants(&variants, source.as_ref())?;
            if variants.len() < options.count && self.controlled.is_none() {
                let advice = if self.stray < 1.0 { "; a higher --stray may give more" } else { "" };
                eprintln!("note: found only {}{advice}", variants.len());
            }
        }
        Ok(parse_output.status)
    }

    fn build_settings(&self) -> Result<Settings, UsageError> {
        let mut settings = Settings::default();
        let default_count =
            if self.controlled.is_some() { MAX_COUNT } else { settings.variants.count };
        let count = self.count.map_or(default_count, |count| count as usize);
        if count > MAX_COUNT && !self.enumerate {
            return Err(UsageError(format!("--count can be at most {MAX_COUNT}")));
        }
        if !(0.0..=1.0).contains(&self.stray) {
            return Err(UsageError("--stray must be from 0 to 1".into()));
        }
        settings.surprisal.model = self.model.clone();
        settings.variants = VariantOptions {
            seed: self.seed,
            count,
            stray: self.stray,
            free: self.free,
            controlled_rest: if self.far { ControlledRest::Far } else { ControlledRest::Close },
        };
        Ok(settings)
    }

    fn find_target<'a>(&self, analysis: &'a Analysis) -> anyhow::Result<VariantTarget<'a>> {
        if analysis.get_voices().is_empty() {
            bail!("{} has no **kern notes to vary", self.file.display());
        }
        let lines = self.lines.clone().or(self.controlled.clone()).unwrap_or(0..1);
        if lines.start >= analysis.get_score().get_line_count() {
            bail!(UsageError(format!("the file has no line {}", lines.start + 1)));
        }
        let mut records = analysis.get_score().iter_records_in(lines.clone());
        if self.controlled.is_some() && records.all(|record| record.get_kind() != RecordKind::Data)
        {
            bail!(UsageError(format!("line {} holds no notes", lines.start + 1)));
        }
        // The lines may begin among the comments between two pieces.
        let voices = self.voice.select_voices(analysis.get_voices_in(lines.clone()));
        let voice = voices.iter().find(|voice| !voice.find_notes_in(lines.clone()).is_empty());
        let voice =
            voice.or(voices.first()).ok_or(UsageError("the piece has no such voice".into()))?;
        let scope = if self.lines.is_some() { Scope::Selection } else { Scope::Tune };
        Ok(VariantTarget::new(analysis, voice, lines, scope)?)
    }

    /// Reads the files that a schema can reference, and pairs each score with its file stem.
    fn read_tunes(&self, analysis: &Analysis) -> anyhow::Result<Vec<(String, Score)>> {
        let get_stem =
            |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let mut tunes = vec![(get_stem(&self.file), analysis.get_score().clone())];
        for path in (Inputs { paths: self.from.clone() }).list_files()? {
            if path.canonicalize().ok() != self.file.canonicalize().ok() {
                tunes.push((get_stem(&path), Input::from_path(&path)?.score));
            }
        }
        Ok(tunes)
    }

    fn print_derivations(
        &self,
        analysis: &Analysis,
        target: &VariantTarget,
        kind: VariantKind,
    ) -> anyhow::Result<()> {
        let derivations =
            run_with_progress(|progress| analysis.enumerate_derivations(target, kind, progress))?;
        let mut stdout = io::stdout().lock();
        if self.total {
            return Ok(writeln!(stdout, "{}", derivations.count_all())?);
        }
        for notes in derivations.iter().take(self.count.map_or(usize::MAX, |count| count as usize))
        {
            writeln!(stdout, "{}", format_note_values(&notes))?;
        }
        Ok(())
    }

    fn write_variants(
        &self,
        variants: &[Variant],
        source: Option<&LosslessText>,
    ) -> anyhow::Result<()> {
        let encode_variant = |variant: &Variant| {
            let text = &variant.document.text;
            source.map_or_else(|| text.as_bytes().to_vec(), |source| source.encode_text(text))
        };
        let mut stdout = io::stdout().lock();
        let Some(directory) = &self.out else {
            for variant in variants {
                stdout.write_all(&encode_variant(variant))?;
                if !variant.document.text.ends_with(['\n', '\r']) {
                    writeln!(stdout)?;
                }
            }
            return Ok(());
        };
        let paths: Vec<PathBuf> = (1..=variants.len())
            .map(|number| self.build_output_path(directory, number, variants.len()))
            .collect();
        if let Some(existing_path) = paths.iter().find(|path| path.exists() && !self.force) {
            return Err(anyhow!(UsageError(format!(
                "{} exists; add --force to replace it",
                existing_path.display()
            ))));
        }
        std::fs::create_dir_all(directory).with_context(|| directory.display().to_string())?;
        let overwrite_policy = OverwritePolicy::from_overwrite_flag(self.force);
        for (path, variant) in paths.iter().zip(variants) {
            files::write_atomically(path, &encode_variant(variant), overwrite_policy)
                .with_context(|| path.display().to_string())?;
        }
        for (path, variant) in paths.iter().zip(variants) {
            writeln!(
                stdout,
                "{}: {}",
                escape_control_chars(&path.to_string_lossy()),
                variant.format_summary()
            )?;
        }
        Ok(())
    }

    /// Zero-pads `number` to the width of `variant_count`, so that the file names sort by rank.
    fn build_output_path(&self, directory: &Path, number: usize, variant_count: usize) -> PathBuf {
        let stem = self.file.file_stem().filter(|_| !is_stdin(&self.file));
        let mut name = stem.unwrap_or("variant".as_ref()).to_owned();
        name.push(format!("-{number:0width$}.krn", width = variant_count.to_string().len()));
        directory.join(name)
    }
}

/// Parses a 1-based inclusive range, `12` or `12-30`, into a 0-based half-open range.
fn parse_line_range(text: &str) -> Result<Range<usize>, &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    match (first.parse::<usize>(), last.parse()) {
        (Ok(first @ 1..), Ok(last)) if first <= last => Ok(first - 1..last),
        _ => Err("expected line numbers such as 12 or 12-30"),
    }
}
