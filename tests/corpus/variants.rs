//! Default variants of folk songs and of polyphonic scores.

use std::collections::{BTreeMap, HashMap};
use std::iter::Sum;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;

use humdrum::{Record, Score, Voice};
use kern_analysis::Analysis;
use kern_analysis::repetition::VoiceRepeats;
use kern_analysis::variants::{
    Placement, Scope, Variant, VariantError, VariantKind, VariantOptions, VariantTarget,
};
use kern_edit::apply_edits;
use kern_edit::rewrite::NoteValue;
use kern_ide::Severity;
use melody_models::{ignore_progress, predict_voice};
use rayon::prelude::*;
use test_fixtures::is_repeat_preserved;

use crate::support::{
    SCORE_DIRECTORIES, analyze_file, analyze_text, list_corpus_files, run_syntax_checks,
};

/// The differences between one variant and its original folk song.
struct VariantMetrics {
    text: String,
    changed_fraction: f64,
    extra_bits: f64,
    repeat_counts: RepeatCounts,
}

/// How many repeats of each kind were checked and found preserved.
#[derive(Clone, Copy, Debug, Default)]
struct RepeatCounts {
    hinted: usize,
    bars: usize,
    phrases: usize,
}

impl Sum for RepeatCounts {
    fn sum<I: Iterator<Item = RepeatCounts>>(counts: I) -> RepeatCounts {
        counts.fold(RepeatCounts::default(), |a, b| RepeatCounts {
            hinted: a.hinted + b.hinted,
            bars: a.bars + b.bars,
            phrases: a.phrases + b.phrases,
        })
    }
}

#[test]
fn folk_songs_get_three_valid_distinct_low_cost_variants() {
    let tunes = list_corpus_files("essen/valid");
    let measure_tune = |path: &PathBuf| -> Vec<VariantMetrics> {
        let original = analyze_file(path);
        let (voice, baseline_counts) = (get_top_voice(&original), count_diagnostics(&original));
        let original_bits = compute_mean_surprisal(voice);
        let bar_starts: Vec<usize> = (0..voice.get_notes().len())
            .filter(|&index| voice.get_notes()[index].downbeat_count > 0)
            .collect();
        let hinted_repeats = list_hinted_repeats(&original);
        let repeated_bars = list_identical_units(voice, &bar_starts);
        let repeated_phrases = list_identical_units(voice, voice.get_marked_starts());
        let measure_variant = |variant: Variant| {
            let variant_analysis = analyze_text(&variant.document.text);
            assert_no_new_diagnostics(&variant_analysis, &baseline_counts, path);
            assert_eq!(
                list_bar_durations(variant_analysis.get_score()),
                list_bar_durations(original.get_score()),
                "{}",
                path.display()
            );
            let new_voice = get_top_voice(&variant_analysis);
            let (old, new) = (list_note_values(voice), list_note_values(new_voice));
            assert!(old != new && old.last() == new.last(), "{}", path.display());
            VariantMetrics {
                changed_fraction: compute_edit_distance(&old, &new) as f64 / old.len() as f64,
                extra_bits: compute_mean_surprisal(new_voice) - original_bits,
                repeat_counts: RepeatCounts {
                    hinted: assert_repeats_preserved(voice, new_voice, &hinted_repeats, path),
                    bars: assert_repeats_preserved(voice, new_voice, &repeated_bars, path),
                    phrases: assert_repeats_preserved(voice, new_voice, &repeated_phrases, path),
                },
                text: variant.document.text,
            }
        };
        generate_variants(&original, 3).into_iter().map(measure_variant).collect()
    };
    let by_tune: Vec<Vec<VariantMetrics>> = tunes.par_iter().map(measure_tune).collect();
    let has_three_distinct = |metrics: &&Vec<VariantMetrics>| matches!(&metrics[..], [a, b, c] if a.text != b.text && b.text != c.text && a.text != c.text);
    let three_variant_fraction =
        by_tune.iter().filter(has_three_distinct).count() as f64 / tunes.len() as f64;
    let all_metrics: Vec<&VariantMetrics> = by_tune.iter().flatten().collect();
    let compute_mean = |get_metric: fn(&VariantMetrics) -> f64| {
        all_metrics.iter().map(|metrics| get_metric(metrics)).sum::<f64>()
            / all_metrics.len() as f64
    };
    let (changed_fraction, extra_bits) = (
        compute_mean(|metrics| metrics.changed_fraction),
        compute_mean(|metrics| metrics.extra_bits),
    );
    println!(
        "{:.1}% of {} tunes have three variants; {} variants change {:.1}% of the notes for {extra_bits:+.2} bits per note",
        100.0 * three_variant_fraction,
        tunes.len(),
        all_metrics.len(),
        100.0 * changed_fraction,
    );
    assert!(three_variant_fraction >= 0.98 && changed_fraction >= 0.18 && extra_bits <= 0.1);
    let repeat_counts: RepeatCounts = all_metrics.iter().map(|metrics| metrics.repeat_counts).sum();
    println!("Preserved: {repeat_counts:?}");
    assert!(
        repeat_counts.hinted >= 3500 && repeat_counts.bars >= 9500 && repeat_counts.phrases >= 2500
    );
    assert_verovio_loads(
        &all_metrics.iter().map(|metrics| metrics.text.as_str()).collect::<Vec<_>>(),
    );
}

