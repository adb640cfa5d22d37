//! The training data of the section model.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use humdrum::{Score, Time, Voice};
use melody_models::boundary::BoundaryModel;
use melody_models::corpus::Corpus;
use melody_models::section::{LabeledPiece, SectionLabels};

use crate::corpora::{Corpora, DatasetSplit, read_text};

const SONG_DIRECTORY: &str = "meertens/train";
const LABEL_TABLE: &str = "../reference/score-phrases.tsv";

pub struct LabeledMovement {
    pub score: Score,
    pub labels: SectionLabels,
}

pub fn load_training_corpus(corpora: &Corpora) -> Result<Corpus> {
    let label_song = |voices: Vec<Voice>| {
        let labels = SectionLabels::from_braces(&Vec::from_iter(&voices));
        LabeledPiece::new(&voices, &labels, BoundaryModel::get_bundled())
    };
    let songs = corpora.read_voices(SONG_DIRECTORY, DatasetSplit::All)?;
    let mut labeled_pieces = Vec::from_iter(songs.into_iter().filter_map(label_song));
    labeled_pieces
        .extend(load_movements(corpora)?.values().filter_map(LabeledMovement::to_labeled_piece));
    let name = format!("{SONG_DIRECTORY}, beethoven-sonatas, corelli");
    Ok(Corpus { name, labeled_pieces, ..Corpus::default() })
}

/// The movements that the annotators of the DCML corpora labelled, by their path within `corpora`.
pub fn load_movements(corpora: &Corpora) -> Result<BTreeMap<String, LabeledMovement>> {
    let mut labels_by_path = BTreeMap::<String, SectionLabels>::new();
    for row in read_text(&corpora.0.join(LABEL_TABLE))?.lines().skip(1) {
        let (path, onset, is_start) =
            parse_row(row).with_context(|| format!("invalid row in {LABEL_TABLE}: {row}"))?;
        let labels = labels_by_path.entry(path.to_owned()).or_default();
        if is_start { &mut labels.starts } else { &mut labels.cadences }.push(onset);
    }
    let read_movement = |(path, labels): (String, SectionLabels)| {
        let score = Score::parse_text(&read_text(&corpora.0.join(&path))?);
        Ok((path, LabeledMovement { score, labels }))
    };
    labels_by_path.into_iter().map(read_movement).collect()
}

impl LabeledMovement {
    pub fn to_labeled_piece(&self) -> Option<LabeledPiece> {
        LabeledPiece::new(&self.score.extract_voices(), &self.labels, BoundaryModel::get_bundled())
    }
}

/// Returns the path, the onset and whether the label is a start.
fn parse_row(row: &str) -> Option<(&str, Time, bool)> {
    let [path, _, onset, label, ..] = Vec::from_iter(row.split('\t'))[..] else { return None };
    let (numerator, denominator) = onset.split_once('/').unwrap_or((onset, "1"));
    Some((path, Time::new(numerator.parse().ok()?, denominator.parse().ok()?)?, label == "start"))
}
