//! Mutates scores randomly. Parsing must never panic, and an incremental parse must equal a full parse.
//!
//! `FUZZ_ROUNDS` raises the number of scores.

use humdrum::{Record, Score, Voice};
use rand::prelude::*;
use test_fixtures::{choose_fragment, generate_score_with_unpaired_ties, iter_seeds, mutate_text};

fn dump_score(score: &Score, voices: &[Voice]) -> Vec<String> {
    let format_record = |record: Record| {
        let tokens = record
            .iter_tokens()
            .map(|token| (token.get_span(), token.get_track(), token.get_duration()));
        format!(
            "{:?}",
            (
                record.get_kind(),
                record.get_onset(),
                record.get_next_spine_count(),
                Vec::from_iter(tokens)
            )
        )
    };
    let format_voice = |voice: &Voice| {
        let spans = Vec::from_iter(
            (0..voice.get_notes().len())
                .map(|note_index| (voice.get_span(note_index), voice.get_onset(note_index))),
        );
        format!(
            "{:?}",
            (
                voice.get_name(),
                voice.get_notes(),
                voice.get_marked_starts(),
                voice.get_marked_ends(),
                spans
            )
        )
    };
    let errors =
        score.collect_errors().into_iter().map(|error| format!("{error:?} {}", error.kind));
    for piece in score.iter_pieces() {
        piece.build_timeline().play_segments(&piece.compute_played_order());
    }
    let textures = score.iter_pieces().map(|piece| format!("{:?}", piece.extract_texture()));
    let bars = score.iter_bars().map(|bar| format!("{bar:?}"));
    score
        .iter_records()
        .map(format_record)
        .chain(errors)
        .chain(bars)
        .chain(textures)
        .chain(voices.iter().map(format_voice))
        .collect()
}

#[test]
fn reparse_equals_full_parse() {
    for (seed, mut rng) in iter_seeds(25) {
        let mut text = generate_score_with_unpaired_ties(rng.random_range(1..250), &mut rng);
        let (mut score, mut voices) = (Score::parse_text(&text), Vec::new());
        assert_eq!(score.collect_errors(), []);
        for _ in 0..12 {
            mutate_text(&mut text, &mut rng);
            score = score.reparse_text(&text);
            voices = score.extract_voices_reusing(&voices);
            let full_score = Score::parse_text(&text);
            assert!(score.to_text() == text, "seed {seed}");
            let (incremental_dump, full_dump) = (
                dump_score(&score, &voices),
                dump_score(&full_score, &full_score.extract_voices()),
            );
            assert_eq!(
                incremental_dump.iter().zip(&full_dump).find(|(a, b)| a != b),
                None,
                "seed {seed}"
            );
            assert_eq!(incremental_dump.len(), full_dump.len(), "seed {seed}");
        }
    }
}

#[test]
fn parse_accepts_random_fragments() {
    for (seed, mut rng) in iter_seeds(25) {
        for _ in 0..100 {
            let spine_count = rng.random_range(1..4);
            let header = vec!["**kern"; spine_count].join("\t");
            let mut text = header.clone();
            for field in 0..rng.random_range(0..60) {
                text.push(if field % spine_count == 0 { '\n' } else { '\t' });
                (0..rng.random_range(1..3))
                    .for_each(|_| text += &choose_fragment(&header, &mut rng));
            }
            let score = Score::parse_text(&text);
            assert!(dump_score(&score, &score.extract_voices()).len() >= score.get_line_count());
            assert!(score.to_text() == text, "seed {seed}");
        }
    }
}
