//! Gives each line one field per spine, because Verovio rejects a file with one wrong field count.

use std::collections::BTreeMap;

use humdrum::{LineRepair, ParseErrorKind, Record, RecordKind, Score, Token};

/// Returns `score` with the same line numbers and no wrong field count, or `None` if it has none.
pub(super) fn repair_field_counts(score: &Score) -> Option<Score> {
    let mut repairs = BTreeMap::new();
    for error in score.collect_errors() {
        if let ParseErrorKind::FieldCount { repairs: candidates, .. }
        | ParseErrorKind::SpacesForTabs { repairs: candidates, .. } = error.kind
        {
            repairs.insert(error.span.start.line, candidates.into_iter().next());
        }
    }
    if repairs.is_empty() {
        return None;
    }
    let score = rewrite_lines(score, |record, _| {
        let LineRepair { columns, text, .. } = repairs.get(&record.get_line())?.as_ref()?;
        let mut line = record.get_text().to_owned();
        line.replace_range(columns.clone(), text);
        Some(line)
    });
    // The parser offers no repair for some lines, and reports only the first of a run.
    Some(rewrite_lines(&score, resize_record))
}

/// Pads or truncates `record` to `spine_count` fields. Returns `None` if it needs neither.
fn resize_record(record: Record, spine_count: usize) -> Option<String> {
    let mut fields = Vec::from_iter(record.iter_tokens().map(Token::get_text));
    if fields.is_empty() || spine_count == 0 || fields.len() == spine_count {
        return None;
    }
    let is_repeated = record.get_kind() == RecordKind::Barline || fields[0] == "*-";
    let padding = if is_repeated { fields[0] } else { record.get_kind().get_null_token() };
    fields.resize(spine_count, padding);
    Some(fields.join("\t"))
}

/// `rewrite_line` takes a record and the number of spines that are open before it.
fn rewrite_lines(score: &Score, rewrite_line: impl Fn(Record, usize) -> Option<String>) -> Score {
    let (mut text, mut spine_count) = (String::new(), 0);
    for record in score.iter_records() {
        text.push_str(rewrite_line(record, spine_count).as_deref().unwrap_or(record.get_text()));
        text.push('\n');
        spine_count = record.get_next_spine_count();
    }
    Score::parse_text(&text)
}
