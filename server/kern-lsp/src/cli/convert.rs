//! `kern-lsp convert`

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use humdrum::Piece;
use kern_convert::{encode_midi, perform_piece};
use kern_workspace::files::{self, OverwritePolicy};

use super::inputs::{FileOutput, Input};
use super::{ExitStatus, UsageError};

const MIDI_EXTENSIONS: [&str; 2] = ["mid", "midi"];

#[derive(clap::Args)]
pub struct ConvertCommand {
    /// A kern file, or - for kern on standard input
    input: PathBuf,
    /// The file to write. Its extension names the format: .mid or .midi
    #[arg(long, value_name = "OUTPUT")]
    out: PathBuf,
    /// Replace that file if it exists
    #[arg(long)]
    force: bool,
    /// The piece to convert, counted from 1. Required if the file has several
    #[arg(long, value_name = "NUMBER")]
    piece: Option<NonZeroUsize>,
}

impl ConvertCommand {
    pub fn run_command(self) -> anyhow::Result<ExitStatus> {
        self.validate_paths()?;
        let input = Input::from_path(&self.input)?;
        let piece = self.select_piece(&input)?;
        let mut errors = input.score.collect_errors();
        errors.retain(|error| {
            let is_in_piece =
                |piece: Piece| piece.get_line_range().contains(&error.span.start.line);
            error.kind.affects_music() && piece.is_none_or(is_in_piece)
        });
        let FileOutput { stderr, status, .. } = FileOutput::from_parse_errors(&input.name, &errors);
        eprint!("{stderr}");

        let performance = piece.map(|piece| perform_piece(&input.score, piece));
        let performance = performance.transpose().with_context(|| input.name.clone())?;
        let Some(performance) = performance.filter(|performance| performance.get_note_count() > 0)
        else {
            bail!("{} has no notes to play, so {} is not written", input.name, self.out.display());
        };
        if let Some(line) = performance.get_first_unplayed_line() {
            let message = "The played order never reaches this note. Check the expansion list.";
            eprintln!("{}:{}: warning: {message}", input.name, line + 1);
        }
        let overwrite_policy = OverwritePolicy::from_overwrite_flag(self.force);
        files::write_atomically(&self.out, &encode_midi(&performance), overwrite_policy)
            .with_context(|| self.out.display().to_string())?;
        Ok(status)
    }

    fn validate_paths(&self) -> Result<(), UsageError> {
        let (input, output) = (self.input.display(), self.out.display());
        let is_stdin = files::is_stdin(&self.input);
        let output_directory = self.out.parent().filter(|path| !path.as_os_str().is_empty());
        let message = if !is_stdin && let Err(error) = self.input.metadata() {
            format!("{input}: {error}")
        } else if !is_stdin && self.input.is_dir() {
            format!("{input} is a directory; INPUT must be one file")
        } else if !is_stdin && !has_extension(&self.input, &files::EXTENSIONS) {
            let extensions = files::EXTENSIONS.join(", .");
            format!("cannot convert from {input}: INPUT must be kern (.{extensions}) or -")
        } else if !has_extension(&self.out, &MIDI_EXTENSIONS) {
            format!("cannot convert to {output}: --out must end in .mid or .midi")
        } else if self.out.is_dir() {
            format!("{output} is a directory; --out must be a file")
        } else if self.out.exists() && !self.force {
            format!("{output} exists; add --force to replace it")
        } else if let Some(directory) = output_directory.filter(|path| !path.is_dir()) {
            format!("cannot write {output}: the directory {} does not exist", directory.display())
        } else {
            return Ok(());
        };
        Err(UsageError(message))
    }

    /// `None` if the file has no piece.
    fn select_piece<'a>(&self, input: &'a Input) -> Result<Option<Piece<'a>>, UsageError> {
        let (name, piece_count) = (&input.name, input.score.iter_pieces().count());
        match self.piece.map(NonZeroUsize::get) {
            None if piece_count > 1 => Err(UsageError(format!(
                "{name} has {piece_count} pieces; choose one with --piece, from 1 to {piece_count}"
            ))),
            Some(number) if number > piece_count && piece_count > 0 => Err(UsageError(format!(
                "--piece {number} is out of range: the last piece of {name} is {piece_count}"
            ))),
            number => Ok(input.score.iter_pieces().nth(number.unwrap_or(1) - 1)),
        }
    }
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    let actual = path.extension().unwrap_or_default();
    extensions.iter().any(|extension| actual.eq_ignore_ascii_case(extension))
}
