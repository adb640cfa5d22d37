//! The log: one line per event on standard error. No event may contain document text.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::borrow::Cow;
use std::io::{self, Write};
use std::panic::{self, PanicHookInfo};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::Duration;
use std::{env, thread};

use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

const LEVEL_VARIABLE: &str = "KERN_LSP_LOG";
/// The prefix of this workspace's crate names. tower-lsp's events are excluded, since some contain whole messages.
const TARGET_PREFIX: &str = "kern_";
/// Further lines are dropped, so that a client that does not read standard error cannot block the server.
const MAX_QUEUED_LINES: usize = 4096;
const MAX_LINE_BYTES: usize = 2000;
/// Time allowed for writing the queued lines at exit.
const FLUSH_TIMEOUT: Duration = Duration::from_secs(1);

/// Flushes the log when it is dropped.
pub struct LogGuard {
    queue: Arc<LineQueue>,
    /// Disconnects when the writer thread ends.
    writer_exit: Receiver<()>,
}

/// Passes lines to the writer thread, and `None` to end it.
struct LineQueue(SyncSender<Option<String>>);

/// Installs the subscriber and the panic hook, and starts the writer thread.
pub fn start_logging() -> LogGuard {
    let (line_sender, lines) = mpsc::sync_channel::<Option<String>>(MAX_QUEUED_LINES);
    let (exit_sender, writer_exit) = mpsc::channel();
    thread::spawn(move || {
        let mut lines = lines.iter().map_while(|line| line);
        lines.try_for_each(|line| io::stderr().write_all(line.as_bytes())).ok();
        drop(exit_sender);
    });
    let queue = Arc::new(LineQueue(line_sender));
    let value = env::var(LEVEL_VARIABLE).ok().filter(|value| !value.is_empty());
    let level = value.as_deref().map_or(Some(LevelFilter::INFO), |value| value.parse().ok());
    // Editors add their own timestamps.
    let format = tracing_subscriber::fmt::layer().without_time().with_target(false);
    tracing_subscriber::registry()
        .with(Targets::new().with_target(TARGET_PREFIX, level.unwrap_or(LevelFilter::INFO)))
        .with(format.with_writer(queue.clone()))
        .init();
    if level.is_none() {
        tracing::warn!(value, "{LEVEL_VARIABLE} must be off, error, warn, info or debug");
    }
    panic::set_hook(Box::new(log_panic));
    LogGuard { queue, writer_exit }
}

/// Removes everything from the first quotation mark or backtick to the last. The messages of serde and of
/// string panics quote their input, which may be document text.
pub fn redact_quoted_text(message: &str) -> Cow<'_, str> {
    const QUOTES: [char; 2] = ['"', '`'];
    // It quotes only a name from the source code.
    if message.starts_with("missing field") {
        return message.into();
    }
    match message.find(QUOTES).zip(message.rfind(QUOTES)) {
        Some((start, end)) => format!("{}\"…\"{}", &message[..start], &message[end + 1..]).into(),
        None => message.into(),
    }
}

fn log_panic(info: &PanicHookInfo) {
    let message = redact_quoted_text(info.payload_as_str().unwrap_or_default());
    tracing::error!(location = info.location().map(tracing::field::display), "panic: {message}");
    let backtrace = Backtrace::capture();
    if backtrace.status() == BacktraceStatus::Captured {
        backtrace.to_string().lines().for_each(|line| tracing::error!(parent: None, "{line}"));
    }
}

/// Truncates `event` to `MAX_LINE_BYTES`, and escapes any character that could break its line.
fn format_line(event: &str) -> String {
    let event = event.trim_end_matches('\n');
    let mut line = String::new();
    for character in event[..event.floor_char_boundary(MAX_LINE_BYTES)].chars() {
        if character.is_control() || matches!(character, '\u{2028}' | '\u{2029}') {
            line.extend(character.escape_default());
        } else {
            line.push(character);
        }
    }
    line + if event.len() > MAX_LINE_BYTES { "…\n" } else { "\n" }
}

/// tracing-subscriber passes each event in one call of `write`.
impl Write for &LineQueue {
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        self.0.try_send(Some(format_line(&String::from_utf8_lossy(event)))).ok();
        Ok(event.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for LogGuard {
    fn drop(&mut self) {
        self.queue.0.try_send(None).ok();
        self.writer_exit.recv_timeout(FLUSH_TIMEOUT).ok();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn redact_quoted_text_removes_nested_quotes() {
        for (message, expected) in [
            (
                r#"invalid type: string "4c \"4d` 4e", expected u32"#,
                r#"invalid type: string "…", expected u32"#,
            ),
            ("byte index 9 is out of bounds of `4c\n4d`", "byte index 9 is out of bounds of \"…\""),
            ("missing field `uri`", "missing field `uri`"),
            ("attempt to divide by zero", "attempt to divide by zero"),
        ] {
            assert_eq!(redact_quoted_text(message), expected);
        }
    }
}
