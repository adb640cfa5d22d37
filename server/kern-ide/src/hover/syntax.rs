//! Hover for the token or reference record at the cursor.

use humdrum::{
    Barline, KernNote, LayoutComment, NoteFlags, Position, RecordKind, Reference, Score, SpineType,
    Token,
};

use crate::descriptions::{duration_names, interpretations, reference_records, signifiers};
use crate::markdown::Markdown;
use crate::navigation;

const MAX_CHORD_NOTES: usize = 16;

pub(super) fn describe_syntax(score: &Score, position: Position) -> Option<Markdown> {
    let record = score.get_record(position.line)?;
    if let Some(Reference { key, value }) = record.parse_reference() {
        let description = reference_records::describe_reference_key(key);
        let description =
            description.as_deref().unwrap_or("A reference record with a code of its own");
        return Some(Markdown::default().append_bold(description).start_line().append_text(value));
    }
    let token = record.find_token_at(position.column)?;
    let text = token.get_text();
    let contents = match RecordKind::from_first_byte(text.as_bytes()[0]) {
        _ if token.is_event() => describe_event(score, token),
        _ if text == "." => describe_null_token(score, token),
        _ if token.is_null() => create_text_markdown("A null token: nothing changes in this spine"),
        RecordKind::Interpretation => create_text_markdown(
            interpretations::describe_interpretation(text)
                .as_deref()
                .unwrap_or("An interpretation that is not a standard one"),
        ),
        RecordKind::Barline => create_text_markdown(&describe_barline(token.parse_barline()?)),
        RecordKind::LocalComment if LayoutComment::parse_token(text).is_some() => {
            create_text_markdown("A layout instruction for what follows")
        }
        RecordKind::LocalComment => create_text_markdown("A comment on this spine"),
        _ if token.get_spine_type() == SpineType::Lyrics => {
            create_text_markdown("Lyrics: ").append_text(text)
        }
        _ => Markdown::default().append_code(text),
    };
    Some(
        contents
            .start_paragraph()
            .append_text(navigation::get_musical_position(score, position).to_string()),
    )
}

fn create_text_markdown(text: &str) -> Markdown {
    Markdown::default().append_text(text)
}

fn describe_event(score: &Score, token: Token) -> Markdown {
    let mut markdown = Markdown::default();
    let mut recip = "";
    let mut descriptions = Vec::new();
    for note in token.iter_notes().take(MAX_CHORD_NOTES) {
        if note.duration.is_some() {
            recip = &token.get_text()[note.duration_range.clone()];
        }
        markdown = match note.error {
            Some(error) => markdown.start_line().append_text(error.to_string()),
            None => markdown
                .start_line()
                .append_bold(format_pitch_name(&note))
                .append_text(format_note_details(&note, recip)),
        };
        for entry in signifiers::describe_signifiers(score, token.get_text(), &note) {
            if !descriptions.contains(&entry) {
                descriptions.push(entry);
            }
        }
    }
    if let Some(duration) = token.get_duration() {
        let duration_text = format!("Lasts {}", duration.format_quarters());
        let is_unmeasured =
            !duration.is_zero() && token.iter_notes().all(|note| note.duration.is_none());
        let duration_text = if is_unmeasured {
            "Has no duration, and counts as a quarter note".into()
        } else {
            duration_text
        };
        markdown = markdown.start_line().append_text(if duration.is_zero() {
            "Takes no time"
        } else {
            &duration_text
        });
    }
    descriptions.into_iter().fold(markdown, |list, (signifier, description)| {
        list.start_list_item().append_code(signifier).append_text(format!(" {description}"))
    })
}

fn format_pitch_name(note: &KernNote) -> String {
    match note.get_sounding_pitch() {
        Some(pitch) => format!("{}{}", pitch.format_class_name(), pitch.get_octave()),
        None if note.flags.contains(NoteFlags::BARE_DURATION) => "Invisible rest".to_owned(),
        None if note.is_rest() => "Rest".to_owned(),
        None => "Unpitched note".to_owned(),
    }
}

/// The suffix after the pitch name, such as `, dotted quarter, MIDI 66`.
fn format_note_details(note: &KernNote, recip: &str) -> String {
    // Augmentation dots need not be adjacent to the digits, so `recip` may lack them.
    let dotted_recip =
        note.duration.map(|duration| duration.to_recip()).filter(|recip| recip.ends_with('.'));
    let recip = dotted_recip.as_deref().filter(|_| !recip.ends_with('.')).unwrap_or(recip);
    let grace = note.flags.contains(NoteFlags::GRACE).then(|| "grace note".to_owned());
    let pitch = match (note.get_sounding_pitch(), note.pitch) {
        (Some(pitch), _) => Some(format!("MIDI {}", pitch.to_midi())),
        (None, Some(staff_position)) => Some(format!(
            "printed at {}{}",
            staff_position.format_class_name(),
            staff_position.get_octave()
        )),
        (None, None) => None,
    };
    [duration_names::format_note_value(recip), grace, pitch]
        .into_iter()
        .flatten()
        .map(|part| format!(", {part}"))
        .collect()
}

fn describe_null_token(score: &Score, null_token: Token) -> Markdown {
    match score.find_held_event(null_token) {
        Some(event) => create_text_markdown("A null token: ")
            .append_code(event.get_text())
            .append_text(format!(" on line {} goes on", event.get_line() + 1)),
        None => create_text_markdown("A null token: nothing begins in this spine"),
    }
}

fn describe_barline(barline: Barline) -> String {
    let strokes = barline.get_strokes();
    let description = match (barline.ends_repeat(), barline.starts_repeat()) {
        (true, true) => "One repeat ends and another begins",
        (true, false) => "A repeat ends",
        (false, true) => "A repeat begins",
        _ if barline.is_final() || strokes == "|!" => "Final barline",
        _ if barline.is_invisible() => "Invisible barline",
        _ if strokes.len() > 1 => "Double barline",
        _ => "Barline",
    };
    let fermata = if barline.has_fermata() { ", with a fermata" } else { "" };
    match barline.digits {
        "" => format!("{description}{fermata}"),
        number => format!("{description}{fermata}; bar {number}{} begins", barline.letter),
    }
}
