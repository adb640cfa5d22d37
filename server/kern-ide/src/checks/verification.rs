//! Verifies a fix by reparsing its result, before it is offered as safe or applied automatically.

use std::collections::BTreeSet;

use humdrum::{
    Chunk, KernNote, NoteEditor, NoteError, ParseErrorKind, Record, RecordKind, Score, SpineType,
    Token,
};
use kern_edit::{TextEdit, apply_edits};
use melody_models::{CancellationCheck, Cancelled};

use super::check::{Fix, Safety};

/// The maximum number of parses spent on bisecting for failing fixes. Unverified fixes are dropped.
const MAX_PARSES: usize = 200;

/// What a safe fix must preserve: the notes and every other token, in its spine and at its time.
enum MusicItem<'a> {
    Token(Token<'a>),
    /// A reference record, or a line whose fields have no spines.
    Line(&'a str),
}

/// Whether applying `fix` alone preserves the music.
pub(crate) fn is_verified(score: &Score, fix: &Fix) -> bool {
    verify_edits(score, &fix.edits, fix.safety)
}

/// Whether two scores have the same notes, signifiers, lyrics and interpretations.
pub(super) fn is_same_music(before: &Score, after: &Score) -> bool {
    let (old, new) = (before.get_chunks(), after.get_chunks());
    let is_shared = |(a, b): &(&Chunk, &Chunk)| {
        let get_onset = |chunk: &Chunk| chunk.iter_records().next().map(Record::get_onset);
        (a.get_id(), a.get_piece_index(), get_onset(a))
            == (b.get_id(), b.get_piece_index(), get_onset(b))
    };
    let prefix_count = old.iter().zip(new).take_while(is_shared).count();
    let (old, new) = (&old[prefix_count..], &new[prefix_count..]);
    let suffix_count = old.iter().rev().zip(new.iter().rev()).take_while(is_shared).count();
    let mut old_items = iter_items(&old[..old.len() - suffix_count]);
    let mut new_items = iter_items(&new[..new.len() - suffix_count]);
    old_items.all(|old| new_items.next().is_some_and(|new| is_same_item(&old, &new)))
        && new_items.next().is_none()
        && count_unparsed_regions(before) == count_unparsed_regions(after)
}

/// The edits of those `fixes` that pass verification together. Of two edits that overlap, the
/// earlier is taken.
pub(super) fn collect_verified_edits(
    score: &Score,
    fixes: Vec<Fix>,
    safety: Safety,
    check_cancellation: CancellationCheck,
) -> Result<Vec<TextEdit>, Cancelled> {
    let mut accepted = Vec::new();
    let mut pending = Vec::from_iter(Some(&fixes[..]).filter(|group| !group.is_empty()));
    for _ in 0..MAX_PARSES {
        let Some(group) = pending.pop() else { break };
        check_cancellation()?;
        let added = group.iter().flat_map(|fix| &fix.edits);
        let edits = remove_overlaps(accepted.iter().chain(added).cloned().collect());
        if verify_edits(score, &edits, safety) {
            accepted = edits;
        } else if group.len() > 1 {
            let (first, second) = group.split_at(group.len() / 2);
            pending.extend([second, first]);
        }
    }
    Ok(accepted)
}

fn remove_overlaps(mut edits: Vec<TextEdit>) -> Vec<TextEdit> {
    edits.sort_by_key(|edit| edit.span);
    edits.dedup_by(|later, earlier| later.span.start < earlier.span.end);
    edits
}

fn verify_edits(score: &Score, edits: &[TextEdit], safety: Safety) -> bool {
    let edited = score.reparse_text(&apply_edits(score, edits));
    match safety {
        Safety::Suggested => false,
        Safety::Safe => is_same_music(score, &edited),
        Safety::Repair => is_valid_repair(&edited, edits),
    }
}

/// Whether the lines that `edits` have repaired fit their spines' types and rhythm. Those lines
/// were unparsed before, so there is no music to compare them with.
fn is_valid_repair(edited: &Score, edits: &[TextEdit]) -> bool {
    let is_structural = |kind: &ParseErrorKind| match kind {
        ParseErrorKind::Token(note_error) => *note_error == NoteError::NullInChord,
        ParseErrorKind::Unterminated { .. } | ParseErrorKind::LookalikeCharacter { .. } => false,
        kind => kind.is_error(),
    };
    let error_lines: BTreeSet<usize> = (edited.collect_errors().iter())
        .filter(|error| is_structural(&error.kind))
        .map(|error| error.span.start.line)
        .collect();
    let is_misplaced_note = |token: Token| {
        matches!(token.get_spine_type(), SpineType::Lyrics | SpineType::Other)
            && KernNote::is_in_text(token.get_text())
    };
    let records = edits.iter().filter_map(|edit| edited.get_record(edit.span.start.line));
    // If the header also lost its tabs, an error in a bar does not indicate a wrong repair.
    let pasted_pieces: BTreeSet<usize> = (records.clone())
        .filter(|record| record.get_text().starts_with("**"))
        .map(|record| record.get_chunk().get_piece_index())
        .collect();
    records.into_iter().all(|record| {
        let is_data = record.get_kind() == RecordKind::Data;
        let is_pasted = is_data && pasted_pieces.contains(&record.get_chunk().get_piece_index());
        let bar = record.find_bar().filter(|_| is_data);
        let lines = bar.map_or(record.get_line()..record.get_line() + 1, |bar| bar.lines);
        record.is_aligned()
            && (is_pasted || error_lines.range(lines).next().is_none())
            && !(is_data && record.iter_tokens().any(is_misplaced_note))
    })
}

fn iter_items(chunks: &[Chunk]) -> impl Iterator<Item = MusicItem<'_>> {
    chunks.iter().flat_map(Chunk::iter_records).flat_map(|record| {
        let is_whole_line = record.parse_reference().is_some()
            || record.iter_tokens().len() > 0 && !record.is_aligned();
        let line = is_whole_line
            .then(|| MusicItem::Line(record.get_text().trim_start_matches(humdrum::is_space)));
        // Adding final terminators loses nothing, and an early terminator changes the items after it.
        let tokens =
            record.iter_tokens().filter(move |token| !is_whole_line && token.get_text() != "*-");
        line.into_iter().chain(tokens.map(MusicItem::Token))
    })
}

