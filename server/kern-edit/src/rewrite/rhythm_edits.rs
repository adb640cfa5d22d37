//! Applies rhythm changes: inserts and deletes lines, and moves signifiers, lyrics and beams.

use std::collections::BTreeSet;
use std::ops::Range;

use humdrum::{NoteEditor, Score, SignifierKind, Spelling, SpineType, Time, Token, Voice};

use super::edit_buffer::{EditBuffer, RowKey};
use super::roles::{SignifierRole, closes_span, get_role};
use super::tied_notes::{self, TiedSegment};
use super::track_bar::{TrackBar, find_attached_tokens, has_syllable};
use super::{NoteReplacement, RewriteError, compute_editability};
use crate::beams;

/// A note or rest of the track, old or new.
struct Event {
    row_key: RowKey,
    field: usize,
    onset: Time,
    text: String,
}

pub(super) fn apply_rhythm_changes(
    buffer: &mut EditBuffer,
    score: &Score,
    voice: &Voice,
    replacements: &[NoteReplacement],
) -> Result<(), RewriteError> {
    let (Some(first), Some(last)) = (replacements.first(), replacements.last()) else {
        return Ok(());
    };
    let editability = compute_editability(score, voice, first.notes.start..last.notes.end);
    let mut track_bars: Vec<TrackBar> = Vec::new();
    let mut new_events = Vec::new();
    let mut changed_ranges = Vec::new();
    for replacement in replacements {
        if !replacement
            .notes
            .clone()
            .all(|note_index| editability[note_index - first.notes.start].can_change_rhythm)
        {
            return Err(RewriteError::ReadOnlyRhythm);
        }
        let old_tokens: Vec<Token> = replacement
            .notes
            .clone()
            .flat_map(|note_index| voice.iter_tokens(note_index))
            .map(|(token, _)| token)
            .collect();
        for token in &old_tokens {
            if !track_bars
                .last()
                .is_some_and(|track_bar| track_bar.bar.lines.contains(&token.get_line()))
            {
                let track_bar = token
                    .get_record()
                    .find_bar()
                    .and_then(|bar| TrackBar::from_bar(score, voice.get_track(), bar));
                track_bars.push(track_bar.ok_or(RewriteError::ReadOnlyRhythm)?);
            }
        }
        let first_bar = track_bars
            .partition_point(|track_bar| track_bar.bar.lines.end <= old_tokens[0].get_line());
        new_events.extend(write_replacement(
            buffer,
            voice,
            &track_bars[first_bar..],
            &old_tokens,
            replacement,
        )?);
        changed_ranges
            .push(old_tokens[0].get_onset()..get_end_time(old_tokens[old_tokens.len() - 1]));
    }
    let mut new_events = new_events.into_iter().peekable();
    for track_bar in &track_bars {
        let end = track_bar.bar.onset + track_bar.bar.duration;
        let bar_events =
            std::iter::from_fn(|| new_events.next_if(|event| event.onset < end)).collect();
        if uses_beams(score, voice.get_track(), &track_bar.bar.lines) {
            rebuild_beams(buffer, track_bar, bar_events, &changed_ranges);
        }
    }
    Ok(())
}

/// Replaces `old_tokens` with the notes of `replacement`, without beams.
fn write_replacement(
    buffer: &mut EditBuffer,
    voice: &Voice,
    track_bars: &[TrackBar],
    old_tokens: &[Token],
    replacement: &NoteReplacement,
) -> Result<Vec<Event>, RewriteError> {
    let barlines: Vec<Time> = track_bars.iter().map(|track_bar| track_bar.bar.onset).collect();
    let signature = voice.get_notes()[replacement.notes.start].signature;
    let (mut segments, mut pitches) = (Vec::new(), Vec::new());
    let mut onset = old_tokens[0].get_onset();
    for note_value in &replacement.note_values {
        segments.extend(tied_notes::split_into_segments(
            onset,
            note_value.duration.to_time(),
            &barlines,
        ));
        pitches.resize(segments.len(), Spelling::new(note_value.pitch, signature).to_string());
        onset += note_value.duration.to_time();
    }
    for token in old_tokens {
        buffer.set_token(
            RowKey::from_line(token.get_line()),
            token.get_field_index(),
            ".".into(),
            None,
        );
    }
    let mut events = Vec::new();
    for ((segment, pitch), signifiers) in
        segments.iter().zip(pitches).zip(carry_signifiers(old_tokens, &segments))
    {
        let (row_key, field) =
            find_row_key(track_bars, segment.onset).ok_or(RewriteError::ReadOnlyRhythm)?;
        let text = signifiers.format_openings()
            + &segment.format_token(&pitch, &signifiers.attack)
            + &signifiers.format_closings();
        buffer.set_token(row_key, field, text.clone(), Some(0));
        events.push(Event { row_key, field, onset: segment.onset, text });
    }
    let attacks = events.iter().zip(&segments).filter(|(_, segment)| segment.is_first);
    move_syllables(buffer, old_tokens, &attacks.map(|(event, _)| event).collect::<Vec<_>>())?;
    Ok(events)
}

