//! Reads the melodies of a set of files, and reports the files that are unusable.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{fmt, io};

use humdrum::{ParseError, Score, Voice, VoiceSelector};
use melody_models::boundary::BoundaryModel;
use melody_models::corpus::{Corpus, MAX_NOTES, PieceContent};
use melody_models::section::{LabeledPiece, SectionLabels};
use melody_models::{Cancelled, ProgressCallback};
use rayon::prelude::*;
use serde::Serialize;

use crate::files;

#[derive(Clone, Debug, Default)]
pub struct LoadedCorpus {
    /// Named after the input paths, with the melodies in file order.
    pub corpus: Corpus,
    /// The files whose notes are or may be missing, in file order.
    pub file_issues: Vec<FileIssue>,
    /// The files that have melodies but no `{`, and so provide no labels for a phrase or section model.
    pub unmarked_files: Vec<PathBuf>,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct FileIssue {
    pub path: PathBuf,
    pub cause: FileIssueCause,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum FileIssueCause {
    #[error("cannot be read: {0}")]
    Unreadable(Arc<io::Error>),
    #[error("notes may be missing or wrong; {0}")]
    HasErrors(ParseErrorSummary),
    #[error("skipped: no **kern notes")]
    NoNotes,
    #[error("skipped: no **kern notes; {0}")]
    NoParsedNotes(ParseErrorSummary),
    #[error("skipped: no such voice")]
    NoSuchVoice,
    #[error("skipped: no phrases marked with {{ }}")]
    NoPhraseMarks,
}

/// The parse errors of a file that drop or alter notes.
#[derive(Clone, Debug)]
pub struct ParseErrorSummary {
    /// The first error, or the first warning if there is no error.
    first: Box<ParseError>,
    other_count: usize,
}

/// The category of a [`FileIssueCause`], as the protocol reports it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum FileIssueKind {
    Unreadable,
    /// The only issue that does not exclude the file: the notes that could be parsed are used.
    HasErrors,
    NoNotes,
    NoSuchVoice,
    NoPhraseMarks,
}

#[derive(Debug, thiserror::Error)]
pub enum CorpusError {
    #[error(transparent)]
    Unreadable(FileIssue),
    #[error("found no **kern notes in {0}")]
    NoNotes(String),
    #[error("no piece in {0} has that voice")]
    NoSuchVoice(String),
    #[error("{0} holds more than the limit of {millions} million notes", millions = MAX_NOTES / 1_000_000)]
    TooLarge(String),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

impl LoadedCorpus {
    /// As [`LoadedCorpus::read_available`], but fails on an unreadable file or if there are no notes.
    pub fn read_strict(
        paths: &[PathBuf],
        selector: &VoiceSelector,
        progress: ProgressCallback,
    ) -> Result<LoadedCorpus, CorpusError> {
        let loaded = LoadedCorpus::read_available(paths, selector, progress)?;
        match loaded.find_issue(FileIssueKind::Unreadable) {
            Some(issue) => Err(CorpusError::Unreadable(issue.clone())),
            None => loaded.require_notes().map(|()| loaded),
        }
    }

    /// Reads files, and the kern files in and below directories, and lists those that are
    /// unusable in `file_issues`. The result may have no melodies.
    pub fn read_available(
        paths: &[PathBuf],
        selector: &VoiceSelector,
        progress: ProgressCallback,
    ) -> Result<LoadedCorpus, CorpusError> {
        LoadedCorpus::read_with_pieces(paths, selector, PieceContent::Nothing, progress)
    }

    /// As [`LoadedCorpus::read_available`], and also keeps `content` of each piece.
    pub fn read_with_pieces(
        paths: &[PathBuf],
        selector: &VoiceSelector,
        content: PieceContent,
        progress: ProgressCallback,
    ) -> Result<LoadedCorpus, CorpusError> {
        let mut loaded = LoadedCorpus::default();
        loaded.corpus.name = format_corpus_name(paths);
        let mut files = Vec::new();
        for path in paths {
            match files::find_kern_files(path) {
                Ok(file_paths) => files.extend(file_paths),
                Err(error) => loaded.file_issues.push(FileIssue::from_io_error(path, error)),
            }
        }
        let [file_count, note_count] = [0; 2].map(AtomicUsize::new);
        let file_corpora = files.par_iter().map(|path| {
            progress(file_count.fetch_add(1, Ordering::Relaxed) as f32 / files.len() as f32)?;
            let file_corpus = LoadedCorpus::read_file(path, selector, content);
            if note_count.fetch_add(file_corpus.corpus.count_notes(), Ordering::Relaxed)
                + file_corpus.corpus.count_notes()
                > MAX_NOTES
            {
                return Err(CorpusError::TooLarge(loaded.corpus.name.clone()));
            }
            Ok(file_corpus)
        });
        for file_corpus in file_corpora.collect::<Result<Vec<_>, _>>()? {
            loaded.corpus.append_corpus(file_corpus.corpus);
            loaded.file_issues.extend(file_corpus.file_issues);
            loaded.unmarked_files.extend(file_corpus.unmarked_files);
        }
        Ok(loaded)
    }

