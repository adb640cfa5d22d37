//! Properties of the repeats in generated duets.

use humdrum::Score;
use melody_search::{NoteRange, Repeat, Repeats};
use test_fixtures::{generate_duet, iter_seeds};

#[test]
fn repeats_match_earlier_sources_and_do_not_overlap() {
    let (mut transposed_count, mut exact_count, mut cross_voice_count) = (0, 0, 0);
    for (seed, mut rng) in iter_seeds(12) {
        let voices = Score::parse_text(&generate_duet(&mut rng)).extract_voices();
        let repeats = Repeats::from_voices(&voices);
        let iter_steps = |range: &NoteRange| {
            voices[range.voice_index].get_notes()[range.notes.clone()]
                .iter()
                .map(|note| i32::from(note.pitch.step))
        };
        for voice_index in 0..voices.len() {
            let voice_repeats = repeats.find_overlapping(voice_index, 0..usize::MAX);
            assert!(
                voice_repeats.is_sorted_by(|a, b| a.copy.notes.end <= b.copy.notes.start),
                "seed {seed}"
            );
            for Repeat { copy, source, steps, is_exact } in &voice_repeats {
                assert!(
                    iter_steps(copy).eq(iter_steps(source).map(|step| step + steps)),
                    "seed {seed}"
                );
                assert_eq!(*is_exact, *steps == 0, "seed {seed}");
                let is_same_voice = source.voice_index == voice_index;
                let min_start =
                    if is_same_voice { source.notes.end } else { source.notes.start + 1 };
                assert!(min_start <= copy.notes.start, "seed {seed}");
                exact_count += usize::from(*is_exact);
                transposed_count += usize::from(!is_exact);
                cross_voice_count += usize::from(!is_same_voice);
            }
        }
    }
    assert!(
        exact_count >= 200 && transposed_count >= 25 && cross_voice_count >= 60,
        "{exact_count} exact, {transposed_count} transposed, {cross_voice_count} across voices"
    );
}
