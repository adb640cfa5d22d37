//! Completes the note at the cursor with the most probable pitches.

use humdrum::{
    KernNote, NoteEditor, NoteFlags, Position, Record, RecordKind, Span, Spelling, Voice,
};
use kern_analysis::Analysis;
use kern_edit::TextEdit;

use super::{Completion, CompletionKind};
use crate::descriptions::surprisal::format_percent;

const MAX_COMPLETIONS: usize = 5;

pub(super) fn complete_notes(analysis: &Analysis, cursor: Position) -> Option<Vec<Completion>> {
    // The empty line at the end of the document has no record.
    let record = analysis.get_score().get_record(cursor.line);
    let text = record.map_or("", Record::get_text);
    let (line_prefix, line_suffix) = text.split_at_checked(cursor.column)?;
    let start = line_prefix.rfind(['\t', ' ']).map_or(0, |separator_offset| separator_offset + 1);
    let end = cursor.column + line_suffix.find(['\t', ' ']).unwrap_or(line_suffix.len());
    let note_text = &text[start..end];
    let note_text = if note_text == "." { "" } else { note_text };
    let typed_note = KernNote::parse_all(note_text).next().unwrap_or_default();
    if !matches!(record.map(Record::get_kind), None | Some(RecordKind::Data | RecordKind::Blank))
        || typed_note.is_rest() && !typed_note.flags.contains(NoteFlags::BARE_DURATION)
    {
        return None;
    }

    let field = line_prefix[..start]
        .split('\t')
        .rev()
        .skip(1)
        .filter(|left_field| !left_field.is_empty())
        .count();
    let voice = find_voice(analysis, cursor.line, field)?;
    let previous_index = voice.find_notes_in(0..cursor.line).end.checked_sub(1)?;
    let duration =
        typed_note.duration.or_else(|| voice.get_token(previous_index).get_duration())?;
    let duration = Some(duration).filter(|duration| !duration.is_zero())?;
    let nearest_record = record.or_else(|| analysis.get_score().get_record(cursor.line - 1))?;

    let create_completion = |(pitch, probability)| {
        let mut editor = NoteEditor::new(note_text);
        if typed_note.pitch.is_none() && typed_note.duration.is_none() {
            editor = editor.set_duration(&duration.to_recip());
        }
        let label = editor.set_pitch(&Spelling::new(pitch, None)).to_string();
        let is_valid = KernNote::parse_all(&label).all(|note| note.error.is_none());
        is_valid.then(|| Completion {
            detail: format_percent(probability),
            kind: CompletionKind::Note,
            edit: TextEdit::replace_span(Span::from_columns(cursor.line, start..end), &label),
            label,
        })
    };
    let top_pitches = analysis.predict_next_pitches(
        voice,
        previous_index,
        nearest_record.get_onset(),
        duration.to_ticks(),
        MAX_COMPLETIONS,
    );
    Some(top_pitches.into_iter().filter_map(create_completion).collect())
}

/// The voice in `field`. An incomplete line has no tracks, so the nearest complete line above is used instead.
fn find_voice(analysis: &Analysis, line: usize, field: usize) -> Option<&Voice> {
    let has_tracks = |record: &Record| {
        record.get_token(0).is_some_and(|first_token| first_token.get_track().is_some())
    };
    let complete_record =
        analysis.get_score().iter_records_in(0..line + 1).rev().find(has_tracks)?;
    let track = complete_record
        .get_token(field)
        .filter(|_| complete_record.iter_tokens().len() == complete_record.get_next_spine_count())?
        .get_track()?;
    analysis
        .get_voices_in(complete_record.get_line()..complete_record.get_line() + 1)
        .iter()
        .find(|voice| voice.get_track() == track)
}
