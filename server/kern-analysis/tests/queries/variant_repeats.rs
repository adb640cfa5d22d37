//! Variants preserve the repeats that hints show.

use humdrum::Voice;
use kern_analysis::repetition::VoiceRepeats;
use kern_analysis::variants::{
    ControlledRest, Scope, VariantError, VariantKind, VariantOptions, VariantTarget,
};
use melody_models::ignore_progress;
use rand::prelude::*;
use rand::rngs::ChaCha8Rng;
use test_fixtures::{build_piece, is_repeat_preserved, iter_seeds, parse_last_voice};

use crate::analyze_text;

/// Generates a tune from three figures. Each use may be transposed, displaced in the bar, or differ in an
/// accidental, in a rest that shortens a note, or in the duration of its last note.
fn generate_repetitive_tune(rng: &mut ChaCha8Rng) -> String {
    const RHYTHMS: [&[&str]; 4] = [&["4"], &["4"], &["8", "8"], &["8.", "16"]];
    const PITCHES: [&str; 8] = ["c", "d", "e", "f", "g", "a", "b", "cc"];
    let mut generate_beat = || -> Vec<(&str, usize)> {
        RHYTHMS
            .choose(rng)
            .unwrap()
            .iter()
            .map(|&duration| (duration, rng.random_range(0..6)))
            .collect()
    };
    let figures =
        [3, 5, 5].map(|beat_count| (0..beat_count).map(|_| generate_beat()).collect::<Vec<_>>());
    let mut beats = Vec::new();
    for _ in 0..12 {
        let shift = *[0, 0, 0, 1, 2].choose(rng).unwrap();
        let accidental = if rng.random_bool(0.2) { "f#" } else { "f" };
        let spell_step = |step: usize| PITCHES[step + shift].replace('f', accidental);
        for beat in figures.choose(rng).unwrap() {
            let tokens = beat.iter().map(|&(duration, step)| match duration {
                "4" if rng.random_bool(0.1) => format!("8{} 8r", spell_step(step)),
                _ => format!("{duration}{}", spell_step(step)),
            });
            beats.push(tokens.collect::<Vec<_>>().join(" "));
        }
        beats.push(["4x", "8x 8r", "8x 8e"].choose(rng).unwrap().replace('x', &spell_step(2)));
    }
    let bars: Vec<String> = beats.as_chunks::<4>().0.iter().map(|bar| bar.join(" ")).collect();
    build_piece(&format!("*M4/4 = {} = 1c ==", bars.join(" = ")))
}

#[test]
fn variants_preserve_hinted_repeats_in_scope() {
    let (mut repeat_count, mut changed_count) = (0, 0);
    for (seed, mut rng) in iter_seeds(24) {
        let text = generate_repetitive_tune(&mut rng);
        let analysis = analyze_text(&text);
        let voice = &analysis.get_voices()[0];
        let note_count = voice.get_notes().len();
        let scope = match seed % 3 {
            0 => {
                rng.random_range(0..note_count / 4)
                    ..rng.random_range(3 * note_count / 4..note_count)
            }
            _ => 0..note_count,
        };
        let lines = voice.get_line(scope.start)..voice.get_line(scope.end - 1) + 1;
        let target = VariantTarget::new(&analysis, voice, lines, Scope::Selection).unwrap();
        let kind = if seed % 4 == 0 {
            VariantKind::Controlled { preferred_level: 0 }
        } else {
            VariantKind::Basic
        };
        let options = VariantOptions {
            seed,
            count: 3,
            stray: rng.random(),
            free: false,
            controlled_rest: ControlledRest::Far,
        };
        let variants = match analysis.generate_variants(&target, kind, &options, &ignore_progress) {
            Err(VariantError::NoChoices(_)) => continue,
            result => result.unwrap(),
        };
        let mut repeats =
            VoiceRepeats::from_voice(&analysis, voice).find_overlapping(scope.clone());
        repeats.retain(|repeat| {
            scope.start <= repeat.source.notes.start && repeat.copy.notes.end <= scope.end
        });
        for variant in variants {
            let new_voice = parse_last_voice(&variant.document.text);
            for repeat in &repeats {
                let (source, copy) = (&repeat.source.notes, &repeat.copy.notes);
                assert!(
                    is_repeat_preserved(voice, &new_voice, source, copy),
                    "seed {seed}: {repeat:?}\n{text}\n{}",
                    variant.document.text
                );
                let times = voice.get_onset(copy.start)..voice.get_onset(copy.end - 1);
                let list_pitches = |voice: &Voice| -> Vec<_> {
                    let indices = (0..voice.get_notes().len())
                        .filter(|&index| times.contains(&voice.get_onset(index)));
                    indices.map(|index| voice.get_notes()[index].pitch).collect()
                };
                repeat_count += 1;
                changed_count += usize::from(list_pitches(voice) != list_pitches(&new_voice));
            }
        }
    }
    assert!(
        repeat_count >= 200 && changed_count >= 150,
        "{changed_count} of {repeat_count} repeats changed"
    );
}

#[test]
fn variants_keep_overlapping_notes_in_melody() {
    // The second half of each quarter note is covered by a higher note in the other subspine.
    let beats = ["c", "e", "g", "d", "f", "a", "e", "c", "g", "e", "d", "a", "f", "c", "e", "g"];
    let format_beat = |(index, pitch): (usize, &&str)| {
        let barline = if index % 2 == 0 { "=\t=\n" } else { "" };
        let upper = match *pitch {
            "c" => "d",
            "d" => "e",
            "e" => "f",
            "f" => "g",
            "g" => "a",
            _ => "b",
        };
        format!("{barline}4{pitch}\t8r\n.\t8{upper}\n")
    };
    let overlapping: String = beats.iter().enumerate().map(format_beat).collect();
    let plain = "= 4c 4d = 4c 4f = 4c 4g = 4c 4a = 2c == *- ".replace(' ', "\n");
    let analysis = analyze_text(&format!("**kern\n*M2/4\n*^\n{overlapping}*v\t*v\n{plain}"));
    let voice = &analysis.get_voices()[0];
    let target = VariantTarget::new(&analysis, voice, 0..1, Scope::Tune).unwrap();
    let options = VariantOptions { stray: 1.0, ..VariantOptions::default() };
    for variant in
        analysis.generate_variants(&target, VariantKind::Basic, &options, &ignore_progress).unwrap()
    {
        let new_voice = parse_last_voice(&variant.document.text);
        assert!(
            (0..2 * beats.len()).all(|index| new_voice.get_onset(index) == voice.get_onset(index)),
            "{}",
            variant.document.text
        );
    }
}
