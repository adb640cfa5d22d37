//! The nesting, consistency and letters of sections and phrases. `--nocapture` prints the metrics.

use std::collections::{BTreeSet, HashMap};
use std::hash::Hash;
use std::ops::Range;
use std::path::PathBuf;

use humdrum::{Score, Time, Voice};
use kern_analysis::Analysis;
use kern_analysis::form::{Form, PhraseVoices};
use kern_analysis::models::Models;
use melody_models::boundary::MatchCounts;
use melody_models::ignore_cancellation;
use melody_search::{FormUnit, Similarity};
use rayon::prelude::*;

use crate::support::{analyze_file, list_corpus_files, read_score, resolve_shared_path};

const SAMPLE_DIRECTORIES: [&str; 6] =
    ["essen/valid", "meertens/valid", "cantopop", "chorales-370", "corelli", "beethoven-sonatas"];

#[test]
fn phrases_within_sections_meet_min_f1_on_held_out_essen() {
    for (region, min_f1) in [("europa", 0.923), ("asia", 0.779)] {
        let counts = evaluate_without_braces(&format!("essen/valid/{region}"), |form| {
            list_phrase_onsets(form, form.get_leading_voice())
        });
        assert!(print_counts(region, counts).compute_f1() >= min_f1);
    }
}

#[test]
fn exact_repeats_are_divided_alike_and_sections_start_phrases() {
    let mut totals = [[0; 2]; 2];
    for directory in SAMPLE_DIRECTORIES {
        let count_agreements = |path: &PathBuf| {
            let analysis = analyze_without_braces(&read_score(path));
            let Some(voice) = analysis.get_voices().first() else { return [[0; 2]; 2] };
            let form = analysis.get_form(voice);
            let voice = form.get_leading_voice();
            let phrase_onsets = list_phrase_onsets(&form, voice);
            let section_onsets = Vec::from_iter(form.iter_sections().map(|section| section.onset));
            for note_index in section_onsets.iter().map(|&onset| voice.count_notes_before(onset)) {
                assert!(
                    note_index == voice.get_notes().len()
                        || phrase_onsets.contains(&voice.get_onset(note_index)),
                    "{path:?}"
                );
            }
            let notes = voice
                .get_notes()
                .iter()
                .enumerate()
                .map(|(index, note)| (voice.get_onset(index), (note.pitch, note.duration)));
            let mut chords: Vec<(Time, Vec<_>)> = Vec::new();
            for note in form.get_piece().build_timeline().get_notes() {
                if chords.last().is_none_or(|chord| chord.0 != note.onset) {
                    chords.push((note.onset, Vec::new()));
                }
                chords.last_mut().unwrap().1.push((note.track, note.pitch, note.duration));
            }
            let bar_duration = voice.get_notes()[0]
                .meter
                .map_or(Time::from_quarters(4), |meter| meter.get_bar_duration().to_time());
            let min_duration = bar_duration.scale_by(4, 1).unwrap();
            [
                count_equal_starts(notes.collect(), &phrase_onsets, min_duration),
                count_equal_starts(chords, &section_onsets, min_duration),
            ]
        };
        let counts: Vec<_> =
            list_corpus_files(directory).par_iter().map(count_agreements).collect();
        for (level_index, level) in ["phrase", "section"].into_iter().enumerate() {
            let [equal_count, total_count] = [0, 1]
                .map(|index| counts.iter().map(|count| count[level_index][index]).sum::<usize>());
            println!(
                "{directory}: {equal_count} of {total_count} {level} starts in exact repeats are in both statements"
            );
            totals[level_index] =
                [totals[level_index][0] + equal_count, totals[level_index][1] + total_count];
        }
    }
    assert!(
        totals.iter().all(|&[equal_count, total_count]| total_count > 500
            && equal_count * 100 >= total_count * 99)
    );
}

#[test]
fn units_of_different_pieces_rarely_share_letter() {
    for (directory, stride) in [("essen/valid/europa", 4), ("beethoven-sonatas", 2)] {
        let analyses: Vec<_> = list_corpus_files(directory)
            .par_iter()
            .step_by(stride)
            .map(|path| analyze_without_braces(&read_score(path)))
            .collect();
        let units = Vec::from_iter(analyses.iter().map(list_first_units));
        for (level_index, level) in ["phrases", "sections"].into_iter().enumerate() {
            let (mut related_count, mut pair_count) = (0, 0);
            for (index, later) in units.iter().enumerate() {
                for earlier in units[..index].iter().flat_map(|units| &units[level_index]) {
                    let similarities = later[level_index]
                        .iter()
                        .map(|later| earlier.compute_similarity(later, true));
                    pair_count += similarities.len();
                    related_count += similarities.flatten().count();
                }
            }
            println!(
                "{directory}: {related_count} of {pair_count} pairs of {level} from different pieces are related"
            );
            assert!(pair_count > 1000 && related_count * 100 < pair_count * 2);
        }
    }
}

