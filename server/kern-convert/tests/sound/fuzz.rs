//! Invariants of both outputs, on generated scores with random marks and edits.

use humdrum::Score;
use kern_convert::{build_playback, encode_midi, perform_piece};
use rand::prelude::*;
use test_fixtures::{generate_score, iter_seeds, mutate_text};

use crate::midi_reader::read_midi;

#[rustfmt::skip]
const RECORDS: [(&str, &str); 30] = [
    ("4c", "p"), ("8c 8e", "<"), ("[4c", "["), ("4c_", ">"), ("4c]", "]sf"), ("4r", "fp"), ("qd", "."),
    ("16cQ", "ff >]"), ("[qc", "."), ("2c@16@", "<"), ("4c@@32@@", "."), ("7c@@9999@@", "é"), ("4ccR", "."),
    ("999c", "."), ("c", "."), (".", "mf"), ("=", "="), ("=:|!", "=:|!"), ("=2a", "=2a"), ("=!|:", "=!|:"),
    ("*>[A,B,A,C]", "*"), ("*>A", "*"), ("*>B", "*"), ("*>C", "*"), ("*MM200", "*"), ("*M3/8", "*"),
    ("*k[b-]", "*"), ("*Ipiano", "*"), ("*part1", "*part1"), ("*staff1", "*staff1/2"),
];

fn generate_marked_score(rng: &mut impl Rng) -> String {
    let records = (0..rng.random_range(0..60)).map(|_| {
        let (token, dynamic) = RECORDS.choose(rng).unwrap();
        format!("{token}\t{token}\t{dynamic}\t{dynamic}\n")
    });
    format!("**kern\t**kern\t**dynam\t**text\n{}", String::from_iter(records))
}

#[test]
fn mutated_scores_give_consistent_playback_and_paired_midi_notes() {
    let mut note_count = 0;
    for (seed, mut rng) in iter_seeds(600) {
        let mut text = if seed % 3 == 0 {
            generate_score(6, &mut rng)
        } else {
            generate_marked_score(&mut rng)
        };
        (0..rng.random_range(0..8)).for_each(|_| mutate_text(&mut text, &mut rng));
        let score = Score::parse_text(&text);
        for performance in score.iter_pieces().filter_map(|piece| perform_piece(&score, piece).ok())
        {
            let (playback, file) =
                (build_playback(&performance), read_midi(&encode_midi(&performance)));
            assert!(playback.notes.is_sorted_by_key(|note| note.start), "seed {seed}");
            assert!(
                playback.highlights.is_sorted_by_key(|highlight| highlight.start),
                "seed {seed}"
            );
            for note in &playback.notes {
                assert!(note.start >= 0.0 && note.duration > 0.0, "seed {seed}: {note:?}");
                assert!((1..=127).contains(&note.velocity), "seed {seed}: {note:?}");
            }
            for highlight in &playback.highlights {
                let record = score.get_record(highlight.location.line - 1).unwrap();
                assert!(
                    record.get_token(highlight.location.field - 1).unwrap().is_event(),
                    "seed {seed}"
                );
                assert!(
                    highlight.start >= 0.0 && highlight.duration > 0.0,
                    "seed {seed}: {highlight:?}"
                );
            }
            let mut expected =
                Vec::from_iter(playback.notes.iter().map(|note| (note.part + 1, note.pitch)));
            expected.sort_by_key(|&(track, _)| track);
            assert_eq!(
                Vec::from_iter(file.notes.iter().map(|note| (note.track, note.pitch))),
                expected,
                "seed {seed}"
            );
            note_count += file.notes.len();
        }
    }
    assert!(note_count > 10_000, "only {note_count} notes were checked");
}