/// Returns the row and field for a note that starts at `time`: an existing row if possible, or an inserted one.
fn find_row_key(track_bars: &[TrackBar], time: Time) -> Option<(RowKey, usize)> {
    let tokens = &track_bars.iter().rfind(|track_bar| track_bar.bar.onset <= time)?.tokens;
    let (before, after) = tokens.split_at(tokens.partition_point(|token| token.get_onset() < time));
    let mut simultaneous = after.iter().take_while(|token| token.get_onset() == time);
    Some(
        match simultaneous
            .find(|token| token.get_record().iter_tokens().any(Token::has_nonzero_duration))
        {
            Some(token) => (RowKey::from_line(token.get_line()), token.get_field_index()),
            None => {
                let previous = before.last()?;
                (
                    RowKey { line: previous.get_line(), inserted_onset: Some(time) },
                    previous.get_field_index(),
                )
            }
        },
    )
}

/// The signifiers that a new token inherits from the replaced tokens.
#[derive(Clone, Default)]
struct CarriedSignifiers<'a> {
    openings: Vec<&'a str>,
    attack: String,
    closings: Vec<&'a str>,
}

impl CarriedSignifiers<'_> {
    fn format_openings(&self) -> String {
        self.openings.concat()
    }

    fn format_closings(&self) -> String {
        self.closings.concat()
    }
}

fn carry_signifiers<'a>(
    old_tokens: &[Token<'a>],
    segments: &[TiedSegment],
) -> Vec<CarriedSignifiers<'a>> {
    let mut signifiers = vec![CarriedSignifiers::default(); segments.len()];
    for &token in old_tokens {
        let first = segments.partition_point(|segment| segment.onset <= token.get_onset()) - 1;
        let last = segments.partition_point(|segment| segment.onset < get_end_time(token)) - 1;
        let has_same_onset = segments[first].onset == token.get_onset() && segments[first].is_first;
        for signifier in token.iter_signifiers() {
            let (kind, text) = (signifier.kind, &token.get_text()[signifier.range]);
            match get_role(kind) {
                SignifierRole::Opening => signifiers[first].openings.push(text),
                SignifierRole::Closing
                    if matches!(kind, SignifierKind::Fermata | SignifierKind::Breath)
                        && signifiers[last].closings.contains(&text) => {}
                SignifierRole::Closing => signifiers[last].closings.push(text),
                SignifierRole::Attack if has_same_onset => signifiers[first].attack += text,
                SignifierRole::Attack | SignifierRole::Regenerated => {}
            }
        }
    }
    // Remove a start and an end on the same note: either a slur has zero length, or two slurs have merged.
    for CarriedSignifiers { openings, closings, .. } in &mut signifiers {
        openings.retain(|opening| {
            let partner = closings.iter().position(|closing| closes_span(closing, opening));
            partner.map(|index| closings.remove(index)).is_none()
        });
    }
    signifiers
}

