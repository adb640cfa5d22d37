//! Latency of edits and requests over the protocol.

use std::path::Path;

use humdrum::{Record, RecordKind, Score};

use crate::edit_driver::EditDriver;
use crate::{
    SONATA, compute_percentile, format_milliseconds, list_files, list_samples, print_heading,
    print_row, read_file,
};

const RETYPED_NOTE_COUNT: usize = 50;
const CURSOR_REQUESTS: [&str; 4] = ["hover", "completion", "documentHighlight", "codeAction"];
const DOCUMENT_REQUESTS: [&str; 7] = [
    "documentSymbol",
    "foldingRange",
    "codeLens",
    "semanticTokens/full",
    "kern/overlay",
    "kern/structure",
    "kern/variants",
];

pub fn run_benchmark(corpora: &Path) {
    let samples = list_samples(corpora).map(|(name, path)| (name, read_file(&path)));
    print_heading(
        "Editing, ms",
        &[
            "File",
            "kB",
            "First hints",
            "First syntax",
            "First models",
            "Syntax, median",
            "Models, median",
            "Syntax, 95%",
            "Models, 95%",
            "Broken line, syntax",
            "Broken line, models",
            "MB",
        ],
    );
    let mut drivers = samples.each_ref().map(|(name, text)| {
        let (mut driver, startup) = EditDriver::open_document(text);
        let keystrokes: Vec<_> =
            (0..RETYPED_NOTE_COUNT).flat_map(|_| driver.retype_note()).collect();
        let line_breaks: Vec<_> =
            (0..RETYPED_NOTE_COUNT / 2).map(|_| driver.break_line()).collect();
        let percentiles = [(50, &keystrokes), (95, &keystrokes), (50, &line_breaks)].map(
            |(percent, latencies)| {
                let tier_times: (Vec<_>, Vec<_>) =
                    latencies.iter().map(|latency| (latency.syntax, latency.models)).unzip();
                [tier_times.0, tier_times.1].map(|times| compute_percentile(percent, times))
            },
        );
        let times = [startup.hints, startup.syntax, startup.models]
            .into_iter()
            .chain(percentiles.into_iter().flatten());
        let size = format!("{:.1}", text.len() as f64 / 1e3);
        print_row(
            name,
            [size]
                .into_iter()
                .chain(times.map(format_milliseconds))
                .chain([driver.read_resident_megabytes()]),
        );
        (name, driver)
    });
    for (methods, round_count, percent) in
        [(&CURSOR_REQUESTS[..], RETYPED_NOTE_COUNT, 95), (&DOCUMENT_REQUESTS[..], 5, 50)]
    {
        print_heading(
            &format!("Requests after an edit, ms at {percent}%"),
            &[&["File"], methods].concat(),
        );
        for (name, driver) in &mut drivers {
            let mut times = vec![Vec::new(); methods.len()];
            for _ in 0..round_count {
                driver.retype_note();
                times
                    .iter_mut()
                    .zip(methods)
                    .for_each(|(times, method)| times.push(driver.time_request(method)));
            }
            print_row(
                name,
                times
                    .into_iter()
                    .map(|times| format_milliseconds(compute_percentile(percent, times))),
            );
        }
    }
    measure_scaling(corpora);
    measure_memory_growth(&samples[0].1);
}

fn measure_scaling(corpora: &Path) {
    print_heading("Median keystroke in a file ten times as long, ms", &["File", "Short", "Long"]);
    let sonatas = list_files(corpora, "beethoven-sonatas")
        .into_iter()
        .rev()
        .take(9)
        .map(|path| read_file(&path));
    let sonata = read_file(&corpora.join(SONATA));
    let pairs = [
        (
            "One voice of 20 and of 200 tunes",
            [20, 200].map(|tune_count| concatenate_tunes(corpora, tune_count)),
        ),
        ("A sonata movement, and ten", [sonata.clone(), sonata + &sonatas.collect::<String>()]),
    ];
    for (name, texts) in pairs {
        let mut drivers = texts.map(|text| (EditDriver::open_document(&text).0, Vec::new()));
        for _ in 0..RETYPED_NOTE_COUNT {
            drivers.iter_mut().for_each(|(driver, times)| {
                times.extend(driver.retype_note().map(|latency| latency.models))
            });
        }
        print_row(
            name,
            drivers.map(|(_, times)| format_milliseconds(compute_percentile(50, times))),
        );
    }
}

/// Concatenates the first `tune_count` Essen tunes into one spine.
fn concatenate_tunes(corpora: &Path, tune_count: usize) -> String {
    let mut text = String::from("**kern\n");
    for path in list_files(corpora, "essen/valid/europa").iter().take(tune_count) {
        let score = Score::parse_text(&read_file(path));
        let is_music = |record: &Record| {
            record.get_kind() != RecordKind::Stray
                && !record.get_text().starts_with(['!'])
                && !matches!(record.get_text(), "**kern" | "*-")
        };
        text.extend(
            score.iter_records().filter(is_music).map(|record| format!("{}\n", record.get_text())),
        );
    }
    text + "*-\n"
}

fn measure_memory_growth(text: &str) {
    print_heading("Memory over many edits, MB", &["File", "1,000 edits", "5,000", "10,000"]);
    let (mut driver, _) = EditDriver::open_document(text);
    let memory_samples = [1000, 4000, 5000].map(|edit_count| {
        for _ in 0..edit_count / 4 {
            driver.retype_note();
        }
        driver.read_resident_megabytes()
    });
    print_row("Folk song", memory_samples);
}
