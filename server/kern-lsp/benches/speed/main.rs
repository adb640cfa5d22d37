//! Benchmarks the binary against music21 and Verovio, and prints tables. Run it with `cargo xtask bench`.

#[expect(dead_code, reason = "the protocol tests use the rest")]
#[path = "../../../../tests/protocol/client.rs"]
mod client;
mod commands;
mod edit_driver;
mod editing;
mod memory;
mod models;
mod parsing;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

const FOLK_SONG: &str = "essen/valid/europa/deutschl/erk";
const CHORALE: &str = "chorales-370/chor100.krn";
const SONATA: &str = "beethoven-sonatas/sonata21-3.krn";

fn main() {
    // SAFETY: no other thread exists yet.
    #[expect(unsafe_code)]
    unsafe {
        melody_models::set_thread_count_variable();
    }
    let mut arguments = std::env::args().skip(1).filter(|argument| argument != "--bench");
    let corpora =
        PathBuf::from(arguments.next().expect("the first argument must be the corpora directory"));
    let requested_names: Vec<_> = arguments.collect();
    let benchmarks: [(_, fn(&Path)); _] = [
        ("reading", parsing::run_benchmark),
        ("models", models::run_benchmark),
        ("editing", editing::run_benchmark),
        ("memory", memory::run_benchmark),
        ("commands", commands::run_benchmark),
    ];
    for (name, run) in benchmarks {
        if requested_names.is_empty()
            || requested_names.iter().any(|requested_name| requested_name == name)
        {
            run(&corpora);
        }
    }
}

/// One sample file of each size, with its row label.
fn list_samples(corpora: &Path) -> [(&'static str, PathBuf); 5] {
    let count_max_fields =
        |path: &PathBuf| read_file(path).lines().map(|line| line.split('\t').count()).max();
    let widest =
        list_files(corpora, "polish-scores").into_iter().max_by_key(count_max_fields).unwrap();
    [
        ("Folk song", list_files(corpora, FOLK_SONG).swap_remove(0)),
        ("Chorale", corpora.join(CHORALE)),
        ("Longest sonata movement", corpora.join(SONATA)),
        ("Widest score", widest),
        ("Largest score", list_files(corpora, "large").swap_remove(0)),
    ]
}

fn list_files(corpora: &Path, directory: &str) -> Vec<PathBuf> {
    kern_workspace::files::find_kern_files(&corpora.join(directory)).unwrap()
}

fn read_file(path: &Path) -> String {
    kern_workspace::files::read_text(path)
        .unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

fn measure_time<T>(operation: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    std::hint::black_box(operation());
    start.elapsed()
}

fn compute_percentile(percent: usize, mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[(times.len() * percent / 100).min(times.len() - 1)]
}

fn format_milliseconds(time: Duration) -> String {
    let milliseconds = time.as_secs_f64() * 1e3;
    format!("{milliseconds:.*}", usize::from(milliseconds < 100.0))
}

fn print_heading(title: &str, columns: &[&str]) {
    println!("\n{title}\n\n| {} |\n|{}", columns.join(" | "), " --- |".repeat(columns.len()));
}

fn print_row(name: &str, cells: impl IntoIterator<Item = String>) {
    println!("| {name} | {} |", Vec::from_iter(cells).join(" | "));
}