#[test]
fn score_variants_preserve_repeats_and_are_valid_in_every_placement() {
    const FILES_PER_CORPUS: usize = 6;
    /// The scores that refuse `InsertSpine`, because a slur or a `*v` connects their top track to another.
    const UNCOPYABLE_SCORES: [&str; 3] =
        ["sonata11-2.krn", "sonata22-1.krn", "058-1a-MEIj-003.krn"];
    let sample = SCORE_DIRECTORIES.into_iter().flat_map(|directory| {
        let files = list_corpus_files(directory);
        let step = files.len().div_ceil(FILES_PER_CORPUS);
        files.into_iter().step_by(step)
    });
    let sample: Vec<PathBuf> = sample.collect();
    let check_variant = |path: &PathBuf| {
        let original = analyze_file(path);
        let (score, baseline_counts) = (original.get_score(), count_diagnostics(&original));
        let variant = generate_variants(&original, 1)
            .pop()
            .unwrap_or_else(|| panic!("{}: no variant", path.display()));
        let variant_analysis = original.reparse_text(&variant.document.text);
        assert_no_new_diagnostics(&variant_analysis, &baseline_counts, path);
        let (voice, new_voice) = (get_top_voice(&original), get_top_voice(&variant_analysis));
        let new_values = list_note_values(new_voice);
        assert_ne!(new_values, list_note_values(voice), "{}", path.display());
        // Copying a part or a piece duplicates the original's diagnostics.
        let doubled_counts =
            baseline_counts.iter().map(|(&code, count)| (code, 2 * count)).collect();
        let is_uncopyable = UNCOPYABLE_SCORES.iter().any(|name| path.ends_with(name));
        for (placement, max_counts) in [
            (Placement::Replace, &baseline_counts),
            (Placement::InsertSpine, &doubled_counts),
            (Placement::Append, &doubled_counts),
        ] {
            let context = format!("{}: {placement:?}", path.display());
            let edits = variant.build_edits(score, placement);
            assert_eq!(
                edits.is_none(),
                is_uncopyable && placement == Placement::InsertSpine,
                "{context}"
            );
            let Some(edits) = edits else { continue };
            let edited = original.reparse_text(&apply_edits(score, &edits));
            assert_no_new_diagnostics(&edited, max_counts, path);
            let has_variant = |voice: &Voice| list_note_values(voice).ends_with(&new_values);
            assert!(edited.get_voices().iter().any(has_variant), "{context}");
        }
        assert_repeats_preserved(voice, new_voice, &list_hinted_repeats(&original), path)
    };
    let repeat_count: usize = sample.par_iter().map(check_variant).sum();
    println!(
        "{} scores have a variant, which preserves {repeat_count} hinted repeats",
        sample.len()
    );
    assert!(sample.len() >= 40 && repeat_count >= 400);
}

fn get_top_voice(analysis: &Analysis) -> &Voice {
    analysis.get_voices().last().expect("the score has notes")
}

/// Default variants of the top voice. Empty if it offers no choices; any other error panics.
fn generate_variants(analysis: &Analysis, count: usize) -> Vec<Variant> {
    let options = VariantOptions { count, ..VariantOptions::default() };
    let target = VariantTarget::new(analysis, get_top_voice(analysis), 0..0, Scope::Tune).unwrap();
    match analysis.generate_variants(&target, VariantKind::Basic, &options, &ignore_progress) {
        Err(VariantError::NoChoices(_)) => Vec::new(),
        result => result.unwrap(),
    }
}

/// The source and copy of each hint in the top voice whose source is in that voice.
fn list_hinted_repeats(analysis: &Analysis) -> Vec<[Range<usize>; 2]> {
    let repeats = VoiceRepeats::from_voice(analysis, get_top_voice(analysis));
    (repeats.find_overlapping(0..usize::MAX).into_iter())
        .filter(|repeat| repeat.source.voice_index == repeat.copy.voice_index)
        .map(|repeat| [repeat.source.notes, repeat.copy.notes])
        .collect()
}

