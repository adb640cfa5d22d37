//! The repeats that the preview shades in one voice.

use std::cmp::Reverse;
use std::ops::Range;

use humdrum::Score;
use humdrum::limits::MAX_LINES;
use kern_analysis::form::{Form, RepeatMark};
use melody_search::NoteRange;

use super::{OverlayRepeat, OverlayUnit, clip_unit};
use crate::descriptions::passages::format_passage_label;
use crate::descriptions::repeats::{format_figure_label, format_label};

/// Returns the passages and the marked copies on `lines`, and the sources there that any voice copies there.
/// `marks_by_voice` holds the marks of each voice on `lines`.
pub(super) fn build_repeats(
    score: &Score,
    form: &Form,
    marks_by_voice: &[Vec<RepeatMark>],
    voice_index: usize,
    lines: &Range<usize>,
) -> Vec<OverlayRepeat> {
    let (voice, mut overlays) = (&form.voices[voice_index], Vec::new());
    let notes = voice.find_notes_in(lines.clone());
    let mut add_overlay = |range: &Range<usize>, group: usize, label: String, is_passage: bool| {
        let unit = clip_unit(range, &notes, label);
        overlays.extend(unit.map(|OverlayUnit { first, last, label }| OverlayRepeat {
            first,
            last,
            group,
            label,
            is_passage,
        }));
    };
    // Group IDs are independent of `lines`, so they are stable across preview pages.
    let get_group = |source: &NoteRange| {
        (source.notes.start * form.voices.len() + source.voice_index) * MAX_LINES
            + source.notes.len()
    };
    for passage in form.find_passages_in(lines.clone()) {
        let group = passage.source.start * MAX_LINES;
        add_overlay(
            &voice.find_notes_in(passage.copy.clone()),
            group,
            format_passage_label(score, &passage),
            true,
        );
        for [line, _] in passage.differences {
            add_overlay(&voice.find_notes_in(line..line + 1), group, "≠".into(), true);
        }
    }
    for (mark_voice_index, marks) in marks_by_voice.iter().enumerate() {
        for mark in marks {
            match mark {
                RepeatMark::Repeat(repeat) => {
                    let group = get_group(&repeat.source);
                    if mark_voice_index == voice_index {
                        add_overlay(
                            &repeat.copy.notes,
                            group,
                            format_label(score, form.voices, repeat),
                            false,
                        );
                    }
                    if repeat.source.voice_index == voice_index {
                        add_overlay(&repeat.source.notes, group, String::new(), false);
                    }
                }
                RepeatMark::Figure(notes) if mark_voice_index == voice_index => {
                    let group = get_group(&NoteRange { voice_index, notes: notes.clone() });
                    add_overlay(notes, group, format_figure_label(score, voice, notes), false);
                }
                RepeatMark::Figure(_) => {}
            }
        }
    }
    overlays
        .sort_by_key(|overlay| (overlay.first, Reverse(overlay.last), overlay.label.is_empty()));
    overlays.dedup();
    overlays
}
