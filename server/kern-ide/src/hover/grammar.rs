//! A note's role in the grammar's most probable parse.

use humdrum::Voice;
use kern_analysis::Analysis;
use kern_analysis::grammar::compute_ornaments;
use melody_models::grammar::Elaboration;

use crate::markdown::Markdown;

pub(super) fn describe_ornament(analysis: &Analysis, voice: &Voice, note_index: usize) -> Markdown {
    let Some(ornament) = compute_ornaments(analysis, voice, note_index..note_index + 1)[0] else {
        return Markdown::default()
            .append_bold("Skeleton note")
            .append_text(" in the grammar's best parse");
    };
    let append_note_name = |text: Markdown, other_index: usize| {
        let text = text.append_code(voice.get_notes()[other_index].pitch.to_string());
        let is_adjacent = other_index.abs_diff(note_index) == 1;
        if is_adjacent {
            text
        } else {
            text.append_text(format!(" (line {})", voice.get_line(other_index) + 1))
        }
    };
    let (title, prefix, infix) = match ornament.elaboration {
        Elaboration::Repeated => ("Repeated note", " after ", None),
        Elaboration::Neighbour => ("Neighbour note", " that leaves ", Some(" and returns to ")),
        Elaboration::Passing => ("Passing note", " from ", Some(" to ")),
        Elaboration::Escape => ("Escape note", " that turns away from ", Some(" on the way to ")),
    };
    let mut text = append_note_name(
        Markdown::default().append_bold(title).append_text(prefix),
        note_index - ornament.left_distance,
    );
    if let Some((infix, right_distance)) = infix.zip(ornament.right_distance) {
        text = append_note_name(text.append_text(infix), note_index + right_distance);
    }
    text.append_text(", in the grammar's best parse")
}
