//! One version of an open document, and conversions between LSP (UTF-16) and byte positions.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use humdrum::{Position, Score, Span};
use kern_analysis::Analysis;
use kern_edit::{TextEdit, merge_by_line};
use kern_ide::{Diagnostic, Settings};
use kern_workspace::Config;
use ropey::Rope;
use tokio_util::sync::CancellationToken;
use tower_lsp::lsp_types::{self as lsp, TextDocumentContentChangeEvent, Url};

use super::protocol::Versioned;
use super::text_change::{TextChange, to_byte_position};

pub struct Snapshot {
    pub uri: Url,
    pub version: i32,
    /// Unique in the process. Unlike `version`, it is not reused after the document is closed.
    pub serial: u64,
    /// Cancelled when the document changes or closes, or the settings change.
    pub superseded: CancellationToken,
    text: Rope,
    config: Arc<Config>,
    analysis: OnceLock<Arc<Analysis>>,
    /// The document's most recent analysis, which the next one updates incrementally.
    latest_analysis: Arc<Mutex<Option<Arc<Analysis>>>>,
    /// The result of the model tier. Until that ends, the previous snapshot's, shifted to this text.
    model_diagnostics: Mutex<Vec<Diagnostic>>,
}

impl Snapshot {
    pub fn new(uri: Url, version: i32, text: Rope, config: Arc<Config>) -> Snapshot {
        static NEXT_SERIAL: AtomicU64 = AtomicU64::new(0);
        let serial = NEXT_SERIAL.fetch_add(1, Ordering::Relaxed);
        Snapshot {
            uri,
            version,
            serial,
            superseded: CancellationToken::new(),
            text,
            config,
            analysis: OnceLock::new(),
            latest_analysis: Arc::default(),
            model_diagnostics: Mutex::default(),
        }
    }

    pub fn with_changes(
        &self,
        version: i32,
        changes: &[TextDocumentContentChangeEvent],
    ) -> Snapshot {
        let (mut text, mut model_diagnostics) = (self.text.clone(), self.get_model_diagnostics());
        for change in changes {
            let char_range = match change.range {
                Some(range) => {
                    split_surrogate_pair(&mut text, range.start);
                    split_surrogate_pair(&mut text, range.end);
                    let (start, end) =
                        (to_char_index(&text, range.start), to_char_index(&text, range.end));
                    start.min(end)..start.max(end)
                }
                None => 0..text.len_chars(),
            };
            TextChange::apply_replacement(&mut text, char_range, &change.text)
                .shift_diagnostics(&mut model_diagnostics);
        }
        let snapshot = Snapshot::new(self.uri.clone(), version, text, self.config.clone());
        Snapshot {
            latest_analysis: self.latest_analysis.clone(),
            model_diagnostics: model_diagnostics.into(),
            ..snapshot
        }
    }

    pub fn with_config(&self, config: Arc<Config>) -> Snapshot {
        let snapshot = Snapshot::new(self.uri.clone(), self.version, self.text.clone(), config);
        Snapshot { model_diagnostics: self.get_model_diagnostics().into(), ..snapshot }
    }

    pub fn get_model_diagnostics(&self) -> Vec<Diagnostic> {
        self.model_diagnostics.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn set_model_diagnostics(&self, diagnostics: Vec<Diagnostic>) {
        *self.model_diagnostics.lock().unwrap_or_else(PoisonError::into_inner) = diagnostics;
    }

    pub fn get_settings(&self) -> &Settings {
        &self.config.settings
    }

    /// Parses the text on first use, so call it off the message loop.
    pub fn get_analysis(&self) -> &Analysis {
        self.analysis.get_or_init(|| {
            let text = String::from(&self.text);
            let mut latest_analysis =
                self.latest_analysis.lock().unwrap_or_else(PoisonError::into_inner);
            let analysis = match latest_analysis.take() {
                Some(previous) => previous.reparse_text(&text),
                None => self.config.analyze_score(Score::parse_text(&text)),
            };
            latest_analysis.insert(Arc::new(analysis)).clone()
        })
    }

    /// Parses the text on first use, like [`Snapshot::get_analysis`].
    pub fn get_score(&self) -> &Score {
        self.get_analysis().get_score()
    }

    pub fn attach_version<T>(&self, result: T) -> Versioned<T> {
        Versioned { version: self.version, result }
    }

    pub fn to_position(&self, position: lsp::Position) -> Position {
        to_byte_position(&self.text, self.text.char_to_byte(to_char_index(&self.text, position)))
    }

    pub fn to_span(&self, range: lsp::Range) -> Span {
        let (start, end) = (self.to_position(range.start), self.to_position(range.end));
        Span { start: start.min(end), end: start.max(end) }
    }

    pub fn to_lsp_position(&self, Position { line, column }: Position) -> lsp::Position {
        let last_line = self.text.len_lines() - 1;
        let (line, column) =
            if line > last_line { (last_line, usize::MAX) } else { (line, column) };
        let text = self.get_score().get_record(line).map_or("", |record| record.get_text());
        let prefix = &text[..text.floor_char_boundary(column)];
        let utf16_offset =
            if prefix.is_ascii() { prefix.len() } else { prefix.encode_utf16().count() };
        lsp::Position::new(line as u32, utf16_offset as u32)
    }

    pub fn to_lsp_range(&self, span: Span) -> lsp::Range {
        lsp::Range::new(self.to_lsp_position(span.start), self.to_lsp_position(span.end))
    }

    pub fn to_lsp_location(&self, span: Span) -> lsp::Location {
        lsp::Location::new(self.uri.clone(), self.to_lsp_range(span))
    }

    pub fn to_lsp_edits(&self, edits: &[TextEdit]) -> Vec<lsp::TextEdit> {
        // A whole large score has too many edits for an editor to apply one by one.
        const MAX_SEPARATE_EDITS: usize = 10_000;
        let merged =
            (edits.len() > MAX_SEPARATE_EDITS).then(|| merge_by_line(self.get_score(), edits));
        (merged.as_deref().unwrap_or(edits))
            .iter()
            .map(|edit| lsp::TextEdit::new(self.to_lsp_range(edit.span), edit.text.clone()))
            .collect()
    }
}

/// As LSP specifies, a `position` past the end of its line or of `text` is clamped to that end.
fn to_char_index(text: &Rope, position: lsp::Position) -> usize {
    let Some(line) = text.get_line(position.line as usize) else { return text.len_chars() };
    let reversed_chars = line.chars_at(line.len_chars()).reversed();
    let line_ending_length = reversed_chars.take_while(|c| matches!(c, '\n' | '\r')).count();
    let utf16_offset = (position.character as usize).min(line.len_utf16_cu() - line_ending_length);
    text.line_to_char(position.line as usize) + line.utf16_cu_to_char(utf16_offset)
}

/// An edit between the halves of a surrogate pair leaves lone surrogates in the client's text.
/// A U+FFFD for each half keeps the UTF-16 columns of the two texts equal.
fn split_surrogate_pair(text: &mut Rope, position: lsp::Position) {
    let Some(character) = position.character.checked_sub(1) else { return };
    let index = to_char_index(text, position);
    let is_inside_pair = text.get_char(index).is_some_and(|c| c.len_utf16() == 2)
        && to_char_index(text, lsp::Position { character, ..position }) == index;
    if is_inside_pair {
        text.remove(index..=index);
        text.insert(index, "\u{fffd}\u{fffd}");
    }
}
