//! Section starts against experts' labels. `--nocapture` prints the metrics.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use humdrum::{Score, Time};
use kern_analysis::Analysis;
use kern_analysis::models::{Models, create_lazy_model};
use melody_models::boundary::MatchCounts;
use melody_models::ignore_progress;
use melody_models::section::SectionModel;
use rayon::prelude::*;

use crate::corpora::{Corpora, DatasetSplit};
use crate::form::{evaluate_without_braces, print_counts};
use crate::section_data::{LabeledMovement, load_movements};
use crate::support::resolve_shared_path;

const FOLD_COUNT: usize = 4;
const TOLERANCE: Time = Time::from_quarters(2);

#[test]
fn score_sections_meet_min_f1_when_cross_validated_by_work() {
    let movements = load_movements(&Corpora(resolve_shared_path("corpora"))).unwrap();
    // `sonata01-2.krn` and `op01n01b.krn` end in their movement.
    let get_work = |path: &str| path[..path.len() - "1.krn".len()].to_owned();
    let mut works = Vec::from_iter(movements.keys().map(|path| get_work(path)));
    works.dedup();
    let get_fold = |path: &str| works.binary_search(&get_work(path)).unwrap() % FOLD_COUNT;
    let pieces = Vec::from_iter(
        movements
            .iter()
            .map(|(path, movement)| (get_fold(path), movement.to_labeled_piece().unwrap())),
    );
    let train_model = |fold: usize| {
        let training_pieces = Vec::from_iter(
            pieces.iter().filter(|entry| entry.0 != fold).map(|entry| entry.1.clone()),
        );
        Arc::new(SectionModel::train_from_scratch(&training_pieces, &ignore_progress).unwrap())
    };
    let models: Vec<_> = (0..FOLD_COUNT).into_par_iter().map(train_model).collect();

    let mut total = MatchCounts::default();
    for (directory, min_f1) in [("beethoven-sonatas", 0.68), ("corelli", 0.8)] {
        let mut counts = MatchCounts::default();
        for (path, movement) in movements.iter().filter(|(path, _)| path.starts_with(directory)) {
            counts += match_starts(
                movement,
                &predict_starts(&movement.score, models[get_fold(path)].clone()),
            );
        }
        assert!(print_counts(directory, counts).compute_f1() >= min_f1);
        total += counts;
    }
    assert!(print_counts(&format!("{} works", works.len()), total).compute_f1() >= 0.74);
}

#[test]
fn song_sections_meet_min_f1_on_held_out_meertens() {
    let counts = evaluate_without_braces("meertens/valid", |form| {
        form.iter_sections().map(|section| section.onset).collect()
    });
    assert!(print_counts("meertens/valid", counts).compute_f1() >= 0.74);
}

/// Versions of one tune have the same length, and share over half of their onsets and intervals.
#[test]
fn meertens_labels_disagree_between_versions_of_one_tune() {
    let mut tunes_by_length = BTreeMap::<Time, Vec<_>>::new();
    for voices in Corpora(resolve_shared_path("corpora"))
        .read_voices("meertens/train", DatasetSplit::All)
        .unwrap()
    {
        let (voice, notes) = (&voices[0], voices[0].get_notes());
        let intervals = notes.array_windows().map(|[note, next]| next.pitch.step - note.pitch.step);
        let events = BTreeSet::from_iter(
            intervals.enumerate().map(|(index, steps)| (voice.get_onset(index), steps)),
        );
        let starts = BTreeSet::from_iter(
            voice.get_marked_starts().iter().skip(1).map(|&index| voice.get_onset(index)),
        );
        tunes_by_length.entry(voice.get_onset(notes.len() - 1)).or_default().push((events, starts));
    }
    let (mut counts, mut pair_count) = (MatchCounts::default(), 0);
    for tunes in tunes_by_length.values() {
        for (index, (events, starts)) in tunes.iter().enumerate() {
            for (other_events, other_starts) in &tunes[..index] {
                if 2 * events.intersection(other_events).count()
                    > events.len().max(other_events.len())
                {
                    let true_positive_count = starts.intersection(other_starts).count();
                    counts += MatchCounts {
                        true_positive_count,
                        predicted_count: starts.len(),
                        labeled_count: other_starts.len(),
                    };
                    pair_count += 1;
                }
            }
        }
    }
    let f1 = print_counts(&format!("{pair_count} pairs of versions"), counts).compute_f1();
    assert!(pair_count >= 100 && (0.7..0.85).contains(&f1));
}

fn predict_starts(score: &Score, model: Arc<SectionModel>) -> Vec<Time> {
    let models = Models { section_model: create_lazy_model(|| model), ..Models::default() };
    let analysis = Analysis::new(score.clone(), models);
    analysis
        .get_form(&analysis.get_voices()[0])
        .iter_sections()
        .map(|section| section.onset)
        .collect()
}

/// Matches each start at most once. The start of the movement does not count.
fn match_starts(movement: &LabeledMovement, predicted: &[Time]) -> MatchCounts {
    let mut labeled = movement.labels.starts.clone();
    labeled.retain(|&onset| onset > predicted[0] + TOLERANCE);
    labeled.sort();
    labeled.dedup();
    let mut unmatched = predicted[1..].iter().peekable();
    let is_matched = |&&onset: &&Time| {
        while unmatched.next_if(|&&start| start + TOLERANCE < onset).is_some() {}
        unmatched.next_if(|&&start| start <= onset + TOLERANCE).is_some()
    };
    let true_positive_count = labeled.iter().filter(is_matched).count();
    MatchCounts {
        true_positive_count,
        predicted_count: predicted.len() - 1,
        labeled_count: labeled.len(),
    }
}
