//! Renders the lines of a diagnostic and of its related locations, with their spans underlined.

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};
use humdrum::{Score, Span};
use kern_edit::line_edits::get_content_span;
use kern_ide::Diagnostic;

use super::output::escape_control_chars;

/// In columns. The renderer elides the parts of a longer line that are far from the span.
const EXCERPT_WIDTH: usize = 120;
/// Bytes kept on each side of the span, so that rendering a diagnostic does not scan a very long line.
const MAX_CONTEXT_BYTES: usize = 8 * EXCERPT_WIDTH;

/// `None` if `diagnostic` is past the last line of `score`.
pub fn render_excerpt(score: &Score, diagnostic: &Diagnostic) -> Option<String> {
    let primary = create_snippet(score, diagnostic.span, AnnotationKind::Primary, None)?;
    let related = diagnostic.related.iter().filter_map(|location| {
        create_snippet(score, location.span, AnnotationKind::Context, Some(&location.message))
    });
    let snippets = [primary].into_iter().chain(related);
    let groups =
        Vec::from_iter(snippets.map(|snippet| Group::with_level(Level::ERROR).element(snippet)));
    Some(Renderer::plain().term_width(EXCERPT_WIDTH).render(&groups) + "\n")
}

fn create_snippet<'a>(
    score: &Score,
    span: Span,
    kind: AnnotationKind,
    label: Option<&'a str>,
) -> Option<Snippet<'a, Annotation<'a>>> {
    let record = score.get_record(span.start.line)?;
    let (text, content_start) = (record.get_text(), get_content_span(record).start.column);
    let start = span.start.column.max(content_start);
    let end =
        if span.end.line == span.start.line { span.end.column.max(start) } else { text.len() };
    let context_start =
        text.floor_char_boundary(start.saturating_sub(MAX_CONTEXT_BYTES)).max(content_start);
    let context_end = text.floor_char_boundary(end + MAX_CONTEXT_BYTES);
    // The renderer replaces only ASCII control characters, and terminals also interpret the C1 ones.
    let [before, underlined, after] = [context_start..start, start..end, end..context_end]
        .map(|range| escape_control_chars(&text[range].replace('\t', "    ")).into_owned());
    let annotation = kind
        .span(before.len()..before.len() + underlined.len())
        .label(label.map(escape_control_chars));
    let snippet = Snippet::source([before, underlined, after].concat());
    Some(snippet.line_start(record.get_line() + 1).annotation(annotation))
}