/// Moves each syllable to the new note that sounds at its onset, or to the nearest unassigned one.
fn move_syllables(
    buffer: &mut EditBuffer,
    old_tokens: &[Token],
    attacks: &[&Event],
) -> Result<(), RewriteError> {
    let syllable_tokens: Vec<Token> =
        old_tokens.iter().copied().filter(|&token| has_syllable(token)).collect();
    let spare_count =
        attacks.len().checked_sub(syllable_tokens.len()).ok_or(RewriteError::UnassignedSyllable)?;
    for &token in old_tokens {
        let carries_syllable = has_syllable(token);
        for attached in find_attached_tokens(token)
            .filter(|attached| carries_syllable || attached.get_spine_type() == SpineType::Lyrics)
        {
            buffer.set_token(
                RowKey::from_line(attached.get_line()),
                attached.get_field_index(),
                ".".into(),
                None,
            );
        }
    }
    let mut first_free_index = 0;
    for (index, &token) in syllable_tokens.iter().enumerate() {
        let sounding_index =
            attacks.partition_point(|attack| attack.onset <= token.get_onset()) - 1;
        let target_index = sounding_index.clamp(first_free_index, index + spare_count);
        first_free_index = target_index + 1;
        for attached in find_attached_tokens(token).filter(|attached| !attached.is_null()) {
            let field =
                attacks[target_index].field + attached.get_field_index() - token.get_field_index();
            buffer.set_token(
                attacks[target_index].row_key,
                field,
                attached.get_text().into(),
                None,
            );
        }
    }
    Ok(())
}

/// Rebuilds the beams of the changed beats of a bar, and any old beam that overlaps those beats.
fn rebuild_beams(
    buffer: &mut EditBuffer,
    track_bar: &TrackBar,
    mut events: Vec<Event>,
    changed_ranges: &[Range<Time>],
) {
    let get_group_index = |time| {
        beams::get_beam_group(
            time - track_bar.bar.onset + track_bar.bar.start_offset,
            track_bar.bar.meter,
        )
    };
    let is_replaced = |time: Time| {
        let next = changed_ranges.get(changed_ranges.partition_point(|range| range.end <= time));
        next.is_some_and(|range| range.start <= time)
    };
    let iter_old_tokens =
        || track_bar.tokens.iter().copied().filter(|token| token.has_nonzero_duration());
    let replaced_onsets =
        iter_old_tokens().map(Token::get_onset).filter(|&onset| is_replaced(onset));
    let changed_group_indices: BTreeSet<i32> = events
        .iter()
        .map(|event| event.onset)
        .chain(replaced_onsets)
        .map(get_group_index)
        .collect();
    let (mut group, mut open_beams) = (Vec::new(), 0);
    for token in iter_old_tokens() {
        group.push(token);
        open_beams += beams::count_net_beams(token.get_text());
        if open_beams > 0 {
            continue;
        }
        let group_indices =
            get_group_index(group[0].get_onset())..=get_group_index(token.get_onset());
        let is_affected = changed_group_indices.range(group_indices).next().is_some();
        for token in group.drain(..).filter(|token| is_affected && !is_replaced(token.get_onset()))
        {
            let text =
                NoteEditor::new(&buffer.get_token_text(token)).retain_kinds(|kind| !kind.is_beam());
            let (row_key, text) = (RowKey::from_line(token.get_line()), text.to_string());
            events.push(Event {
                row_key,
                field: token.get_field_index(),
                onset: token.get_onset(),
                text,
            });
        }
    }
    events.sort_by_key(|event| event.onset);
    for beam_group in
        events.chunk_by_mut(|a, b| get_group_index(a.onset) == get_group_index(b.onset))
    {
        beams::add_beams(
            &mut beam_group.iter_mut().map(|event| &mut event.text).collect::<Vec<_>>(),
        );
    }
    for event in events {
        buffer.set_token_text(event.row_key, event.field, event.text);
    }
}

/// Whether the track has beams within `NEARBY_LINES` of `bar_lines`, or has no flagged notes there.
fn uses_beams(score: &Score, track: usize, bar_lines: &Range<usize>) -> bool {
    const NEARBY_LINES: usize = 100;
    let nearby = score.iter_records_in(
        bar_lines.start.saturating_sub(NEARBY_LINES)..bar_lines.end + NEARBY_LINES,
    );
    let tokens = nearby.flat_map(|record| record.iter_tokens());
    let event_texts: Vec<&str> = (tokens
        .filter(|token| token.get_track() == Some(track) && token.is_event()))
    .map(Token::get_text)
    .collect();
    event_texts.iter().any(|text| beams::count_net_beams(text) != 0)
        || !event_texts.iter().any(|text| beams::has_flag(text))
}

fn get_end_time(token: Token) -> Time {
    token.get_onset() + token.get_duration().unwrap_or_default()
}
