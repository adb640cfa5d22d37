//! Random scores in 2/4 with three parts and lyrics, assembled from fixed passages.

use rand::prelude::*;
use rand::rngs::ChaCha8Rng;

use crate::random::iter_seeds;

const TIE_START_BAR: &str = "{4D\t[2f\tlo\t2a\n4E}\t.\t.\t.\n";
const TIE_END_BAR: &str = "2F;\t2f]\t-lu\t2a\n";

/// The bars of each passage, without their barlines.
const PASSAGES: [&[&str]; 8] = [
    &["2C\t4e\tla\t2cc\n.\t4f#\tla,\t.\n"],
    &["{4D\t[4f\tlo lo\t(8bL\n.\t.\t.\t8a-J)\n4E}\t4f]\t.\t4g 4cc\n"],
    &[".\t8qa\t.\t.\n2rD\t2g\t.\t2r\n"],
    &["*^\t*\t*\t*^\n2G\t4B\t2dd 2b\tli\t2e\t2g\n.\t4c\t.\t.\t.\t.\n*v\t*v\t*\t*\t*v\t*v\n"],
    &["*\t*^\t*\t*\n4.F;\t2f\t2a\t-lü\t6c\n.\t.\t.\t.\t3d\n8G\t.\t.\t.\t.\n*\t*v\t*v\t*\t*\n"],
    &["*k[b-]\t*k[b-]\t*\t*k[b-]\n*d:\t*d:\t*\t*d:\n!\t! x\t!\t!\n2B-\t2c#\t.\t2a\n"],
    &["!! 𝄞\n*>B\t*>B\t*>B\t*>B\n2AA\t2ee-\t.\t2cc\n"],
    &[TIE_START_BAR, TIE_END_BAR],
];

/// Generates a score that passes the default syntax checks. It has splits, chords, tuplets, grace notes,
/// delimiters, key changes, comments and multi-byte characters.
pub fn generate_score(passage_count: usize, rng: &mut ChaCha8Rng) -> String {
    assemble_score(&PASSAGES, passage_count, rng)
}

/// Like [`generate_score`], but some ties lack a start or an end. It still has no parse errors.
pub fn generate_score_with_unpaired_ties(passage_count: usize, rng: &mut ChaCha8Rng) -> String {
    let passages = [&PASSAGES[..], &[&[TIE_START_BAR], &[TIE_END_BAR]]].concat();
    assemble_score(&passages, passage_count, rng)
}

/// One [`generate_score`] for each of [`iter_seeds`]. Half have CRLF line endings, and every sixteenth
/// spans several parser chunks.
pub fn iter_scores(min_count: u64) -> impl Iterator<Item = (String, ChaCha8Rng)> {
    iter_seeds(min_count).map(|(seed, mut rng)| {
        let passage_count = if seed % 16 == 0 { 120 } else { rng.random_range(1..8) };
        let text = generate_score(passage_count, &mut rng);
        (if rng.random() { text.replace('\n', "\r\n") } else { text }, rng)
    })
}

fn assemble_score(passages: &[&[&str]], passage_count: usize, rng: &mut ChaCha8Rng) -> String {
    let mut text = "**kern\t**kern\t**text\t**kern\n*M2/4\t*M2/4\t*\t*M2/4\n".to_owned();
    let bars = (0..passage_count).flat_map(|_| *passages.choose(rng).unwrap());
    for (number, bar) in (1..).zip(bars) {
        text += &format!("={number}\t={number}\t={number}\t={number}\n{bar}");
    }
    text + "==\t==\t==\t==\n*-\t*-\t*-\t*-\n"
}
