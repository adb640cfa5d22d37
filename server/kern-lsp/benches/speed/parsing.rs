//! Single-threaded parsing throughput, including rhythm analysis and excluding I/O.

use std::path::{Path, PathBuf};
use std::process::Command;

use humdrum::Score;

use crate::{compute_percentile, list_files, measure_time, print_heading, print_row, read_file};

pub fn run_benchmark(corpora: &Path) {
    let columns = ["Files", "kern-lsp", "music21", "Verovio", "Times music21", "Times Verovio"];
    print_heading("Reading, MB/s", &columns);
    let samples = [
        ("Essen", "essen/valid", 5),
        ("Chorales", "chorales-370", 10),
        ("Sonatas", "beethoven-sonatas", 20),
    ];
    for (name, directory, step) in samples {
        let paths: Vec<_> = list_files(corpora, directory).into_iter().step_by(step).collect();
        let texts: Vec<_> = paths.iter().map(|path| read_file(path)).collect();
        let megabytes = texts.iter().map(String::len).sum::<usize>() as f64 / 1e6;
        let time_run = |_| {
            measure_time(|| {
                texts.iter().map(|text| Score::parse_text(text).get_line_count()).sum::<usize>()
            })
        };
        // A shared machine's speed drifts, so our parser is timed before and after each baseline.
        let mut times: Vec<_> = (0..100).map(time_run).collect();
        let baseline_seconds =
            [("python3", "music21_read.py"), ("node", "verovio-read.mjs")].map(|baseline| {
                let seconds = measure_baseline(baseline.0, baseline.1, &paths);
                times.extend((0..100).map(time_run));
                seconds
            });
        let parse_seconds = compute_percentile(50, times).as_secs_f64();
        let speeds = baseline_seconds.map(|seconds| format!("{:.3}", megabytes / seconds));
        let ratios = baseline_seconds.map(|seconds| format!("{:.0}", seconds / parse_seconds));
        let cells =
            [format!("{:.0}", megabytes / parse_seconds)].into_iter().chain(speeds).chain(ratios);
        print_row(&format!("{name}, {}", paths.len()), cells);
    }
}

/// Returns the seconds that `script` takes to parse `paths`, excluding its startup.
fn measure_baseline(interpreter: &str, script: &str, paths: &[PathBuf]) -> f64 {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/speed/baselines").join(script);
    let output = Command::new(interpreter).arg(script).args(paths).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).lines().last().unwrap().parse().unwrap()
}
