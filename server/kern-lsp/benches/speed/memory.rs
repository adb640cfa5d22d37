//! The server's peak memory for the requests with the largest responses. It needs Linux's `/proc`.

use std::path::Path;

use serde_json::json;

use crate::client::Client;
use crate::{SONATA, list_files, print_heading, print_row, read_file};

const URI: &str = "file:///score.krn";

pub fn run_benchmark(corpora: &Path) {
    let sonata = read_file(&corpora.join(SONATA));
    let essen: String = list_files(corpora, "essen").iter().map(|path| read_file(path)).collect();
    let doubled_tabs = read_file(&list_files(corpora, "large")[0]).replace('\t', "\t\t");
    print_heading("Peak memory, MB", &["File", "Request", "After opening", "After the request"]);
    for (name, text, method, count) in [
        ("Longest sonata movement", &sonata, "kern/variants", Some(250)),
        ("Longest sonata movement", &sonata, "kern/variants", Some(1000)),
        ("Largest score, tabs doubled", &doubled_tabs, "formatting", None),
        ("All of Essen in one file", &essen, "documentSymbol", None),
        ("All of Essen in one file", &essen, "codeLens", None),
        ("All of Essen in one file", &essen, "semanticTokens/full", None),
    ] {
        let mut client = Client::start_server();
        client.open_document(URI, text);
        client.wait_for_diagnostics(URI);
        let peak_after_opening = read_peak_megabytes(&client);
        client.request_document(
            method,
            URI,
            json!({"count": count, "options": {"tabSize": 8, "insertSpaces": false}}),
        );
        let request = count.map_or(method.into(), |count| format!("{method}, count {count}"));
        print_row(name, [request, peak_after_opening, read_peak_megabytes(&client)]);
    }
}

fn read_peak_megabytes(client: &Client) -> String {
    let Ok(status) = std::fs::read_to_string(format!("/proc/{}/status", client.process.id()))
    else {
        return "no /proc".into();
    };
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    let kilobytes: u64 = peak.trim_end_matches("kB").trim().parse().unwrap();
    (kilobytes / 1024).to_string()
}
