//! Reads the corpora and splits them into training and held-out sets.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use humdrum::{Score, Voice};
use kern_workspace::files;

/// The directory that contains the corpora.
pub struct Corpora(pub PathBuf);

#[derive(Clone, Copy, PartialEq)]
pub enum DatasetSplit {
    All,
    Training,
    HeldOut,
}

impl Corpora {
    /// Returns the voices of each file in `directory`, such as `essen/train`, sorted by file name.
    pub fn read_voices(&self, directory: &str, split: DatasetSplit) -> Result<Vec<Vec<Voice>>> {
        let read_file_voices =
            |path: &PathBuf| Ok(Score::parse_text(&read_text(path)?).extract_voices());
        self.list_files(directory, split)?.iter().map(read_file_voices).collect()
    }

    /// Sorted by file name.
    pub fn list_files(&self, directory: &str, split: DatasetSplit) -> Result<Vec<PathBuf>> {
        let directory = self.0.join(directory);
        ensure!(directory.is_dir(), "there is no directory {}", directory.display());
        let paths = files::find_kern_files(&directory)?;
        // Holds out the last 20%, contiguously, so that the movements of a work are rarely in both splits.
        let (training, held_out) = paths.split_at(paths.len() * 4 / 5);
        let selected_paths = match split {
            DatasetSplit::All => &paths,
            DatasetSplit::Training => training,
            DatasetSplit::HeldOut => held_out,
        };
        Ok(selected_paths.to_vec())
    }
}

pub fn read_text(path: &Path) -> Result<String> {
    files::read_text(path).with_context(|| format!("cannot read {}", path.display()))
}

pub fn extract_archive(archive: &Path, output_directory: &Path) -> Result<()> {
    let mut command = Command::new("tar");
    let status = command.arg("-xf").arg(archive).arg("-C").arg(output_directory).status();
    ensure!(status.context("cannot run tar")?.success(), "cannot extract {}", archive.display());
    Ok(())
}