    fn read_file(path: &Path, selector: &VoiceSelector, content: PieceContent) -> LoadedCorpus {
        let score = match files::read_text(path) {
            Ok(text) => Score::parse_text(&text),
            Err(error) => {
                let file_issues = vec![FileIssue::from_io_error(path, error)];
                return LoadedCorpus { file_issues, ..LoadedCorpus::default() };
            }
        };
        let all_voices = score.extract_voices();
        let selected = selector.select_voices(&all_voices);
        let errors = ParseErrorSummary::from_score(&score);
        let cause = match (all_voices.is_empty(), selected.is_empty()) {
            (true, _) => {
                Some(errors.map_or(FileIssueCause::NoNotes, FileIssueCause::NoParsedNotes))
            }
            (_, true) => Some(FileIssueCause::NoSuchVoice),
            _ => errors.map(FileIssueCause::HasErrors),
        };
        let is_unmarked = !selected.is_empty()
            && selected.iter().all(|voice| voice.get_marked_starts().is_empty());
        let mut corpus = Corpus::default();
        selected.iter().for_each(|voice| corpus.add_voice(voice));
        match content {
            PieceContent::Notes if selected.len() == all_voices.len() => {
                score.iter_pieces().for_each(|piece| corpus.add_piece(piece));
            }
            PieceContent::Sections => {
                let label_piece = |voices: &[Voice]| {
                    let labels = SectionLabels::from_braces(&selector.select_voices(voices));
                    LabeledPiece::new(voices, &labels, BoundaryModel::get_bundled())
                };
                corpus
                    .labeled_pieces
                    .extend(all_voices.chunk_by(Voice::is_in_same_piece).filter_map(label_piece));
            }
            _ => {}
        }
        LoadedCorpus {
            corpus,
            file_issues: Vec::from_iter(
                cause.map(|cause| FileIssue { path: path.to_owned(), cause }),
            ),
            unmarked_files: Vec::from_iter(is_unmarked.then(|| path.to_owned())),
        }
    }

    pub fn require_notes(&self) -> Result<(), CorpusError> {
        match (self.corpus.melodies.is_empty(), self.find_issue(FileIssueKind::NoSuchVoice)) {
            (false, _) => Ok(()),
            (true, Some(_)) => Err(CorpusError::NoSuchVoice(self.corpus.name.clone())),
            (true, None) => Err(CorpusError::NoNotes(self.corpus.name.clone())),
        }
    }

    pub fn find_issue(&self, kind: FileIssueKind) -> Option<&FileIssue> {
        self.file_issues.iter().find(|issue| issue.get_kind() == kind)
    }
}

impl FileIssue {
    /// For a file or directory that cannot be read.
    fn from_io_error(path: &Path, error: io::Error) -> FileIssue {
        FileIssue { path: path.to_owned(), cause: FileIssueCause::Unreadable(Arc::new(error)) }
    }

    pub fn get_kind(&self) -> FileIssueKind {
        match self.cause {
            FileIssueCause::Unreadable(_) => FileIssueKind::Unreadable,
            FileIssueCause::HasErrors(_) => FileIssueKind::HasErrors,
            FileIssueCause::NoNotes | FileIssueCause::NoParsedNotes(_) => FileIssueKind::NoNotes,
            FileIssueCause::NoSuchVoice => FileIssueKind::NoSuchVoice,
            FileIssueCause::NoPhraseMarks => FileIssueKind::NoPhraseMarks,
        }
    }
}

impl ParseErrorSummary {
    fn from_score(score: &Score) -> Option<ParseErrorSummary> {
        let mut errors = score.collect_errors();
        errors.retain(|error| error.kind.affects_music());
        let other_count = errors.len().checked_sub(1)?;
        let first = errors.into_iter().min_by_key(|error| !error.kind.is_error())?;
        Some(ParseErrorSummary { first: Box::new(first), other_count })
    }
}

impl fmt::Display for ParseErrorSummary {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ParseError { span, kind } = &*self.first;
        let level = kind.get_level_name();
        write!(formatter, "{level} on line {}", span.start.line + 1)?;
        if self.other_count > 0 {
            write!(formatter, ", and {} more", self.other_count)?;
        }
        write!(formatter, ": {kind}")
    }
}

/// Uses base names only, because the name is stored in model files and must not leak the user's paths.
fn format_corpus_name(paths: &[PathBuf]) -> String {
    const MAX_LISTED_NAMES: usize = 3;
    let names = paths.iter().take(MAX_LISTED_NAMES).map(|path| {
        let path = path.canonicalize().unwrap_or_else(|_| path.clone());
        path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
    });
    let names = names.collect::<Vec<_>>().join(", ");
    match paths.len().saturating_sub(MAX_LISTED_NAMES) {
        0 => names,
        omitted_count => format!("{names} and {omitted_count} more"),
    }
}
