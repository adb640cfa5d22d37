//! Chord names and parallels in published music.

use humdrum::PerfectInterval;
use kern_analysis::cache::QueryCache;
use kern_analysis::harmony::{find_chord_at, find_parallels};

use crate::support::{list_corpus_files, read_score};

#[test]
fn most_chorale_onsets_have_chord_name() {
    let (mut named_count, mut onset_count) = (0, 0);
    for path in list_corpus_files("chorales-370") {
        let score = read_score(&path);
        for record in score.iter_records() {
            let mut tokens = record.iter_tokens().filter(|token| token.has_nonzero_duration());
            let Some(token) = tokens.find(|token| token.iter_notes().any(|note| !note.is_rest()))
            else {
                continue;
            };
            onset_count += 1;
            named_count += usize::from(find_chord_at(&score, token).is_some());
        }
    }
    println!("{named_count} of {onset_count} onsets are named");
    assert!(named_count * 100 >= onset_count * 90);
}

/// Returns the counts of fifths and of octaves in the corpus `directory`.
fn count_parallels(directory: &str) -> [usize; 2] {
    let (paths, mut counts) = (list_corpus_files(directory), [0, 0]);
    for path in &paths {
        let (score, cache) = (read_score(path), QueryCache::default());
        for parallel in score.iter_pieces().flat_map(|piece| find_parallels(&score, piece, &cache))
        {
            counts[usize::from(parallel.interval == PerfectInterval::Octave)] += 1;
        }
    }
    println!(
        "{directory}: {} fifths and {} octaves in {} files",
        counts[0],
        counts[1],
        paths.len()
    );
    counts
}

#[test]
fn parallel_counts_match_documentation() {
    assert_eq!(["chorales-370", "beethoven-sonatas"].map(count_parallels), [[16, 2], [127, 339]]);
}
