//! The repeated passage, the long repeat and the constructs that contain a note.

use humdrum::{Score, Voice};
use kern_analysis::Analysis;
use kern_analysis::form::Form;
use kern_analysis::repetition::{VoiceConstructs, VoiceRepeats};
use melody_search::intersect_ranges;

use crate::construct_visibility::are_constructs_enabled;
use crate::descriptions::constructs::describe_use;
use crate::descriptions::labels::{self, BarRangeLabel};
use crate::descriptions::passages::describe_passage;
use crate::descriptions::repeats::{format_label, format_location};
use crate::markdown::Markdown;
use crate::settings::RepetitionSettings;

/// Maximum number of other occurrences that a hover lists.
const MAX_LISTED_OCCURRENCES: usize = 6;

/// Describes the repeat that contains `note_index`, and lists its other occurrences.
pub(super) fn describe_repeat(
    analysis: &Analysis,
    voice: &Voice,
    note_index: usize,
) -> Option<Markdown> {
    let (score, repeats) = (analysis.get_score(), &VoiceRepeats::from_voice(analysis, voice));
    let (repeat, ref occurrence) = repeats.find_containing(note_index)?;
    let summary = format!(
        " ({} notes, {})",
        occurrence.notes.len(),
        format_location(score, repeats.voices, repeats.voice_index, occurrence)
    );
    let mut others = repeats.piece_repeats.find_occurrences(&repeat);
    others.retain(|other| other != occurrence);
    let markdown = if *occurrence == repeat.copy {
        others.retain(|other| *other != repeat.source);
        Markdown::default().append_bold(labels::capitalize_first(&format_label(
            score,
            repeats.voices,
            &repeat,
        )))
    } else {
        Markdown::default().append_bold("Comes again")
    };
    let locations = others
        .iter()
        .map(|other| format_location(score, repeats.voices, repeats.voice_index, other));
    Some(append_other_locations(markdown.append_text(summary), locations))
}

/// Describes the passage at `line` that all voices repeat, and lists its other statements.
pub(super) fn describe_passage_at(score: &Score, form: &Form, line: usize) -> Option<Markdown> {
    let mut statements = form.find_statements(line);
    let own_statement =
        statements.remove(statements.iter().rposition(|lines| lines.start <= line)?);
    let markdown = match form.find_passages_in(line..line + 1).pop() {
        Some(passage) => {
            statements.retain(|lines| intersect_ranges(lines, &passage.source).is_empty());
            describe_passage(score, &passage)
        }
        None => Markdown::default().append_bold("Comes again").append_text(format!(
            " in all voices ({})",
            BarRangeLabel::from_lines(score, &own_statement)
        )),
    };
    let locations =
        statements.iter().map(|lines| BarRangeLabel::from_lines(score, lines).to_string());
    Some(append_other_locations(markdown, locations))
}

fn append_other_locations(
    markdown: Markdown,
    mut locations: impl Iterator<Item = String>,
) -> Markdown {
    let mut listed = Vec::from_iter(locations.by_ref().take(MAX_LISTED_OCCURRENCES));
    listed.extend(locations.next().map(|_| "and more".to_owned()));
    match listed[..] {
        [] => markdown,
        _ => markdown.start_line().append_text(format!("Also in {}", listed.join("; "))),
    }
}

/// Describes the marked construct at `note_index`, the constructs nested in it, and its level's statistics.
pub(super) fn describe_constructs(
    analysis: &Analysis,
    settings: &RepetitionSettings,
    voice: &Voice,
    note_index: usize,
) -> Option<Markdown> {
    if !are_constructs_enabled(analysis, settings, voice) {
        return None;
    }
    let constructs = VoiceConstructs::new(analysis, voice, settings.to_construct_options());
    let segment = constructs.find_segment(note_index)?;
    let uses = segment.find_uses_containing(note_index);
    let level = segment.transform.get_construct(uses.first()?.1).level;
    let markdown = (uses.iter()).fold(Markdown::default(), |markdown, &(node, id)| {
        describe_use(segment.transform, node, id, markdown.start_paragraph())
    });
    let levels = segment.transform.get_levels();
    let segment_notes = segment.first_note..segment.first_note + levels[0].nodes.len();
    let scope_label = if segment_notes.len() < voice.get_notes().len() {
        format!(" in {}", BarRangeLabel::from_notes(analysis.get_score(), voice, &segment_notes))
    } else {
        String::new()
    };
    Some(markdown.start_paragraph().append_text(format!(
        "Level {level} of {}{scope_label}: {:.2} bits per symbol, up from {:.2} ({} search)",
        levels.len() - 1,
        levels[level].compute_mean_information(),
        levels[level - 1].compute_mean_information(),
        levels[level].search,
    )))
}
