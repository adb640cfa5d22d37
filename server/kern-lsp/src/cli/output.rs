//! Terminal output: escaping and progress bars.

use std::borrow::Cow;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Escapes the control characters in `text`, so that it cannot split a row or inject terminal escape sequences.
pub fn escape_control_chars(text: &str) -> Cow<'_, str> {
    if !text.contains(char::is_control) {
        return text.into();
    }
    let escape_char =
        |c: char| if c.is_control() { c.escape_default().collect() } else { String::from(c) };
    text.chars().map(escape_char).collect()
}

/// Drawn only on a terminal, and cleared when dropped.
pub fn create_progress_bar(step_count: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {percent:>3}% {elapsed}");
    ProgressBar::new(step_count)
        .with_style(style.expect("the template is valid"))
        .with_finish(ProgressFinish::AndClear)
}

/// Runs `task` with a callback that updates a progress bar.
pub fn run_with_progress<T>(task: impl FnOnce(melody_models::ProgressCallback) -> T) -> T {
    const STEP_COUNT: f32 = 1000.0;
    let progress_bar = create_progress_bar(STEP_COUNT as u64);
    task(&|fraction| {
        progress_bar.set_position((fraction * STEP_COUNT) as u64);
        Ok(())
    })
}
