//! The training data of the score models.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;
use humdrum::Score;
use melody_models::corpus::{Corpus, TrainingScore};
use rayon::prelude::*;

use crate::corpora::{Corpora, DatasetSplit, extract_archive, read_text};

const ARCHIVE: &str = "scores.tar.xz";
const ARCHIVE_SHARE: f64 = 0.755;
/// The corpora whose held-out files are also in the archive.
const OVERLAPPING_DIRECTORIES: [&str; 2] = ["polish-scores", "chopin-first-editions"];

/// Each other corpus, its split, and its share of the training samples.
const SOURCES: [(&str, DatasetSplit, f64); 6] = [
    ("chorales-370", DatasetSplit::Training, 0.045),
    ("beethoven-sonatas", DatasetSplit::Training, 0.05),
    ("corelli", DatasetSplit::Training, 0.025),
    ("josquin", DatasetSplit::Training, 0.01),
    ("essen/train", DatasetSplit::All, 0.1),
    ("meertens/train", DatasetSplit::All, 0.015),
];

/// Omits every work that has a correction in `reference/corrections.tsv`, on which the proofreader is measured.
pub fn load_score_corpus(corpora: &Corpora) -> Result<Corpus> {
    let corrections = read_text(&corpora.0.join("../reference/corrections.tsv"))?;
    let works = corrections.lines().filter_map(|row| row.rsplit('\t').next());
    let mut excluded_names: HashSet<OsString> = works.map(OsString::from).collect();
    for directory in OVERLAPPING_DIRECTORIES {
        let paths = corpora.list_files(directory, DatasetSplit::HeldOut)?;
        excluded_names.extend(paths.iter().filter_map(|path| Some(path.file_name()?.to_owned())));
    }
    let archive_directory = tempfile::tempdir()?;
    extract_archive(&corpora.0.join(ARCHIVE), archive_directory.path())?;
    let archive_paths = kern_workspace::files::find_kern_files(archive_directory.path())?;

    let mut scores = read_scores(archive_paths, &excluded_names, ARCHIVE_SHARE)?;
    for (directory, split, share) in SOURCES {
        scores.extend(read_scores(corpora.list_files(directory, split)?, &excluded_names, share)?);
    }
    let names = std::iter::once(ARCHIVE).chain(SOURCES.map(|source| source.0));
    Ok(Corpus { name: Vec::from_iter(names).join(", "), scores, ..Corpus::default() })
}

/// The weights of the result sum to `share`.
fn read_scores(
    mut paths: Vec<PathBuf>,
    excluded_names: &HashSet<OsString>,
    share: f64,
) -> Result<Vec<TrainingScore>> {
    paths.retain(|path| path.file_name().is_some_and(|name| !excluded_names.contains(name)));
    let read_pieces = |path: &PathBuf| {
        let score = Score::parse_text(&read_text(path)?);
        let pieces =
            score.iter_pieces().map(|piece| piece.extract_score_notes().get_notes().to_vec());
        Ok(Vec::from_iter(pieces.map(TrainingScore::new)))
    };
    let files = paths.par_iter().map(read_pieces).collect::<Result<Vec<_>>>()?;
    let mut scores = Vec::from_iter(files.into_iter().flatten());
    let total_weight: f64 = scores.iter().map(|score| score.weight).sum();
    scores.iter_mut().for_each(|score| score.weight *= share / total_weight);
    Ok(scores)
}
