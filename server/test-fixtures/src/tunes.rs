//! Random melodies, for the tests of analyses and of edits that rewrite notes.

use std::collections::{BTreeMap, BTreeSet};

use humdrum::{KernNote, Time};
use rand::prelude::*;
use rand::rngs::ChaCha8Rng;

use crate::notation::{build_piece, build_score};

/// Bars of 2/4, with `x` for a pitch.
const BAR_PATTERNS: [&str; 12] = [
    "4x 4x",
    "8xL 8xJ 4x",
    "(4.x 8x)",
    "{4x (8xL 8xJ)}",
    "8xL 8x 8x 8xJ",
    "8.xL 16xJk 4x'",
    "12xL 12x 12xJ 4x",
    "4x 8r 8x",
    "[4g 8gL] 8xJ",
    "4x 8qx 4x",
    "4x 4c+4x",
    "2x",
];

/// Generates two to five bars of 3/4, with rests, triplets, grace notes, ties and large leaps.
pub fn generate_short_tune(rng: &mut ChaCha8Rng) -> String {
    let beats = ["4x", "8x 8x", "8.x 16x", "4r", "12x 12x 12x", "8r 8x", "8xq 4x", "[8g 8g]"];
    let pitches = ["c", "d", "e", "f#", "g", "a", "ccc"];
    let patterns: String = (0..rng.random_range(2..6)).map(|_| choose_bar(&beats, rng)).collect();
    let fill_pitch = |pattern: &str| pattern.replace('x', pitches.choose(rng).unwrap());
    let tokens: String = patterns.split_inclusive('x').map(fill_pitch).collect();
    build_piece(&format!("*M3/4 {tokens}=="))
}

/// Generates 390 bars of 3/4 with long repeats. Its 1,200 or more notes span several model windows and
/// parser chunks.
pub fn generate_long_tune(rng: &mut ChaCha8Rng) -> String {
    let beats = ["4c", "4d", "4e", "4f", "4g", "4a", "8g 8a", "8e 8d", "4r"];
    let bars: Vec<_> = (0..150).map(|_| choose_bar(&beats, rng)).collect();
    build_piece(&format!("*M3/4 {}{}", bars.concat().repeat(2), bars[60..].concat()))
}

/// Generates two voices in quarter notes from a few figures at two transpositions.
pub fn generate_duet(rng: &mut ChaCha8Rng) -> String {
    let figures: Vec<Vec<usize>> = (0..rng.random_range(2..7))
        .map(|_| (0..rng.random_range(2..12)).map(|_| rng.random_range(0..6)).collect())
        .collect();
    let steps = (0..120).flat_map(|_| {
        let transposition = rng.random_range(0..2);
        figures.choose(rng).unwrap().iter().map(move |step| step + transposition)
    });
    let notes: Vec<_> = steps.map(|step| format!("4{}", &"cdefgab"[step..=step])).collect();
    let bars: Vec<_> = notes.as_chunks::<4>().0.iter().map(|bar| bar.join(" ")).collect();
    let bar_count = bars.len() / 2;
    build_score(&[&bars[..bar_count].join(" | "), &bars[bar_count..2 * bar_count].join(" | ")])
}

/// Generates a tune that sometimes splits, with an optional bass and optional lyrics. The line
/// ending varies, and the last one may be missing.
pub fn generate_song(rng: &mut ChaCha8Rng) -> String {
    let (has_bass, has_lyrics) = (rng.random_bool(0.6), rng.random_bool(0.4));
    let mut lines = Vec::new();
    let mut push_line = |bass: &str, tune: &str, lyrics: &str| {
        let fields = [has_bass.then_some(bass), Some(tune), has_lyrics.then_some(lyrics)];
        lines.push(fields.into_iter().flatten().collect::<Vec<_>>().join("\t"));
    };
    push_line("**kern", "**kern", "**text");
    push_line("*M2/4", "*M2/4", "*");
    for bar_number in 1..=10 {
        let barline = format!("={bar_number}");
        push_line(&barline, &barline, &barline);
        let is_split = rng.random_bool(0.08);
        if is_split {
            push_line("*", "*^", "*");
        }
        let (bass, tune) =
            (generate_bar(&["C", "E", "G"], rng), generate_bar(&["e", "f", "g", "a"], rng));
        let row_keys: BTreeSet<_> = tune.keys().chain(bass.keys().filter(|_| has_bass)).collect();
        for row_key in row_keys {
            let [bass_token, tune_token] =
                [&bass, &tune].map(|part| part.get(row_key).map_or(".", String::as_str));
            let second_voice = if *row_key == (Time::ZERO, true) { "\t2B" } else { "\t." };
            let has_syllable = row_key.1
                && !tune_token.contains(['r', ']'])
                && tune_token != "."
                && rng.random_bool(0.7);
            let syllable =
                if has_syllable { format!("la{}", rng.random_range(0..100)) } else { ".".into() };
            push_line(
                bass_token,
                &format!("{tune_token}{}", if is_split { second_voice } else { "" }),
                &syllable,
            );
            if !is_split && rng.random_bool(0.05) {
                push_line("!", "!remark", "!");
            }
        }
        if is_split {
            push_line("*", "*v\t*v", "*");
        }
    }
    push_line("=11", "=11", "=11");
    push_line("2C", "2e", "end");
    push_line("==", "==", "==");
    push_line("*-", "*-", "*-");
    let ending = *["\n", "\r\n"].choose(rng).unwrap();
    lines.join(ending) + if rng.random_bool(0.8) { ending } else { "" }
}

/// Generates the tokens of a random bar, keyed by onset and by whether the token has a duration.
fn generate_bar(pitches: &[&str], rng: &mut ChaCha8Rng) -> BTreeMap<(Time, bool), String> {
    let (pattern, mut next_onset) = (BAR_PATTERNS.choose(rng).unwrap(), Time::ZERO);
    let build_token = |pattern: &str| {
        let token = pattern.replace('x', pitches.choose(rng).unwrap()).replace('+', " ");
        let (onset, takes_time) = (next_onset, !token.contains('q'));
        if takes_time {
            next_onset += KernNote::parse_all(&token).next().unwrap().duration.unwrap();
        }
        ((onset, takes_time), token)
    };
    pattern.split(' ').map(build_token).collect()
}

/// A barline and three of `beats`, each followed by a space.
fn choose_bar(beats: &[&str], rng: &mut ChaCha8Rng) -> String {
    format!("= {} ", [(); 3].map(|()| *beats.choose(rng).unwrap()).join(" "))
}
