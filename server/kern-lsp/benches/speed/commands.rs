//! Wall-clock time of each CLI command, from process start to exit.

use std::assert_matches;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::{
    compute_percentile, format_milliseconds, list_samples, measure_time, print_heading, print_row,
};

const COMMANDS: [&str; 7] = ["notes", "check", "format", "analyze", "form", "transform", "vary"];

pub fn run_benchmark(corpora: &Path) {
    print_heading("Commands, ms", &[&["Input"], &COMMANDS[..]].concat());
    for (name, path) in list_samples(corpora) {
        print_row(name, COMMANDS.map(|command| measure_median(command, &path, 3)));
    }
    let essen = corpora.join("essen");
    let accepts_directory = |command| !matches!(command, "format" | "vary");
    print_row(
        "All of Essen",
        COMMANDS.map(|command| {
            if accepts_directory(command) {
                measure_median(command, &essen, 1)
            } else {
                String::new()
            }
        }),
    );
}

fn measure_median(command: &str, path: &Path, run_count: usize) -> String {
    let time_run = |_| {
        let output_directory = tempfile::tempdir().unwrap();
        let mut process = Command::new(env!("CARGO_BIN_EXE_kern-lsp"));
        process.arg(command).arg(path).stdout(Stdio::null()).stderr(Stdio::null());
        if command == "vary" {
            process.args(["--count", "3", "--out"]).arg(output_directory.path());
        }
        measure_time(|| {
            assert_matches!(process.status().unwrap().code(), Some(0 | 1), "{process:?}")
        })
    };
    format_milliseconds(compute_percentile(50, (0..run_count).map(time_run).collect()))
}
