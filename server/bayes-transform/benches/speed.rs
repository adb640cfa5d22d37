//! Times the transform on the Essen collection: `cargo bench -p bayes-transform -- CORPORA`.

use std::collections::HashMap;
use std::hint::black_box;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use bayes_transform::{Chain, Segment, SegmentedTransform, Transform, TransformOptions};
use cpu_time::ThreadTime;
use humdrum::{Pitch, Score, Ticks};
use kern_workspace::files;

type Note = (Ticks, Pitch);

const EDIT_COUNT: usize = 200;

fn main() {
    let corpora = std::env::args().skip(1).find(|argument| !argument.starts_with("--"));
    let essen = Path::new(&corpora.expect("pass the directory that contains essen/")).join("essen");
    let tunes = read_tunes(&essen.join("valid"));
    let durations =
        tunes.iter().map(|tune| measure_time(|| Transform::new(tune, TransformOptions::default())));
    print_row("Transform of the median Essen tune", compute_median(durations), "2 ms");

    let romania = read_tunes(&essen.join("train/europa/romania"));
    let refine_chain = || {
        Chain::new(&romania, TransformOptions::default()).unwrap().into_refined::<()>(&|_| Ok(()))
    };
    print_row(
        "The romania tunes as one chain",
        compute_median((0..5).map(|_| measure_time(refine_chain))),
        "1,000 ms",
    );

    let notes = tunes.concat();
    let [short_duration, long_duration] =
        [1_000, 10_000].map(|length| measure_edit_time(&notes[..length]));
    print_row("A one-note edit in 1,000 notes", short_duration, "");
    print_row("A one-note edit in 10,000 notes", long_duration, "twice the row above");
}

/// The mean time to re-segment `notes` after a one-note edit and to search every uncached segment.
fn measure_edit_time(notes: &[Note]) -> Duration {
    let mut cache: HashMap<Vec<Note>, Arc<Segment<Note>>, rustc_hash::FxBuildHasher> =
        HashMap::default();
    let mut update_transform = |notes: &[Note]| {
        let segmented =
            SegmentedTransform::with_cache(notes, TransformOptions::default(), |segment| {
                let new_segment = || Arc::new(Segment::new(segment, TransformOptions::default()));
                cache.entry(segment.to_vec()).or_insert_with(new_segment).clone()
            });
        segmented.iter_overlapping(0..notes.len()).count()
    };
    update_transform(notes);
    let durations = (0..EDIT_COUNT).map(|edit_index| {
        let mut edited = notes.to_vec();
        edited[edit_index * notes.len() / EDIT_COUNT].1.step += 1;
        measure_time(|| update_transform(&edited))
    });
    durations.sum::<Duration>() / EDIT_COUNT as u32
}

fn read_tunes(directory: &Path) -> Vec<Vec<Note>> {
    let read_text =
        |path: &Path| files::read_text(path).unwrap_or_else(|e| panic!("{}: {e}", path.display()));
    let paths = files::find_kern_files(directory).unwrap();
    let voices = paths.iter().flat_map(|path| Score::parse_text(&read_text(path)).extract_voices());
    voices.map(|voice| voice.get_notes().iter().map(|n| (n.duration, n.pitch)).collect()).collect()
}

fn measure_time<T>(operation: impl FnOnce() -> T) -> Duration {
    let start = ThreadTime::now();
    black_box(operation());
    start.elapsed()
}

fn compute_median(durations: impl Iterator<Item = Duration>) -> Duration {
    let mut durations: Vec<_> = durations.collect();
    durations.sort();
    durations[durations.len() / 2]
}

fn print_row(label: &str, duration: Duration, target: &str) {
    println!("| {label} | {:.2} ms | {target} |", duration.as_secs_f64() * 1e3);
}