#[test]
fn pathetique_adagio_restates_theme_octave_higher() {
    let analysis = analyze_file(&resolve_shared_path("corpora/beethoven-sonatas/sonata08-2.krn"));
    let form = analysis.get_form(&analysis.get_voices()[0]);
    let find_section = |bar_number| {
        let bar = form.get_piece().iter_bars().find(|bar| bar.number == bar_number).unwrap();
        form.find_section(bar.lines.end - 1).unwrap()
    };
    assert_eq!(find_section(9).label, "A′");
    std::assert_matches!(find_section(9).source, Some((0, Similarity::Variant { steps: 7, .. })));
    for bar_number in [29, 51, 59] {
        assert!(find_section(bar_number).label.starts_with('A'), "bar {bar_number}");
    }
    assert!(!find_section(18).label.starts_with('A'));
}

/// Scores the onsets that `predict_starts` finds once the braces are removed. A melody's first note does not count.
pub fn evaluate_without_braces(
    directory: &str,
    predict_starts: impl Fn(&Form) -> Vec<Time>,
) -> MatchCounts {
    let mut counts = MatchCounts::default();
    for score in list_corpus_files(directory).iter().map(|path| read_score(path)) {
        let analysis = analyze_without_braces(&score);
        for (marked, voice) in score.extract_voices().iter().zip(analysis.get_voices()) {
            if marked.get_marked_starts().is_empty() {
                continue;
            }
            let labeled = BTreeSet::from_iter(
                marked
                    .get_marked_starts()
                    .iter()
                    .filter(|&&index| index > 0)
                    .map(|&index| marked.get_onset(index)),
            );
            let predicted = predict_starts(&analysis.get_form(voice)).split_off(1);
            counts += MatchCounts {
                true_positive_count: predicted
                    .iter()
                    .filter(|onset| labeled.contains(onset))
                    .count(),
                predicted_count: predicted.len(),
                labeled_count: labeled.len(),
            };
        }
    }
    counts
}

pub fn print_counts(name: &str, counts: MatchCounts) -> MatchCounts {
    println!(
        "{name}: precision {:.3}, recall {:.3}, F1 {:.4}",
        counts.compute_precision(),
        counts.compute_recall(),
        counts.compute_f1()
    );
    counts
}

fn analyze_without_braces(score: &Score) -> Analysis {
    Analysis::new(Score::parse_text(&score.to_text().replace(['{', '}'], "")), Models::default())
}

fn list_phrase_onsets(form: &Form, voice: &Voice) -> Vec<Time> {
    let phrases = form.segment_voice(voice, &ignore_cancellation).unwrap();
    phrases.iter().map(|phrase| voice.get_onset(phrase.notes.start)).collect()
}

/// The first few phrases of the leading voice, and the first few sections.
fn list_first_units(analysis: &Analysis) -> [Vec<FormUnit<'_>>; 2] {
    const MAX_COUNT: usize = 8;
    let form = analysis.get_form(&analysis.get_voices()[0]);
    let (voice, texture) = (form.get_leading_voice(), form.get_piece().extract_texture());
    let phrases = form.label_phrases(PhraseVoices::Melody, &ignore_cancellation).unwrap();
    let phrases = phrases[form.find_voice_index(voice)].iter().take(MAX_COUNT);
    let count_slices = |line| texture.locations.partition_point(|location| location.line < line);
    let create_unit = |lines: Range<usize>| {
        FormUnit::from_slices(&texture.slices[count_slices(lines.start)..count_slices(lines.end)])
    };
    [
        phrases
            .map(|labeled| FormUnit::from_notes(&voice.get_notes()[labeled.phrase.notes.clone()]))
            .collect(),
        form.iter_sections().take(MAX_COUNT).map(|section| create_unit(section.lines)).collect(),
    ]
}

/// Finds each maximal repeat of `events` that lasts `min_duration` and does not overlap itself, by brute force.
/// Returns how many inner positions are starts in both statements, and how many are in either.
fn count_equal_starts<T: Eq + Hash>(
    events: Vec<(Time, T)>,
    starts: &[Time],
    min_duration: Time,
) -> [usize; 2] {
    const MIN_EVENT_COUNT: usize = 8;
    let mut ids = HashMap::new();
    let number_event = |(index, (onset, _)): (usize, &(Time, T))| {
        let next_id = ids.len();
        *ids.entry((&events[index].1, events.get(index + 1).map(|next| next.0 - *onset)))
            .or_insert(next_id)
    };
    let symbols = Vec::from_iter(events.iter().enumerate().map(number_event));
    let is_start = Vec::from_iter(events.iter().map(|event| starts.contains(&event.0)));
    let mut counts = [0; 2];
    for lag in MIN_EVENT_COUNT..symbols.len() {
        let mut start = lag;
        while start < symbols.len() {
            let length = (start..symbols.len())
                .take_while(|&index| symbols[index] == symbols[index - lag])
                .count();
            if (MIN_EVENT_COUNT..=lag).contains(&length)
                && events[start + length - 1].0 - events[start].0 >= min_duration
            {
                for index in start + 1..start + length {
                    counts[0] += usize::from(is_start[index] && is_start[index - lag]);
                    counts[1] += usize::from(is_start[index] || is_start[index - lag]);
                }
            }
            start += length + 1;
        }
    }
    counts
}
