use humdrum::{NoteEditor, ParseError, ParseErrorKind, Score, Time, Token};

use crate::checks::check::{Check, CheckScope, Fix, Level, Violation};

pub const CHECK: Check = Check {
    name: "spines-disagree",
    level: Level::Error,
    explanation: "\
        Notes on one line start together, so every spine must reach each line, and each barline, \
        at the same time. The check reports a bar once, on the note that is likeliest to be \
        wrong.",
    example: Some("**kern\t**kern\n*M2/4\t*M2/4\n=1\t=1\n2C\t4.e\n.\t4f\n==\t==\n*-\t*-\n"),
    scope: CheckScope::ParseError(check_parse_error),
};

fn check_parse_error(score: &Score, error: &ParseError) -> Option<Violation> {
    let suggested = match error.kind {
        ParseErrorKind::DurationMismatch { suggested, .. } => suggested,
        ParseErrorKind::OnsetMismatch { .. } => None,
        _ => return None,
    };
    let fix = suggested.zip(score.find_token_at(error.span.start)).map(create_duration_fix);
    Some(Violation::from_parse_error(error).with_fix(fix))
}

fn create_duration_fix((duration, token): (Time, Token)) -> Fix {
    let notes = token.iter_notes().map(|note| match note.duration {
        Some(_) => NoteEditor::from_note(token.get_text(), &note)
            .set_duration(&duration.to_recip())
            .to_string(),
        None => token.get_text()[note.range].to_owned(),
    });
    Fix::suggest_replacement(token.get_span(), &notes.collect::<Vec<_>>().join(" "))
}
