//! Shared code of the pitch checks: their message, their fixes and the `!intended` comment.

use humdrum::{KernNote, NoteEditor, Pitch, Position, Score, Spelling, Token};
use kern_analysis::Analysis;
use kern_analysis::pitch_errors::{Evidence, NoteSurroundings, SuspectNote, find_evidence};
use kern_edit::TextEdit;

use crate::checks::check::{Fix, Violation};
use crate::descriptions::pitch_evidence::ReasonFormatter;

/// A local comment above a token that suppresses the diagnostics of its notes. Other Humdrum programs ignore it.
const SUPPRESSION_COMMENT: &str = "!intended";
const MAX_REASON_COUNT: usize = 2;

/// The written pitch of a suspect, and its first correction.
#[derive(Clone, Copy)]
pub struct PitchChange {
    pub written: Pitch,
    pub correction: Pitch,
}

impl PitchChange {
    pub fn from_suspect(analysis: &Analysis, suspect: &SuspectNote) -> PitchChange {
        let written = analysis.get_score_notes(suspect.piece).get_notes()[suspect.note_index].pitch;
        PitchChange { written, correction: suspect.error.corrections[0] }
    }

    pub fn is_octave_shift(self) -> bool {
        matches!(self.written.step.abs_diff(self.correction.step), 7 | 14)
            && self.written.alteration == self.correction.alteration
    }

    pub fn is_added_accidental(self) -> bool {
        self.written.step == self.correction.step && self.written.alteration == 0
    }
}

/// `None` if the note is suppressed or has a parse error, or if its chord already has the correction.
/// `description` follows the written pitch in the message.
pub fn create_violation(
    analysis: &Analysis,
    suspect: &SuspectNote,
    description: &str,
) -> Option<Violation> {
    let (score, notes) = (analysis.get_score(), analysis.get_score_notes(suspect.piece));
    let written_notes = notes.iter_written_notes(suspect.note_index).map(|note| {
        score.find_note_starting_at(note.position).filter(|(_, note)| note.error.is_none())
    });
    let written_notes = written_notes.collect::<Option<Vec<_>>>()?;
    let (token, first_note) = written_notes.first().filter(|(token, _)| !is_suppressed(*token))?;
    let surroundings = &NoteSurroundings::new(score, &notes, suspect.note_index);
    let PitchChange { written, correction } = PitchChange::from_suspect(analysis, suspect);

    // The model does not see the chord members that continue a tie.
    let is_new_in_chord = |pitch: Pitch| token.iter_notes().all(|note| note.pitch != Some(pitch));
    if !is_new_in_chord(correction) {
        return None;
    }

    let formatter = ReasonFormatter { score, piece: suspect.piece, surroundings, correction };
    let evidence = find_evidence(surroundings, correction, suspect.error.parallel_offset)
        .into_iter()
        // A parallel an octave away that has the written pitch would read as support for it.
        .filter(|evidence| !matches!(*evidence, Evidence::Parallel(index) if surroundings.get_pitch(index) == written))
        .take(MAX_REASON_COUNT);
    let mut reasons =
        Vec::from_iter(evidence.map(|evidence| formatter.describe_evidence(evidence)));
    // After a clause that names another note, `it` would be ambiguous.
    reasons.sort_by_key(|reason| !reason.text.starts_with("it "));
    let explanation = match reasons.is_empty() {
        true => "it is unexpected among the notes around it".to_owned(),
        false => Vec::from_iter(reasons.iter().map(|reason| reason.text.as_str())).join(", and "),
    };
    let message = format!("{written} {description}: {explanation}. Did you mean {correction}?");

    let fixes =
        suspect.error.corrections.iter().copied().filter(|&pitch| is_new_in_chord(pitch)).map(
            |pitch| {
                let edits =
                    written_notes.iter().enumerate().filter_map(|(tie_index, (token, note))| {
                        // A note that continues a tie needs no printed accidental.
                        let is_required = |pitch: Pitch| {
                            tie_index == 0 && surroundings.find_implied_pitch(pitch.step) != pitch
                        };
                        create_correction_edit(*token, note, pitch, is_required)
                    });
                Fix::create_suggested(format!("Change {written} to {pitch}"), Vec::from_iter(edits))
            },
        );
    let suppression = Fix::create_suggested(
        format!("Mark {written} as intended"),
        [create_suppression_edit(score, *token)],
    );
    let span = token.get_subspan(first_note.range.clone());
    let violation = Violation::new(span, message).with_fixes(fixes.chain([suppression]));
    let locations = reasons.into_iter().flat_map(|reason| reason.locations);
    Some(locations.fold(violation, |violation, location| {
        violation.with_related(location.span, location.message)
    }))
}

/// `is_required` says whether the signature and the bar call for a printed accidental on a pitch.
fn create_correction_edit(
    token: Token,
    note: &KernNote,
    pitch: Pitch,
    is_required: impl Fn(Pitch) -> bool,
) -> Option<TextEdit> {
    let old_spelling = note.get_spelling(token.get_text())?;
    let spelling = if old_spelling.pitch.get_fifths() == pitch.get_fifths() {
        old_spelling.with_pitch(pitch, is_required(old_spelling.pitch), is_required(pitch))
    } else {
        // A forced or hidden accidental belongs to the old pitch.
        let has_natural_sign = pitch.alteration == 0 && is_required(pitch);
        Spelling { pitch, has_natural_sign, modifiers: String::new() }
    };
    let editor = NoteEditor::from_note(token.get_text(), note).set_pitch(&spelling);
    Some(TextEdit::replace_span(token.get_subspan(note.range.clone()), editor.to_string()))
}

fn is_suppressed(token: Token) -> bool {
    token.iter_local_comments().any(|comment| comment.get_text() == SUPPRESSION_COMMENT)
}

fn create_suppression_edit(score: &Score, token: Token) -> TextEdit {
    let mut fields = vec!["!"; token.get_record().iter_tokens().len()];
    fields[token.get_field_index()] = SUPPRESSION_COMMENT;
    let start = Position { line: token.get_line(), column: 0 };
    TextEdit::insert_text(start, fields.join("\t") + score.get_line_ending())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    #[test]
    fn create_correction_edit_writes_only_the_required_accidental() {
        let cases = [
            ("4f#X/", "f", false, "4f/"),
            ("4f#X/", "f", true, "4fn/"),
            ("4f#X", "g#", true, "4g#"),
            ("4f#y", "f", false, "4f"),
            ("4fn", "g", false, "4g"),
            ("4fn", "f#", false, "4f#"),
            ("4e", "f", true, "4fn"),
            ("4ff#X", "f#", false, "4f#X"),
            ("4f#yy", "g", false, "4gyy"),
        ];
        for (text, correction, is_required, expected) in cases {
            let fixture = Fixture::from_tokens(&format!("§{text}"));
            let token = fixture.get_score().find_token_at(fixture.cursor).unwrap();
            let (note, pitch) =
                (token.iter_notes().next().unwrap(), Pitch::split_class(correction).unwrap().0);
            let edit = create_correction_edit(token, &note, pitch, |_| is_required).unwrap();
            assert_eq!(edit.text, expected, "{text} to {correction}");
        }
    }
}
