//! The training data of the models of melodic pitch.

use anyhow::Result;
use melody_models::corpus::Corpus;

use crate::corpora::{Corpora, DatasetSplit};

const ESSEN_SOURCE: (&str, DatasetSplit, usize) = ("essen/train", DatasetSplit::All, usize::MAX);

/// Each corpus, its split, and the maximum number of notes to take from each voice.
/// The limit keeps long instrumental parts from outweighing the songs.
const MIXED_SOURCES: [(&str, DatasetSplit, usize); 7] = [
    ESSEN_SOURCE,
    ("chorales-370", DatasetSplit::Training, usize::MAX),
    ("beethoven-sonatas", DatasetSplit::Training, 400),
    ("chopin-first-editions", DatasetSplit::Training, 250),
    ("polish-scores", DatasetSplit::Training, 60),
    ("josquin", DatasetSplit::Training, 120),
    ("cantopop", DatasetSplit::Training, 250),
];

/// For the six models of Abdallah and Gold.
pub fn load_essen_corpus(corpora: &Corpora) -> Result<Corpus> {
    load_corpus(corpora, &[ESSEN_SOURCE])
}

pub fn load_mixed_corpus(corpora: &Corpora) -> Result<Corpus> {
    load_corpus(corpora, &MIXED_SOURCES)
}

/// Omits the phrase marks, which these models do not read.
fn load_corpus(corpora: &Corpora, sources: &[(&str, DatasetSplit, usize)]) -> Result<Corpus> {
    let mut melodies = Vec::new();
    for &(directory, split, max_note_count) in sources {
        for voice in corpora.read_voices(directory, split)?.iter().flatten() {
            melodies.push(voice.get_notes().iter().take(max_note_count).copied().collect());
        }
    }
    let name = sources.iter().map(|source| source.0).collect::<Vec<_>>().join(", ");
    Ok(Corpus {
        name,
        marked_starts: vec![Vec::new(); melodies.len()],
        melodies,
        ..Corpus::default()
    })
}