fn is_same_item(old: &MusicItem, new: &MusicItem) -> bool {
    match (old, new) {
        (MusicItem::Line(old), MusicItem::Line(new)) => old == new,
        (&MusicItem::Token(old), &MusicItem::Token(new)) => {
            let get_location = |token: Token| {
                (
                    token.get_record().get_chunk().get_piece_index(),
                    token.get_track(),
                    token.get_onset(),
                    token.is_event(),
                )
            };
            get_location(old) == get_location(new)
                && (old.get_text() == new.get_text() || is_equivalent(old, new))
        }
        _ => false,
    }
}

fn is_equivalent(old: Token, new: Token) -> bool {
    if old.parse_barline().is_some() {
        // A number that is moved before the style is still the same number.
        let partition_digits =
            |token: Token| token.get_text().chars().partition::<String, _>(char::is_ascii_digit);
        return partition_digits(old) == partition_digits(new);
    }
    let mut pairs = old.iter_notes().zip(new.iter_notes());
    old.is_event()
        && old.iter_notes().count() == new.iter_notes().count()
        && pairs.all(|(a, b)| {
            let editors = [
                NoteEditor::from_note(old.get_text(), &a),
                NoteEditor::from_note(new.get_text(), &b),
            ];
            (a.duration, a.pitch, a.error) == (b.duration, b.pitch, b.error)
                && editors[0].is_equivalent(&editors[1])
        })
}

/// Counts the regions of music that lie outside any piece.
fn count_unparsed_regions(score: &Score) -> usize {
    use ParseErrorKind::*;
    let is_unparsed = |kind: &ParseErrorKind| {
        matches!(kind, MusicBeforeHeader | MusicAfterEnd | NoHeader | ForeignFormat(_) | TooLarge)
    };
    score.collect_errors().iter().filter(|error| is_unparsed(&error.kind)).count()
}
