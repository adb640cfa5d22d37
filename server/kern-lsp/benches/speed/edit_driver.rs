//! Simulates a user's edits to an open score, at seeded random positions.

use std::time::{Duration, Instant};

use humdrum::{Score, Span};
use rand::prelude::*;
use rand::rngs::ChaCha8Rng;
use serde_json::{Value, json};

use crate::client::{Client, make_position, make_range};
use crate::measure_time;

const URI: &str = "file:///score.krn";
/// Approximate number of lines in one VS Code inlay hint request.
const VISIBLE_LINE_COUNT: usize = 175;

pub struct EditDriver {
    client: Client,
    /// The notes that can be retyped, with their text.
    notes: Vec<(Span, String)>,
    rng: ChaCha8Rng,
    cursor: (usize, usize),
}

/// The times from an edit until the hints and each tier of diagnostics have arrived.
#[derive(Clone, Copy)]
pub struct EditLatency {
    pub hints: Duration,
    /// Until both the hints and the first publication have arrived.
    pub syntax: Duration,
    /// Until `kern/analyzed`.
    pub models: Duration,
}

impl EditDriver {
    /// Starts a server and opens `text`. Also returns the latencies of the first hints and diagnostics.
    pub fn open_document(text: &str) -> (EditDriver, EditLatency) {
        let score = Score::parse_text(text);
        let mut notes = Vec::new();
        for voice in score.extract_voices() {
            let ascii_notes = (0..voice.get_notes().len())
                .filter(|&note| voice.get_token(note).get_record().get_text().is_ascii());
            let source_notes = ascii_notes.filter_map(|note| voice.iter_written_notes(note).next());
            notes.extend(source_notes.map(|(token, note)| {
                (token.get_subspan(note.range.clone()), token.get_text()[note.range].to_owned())
            }));
        }
        let start = Instant::now();
        let rng = ChaCha8Rng::seed_from_u64(1);
        let mut driver = EditDriver { client: Client::start_server(), notes, rng, cursor: (0, 0) };
        driver.client.open_document(URI, text);
        let latency = driver.measure_latency(start);
        (driver, latency)
    }

    /// Changes a random note's letter, adds a dot, changes its octave, and then restores it.
    /// Returns the latency from each of the three keystrokes to its diagnostics and hints.
    pub fn retype_note(&mut self) -> [EditLatency; 3] {
        let (span, text) = self.move_to_random_note();
        let letter_offset = text.find(is_letter).unwrap();
        let letter = text.as_bytes()[letter_offset];
        let base = if letter.is_ascii_lowercase() { b'a' } else { b'A' };
        let new_letter = char::from(base + (letter - base + self.rng.random_range(1..7)) % 7);
        let with_new_letter = text.replace(char::from(letter), &new_letter.to_string());
        let with_dot =
            format!("{}.{}", &with_new_letter[..letter_offset], &with_new_letter[letter_offset..]);
        let with_new_octave = with_dot.replacen(new_letter, &new_letter.to_string().repeat(2), 1);
        let mut end_column = span.end.column;
        let [first, second, third, _] =
            [with_new_letter, with_dot, with_new_octave, text].map(|new_text| {
                let replaced_range = make_range(self.cursor, (span.end.line, end_column));
                end_column = span.start.column + new_text.len();
                self.time_keystroke(replaced_range, &new_text)
            });
        [first, second, third]
    }

    /// Inserts a line break before a note's pitch, which invalidates the record in every voice, and undoes it.
    pub fn break_line(&mut self) -> EditLatency {
        let (span, text) = self.move_to_random_note();
        let break_position = (span.start.line, span.start.column + text.find(is_letter).unwrap());
        let latency = self.time_keystroke(make_range(break_position, break_position), "\n");
        self.time_keystroke(make_range(break_position, (break_position.0 + 1, 0)), "");
        latency
    }

    /// Returns the latency of a `method` request at the cursor.
    pub fn time_request(&mut self, method: &str) -> Duration {
        let params = json!({
            "position": make_position(self.cursor.0, self.cursor.1),
            "range": make_range(self.cursor, self.cursor),
            "context": {"diagnostics": [], "triggerKind": 1},
            "firstLine": self.cursor.0,
            "lastLine": self.cursor.0 + VISIBLE_LINE_COUNT,
        });
        measure_time(|| self.client.request_document(method, URI, params))
    }

    /// Returns the server's resident set size in megabytes.
    pub fn read_resident_megabytes(&self) -> String {
        let mut ps = std::process::Command::new("ps");
        let output =
            ps.args(["-o", "rss=", "-p", &self.client.process.id().to_string()]).output().unwrap();
        let kilobytes: u64 = String::from_utf8_lossy(&output.stdout).trim().parse().unwrap();
        (kilobytes / 1024).to_string()
    }

    fn move_to_random_note(&mut self) -> (Span, String) {
        let (span, text) = self.notes.choose(&mut self.rng).unwrap().clone();
        self.cursor = (span.start.line, span.start.column);
        self.request_hints();
        (span, text)
    }

    fn time_keystroke(&mut self, range: Value, text: &str) -> EditLatency {
        let start = Instant::now();
        self.client.change_document(URI, range, text);
        self.measure_latency(start)
    }

    fn measure_latency(&mut self, start: Instant) -> EditLatency {
        self.request_hints();
        let hints = start.elapsed();
        self.client.peek_first_diagnostics(URI);
        let syntax = start.elapsed();
        self.client.wait_for_diagnostics(URI);
        EditLatency { hints, syntax, models: start.elapsed() }
    }

    fn request_hints(&mut self) -> Value {
        let first_line = self.cursor.0.saturating_sub(VISIBLE_LINE_COUNT / 2);
        self.client.request_document(
            "inlayHint",
            URI,
            json!({"range": make_range((first_line, 0), (first_line + VISIBLE_LINE_COUNT, 0))}),
        )
    }
}

fn is_letter(character: char) -> bool {
    matches!(character, 'a'..='g' | 'A'..='G')
}
