//! The training data and the ablation study of the phrase boundary model.

use anyhow::Result;
use melody_models::boundary::{BoundaryModel, FeatureGroup, LabeledMelody};
use melody_models::corpus::Corpus;
use melody_models::ignore_progress;

use crate::corpora::{Corpora, DatasetSplit};

/// The Chinese tunes are fewer and harder, so they are included twice.
const SOURCES: [(&str, DatasetSplit); 3] = [
    ("essen/train", DatasetSplit::All),
    ("essen/train/asia", DatasetSplit::All),
    ("cantopop", DatasetSplit::Training),
];
const HELD_OUT: [(&str, DatasetSplit); 3] = [
    ("essen/valid/europa", DatasetSplit::All),
    ("essen/valid/asia", DatasetSplit::All),
    ("cantopop", DatasetSplit::HeldOut),
];
const ABLATION_EPOCHS: usize = 6;

pub fn load_training_corpus(corpora: &Corpora) -> Result<Corpus> {
    load_corpus(corpora, &SOURCES)
}

/// Prints the held-out F1 of models trained and evaluated with each feature group ablated in turn.
pub fn print_ablation(corpora: &Corpora) -> Result<()> {
    let melodies = load_labeled_melodies(corpora, &SOURCES)?;
    let held_out = HELD_OUT.iter().map(|&source| load_labeled_melodies(corpora, &[source]));
    let held_out = held_out.collect::<Result<Vec<_>>>()?;
    println!("without\t{}", HELD_OUT.map(|source| source.0).join("\t"));
    for ablated_group in [None].into_iter().chain(FeatureGroup::ALL.map(Some)) {
        let model = BoundaryModel::train_from_scratch(
            &melodies,
            ABLATION_EPOCHS,
            ablated_group,
            &ignore_progress,
        )?;
        let scores = held_out
            .iter()
            .map(|melodies| format!("\t{:.3}", model.evaluate_melodies(melodies).compute_f1()));
        let name = ablated_group.map_or("Nothing".into(), |group| format!("{group:?}"));
        println!("{name}{}", scores.collect::<String>());
    }
    Ok(())
}

fn load_labeled_melodies(
    corpora: &Corpora,
    sources: &[(&str, DatasetSplit)],
) -> Result<Vec<LabeledMelody>> {
    Ok(LabeledMelody::collect_from_corpus(&load_corpus(corpora, sources)?))
}

fn load_corpus(corpora: &Corpora, sources: &[(&str, DatasetSplit)]) -> Result<Corpus> {
    let name = sources.iter().map(|source| source.0).collect::<Vec<_>>().join(", ");
    let mut corpus = Corpus { name, ..Corpus::default() };
    for &(directory, split) in sources {
        let voices = corpora.read_voices(directory, split)?;
        voices.iter().flatten().for_each(|voice| corpus.add_voice(voice));
    }
    Ok(corpus)
}