/// Splits `voice` at `starts`, and pairs each unit with the first that has the same notes at the same bar positions.
fn list_identical_units(voice: &Voice, starts: &[usize]) -> Vec<[Range<usize>; 2]> {
    let notes = voice.get_notes();
    let ends = starts.iter().skip(1).copied().chain([notes.len()]);
    let mut first_units = HashMap::new();
    let find_source = |unit: Range<usize>| {
        let get_key = |index: usize| {
            (
                voice.get_onset(index) - voice.get_onset(unit.start),
                NoteValue::from_note(&notes[index]),
            )
        };
        let key: (_, Vec<_>) = (notes[unit.start].position, unit.clone().map(get_key).collect());
        let source = first_units.entry(key).or_insert(unit.clone()).clone();
        (source != unit).then_some([source, unit])
    };
    starts.iter().zip(ends).map(|(&start, end)| start..end).filter_map(find_source).collect()
}

/// Returns the number of `repeats`.
fn assert_repeats_preserved(
    original: &Voice,
    variant: &Voice,
    repeats: &[[Range<usize>; 2]],
    path: &Path,
) -> usize {
    for [source, copy] in repeats {
        assert!(
            is_repeat_preserved(original, variant, source, copy),
            "{}: notes {copy:?} no longer repeat {source:?}",
            path.display()
        );
    }
    repeats.len()
}

/// Counts the errors and warnings by check code.
fn count_diagnostics(analysis: &Analysis) -> BTreeMap<&'static str, usize> {
    let mut counts = BTreeMap::new();
    for diagnostic in run_syntax_checks(analysis) {
        if diagnostic.severity <= Severity::Warning {
            *counts.entry(diagnostic.code).or_default() += 1;
        }
    }
    counts
}

fn assert_no_new_diagnostics(
    variant_analysis: &Analysis,
    baseline_counts: &BTreeMap<&str, usize>,
    path: &Path,
) {
    for (code, count) in count_diagnostics(variant_analysis) {
        assert!(
            count <= baseline_counts.get(code).copied().unwrap_or(0),
            "{}: {code}",
            path.display()
        );
    }
}

fn assert_verovio_loads(texts: &[&str]) {
    let directory = tempfile::tempdir().unwrap();
    for (index, text) in texts.iter().enumerate() {
        std::fs::write(directory.path().join(index.to_string()), text).unwrap();
    }
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/corpus/verovio.mjs");
    let output = Command::new("node").arg(script).arg(directory.path()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let report = String::from_utf8(output.stdout).unwrap();
    assert_eq!(report.lines().count(), texts.len());
    for (index, actual_count) in report.lines().map(|line| line.split_once('\t').unwrap()) {
        let text = texts[index.parse::<usize>().unwrap()];
        let score = Score::parse_text(text);
        let notes =
            score.iter_records().flat_map(Record::iter_tokens).flat_map(|token| token.iter_notes());
        assert_eq!(
            actual_count,
            notes.filter(|note| !note.is_rest()).count().to_string(),
            "{text}"
        );
    }
}

fn list_bar_durations(score: &Score) -> Vec<humdrum::Time> {
    score.iter_bars().map(|bar| bar.duration).collect()
}

fn list_note_values(voice: &Voice) -> Vec<NoteValue> {
    voice.get_notes().iter().map(NoteValue::from_note).collect()
}

fn compute_mean_surprisal(voice: &Voice) -> f64 {
    let predictions = predict_voice(
        &*kern_analysis::models::Models::default().pitch_model.predictor,
        voice.get_notes(),
    );
    predictions.iter().map(|note| f64::from(note.surprisal.0)).sum::<f64>()
        / predictions.len() as f64
}

/// Levenshtein distance: a lower bound on any count of changed notes.
fn compute_edit_distance(old: &[NoteValue], new: &[NoteValue]) -> usize {
    let mut row: Vec<usize> = (0..=new.len()).collect();
    for (old_index, a) in old.iter().enumerate() {
        let mut diagonal = std::mem::replace(&mut row[0], old_index + 1);
        for (index, b) in new.iter().enumerate() {
            let distance = (diagonal + usize::from(a != b)).min(row[index].min(row[index + 1]) + 1);
            diagonal = std::mem::replace(&mut row[index + 1], distance);
        }
    }
    row[new.len()]
}
