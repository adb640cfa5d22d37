use humdrum::{ParseError, ParseErrorKind, Score, is_space};
use kern_edit::{TextEdit, line_edits};

use crate::checks::check::{Check, CheckScope, Fix, Level, Violation};

pub const CHECK: Check = Check {
    name: "missing-header",
    level: Level::Error,
    explanation: "\
        Music begins with a header line that gives each spine its type, such as `**kern`. \
        Music above it, or without it, is not read. Nor is a MusicXML or MIDI file, whatever its name.",
    example: Some("4c\n4d\n*-\n"),
    scope: CheckScope::ParseError(check_parse_error),
};

fn check_parse_error(score: &Score, error: &ParseError) -> Option<Violation> {
    match error.kind {
        ParseErrorKind::NoHeader | ParseErrorKind::MusicBeforeHeader => {}
        ParseErrorKind::ForeignFormat(_) => return Some(Violation::from_parse_error(error)),
        _ => return None,
    }
    let record = score.get_record(error.span.start.line)?;
    let fields: Vec<&str> = record.get_text().trim_matches(is_space).split('\t').collect();
    let is_mistyped_kern =
        |field: &&str| field.trim_matches(|c| c == '*' || is_space(c)).eq_ignore_ascii_case("kern");
    if fields.iter().any(is_mistyped_kern) {
        let normalize_name =
            |field: &&str| field.trim_matches(|c| c == '*' || is_space(c)).to_lowercase();
        let header =
            Vec::from_iter(fields.iter().map(|field| format!("**{}", normalize_name(field))));
        let message = "The music below is not read, because a header needs two stars: **kern.";
        let fix =
            Fix::suggest_replacement(line_edits::get_content_span(record), &header.join("\t"));
        return Some(Violation::new(error.span, message).with_fix(fix));
    }
    let header = line_edits::format_uniform_line("**kern", fields.len());
    let edit = TextEdit::insert_text(
        line_edits::get_content_span(record).start,
        header + score.get_line_ending(),
    );
    Some(
        Violation::from_parse_error(error)
            .with_fix(Fix::create_suggested("Add a **kern header", [edit])),
    )
}
